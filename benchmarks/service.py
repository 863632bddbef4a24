"""Send every signature through four separate workers, as a producer with only boto3 and XADD would."""

import argparse
import json
import os
import shutil
import tempfile
import time
from collections import Counter
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

import boto3
import numpy as np
import psutil
from redis import Redis
from tabulate import tabulate

import paraph
from benchmarks.inputs import REFERENCES, Account, accounts_in
from paraph.settings import load_settings
from paraph_workers.embedded_redis import EmbeddedRedis, free_port
from paraph_workers.runner import running
from tests.support.servers import SEPARATE_WORKERS, eventually, isolate_environment, moto_server, serving

BUCKET = "cheques"
IDLE_JOBS = 50


def seaweed_server(folder: Path) -> AbstractContextManager[str]:
    """`weed` must be on the PATH."""
    folder.mkdir()
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    options = {"dir": folder, "ip": "127.0.0.1", "ip.bind": "127.0.0.1", "s3.port.iceberg": 0, **ports}
    options |= {"master.telemetry": "false", "master.volumeSizeLimitMB": 64, "volume.max": 32}
    return serving(
        ["weed", "server", "-s3", *(f"-{name}={value}" for name, value in options.items())], ports["s3.port"]
    )


def store_images(accounts: list[Account], folder: Path | None) -> list[dict[str, str]]:
    s3, jobs = boto3.client("s3"), []
    for account in accounts:
        for path in (*account.genuine, *account.forged):
            key = f"scan-{len(jobs)}{path.suffix}"
            if folder:
                shutil.copyfile(path, folder / key)
            else:
                s3.put_object(Bucket=BUCKET, Key=key, Body=path.read_bytes())
            jobs.append({"job_id": key, "account": account.name, "image": key if folder else f"s3://{BUCKET}/{key}"})
    return jobs


def run_jobs(redis: Redis, jobs: list[dict[str, str]]) -> float:
    start, before = time.perf_counter(), redis.xlen("paraph:results")
    for job in jobs:
        redis.xadd("paraph:jobs", job)
    eventually(lambda: redis.xlen("paraph:results") + redis.xlen("paraph:dead") >= before + len(jobs), limit_s=1800)
    return time.perf_counter() - start


def cpu_seconds(family: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in family)


def measure(accounts: list[Account], folder: Path | None, redis: Redis, pids: dict[str, int]) -> None:
    client = paraph.Client()
    for account in accounts:
        client.enrol(account.name, account.genuine[:REFERENCES], timeout=180)
    jobs = store_images(accounts, folder)
    families = {name: [parent := psutil.Process(pid), *parent.children()] for name, pid in pids.items()}
    before = {name: cpu_seconds(family) for name, family in families.items()}
    seconds = run_jobs(redis, jobs)
    rows = [
        (
            name,
            1000 * (cpu_seconds(family) - before[name]) / len(jobs),
            max(each.memory_info().rss for each in family) / 1e6,
        )
        for name, family in families.items()
    ]
    results = [json.loads(fields[b"json"]) for _, fields in redis.xrange("paraph:results")]
    if Counter(each["job_id"] for each in results) != Counter(job["job_id"] for job in jobs):
        raise SystemExit("a job was lost, dead-lettered or answered twice")
    print(f"{len(jobs)} jobs, each with exactly one result: {len(jobs) / seconds:.1f} jobs a second")
    print(tabulate(rows, ("process", "CPU ms a job", "largest RSS, MB"), floatfmt=".1f"))

    waits = []
    for number, job in enumerate(jobs[:IDLE_JOBS]):
        start = time.perf_counter()
        redis.xadd("paraph:jobs", job | {"job_id": f"idle-{number}"})
        client.wait(f"idle-{number}")
        waits.append(1000 * (time.perf_counter() - start))
    print(f"One job on an idle service: median {np.median(waits):.0f} ms, worst of {len(waits)} {max(waits):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--store", choices=["folder", "seaweedfs", "moto"], default="folder")
    parser.add_argument("--method", choices=["fused", "lr-bayes"], default="fused")
    arguments = parser.parse_args()
    isolate_environment()
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ.update(PARAPH_HOME=str(home), PARAPH_METHOD=arguments.method)
        if arguments.store != "folder":
            server = moto_server() if arguments.store == "moto" else seaweed_server(home / "seaweed")
            os.environ.update(AWS_ENDPOINT_URL=stack.enter_context(server), PARAPH_STORE_URL=f"s3://{BUCKET}")
            boto3.client("s3").create_bucket(Bucket=BUCKET)
            # A new SeaweedFS stalls on one of its first writes for some 20 s, and boto3's defaults wait that out.
            for _ in range(10):
                boto3.client("s3").put_object(Bucket=BUCKET, Key="ready", Body=os.urandom(10_000))
        embedded = stack.enter_context(EmbeddedRedis(load_settings()).running())
        runner = stack.enter_context(running(SEPARATE_WORKERS, log_file=stack.enter_context((home / "log").open("wb"))))
        pids = {command[-1]: child.pid for command, child in runner.children.items()} | {"redis": embedded.process.pid}
        folder = home / "store" if arguments.store == "folder" else None
        measure(stack.enter_context(accounts_in(arguments.folder)), folder, Redis.from_url(embedded.url), pids)


if __name__ == "__main__":
    main()
