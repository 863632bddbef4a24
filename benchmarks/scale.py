"""The long runs: a large backlog, a second matcher, 100,000 jobs, and a bank of 10,000 accounts."""

import argparse
import time
import uuid
from collections.abc import Iterator
from itertools import cycle, islice
from multiprocessing import Pool
from pathlib import Path

import numpy as np

from benchmarks.commands import seconds
from benchmarks.inputs import REFERENCES
from benchmarks.rig import Rig, rig
from benchmarks.table import Row, print_table
from paraph.jobs.wire import JOBS, RESULTS, Fields, Stage
from paraph.lab.synthetic.samples import SampleSigner
from paraph_workers.processes import stop_all
from paraph_workers.runner import LOOPS
from tests.support.servers import eventually, isolate_environment

ACCOUNTS = 200


def backlog(jobs: int) -> Iterator[Row]:
    with rig("folder") as service:
        redis, stock = service.client.backend.ledger.redis, _stock(service)
        service.run(_jobs(stock, 1000))
        usual = service.run(_jobs(stock, 1500)).per_second
        stop_all([service.runner.children["intake",]], grace_s=5)
        before = redis.info("memory")["used_memory"]
        service.add(_jobs(stock, jobs))
        yield Row("a waiting job", (redis.info("memory")["used_memory"] - before) / jobs, "bytes")
        service.runner.restart_fallen()
        time.sleep(5)
        first, start = service.results(), time.perf_counter()
        eventually(lambda: service.results() >= first + 1500, limit_s=300)
        yield Row(f"draining {jobs:,}", 1500 / (time.perf_counter() - start), "a second", "1,500", usual)
        waits = []
        for job in stock[:50]:
            start, image = time.perf_counter(), service.client.backend.store.get(job["image"])
            service.client.wait(service.client.submit(job["account"], image, urgent=True))
            waits.append(time.perf_counter() - start)
        yield Row(f"an urgent job past {redis.xlen(JOBS):,}, worst of 50", max(waits), "s", at_most=1)


def matchers(jobs: int) -> Iterator[Row]:
    """`lr-bayes` with 30 references, so that matching is most of the work."""
    others, matcher = ("worker", "--queues", "preprocess,features,classify"), ("worker", "--queues", "match")
    with rig("folder", [others, matcher, *LOOPS], PARAPH_METHOD="lr-bayes") as service:
        person = SampleSigner(1)
        service.client.enrol("one", [person.genuine() for _ in range(30)], timeout=180)
        service.add(_jobs([service.job("one", person.genuine()) for _ in range(100)], 5 * jobs + 2000))

        def rate() -> float:
            time.sleep(8)  # For a new matcher to start, and the queues before it to fill.
            first, start = service.results(), time.perf_counter()
            eventually(lambda: service.results() >= first + jobs, limit_s=600)
            return jobs / (time.perf_counter() - start)

        one = rate()
        service.runner.start(second := (*matcher, "--concurrency", "1"))
        yield Row("a second matcher, added under load", rate(), "a second", "one", one)
        stop_all([service.runner.children[second]], grace_s=20)
        yield Row("and removed again", rate(), "a second", "one", one)


def memory(jobs: int) -> Iterator[Row]:
    with rig("folder") as service:
        redis, stock = service.client.backend.ledger.redis, _stock(service)
        service.run(_jobs(stock, 2000))
        before, used = service.megabytes(), redis.info("memory")["used_memory"]
        service.run(_jobs(stock, jobs))
        after = service.megabytes()
        for part in (*Stage, "intake", "sweeper"):
            yield Row(f"{part} after {jobs:,} jobs", after[part], "MB", "the start", before[part])
        yield Row("a finished job", (redis.info("memory")["used_memory"] - used) / jobs, "bytes")
        redis.xtrim(RESULTS, maxlen=0, approximate=False)
        yield Row("the same, once its result is trimmed", (redis.info("memory")["used_memory"] - used) / jobs, "bytes")
        oldest = service.client.backend.archive.about("account", stock[0]["account"])[1].id
        redis.flushall()
        yield Row("`results JOB` with Redis empty", seconds("results", oldest), "s")


def bank(accounts: int) -> Iterator[Row]:
    with rig("folder", [("worker", "--concurrency", "2"), *LOOPS]) as service:
        with Pool() as pool:
            questioned = pool.starmap(_write_account, [(service.home / "cards", seed) for seed in range(accounts)])
        command = ("enrol", "--from", service.home / "cards")
        yield Row(f"`enrol --from`, {accounts:,} accounts", seconds(*command, may_refuse=True), "s")
        yield Row("the same again", seconds(*command, may_refuse=True), "s")
        stop_all([service.runner.children.pop(("worker", "--concurrency", "2"))], grace_s=20)
        service.runner.start(("worker",))
        start = time.perf_counter()
        service.client.identify(questioned[0], timeout=3600)
        yield Row("the first `identify`, which reads every account", time.perf_counter() - start, "s")
        waits, right = [], []
        for seed in range(1, accounts, accounts // 200):
            start = time.perf_counter()
            right.append([each.account for each in service.client.identify(questioned[seed])[:1]] == [str(seed)])
            waits.append(1000 * (time.perf_counter() - start))
        yield Row("`Client.identify` after that, median", np.median(waits), "ms", at_most=50)
        yield Row("the same, p95", np.percentile(waits, 95), "ms")
        yield Row("named first (generated signatures)", 100 * np.mean(right), "%")
        yield Row("the worker with the gallery", service.megabytes()["worker"], "MB", at_most=1000)


def _write_account(root: Path, seed: int) -> bytes:
    (folder := root / str(seed)).mkdir(parents=True)
    person = SampleSigner(seed)
    for number in range(REFERENCES):
        (folder / f"{number}.tif").write_bytes(person.genuine())
    return person.genuine()


def _stock(service: Rig) -> list[Fields]:
    people = {f"021000021:{10_000_000 + seed}": SampleSigner(seed) for seed in range(ACCOUNTS)}
    for account, person in people.items():
        service.client.enrol(account, [person.genuine() for _ in range(REFERENCES)], timeout=180)
    return [service.job(account, person.genuine()) for _ in range(5) for account, person in people.items()]


def _jobs(stock: list[Fields], count: int) -> list[Fields]:
    details = {"amount": "125000", "date": "2027-01-04", "batch": "121042882-20270104-A1"}
    numbered = enumerate(islice(cycle(stock), count), 1)
    return [job | details | {"job_id": uuid.uuid4().hex, "serial": str(serial)} for serial, job in numbered]


RUNS = {
    "backlog": (backlog, 1_000_000),
    "matchers": (matchers, 200),
    "memory": (memory, 100_000),
    "bank": (bank, 10_000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", choices=RUNS)
    parser.add_argument("--size", type=int, help="Jobs or accounts.")
    arguments = parser.parse_args()
    isolate_environment()
    run, size = RUNS[arguments.run]
    print_table(run(arguments.size or size))


if __name__ == "__main__":
    main()
