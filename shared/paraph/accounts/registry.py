"""The record of who may sign for an account. It lives in the store, one object to a fact.

    _paraph/accounts/<account>/account               its name
    _paraph/accounts/<account>/signers/<signer>/name
    _paraph/accounts/<account>/signers/<signer>/genuine/<id>, .../forged/<id>
    _paraph/accounts/<account>/templates/<version>   derived; see profiles.py

Names appear in keys only as hashes. A reference is named by its content, so two enrolments at once cannot lose one,
even where the store ignores conditional writes.
"""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, cast

from redis import Redis

from paraph.errors import AmbiguousAccount, NotFound, UnknownAccount
from paraph.storage.records import Record, hashed, read_record, write_record
from paraph.storage.store import Store
from paraph.verdict import Box

ACCOUNTS = "_paraph/accounts/"


class Name(Record, frozen=True):
    name: str


class Reference(Record, frozen=True):
    image: bytes  # As given, so that a new model or a better cleaner starts from the original.
    region: Box | None = None


class ReferenceKey(NamedTuple):
    signer: str
    forged: bool
    reference_id: str


def account_prefix(account: str) -> str:
    return f"{ACCOUNTS}{hashed(account)}/"


class Registry:
    """Accounts are in their canonical spelling here."""

    def __init__(self, store: Store, redis: Redis) -> None:
        self.store = store
        self._redis = redis

    def revision(self, account: str) -> str:
        """Changes whenever the account does. Losing it from Redis only makes the workers read the store again."""
        fresh = secrets.token_hex(8).encode()
        current = cast(bytes | None, self._redis.set(_revision_key(account), fresh, nx=True, get=True))
        return (current or fresh).decode()

    def accounts(self) -> Iterator[str]:
        for key in self.store.keys(ACCOUNTS):
            if key.endswith("/account"):
                yield read_record(self.store, key, Name).name

    def declare(self, account: str) -> None:
        """Put an account on the bank's list, with or without references."""
        write_record(self.store, account_prefix(account) + "account", Name(account))

    def choose(self, readings: Sequence[str]) -> str:
        """The one reading of a MICR line that is on the bank's list. A cheque is never checked against a guess."""
        if len(readings) == 1:
            return readings[0]
        listed = [each for each in readings if self.store.get(account_prefix(each) + "account") is not None]
        if len(listed) == 1:
            return listed[0]
        if listed:
            raise AmbiguousAccount("the MICR line can be read in two ways, and both accounts exist; submit it by hand")
        raise UnknownAccount("the MICR line can be read in two ways, and neither account is enrolled or listed")

    def references(self, account: str) -> list[ReferenceKey]:
        prefix = account_prefix(account) + "signers/"
        parts = [key.removeprefix(prefix).split("/") for key in self.store.keys(prefix)]
        found = [part for part in parts if len(part) == 3]
        names = {
            signer: read_record(self.store, f"{prefix}{signer}/name", Name).name
            for signer in {part[0] for part in found}
        }
        return sorted(ReferenceKey(names[signer], kind == "forged", name) for signer, kind, name in found)

    def read(self, account: str, key: ReferenceKey) -> Reference:
        return read_record(self.store, _reference_key(account, key), Reference)

    def add(self, account: str, references: dict[ReferenceKey, Reference]) -> None:
        with self._changing(account):
            self.declare(account)
            for signer in {key.signer for key in references}:
                write_record(self.store, _signer_prefix(account, signer) + "name", Name(signer))
            for key, reference in references.items():
                write_record(self.store, _reference_key(account, key), reference)
                # The later label holds: an image found to be forged must stop vouching for its forger.
                self.store.delete(_reference_key(account, key._replace(forged=not key.forged)))

    def remove(self, account: str, *, signer: str | None = None, reference_id: str | None = None) -> int:
        """Remove a signer's references, or one reference, and return how many went."""
        with self._changing(account):
            doomed = [
                key
                for key in self.references(account)
                if signer in (None, key.signer) and reference_id in (None, key.reference_id)
            ]
            self._delete_all(_reference_key(account, key) for key in doomed)
            self._delete_all(self.store.keys(account_prefix(account) + "templates/"))
        if not doomed:
            raise NotFound("the account has no such signer or reference; `paraph accounts show` lists them")
        return len(doomed)

    def delete(self, account: str) -> None:
        with self._changing(account):
            # References go before names, so that an interrupted deletion leaves an account that still opens.
            keys = sorted(self.store.keys(account_prefix(account)), key=lambda key: -key.count("/"))
            self._delete_all(keys)
        if not keys:
            raise UnknownAccount("no such account")

    @contextmanager
    def _changing(self, account: str) -> Iterator[None]:
        # The first deletion proves that Redis is there before the store is touched. The second is what tells the
        # workers, and follows a partial change too.
        self._redis.delete(_revision_key(account))
        try:
            yield
        finally:
            self._redis.delete(_revision_key(account))

    def _delete_all(self, keys: Iterable[str]) -> None:
        for key in list(keys):
            self.store.delete(key)


def _revision_key(account: str) -> str:
    return f"paraph:revision:{hashed(account)}"


def _signer_prefix(account: str, signer: str) -> str:
    return f"{account_prefix(account)}signers/{hashed(signer)}/"


def _reference_key(account: str, key: ReferenceKey) -> str:
    return f"{_signer_prefix(account, key.signer)}{'forged' if key.forged else 'genuine'}/{key.reference_id}"
