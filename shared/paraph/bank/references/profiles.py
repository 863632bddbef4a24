"""An account, ready to match: cached in the worker, then one read away, and rebuilt when stale."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import msgspec

from paraph.bank.accounts.layout import ReferenceKey, account_id, account_prefix
from paraph.bank.accounts.registry import Registry
from paraph.bank.accounts.terms import Change, Signatory, signers_on
from paraph.bank.references.held import HeldReference, hold
from paraph.engine import pipeline
from paraph.engine.features.template import Template
from paraph.engine.methods.contract import Method, Profile
from paraph.errors import UnknownAccount, UnusableReference
from paraph.storage.packing import pack, unpack

CACHED_ACCOUNTS = 32


class StillLoading(Exception):
    """An account or the gallery is not whole yet. What is done is kept, so the job makes headway at each try."""


@dataclass(frozen=True)
class Prepared:
    image_sha256: str
    ink_digest: str  # as this release lifts the ink; not the reference's id if an earlier one enrolled it
    template: Template


@dataclass(frozen=True)
class Member:
    """A signer's references. The keys and hashes are in the order of the profile's references, then its forgeries."""

    keys: list[ReferenceKey]
    image_hashes: list[str]
    ink_digests: list[str]
    profile: Profile

    def prepared(self) -> dict[ReferenceKey, Prepared]:
        templates = (*self.profile.references, *self.profile.forgeries)
        return dict(zip(self.keys, map(Prepared, self.image_hashes, self.ink_digests, templates), strict=True))


@dataclass(frozen=True)
class Bundle:
    revision: str
    changes: list[Change]
    members: dict[str, Member]  # by name; only those who have a genuine reference
    unusable: list[ReferenceKey]  # An earlier release enrolled these, and this one finds no signature in them.
    unfinished: list[tuple[ReferenceKey, Prepared]] = field(default_factory=list)  # of a rebuild that ran out of time

    @property
    def profiles(self) -> dict[str, Profile]:
        return {name: member.profile for name, member in self.members.items()}


class Profiles:
    def __init__(self, registry: Registry, method: Method, budget_s: float) -> None:
        """Rebuilding pauses after `budget_s`, so that a large account never runs into a stage's time limit."""
        self._budget_s = budget_s
        self._registry = registry
        self._method = method
        self._cached = lru_cache(CACHED_ACCOUNTS)(self._load)
        self._deletions: bytes | None = None

    def current(self, account: str) -> Bundle:
        # The revision is read first: a change made during the load then shows as a newer revision.
        revision = self._registry.revisions.current(account_id(account))
        if revision.deletions != self._deletions:
            self._cached.cache_clear()
            self._deletions = revision.deletions
        return self._cached(account, revision.token)

    def refresh(self, account: str, new: Mapping[ReferenceKey, Prepared]) -> Bundle:
        return self._load(account, self._registry.revisions.current(account_id(account)).token, new)

    def _load(self, account: str, revision: str, new: Mapping[ReferenceKey, Prepared] = {}) -> Bundle:
        store, revisions = self._registry.store, self._registry.revisions
        key = f"{account_prefix(account)}templates/{self._method.template_version}"
        try:
            stored = unpack(store.get(key) or b"", Bundle)
        except (msgspec.DecodeError, ValueError):
            stored = Bundle("", [], {}, [])
        if stored.revision == revision:
            return stored
        bundle = self._build(account, revision, stored, new)
        if bundle.revision == revision and not bundle.members:
            revisions.revoke([account_id(account)])  # Or every mistyped account would leave a key in Redis.
            held = "; the ones that it had are in `paraph held list`" if bundle.unusable else ""
            raise UnknownAccount(f"the account has no references; enrol it with `paraph enrol`{held}")
        store.put(key, pack(bundle))
        if revisions.current(account_id(account)).token != revision:
            store.delete(key)  # The account may have been deleted meanwhile.
        if bundle.revision != revision:
            raise StillLoading
        return bundle

    def _build(self, account: str, revision: str, stale: Bundle, new: Mapping[ReferenceKey, Prepared]) -> Bundle:
        """If time runs out, the bundle has no revision, and holds only what the next try can start from."""
        known = {key: each for member in stale.members.values() for key, each in member.prepared().items()}
        known |= dict(stale.unfinished) | dict(new)
        unchanged = {tuple(member.keys): member for member in stale.members.values()}
        changes, unusable, deadline = (
            self._registry.changes(account),
            set(stale.unusable),
            time.monotonic() + self._budget_s,
        )
        members: dict[str, Member] = {}

        def so_far() -> Bundle:
            return Bundle("", [], stale.members | members, sorted(unusable), list(known.items()))

        enrolled = set()
        for name, signer in signers_on(changes, self._registry.clock.today()).items():
            enrolled.update(keys := self._registry.references(signer.person))
            for key in [each for each in keys if each not in known and each not in unusable]:
                if prepared := self._prepare(account, signer, key):
                    known[key] = prepared
                else:
                    unusable.add(key)
                if time.monotonic() > deadline:
                    return so_far()
            usable = tuple(key for key in keys if key in known)
            if usable in unchanged:
                members[name] = unchanged[usable]
            elif not all(key.forged for key in usable):
                members[name] = self._member(list(usable), known)
                if time.monotonic() > deadline:
                    return so_far()
        return Bundle(revision, changes, members, sorted(unusable & enrolled))

    def _member(self, keys: list[ReferenceKey], known: Mapping[ReferenceKey, Prepared]) -> Member:
        prepared = [known[key] for key in keys]
        templates, genuine = [each.template for each in prepared], sum(not key.forged for key in keys)
        profile = pipeline.make_profile(templates[:genuine], templates[genuine:], self._method)
        return Member(keys, [each.image_sha256 for each in prepared], [each.ink_digest for each in prepared], profile)

    def _prepare(self, account: str, signer: Signatory, key: ReferenceKey) -> Prepared | None:
        """A reference that cannot be used stays in the store, and is held for a person to see."""
        reference = self._registry.read(key)
        try:
            signature = reference.signature()
        except UnusableReference as error:
            why = f"enrolled earlier{' as a forgery' if key.forged else ''}, but now {error}"
            held = HeldReference(account, signer.name, signer.unnamed, key.reference_id, why, reference)
            hold(self._registry.store, held)
            return None
        template = pipeline.describe(signature, self._method).template
        return Prepared(hashlib.sha256(reference.image).hexdigest(), signature.digest, template)
