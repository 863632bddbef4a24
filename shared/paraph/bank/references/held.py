"""References that a bulk enrolment has set aside for a person to look at."""

from collections.abc import Collection, Iterator

from paraph.bank.accounts.layout import HELD, ReferenceKey, account_id
from paraph.bank.accounts.registry import Reference, Registry
from paraph.engine.limits import check_reference_count
from paraph.errors import Refused, UnusableReference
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
    """A PNG of the ink that would become the reference or, if none can be lifted, of the whole image."""
    from paraph.engine.imaging.decoding import decode, encode_png

    try:
        return encode_png(255 * (1 - held.reference.signature().ink))
    except UnusableReference:
        return encode_png(decode(held.reference.image).pixels)


def approve(registry: Registry, held: HeldReference, by: str) -> None:
    signer = registry.signers(held.account).get(held.signer)
    if signer and signer.may_sign is False:
        raise Refused("its signer has been removed since; discard it")
    held.reference.signature()
    person = signer.person if signer else registry.add_signer(held.account, held.signer, by, unnamed=held.unnamed)
    key, known = ReferenceKey(person, False, held.reference_id), registry.references(person)
    if key._replace(forged=True) in known:
        raise Refused("it has been enrolled as a forgery since; discard it")
    check_reference_count(len({key, *(each for each in known if not each.forged)}))
    registry.add(held.account, {key: held.reference})
    registry.store.delete(held.key)


def withdraw(registry: Registry, account: str, image: bytes) -> int:
    """Take out every reference, in use or held, that was lifted from this image, and say how many."""
    keys = [key for signer in registry.signers(account).values() for key in registry.references(signer.person)]
    in_use = [key for key in keys if not key.forged and registry.read(key).image == image]
    if in_use:
        registry.remove(account, in_use)
    held = [each for each in all_held(registry.store, account) if each.reference.image == image]
    for each in held:
        registry.store.delete(each.key)
    return len(in_use) + len(held)
