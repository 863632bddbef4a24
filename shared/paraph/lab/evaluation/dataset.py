"""A folder of labelled signatures: [<set>/]<writer>/genuine/* and, where there are any, <writer>/forged/*."""

import warnings
from dataclasses import dataclass
from pathlib import Path

from paraph.engine import pipeline
from paraph.engine.imaging.signature import Signature
from paraph.engine.progress import Progress, silently
from paraph.errors import BadDataset, BadInput

SUFFIXES = {".tif", ".tiff", ".png", ".jpg", ".jpeg"}


class SkippedImage(UserWarning):
    """One bad file among thousands should not stop an hour's work, nor pass unseen."""


@dataclass(frozen=True)
class Person:
    group: str  # the set
    name: str
    genuine: list[Signature]
    forged: list[Signature]


def load_dataset(folder: Path, progress: Progress = silently) -> list[Person]:
    homes = sorted(path.parent for pattern in ("*/genuine", "*/*/genuine") for path in folder.glob(pattern))
    people = [
        Person(home.resolve().parent.name, home.name, _signatures(home / "genuine"), _signatures(home / "forged"))
        for home in progress(homes, "Reading signatures")
    ]
    if not any(person.genuine for person in people):
        raise BadDataset(f"{folder}: no signatures; expected <writer>/genuine/*.tif, and perhaps <writer>/forged/*.tif")
    return [person for person in people if person.genuine]


def _signatures(folder: Path) -> list[Signature]:
    """Duplicates count once, or an image could be tested against itself."""
    found = {}
    for path in sorted(folder.glob("[!.]*")):
        if path.suffix.lower() in SUFFIXES:
            try:
                signature = pipeline.reference_signature(path)
            except BadInput as error:
                warnings.warn(f"skipped {path}: {error}", SkippedImage, stacklevel=1)
            else:
                found[signature.digest] = signature
    return list(found.values())
