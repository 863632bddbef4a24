"""References that a bulk enrolment has set aside for a person to look at."""

from collections.abc import Collection, Iterator

from paraph.bank.accounts.layout import HELD, ReferenceKey, account_id
from paraph.bank.accounts.registry import Reference, Registry
from paraph.engine.limits import check_reference_count
from paraph.errors import Refused
from paraph.storage.parallel import in_parallel
from paraph.storage.records import StoredRecord, find_record, hashed, write_record
from paraph.storage.store import Store


class HeldReference(StoredRecord, frozen=True):
    account: str
    signer: str
    unnamed: bool
    reference_id: str
    why: str
    reference: Reference

    @property
    def held_id(self) -> str:
        return hashed(f"{self.account}\0{self.signer}\0{self.reference_id}")[:12]

    @property
    def key(self) -> str:
        return f"{HELD}{account_id(self.account)}/{self.held_id}"


def hold(store: Store, held: HeldReference) -> None:
    write_record(store, held.key, held)


def all_held(store: Store, account: str | None = None, ids: Collection[str] | None = None) -> Iterator[HeldReference]:
    keys = store.keys(f"{HELD}{account_id(account)}/" if account else HELD)
    wanted = (key for key in keys if not ids or key.rpartition("/")[2] in ids)
    return filter(None, in_parallel(lambda key: find_record(store, key, HeldReference), wanted))


def picture_of(held: HeldReference) -> bytes:
    """A PNG of the ink that would become the reference."""
    from paraph.bank.references.profiles import stored_signature
    from paraph.engine.imaging.decoding import encode_png

    return encode_png(255 * (1 - stored_signature(held.reference).ink))


def approve(registry: Registry, held: HeldReference, by: str) -> None:
    signer = registry.signers(held.account).get(held.signer)
    if signer and signer.may_sign is False:
        raise Refused("its signer has been removed since; discard it")
    person = signer.person if signer else registry.add_signer(held.account, held.signer, by, unnamed=held.unnamed)
    key, known = ReferenceKey(person, False, held.reference_id), registry.references(person)
    if key._replace(forged=True) in known:
        raise Refused("it has been enrolled as a forgery since; discard it")
    check_reference_count(len({key, *(each for each in known if not each.forged)}))
    registry.add(held.account, {key: held.reference})
    registry.store.delete(held.key)
