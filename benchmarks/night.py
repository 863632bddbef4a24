"""A whole night's cash letter, from `paraph ingest` to a reconciled batch. It exits 1 if a cheque has no verdict."""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.inputs import REFERENCES, Account, accounts_in
from benchmarks.rig import rig
from benchmarks.table import Row, print_table
from paraph.engine.imaging.decoding import decode
from paraph.lab.synthetic.samples import SampleSigner, as_group4
from tests.support.letters import ROUTING, Item, closing, encoded, opening
from tests.support.servers import isolate_environment

CHEQUES_PER_ACCOUNT = 15
DESIGNS, BACKS = 200, 1000
FORGED_SHARE = 0.02
IMAGE_BYTES = (3_000, 40_000)
BYTES_PER_SPECK = 1.9  # About what Group 4 spends on one.


def specked(page: np.ndarray, size: float, rng: np.random.Generator) -> bytes:
    """A TIFF of about this size, or as near as the clean page allows. The specks stand for a picture at its left."""
    count = int(max(0, size - len(as_group4(page))) / BYTES_PER_SPECK)
    page = page.copy()
    page[rng.integers(0, len(page) * 3 // 4, count), rng.integers(0, page.shape[1] * 2 // 5, count)] = 0
    return as_group4(page)


def signed(design: np.ndarray, signature: np.ndarray) -> np.ndarray:
    page, (height, width) = design.copy(), design.shape
    scale = min(1, 0.33 * width / signature.shape[1], 0.27 * height / len(signature))
    ink = cv2.resize(signature, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    top, left = round(0.8 * height - 0.85 * len(ink)), round(0.77 * width - ink.shape[1] / 2)
    page[top : top + len(ink), left : left + ink.shape[1]][ink < 170] = 0
    return page


def items(writers: list[Account], accounts: int, count: int, rng: np.random.Generator) -> Iterator[tuple[Item, str]]:
    """Each with whether it is genuine. The accounts take turns, and a writer holds several."""
    designs = [SampleSigner(seed).cheque().bitonal() for seed in range(DESIGNS)]
    backs = [specked(np.full((600, 1400), 255, np.uint8), size, rng) for size in rng.uniform(*IMAGE_BYTES, BACKS)]
    for number in range(count):
        turn, account = divmod(number, accounts)
        writer = writers[account % len(writers)]
        truth = "forged" if writer.forged and rng.random() < FORGED_SHARE else "genuine"
        unseen = writer.forged if truth == "forged" else writer.genuine[REFERENCES:]
        page = signed(designs[account % DESIGNS], decode(unseen[turn % len(unseen)]).pixels)
        front, back = specked(page, rng.uniform(*IMAGE_BYTES), rng), backs[rng.integers(BACKS)]
        yield Item(front, int(rng.lognormal(10, 1.3)) + 1, f"{10_000_000 + account}/{1001 + turn}", back=back), truth


def paraph(*arguments: object) -> tuple[list[dict], float]:
    """What a command printed, and the seconds that it took."""
    start, command = time.perf_counter(), [sys.executable, "-m", "paraph_workers", *map(str, arguments), "--json"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in printed.splitlines()], time.perf_counter() - start


def night(writers: list[Account], cheques: int, store: str) -> Iterator[Row]:
    accounts, truths, sizes, total = max(1, cheques // CHEQUES_PER_ACCOUNT), {}, [], 0
    with rig(store) as service:
        with (letter := service.home / "night.x937").open("wb") as file:
            file.write(encoded(opening()))
            for item, truth in items(writers, accounts, cheques, np.random.default_rng(0)):
                file.write(encoded(item.records()))
                truths[item.on_us], total = truth, total + item.amount
                sizes += [len(item.image), len(item.back)]
            file.write(encoded(closing(total)))
        yield Row(f"a letter of {cheques:,} cheques on {accounts:,} accounts", letter.stat().st_size / 1e6, "MB")
        yield from (Row("its smallest image", min(sizes) / 1e3, "kB"), Row("its largest", max(sizes) / 1e3, "kB"))
        for account in range(accounts):
            references = writers[account % len(writers)].genuine[:REFERENCES]
            service.client.enrol(f"{ROUTING}:{10_000_000 + account}", references, timeout=180)

        (tally,), ingesting = paraph("ingest", letter)
        (counts,), waiting = paraph("batch", tally["batch"], "--wait")
        yield Row("`paraph ingest`", ingesting, "s")
        yield Row("from its start to a reconciled batch", ingesting + waiting, "s")
        yield from (Row(name, count, "cheques") for name, count in counts.items() if name != "batch")
        results, _ = paraph("results", "--batch", tally["batch"])
        answered = {json.loads(each["job"]["metadata"])["on_us"]: each["decision"] for each in results}
        decided = Counter((truths[on_us], decision) for on_us, decision in answered.items())
        yield from (
            Row(f"{truth}, {decision}", count, "cheques") for (truth, decision), count in sorted(decided.items())
        )
        reasons = Counter(reason for each in results for reason in each["reasons"])
        yield from (Row(f"`{reason}`", count, "cheques") for reason, count in reasons.most_common())
        if len(results) != cheques or answered.keys() != truths.keys():
            raise SystemExit(f"{cheques:,} cheques got {len(results):,} verdicts: {counts}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="Real signatures. Default: generated ones.")
    parser.add_argument("--cheques", type=int, default=30_000)
    parser.add_argument("--store", choices=["folder", "seaweedfs", "moto"], default="folder")
    arguments = parser.parse_args()
    isolate_environment()
    with accounts_in(arguments.folder) as writers:
        usable = [each for each in writers if len(each.genuine) > REFERENCES]
        print_table(night(usable, arguments.cheques, arguments.store))


if __name__ == "__main__":
    main()
