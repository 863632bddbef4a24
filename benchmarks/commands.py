"""Wall time of each command, at a usual size and at ten times that."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.rig import Rig, rig
from benchmarks.table import Row
from paraph.jobs.wire import DEAD, JOBS
from paraph.lab.synthetic.samples import SampleSigner, write_dataset
from paraph_workers.processes import stop_all
from tests.support.letters import Item, encoded, letter, opening
from tests.support.servers import eventually


def seconds(*arguments: object, module: tuple[str, ...] = ("-m", "paraph_workers"), may_refuse: bool = False) -> float:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *module, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode and not (may_refuse and "references in use" in done.stderr):
        raise SystemExit(f"{arguments} failed: {done.stderr}")
    return time.perf_counter() - start


def rows() -> Iterator[Row]:
    for what, module in {
        "`paraph --help`": ("-m", "paraph_workers", "--help"),
        "importing the client": ("-c", "from paraph import Client"),
    }.items():
        yield Row(f"{what}, median", 1000 * sorted(seconds(module=module) for _ in range(7))[3], "ms", at_most=300)
    small, large = _at_size(1), _at_size(10)
    for (few, usual), (many, tenfold) in zip(small.items(), large.items(), strict=True):
        yield Row(many, tenfold, "s", few.rpartition(", ")[2], usual, at_most=10)


def _at_size(size: int) -> dict[str, float]:
    with rig("folder") as service:
        return _in_process(service.home, size) | _with_service(service, size)


def _in_process(home: Path, size: int) -> dict[str, float]:
    write_dataset(home / "writers", writers=4 * size, genuine=8, forged=2)
    person, references = SampleSigner(900), []
    for number in range(5 * size):
        (path := home / f"reference-{number}.tif").write_bytes(person.genuine())
        references += ["--reference", path]
    (image := home / "cheque.tif").write_bytes(person.cheque_file(person.pixels()))
    return {
        f"`verify`, {5 * size} references": seconds("verify", image, *references),
        f"`explain`, {5 * size} references": seconds("explain", image, *references, "--out", home / "why.png"),
        f"`evaluate`, {4 * size} writers": seconds("evaluate", home / "writers"),
        f"`identify --gallery`, {4 * size} signers": seconds("identify", image, "--gallery", home / "writers"),
        f"`enrol --from`, {4 * size} accounts": seconds("enrol", "--from", home / "writers", may_refuse=True),
        f"`identify`, {4 * size} accounts": seconds("identify", image),
    }


def _with_service(service: Rig, size: int) -> dict[str, float]:
    """The cheques' images are spoilt, so that they end quickly, as dead letters."""
    cheques, redis, image = 1000 * size, service.client.backend.ledger.redis, (service.home / "cheque.tif").read_bytes()
    items = [Item(f"{number}".encode() + image) for number in range(cheques)]
    (path := service.home / "letter.x937").write_bytes(encoded(letter(items)))
    batch = "-".join(opening()[1][first:last].strip() for first, last in ((13, 22), (22, 30), (44, 52)))
    stop_all([service.runner.children["intake",]], grace_s=5)
    found = {
        f"`ingest`, {cheques:,} cheques": seconds("ingest", path),
        f"`status`, {cheques:,} waiting": seconds("status"),
        f"`batch`, {cheques:,} waiting": seconds("batch", batch),
    }
    service.runner.restart_fallen()
    eventually(lambda: redis.xlen(DEAD) == cheques and not redis.xlen(JOBS), limit_s=600)
    service.settle()
    return found | {
        f"`batch --csv`, {cheques:,} archived": seconds("batch", batch, "--csv", service.home / "list.csv"),
        f"`dead-letters list`, {cheques:,} letters": seconds("dead-letters", "list"),
    }
