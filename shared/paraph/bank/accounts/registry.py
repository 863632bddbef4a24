"""The record of who may sign for an account, and of their references."""

import datetime
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import msgspec
from redis import Redis

from paraph.bank.accounts.layout import GALLERIES, HELD, NAMES, ReferenceKey, account_id, account_prefix, person_prefix
from paraph.bank.accounts.revisions import Revisions
from paraph.bank.accounts.terms import Change, Signatory, signers_on
from paraph.bank.clock import Clock
from paraph.errors import AmbiguousAccount, NotFound, UnknownAccount
from paraph.storage.parallel import in_parallel
from paraph.storage.records import StoredRecord, hashed, read_record, write_record
from paraph.storage.store import Store
from paraph.verdict import Box

if TYPE_CHECKING:
    from paraph.engine.imaging.signature import Signature


class Name(StoredRecord, frozen=True):
    name: str


class Reference(StoredRecord, frozen=True):
    image: bytes  # As given, so that a new model or a better cleaner starts from the original.
    region: Box | None = None
    box: Box | None = None  # which signature, where the image has several
    learnt_from: str | None = None  # the job, if it is no original specimen
    learnt_at: datetime.datetime | None = None

    def signature(self) -> "Signature":
        """Raises UnusableReference if this release finds none in it."""
        from paraph.engine import pipeline  # Most commands need no OpenCV.

        return pipeline.reference_signature(self.image, self.region, self.box, may_be_card=True)


class Registry:
    """Accounts are in their canonical spelling here. A change holds on every worker by the time it returns."""

    def __init__(self, store: Store, redis: Redis, zone: ZoneInfo | None) -> None:
        self.store = store
        self.clock = Clock(redis, zone)
        self.revisions = Revisions(redis)

    def accounts(self) -> Iterator[str]:
        return in_parallel(lambda key: read_record(self.store, key, Name).name, self.store.keys(NAMES))

    def declare(self, account: str) -> None:
        """Put an account on the bank's list, with or without references."""
        write_record(self.store, NAMES + account_id(account), Name(account))

    def is_listed(self, account: str) -> bool:
        return self.store.get(NAMES + account_id(account)) is not None

    def choose(self, readings: Sequence[str]) -> str:
        """The one reading of a MICR line that is on the bank's list. A cheque is never checked against a guess."""
        listed = readings if len(readings) == 1 else list(filter(self.is_listed, readings))
        if len(listed) == 1:
            return listed[0]
        if listed:
            raise AmbiguousAccount("the MICR line can be read in two ways, and both accounts exist; submit it by hand")
        raise UnknownAccount("the MICR line can be read in two ways, and neither account is enrolled or listed")

    def changes(self, account: str) -> list[Change]:
        keys = sorted(self.store.keys(account_prefix(account) + "changes/"))
        return [read_record(self.store, key, Change) for key in keys]

    def signers(self, account: str) -> dict[str, Signatory]:
        return signers_on(self.changes(account), self.clock.today())

    def signer(self, account: str, name: str) -> Signatory:
        if (signer := self.signers(account).get(name)) is None:
            raise NotFound("the account has no such signer; `paraph accounts show` lists them")
        return signer

    def references(self, person: str) -> list[ReferenceKey]:
        parts = (key.split("/")[-2:] for key in self.store.keys(person_prefix(person)))
        return sorted(ReferenceKey(person, kind == "forged", name) for kind, name in parts if kind != "accounts")

    def read(self, key: ReferenceKey) -> Reference:
        return read_record(self.store, key.key, Reference)

    def record(self, account: str, change: Change) -> Change:
        # A removal must come after what it removes, even if the clock has been set back.
        after = (each.at + datetime.timedelta(microseconds=1) for each in self.changes(account))
        change = msgspec.structs.replace(change, at=max([self.clock.now(), *after]))
        self.put(account, change)
        return change

    def put(self, account: str, change: Change) -> None:
        """Store a change with the time that it has."""
        with self._changing([account_id(account)]):
            self.declare(account)
            if change.person and change.name:
                self.store.put(_link(change.person, account), b"")
            write_record(self.store, f"{account_prefix(account)}changes/{change.change_id}", change)

    def add_signer(
        self, account: str, name: str, by: str, *, unnamed: bool = False, first_day: datetime.date | None = None
    ) -> str:
        """The new person's id, which two enrolments at once agree on."""
        people = {change.person for change in self.changes(account) if change.name not in (None, name)}
        person = hashed(f"{account}\0{name}")
        # The name may be one that its first bearer has given up, or that a deleted account lent to another.
        while person in people or self._accounts_of(person) - {account_id(account)}:
            person = hashed(person)
        self.record(
            account, Change(by=by, first_day=first_day, person=person, name=name, unnamed=unnamed, may_sign=True)
        )
        return person

    def add(self, account: str, references: Mapping[ReferenceKey, Reference]) -> None:
        with self._changing(self._affected(account, references)):
            for key, reference in references.items():
                write_record(self.store, key.key, reference)
                # The later label holds: an image found to be forged must stop vouching for its forger.
                self.store.delete(key._replace(forged=not key.forged).key)

    def remove(self, account: str, references: Collection[ReferenceKey]) -> None:
        with self._changing(self._affected(account, references)):
            for key in references:
                self.store.delete(key.key)
            self._delete_under(account_prefix(account) + "templates/")

    def delete(self, account: str) -> list[str]:
        """Returns the signers whose references stay, because they sign for another account too."""
        if not self.is_listed(account) and not any(self.store.keys(account_prefix(account))):
            raise UnknownAccount("no such account; `paraph accounts list` shows them")
        shared = []
        with self._changing([account_id(account)]):
            # References go first and the name last, so that an interrupted deletion can be run again.
            for signer in self.signers(account).values():
                if self._accounts_of(signer.person) - {account_id(account)}:
                    shared.append(signer.name)
                    self.store.delete(_link(signer.person, account))
                else:
                    self._delete_under(person_prefix(signer.person))
            for prefix in (account_prefix(account), f"{HELD}{account_id(account)}/", GALLERIES):
                self._delete_under(prefix)
            self.store.delete(NAMES + account_id(account))
        self.revisions.announce_deletion()
        return shared

    def _accounts_of(self, person: str) -> set[str]:
        return {key.rpartition("/")[2] for key in self.store.keys(person_prefix(person) + "accounts/")}

    def _affected(self, account: str, references: Collection[ReferenceKey]) -> set[str]:
        return {account_id(account)}.union(*map(self._accounts_of, {key.person for key in references}))

    @contextmanager
    def _changing(self, account_ids: Collection[str]) -> Iterator[None]:
        # The first revocation proves that Redis is there before the store is touched. The second is what tells the
        # workers, and follows a partial change too.
        self.revisions.revoke(account_ids)
        try:
            yield
        finally:
            self.revisions.revoke(account_ids)
            self.revisions.announce(account_ids)

    def _delete_under(self, prefix: str) -> None:
        for key in list(self.store.keys(prefix)):
            self.store.delete(key)


def _link(person: str, account: str) -> str:
    return f"{person_prefix(person)}accounts/{account_id(account)}"
