"""The docs' examples, as they stand, against a running service."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from paraph.jobs.wire import RESULTS
from paraph_workers.processes import stop_all
from tests.support.docs import examples
from tests.support.firm import people, signed_by
from tests.support.images import BLANK
from tests.support.letters import ROUTING, Item, encoded, letter

PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def run(service, tmp_path):
    for name in ("card-1", "card-2", "card-3", "paid-cheque", "cheque"):
        (tmp_path / f"{name}.tif").write_bytes(service.person.genuine())

    def example(code, shell=False, **variables):
        command = ["sh", "-ec", code] if shell else [sys.executable, "-c", code]
        environment = os.environ | {"PATH": PATH} | variables
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=200)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return example


def test_the_python_producer_and_a_consumer_that_restarts(service, run):
    producer, consumer = examples("docs/integration.md", "python")
    assert run(producer) == "accept\n"
    assert run(consumer) == "7f3a 1 accept\n"
    service.client.wait(service.client.submit(service.account, BLANK, job_id="unacknowledged"))
    service.redis.xreadgroup("posting", "host-1", {RESULTS: ">"})
    assert run(consumer) == "unacknowledged 1 review\n"
    assert service.redis.xpending(RESULTS, "posting")["pending"] == 0


@pytest.mark.skipif(not (shutil.which("redis-cli") and shutil.which("curl")), reason="needs redis-cli and curl")
def test_the_shell_producer_and_consumer(service, run):
    output = run(*examples("docs/integration.md", "sh"), shell=True)
    assert json.loads(output.splitlines()[-1])["job"]["image"] == "s3://cheques/2027/01/9c1e.tif"
    assert service.redis.xpending(RESULTS, "archive")["pending"] == 0


def test_the_python_reference(run):
    verdict, candidates, decision, found = run(*examples("docs/reference.md", "python")).splitlines()
    assert (verdict.split()[0], decision) == ("accept", "accept")
    assert ("'ann'" in candidates, "021000021:12345678" in found) == (True, True)


def test_the_first_week(service, run, dataset, tmp_path):
    _, bob, cy = people().values()
    paid = [Item(signed_by(each), on_us=f"777/{serial}") for serial, each in enumerate([bob] * 4 + [cy] * 2, 101)]
    inbound = [Item(signed_by(bob), 2_000_000, "777/201"), Item(service.person.genuine(), 100, "555/301")]
    for name, items in {"paid": paid, "inbound": inbound}.items():
        (tmp_path / f"{name}.x937").write_bytes(encoded(letter(items)))
    (tmp_path / "returned.csv").write_text(f"account,serial\n{ROUTING}:777,106\n")
    (tmp_path / "signatures").symlink_to(dataset)
    enrol, calibrate, check, work, retry, matcher = examples("docs/first-week.md", "sh")

    assert "unlike the account's other signatures" in run(enrol + calibrate + check, shell=True)
    large, unknown = csv.DictReader((tmp_path / "exceptions.csv").read_text("utf-8-sig").splitlines())
    assert ("high_value" in large["cause"], unknown["cause"]) == (True, "unknown_account")
    run(work + retry, shell=True, JOB=large["job_id"])
    assert service.client.wait(unknown["job_id"]).generation == 2
    assert (tmp_path / "why.png").exists()

    stop_all([service.runner.children["worker", "--queues", "match"]], grace_s=20)
    added = subprocess.Popen(
        ["sh", "-ec", f"exec {matcher}"], env=os.environ | {"PATH": PATH}, stdout=subprocess.DEVNULL
    )
    try:
        assert service.client.wait(service.client.submit(service.account, service.person.genuine()), 60).score > 0.5
    finally:
        stop_all([added], grace_s=20)
        service.runner.restart_fallen()
