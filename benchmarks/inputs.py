"""What the benchmarks run on: a folder of real signatures if one is given, or else generated ones."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from paraph.engine.imaging.decoding import decode
from paraph.lab.synthetic.samples import SampleSigner, write_dataset

REFERENCES = 5


class Account(NamedTuple):
    name: str
    genuine: list[Path]
    forged: list[Path]

    @property
    def questioned(self) -> list[Path]:
        return [*self.genuine[REFERENCES:][:8], *self.forged[:2]]


def on_cheque(path: Path, seed: int) -> bytes:
    """200 dpi, bitonal, and of a design of its own."""
    return SampleSigner(seed).cheque_file(decode(path).pixels)


@contextmanager
def accounts_in(folder: Path | None) -> Iterator[list[Account]]:
    with tempfile.TemporaryDirectory() as scratch:
        if folder is None:
            write_dataset(folder := Path(scratch), writers=100, genuine=13, forged=2)
        homes = sorted(path.parent for path in folder.rglob("genuine"))
        yield [
            Account(str(home.relative_to(folder)), sorted(home.glob("genuine/*")), sorted(home.glob("forged/*")))
            for home in homes
        ]
