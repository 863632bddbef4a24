"""A whole service on this machine, and ways to load it and watch it."""

import os
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import psutil

from paraph.client import Client
from paraph.jobs.ledger import OUTBOX
from paraph.jobs.uploads import upload_cheque
from paraph.jobs.wire import DEAD, JOBS, RESULTS, Fields
from paraph.settings import load_settings
from paraph_workers.embedded_redis import EmbeddedRedis
from paraph_workers.runner import Command, Runner, running
from tests.support.servers import BUCKET, SEPARATE_WORKERS, eventually, s3_server


@dataclass(frozen=True)
class Load:
    per_second: float
    cpu_ms: dict[str, float]  # a job, by part


@dataclass
class Rig:
    home: Path
    client: Client
    runner: Runner
    redis_pid: int

    def job(self, account: str, image: bytes, **more: str) -> Fields:
        return {
            "job_id": uuid.uuid4().hex,
            "account": account,
            "image": upload_cheque(self.client.backend.store, image),
            **more,
        }

    def add(self, jobs: Sequence[Fields]) -> None:
        """As a producer in any language would."""
        for start in range(0, len(jobs), 1000):
            writes = self.client.backend.ledger.redis.pipeline(transaction=False)
            for job in jobs[start : start + 1000]:
                writes.xadd(JOBS, job)
            writes.execute()

    def results(self) -> int:
        if self.client.backend.ledger.redis.xlen(DEAD):
            raise SystemExit(f"a job died: {next(self.client.backend.ledger.dead_letters()).message}")
        return self.client.backend.ledger.redis.xlen(RESULTS)

    def run(self, jobs: Sequence[Fields]) -> Load:
        """The CPU includes archiving these jobs."""
        before, wanted, start = self.cpu_s(), self.results() + len(jobs), time.perf_counter()
        self.add(jobs)
        eventually(lambda: self.results() >= wanted, limit_s=3600)
        per_second = len(jobs) / (time.perf_counter() - start)
        self.settle()
        return Load(per_second, {part: 1000 * (now - before[part]) / len(jobs) for part, now in self.cpu_s().items()})

    def settle(self) -> None:
        redis = self.client.backend.ledger.redis
        eventually(lambda: not redis.xlen(OUTBOX) and not redis.exists("paraph:history"), limit_s=600)

    def families(self) -> dict[str, list[psutil.Process]]:
        pids = {command[-1]: child.pid for command, child in self.runner.children.items()} | {"redis": self.redis_pid}
        for child in psutil.Process().children():
            if child.status() != psutil.STATUS_ZOMBIE and {"-s3", "moto.server"} & set(child.cmdline()):
                pids["store"] = child.pid
        return {part: [parent := psutil.Process(pid), *parent.children()] for part, pid in pids.items()}

    def cpu_s(self) -> dict[str, float]:
        return {part: sum(sum(each.cpu_times()[:2]) for each in own) for part, own in self.families().items()}

    def megabytes(self) -> dict[str, float]:
        return {part: max(each.memory_info().rss for each in own) / 1e6 for part, own in self.families().items()}


@contextmanager
def rig(store: str, commands: Sequence[Command] = SEPARATE_WORKERS, **settings: str) -> Iterator[Rig]:
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(patch.dict(os.environ, PARAPH_HOME=str(home), **settings))
        if store != "folder":
            endpoint = stack.enter_context(s3_server(store, home / "s3"))
            os.environ.update(AWS_ENDPOINT_URL=endpoint, PARAPH_STORE_URL=f"s3://{BUCKET}")
        redis = stack.enter_context(EmbeddedRedis(load_settings()).running())
        runner = stack.enter_context(running(commands, log_file=stack.enter_context((home / "log").open("wb"))))
        yield Rig(home, Client(), runner, redis.process.pid)
