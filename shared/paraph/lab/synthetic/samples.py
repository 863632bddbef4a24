"""Ready-made image files of generated signatures, for the demo, the tests and the benchmarks."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from paraph.engine.arrays import Grey
from paraph.lab.synthetic.cheques import GeneratedCheque, write_cheque
from paraph.lab.synthetic.scanning import Pen, scan
from paraph.lab.synthetic.writers import Forger, Writer


def as_group4(image: Grey) -> bytes:
    """A bitonal 200 dpi TIFF, as banks exchange them."""
    Image.fromarray(image > 127).save(file := io.BytesIO(), "TIFF", compression="group4", dpi=(200, 200))
    return file.getvalue()


class SampleSigner:
    """An invented person. The same seed and the same calls give the same images."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.writer = Writer.invent(self.rng)

    def pixels(self, forger: Forger | None = None) -> Grey:
        author = self.writer.imitated_by(forger, self.rng) if forger else self.writer
        return scan(author.sign(self.rng), Pen.invent(self.rng), self.rng)

    def genuine(self) -> bytes:
        return as_group4(self.pixels())

    def forged(self, forger: Forger = Forger.OWN_HAND) -> bytes:
        return as_group4(self.pixels(forger))

    def cheque(self, *signatures: Grey, stacked: bool = False, cluttered: bool = False) -> GeneratedCheque:
        """A whole cheque that bears these signatures, if any. Its other fields hold this person's own hand."""
        return write_cheque(signatures, [self.pixels()], self.rng, stacked, cluttered)

    def cheque_file(self, *signatures: Grey) -> bytes:
        return as_group4(self.cheque(*signatures).bitonal())


def write_dataset(folder: Path, writers: int, genuine: int, forged: int) -> None:
    """A folder that `paraph evaluate`, `calibrate` and `train` can read."""
    for number in range(writers):
        signer = SampleSigner(number)
        for kind, count, make in (("genuine", genuine, signer.genuine), ("forged", forged, signer.forged)):
            (home := folder / f"{number:03}" / kind).mkdir(parents=True)
            for index in range(count):
                (home / f"{index:02}.tif").write_bytes(make())
