"""CPU to decode, find and clean a whole cheque at several sizes, and the time and memory to ingest a large file."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import psutil
from tabulate import tabulate

from paraph import pipeline
from paraph.imaging.decoding import decode
from paraph.settings import load_settings
from paraph.synthetic.samples import SampleSigner, as_group4
from paraph_workers.embedded_redis import EmbeddedRedis
from tests.support.images import saved
from tests.support.letters import Item, encoded, letter
from tests.support.servers import isolate_environment

DESIGNS = 30
FORMS = {
    "200 dpi bitonal": (1, True),
    "630 dpi bitonal": (3.15, True),
    "300 dpi JPEG": (1.5, False),
    "630 dpi JPEG": (3.15, False),
}


def cpu_ms(work, files: list[bytes]) -> float:
    start = time.process_time()
    for file in files:
        work(file)
    return 1000 * (time.process_time() - start) / len(files)


def time_finding() -> bytes:
    people = [SampleSigner(seed) for seed in range(1000, 1000 + DESIGNS)]
    cheques = [person.cheque(person.pixels()) for person in people]
    pipeline.preprocess(sample := people[0].cheque_file(people[0].pixels()))
    rows = []
    for name, (scale, bitonal) in FORMS.items():
        images = (cv2.resize(each.bitonal() if bitonal else each.pixels, None, fx=scale, fy=scale) for each in cheques)
        files = [
            as_group4(each) if bitonal else saved(cv2.cvtColor(each, cv2.COLOR_GRAY2RGB), "JPEG") for each in images
        ]
        whole, decoding = cpu_ms(pipeline.preprocess, files), cpu_ms(decode, files)
        rows.append((name, whole, decoding, whole / decoding))
    print(tabulate(rows, ("cheque", "decode, find and clean: CPU ms", "decoding alone", "ratio"), floatfmt=".1f"))
    return sample


def time_ingest(image: bytes, folder: Path) -> None:
    rows = []
    for count in (1000, 10_000):
        (path := folder / f"{count}.x937").write_bytes(
            encoded(letter([Item(image + f"{count}-{n}".encode()) for n in range(count)]))
        )
        for run in ("first", "again"):
            start, peak = time.perf_counter(), 0
            command = psutil.Popen(
                [sys.executable, "-m", "paraph_workers", "ingest", path, "--json"], stdout=subprocess.PIPE
            )
            while command.poll() is None:
                time.sleep(0.02)
                peak = max(peak, command.memory_info().rss)
            submitted = json.load(command.stdout)["submitted"]
            rows.append((count, run, submitted, path.stat().st_size / 1e6, time.perf_counter() - start, peak / 1e6))
    print(tabulate(rows, ("cheques", "run", "submitted", "file MB", "seconds", "peak RSS MB"), floatfmt=".1f"))


def main() -> None:
    isolate_environment()
    image = time_finding()
    with tempfile.TemporaryDirectory() as home:
        os.environ["PARAPH_HOME"] = home
        with EmbeddedRedis(load_settings()).running():
            time_ingest(image, Path(home))


if __name__ == "__main__":
    main()
