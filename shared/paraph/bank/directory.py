"""The whole bank as a gallery, kept up to date in a matcher from the list of changed accounts."""

import secrets
import time
from dataclasses import dataclass
from typing import Any, cast

import msgspec

from paraph.bank.accounts.layout import GALLERIES, NAMES
from paraph.bank.accounts.registry import Name, Registry
from paraph.bank.accounts.revisions import CHANGED
from paraph.bank.accounts.terms import signers_on
from paraph.bank.references.profiles import Profiles, StillLoading
from paraph.engine.identifying.contract import Identifier, Summary
from paraph.engine.identifying.gallery import Searcher, Who, check_size
from paraph.engine.methods.contract import Profile
from paraph.engine.pipeline import Described
from paraph.errors import UnknownAccount
from paraph.storage.packing import pack, unpack
from paraph.storage.records import find_record
from paraph.verdict import Candidate

EPOCH = "paraph:changed:epoch"  # Says that CHANGED has every account, and tells one life of it from the next.
PAGE = 200
SAVE_AFTER = 100  # accounts read


@dataclass
class Listing:
    """Derived, and saved so that a new matcher need not read every account."""

    epoch: bytes
    turn: int  # the latest change that it has taken in
    accounts: dict[str, tuple[str, dict[str, Summary]]]  # by account id: the account, and its signers by name


class Directory:
    def __init__(self, registry: Registry, profiles: Profiles, identifier: Identifier, budget_s: float) -> None:
        self._registry, self._profiles, self.identifier, self._budget_s = registry, profiles, identifier, budget_s
        self._redis, self._key = registry.revisions.redis, GALLERIES + identifier.name
        self._listing = Listing(b"", 0, {})
        self._searcher: Searcher | None = None
        self._unsaved = 0

    def candidates(self, described: Described) -> list[Candidate]:
        self._catch_up()
        if self._searcher is None:
            listed = self._listing.accounts.values()
            summaries = {Who(name, account): each for account, signers in listed for name, each in signers.items()}
            self._searcher = Searcher(self.identifier, summaries)
        # A signer's last day may have come since they were listed.
        return [
            each
            for each in self._searcher.candidates(described, self._profile)
            if self._profile(Who(each.name, each.account))
        ]

    def _profile(self, who: Who) -> Profile | None:
        return self._current_signers(who.account or "").get(who.name)

    def _current_signers(self, account: str) -> dict[str, Profile]:
        try:
            bundle = self._profiles.current(account)
        except UnknownAccount:
            return {}
        signers = signers_on(bundle.changes, self._registry.clock.today())
        return {name: profile for name, profile in bundle.profiles.items() if signers[name].may_sign is not False}

    def _catch_up(self) -> None:
        deadline = time.monotonic() + self._budget_s
        if (epoch := self._epoch()) != self._listing.epoch:
            self._listing, self._searcher = self._saved(epoch), None
        while page := self._redis.zrangebyscore(CHANGED, f"({self._listing.turn}", "+inf", 0, PAGE, withscores=True):
            for identity, turn in cast(list[Any], page):
                if time.monotonic() > deadline:
                    self._save()
                    raise StillLoading
                self._take_in(identity.decode())
                self._listing.turn = int(turn)
        self._save()

    def _epoch(self) -> bytes:
        if (epoch := self._redis.get(EPOCH)) is None:
            identities = [key.removeprefix(NAMES) for key in self._registry.store.keys(NAMES)]
            for start in range(0, len(identities), 1000):
                self._registry.revisions.announce(identities[start : start + 1000])
            self._redis.set(EPOCH, secrets.token_hex(8), nx=True)
        return cast(bytes, epoch or self._redis.get(EPOCH))

    def _saved(self, epoch: bytes) -> Listing:
        try:
            saved = unpack(self._registry.store.get(self._key) or b"", Listing)
        except (msgspec.DecodeError, ValueError):
            return Listing(epoch, 0, {})
        return saved if saved.epoch == epoch else Listing(epoch, 0, {})

    def _save(self) -> None:
        check_size(self.identifier, len(self._listing.accounts) if self._unsaved else 0)
        if self._unsaved >= SAVE_AFTER:
            self._registry.store.put(self._key, pack(self._listing))
            self._unsaved = 0

    def _take_in(self, identity: str) -> None:
        listed = find_record(self._registry.store, NAMES + identity, Name)
        if listed and (profiles := self._current_signers(listed.name)):
            members = self._profiles.current(listed.name).members
            summaries = {
                name: self.identifier.summarise(
                    profile,
                    (self._registry.read(key).signature() for key in members[name].keys if not key.forged),
                )
                for name, profile in profiles.items()
            }
            self._listing.accounts[identity] = listed.name, summaries
        elif self._listing.accounts.pop(identity, None):
            self._unsaved = SAVE_AFTER  # The saved copy must not keep a deleted customer.
        self._unsaved += 1
        self._searcher = None
