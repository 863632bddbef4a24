"""The cost of the queues, with a separate worker for each."""

import multiprocessing
import os
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np

import paraph
from benchmarks.inputs import REFERENCES, Account, on_cheque
from benchmarks.rig import Load, Rig, rig
from benchmarks.table import Row
from paraph.bank.references.profiles import CACHED_ACCOUNTS
from paraph.jobs.wire import JOBS, RESULTS, Fields

CORES = min(os.cpu_count() or 1, 2)
MS = "ms CPU a job"


def rows(accounts: list[Account], store: str) -> Iterator[Row]:
    serials = count(1)
    with rig(store) as service:

        def job(account: Account, image: bytes) -> Fields:
            return service.job(account.name, image, amount="12500", serial=str(next(serials)))

        for account in accounts:
            service.client.enrol(account.name, account.genuine[:REFERENCES], timeout=180)
        # Taken in turn, more accounts than a matcher caches are all uncached.
        if len(accounts) <= CACHED_ACCOUNTS:
            raise SystemExit(f"the service's benchmark needs more than {CACHED_ACCOUNTS} writers")
        uncached = service.run([job(each, each.questioned[n].read_bytes()) for n in range(3) for each in accounts])
        cached = service.run(
            [job(each, path.read_bytes()) for each in accounts[:CACHED_ACCOUNTS] for path in each.questioned[3:-1]]
        )
        cheques = [job(each, on_cheque(each.questioned[-n], next(serials))) for n in range(1, 7) for each in accounts]
        idle, busy = cheques[: len(accounts)], service.run(cheques[len(accounts) :])
        crops = [job(each, each.questioned[-1].read_bytes()) for each in accounts]
        waits = {
            kind: [_wait_ms(service, each) for each in own]
            for kind, own in {"a whole cheque": idle, "a cropped signature": crops}.items()
        }
        memory = service.megabytes()

    alone = _in_process_ms(accounts)
    yield Row(f"a cropped signature through the queues, on {store}", _ours(uncached), MS, "`verify`", alone)
    yield Row("what the queues add to it", _ours(uncached) - alone, MS, at_most=9)
    yield Row("an uncached account", _ours(uncached), MS, "a cached one", _ours(cached), at_most=1.5)
    yield Row("cropped signatures", uncached.per_second, "a second")
    allowed = 1000 * CORES / sum(busy.cpu_ms.values())
    yield Row("whole cheques", busy.per_second, "a second", "what their CPU allows", allowed, at_least=0.85)
    yield from (Row(f"a whole cheque: {part}", ms, MS) for part, ms in busy.cpu_ms.items())
    for kind, own in waits.items():
        yield Row(f"{kind} on an idle service, p99", np.percentile(own, 99), "ms", at_most=60)
        yield Row("the same, median", np.median(own), "ms")
    yield Row("largest worker process", max(memory[part] for part in memory if part != "store"), "MB", at_most=250)


def _ours(load: Load) -> float:
    return sum(ms for part, ms in load.cpu_ms.items() if part != "store")


def _wait_ms(service: Rig, job: Fields) -> float:
    redis = service.client.backend.ledger.redis
    last, start = redis.xrevrange(RESULTS, count=1)[0][0], time.perf_counter()
    redis.xadd(JOBS, job)
    redis.xread({RESULTS: last}, block=9000)
    waited = 1000 * (time.perf_counter() - start)
    time.sleep(0.05)
    return waited


def _in_process_ms(accounts: list[Account]) -> float:
    """With every core busy, as under the service, since two threads of one core slow each other."""
    work = [(each.genuine[:REFERENCES], each.questioned[:3]) for each in accounts]
    with multiprocessing.get_context("spawn").Pool(CORES) as pool:
        return float(np.mean(pool.map(_verify_ms, [work] * CORES, chunksize=1)))


def _verify_ms(work: list[tuple[list[Path], list[Path]]]) -> float:
    cases = [(path.read_bytes(), signer) for own, paths in work for signer in [paraph.enrol(own)] for path in paths]
    start = time.process_time()
    for image, signer in cases:
        paraph.verify(image, signer)
    return 1000 * (time.process_time() - start) / len(cases)
