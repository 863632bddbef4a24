"""What the benchmarks run on: a folder of real signatures if one is given, or else generated ones."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from paraph.synthetic.samples import write_dataset

REFERENCES = 5


class Account(NamedTuple):
    name: str
    genuine: list[Path]
    forged: list[Path]


@contextmanager
def accounts_in(folder: Path | None) -> Iterator[list[Account]]:
    with tempfile.TemporaryDirectory() as scratch:
        if folder is None:
            write_dataset(folder := Path(scratch), writers=20, genuine=15, forged=10)
        homes = sorted(path.parent for path in folder.rglob("genuine"))
        yield [
            Account(str(home.relative_to(folder)), sorted(home.glob("genuine/*")), sorted(home.glob("forged/*")))
            for home in homes
        ]
