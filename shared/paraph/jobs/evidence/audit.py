"""Whether what a verdict was made from is still in the store as it was."""

import hashlib
from dataclasses import dataclass

from paraph.bank.accounts.layout import ReferenceKey
from paraph.bank.accounts.registry import Reference
from paraph.errors import BadInput
from paraph.jobs.evidence.records import Evidence, UsedReference
from paraph.storage.images import Images
from paraph.storage.records import find_record
from paraph.storage.store import Store


@dataclass(frozen=True)
class Audit:
    image: bytes | None  # None unless it is as it was
    references: dict[UsedReference, Reference]  # those that are as they were
    notes: list[str]


def audit(verdict: Evidence, store: Store, images: Images) -> Audit:
    inputs, notes = verdict.read_inputs(), []
    try:
        image: bytes | None = images.fetch(verdict.job["image"])
    except BadInput as error:
        image = None
        notes.append(f"The image has gone since this verdict: it {error}.")
    if image is not None and hashlib.sha256(image).hexdigest() != inputs.image_sha256:
        image = None
        notes.append("The image has changed since this verdict.")
    intact = {}
    for used in inputs.references:
        stored = find_record(store, ReferenceKey(used.person, used.forged, used.reference_id).key, Reference)
        if stored and hashlib.sha256(stored.image).hexdigest() == used.image_sha256:
            intact[used] = stored
        else:
            notes.append(f"Reference {used.reference_id} has {'changed' if stored else 'gone'} since this verdict.")
    return Audit(image, intact, notes)
