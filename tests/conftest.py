import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

from paraph_workers.threads import use_one_thread

use_one_thread()

import boto3  # noqa: E402
import hypothesis  # noqa: E402
import pytest  # noqa: E402

from paraph.jobs.connection import connect  # noqa: E402
from paraph.lab.synthetic.samples import SampleSigner, write_dataset  # noqa: E402
from paraph.settings import Settings  # noqa: E402
from paraph_workers.embedded_redis import EmbeddedRedis  # noqa: E402
from tests.support.servers import isolate_environment, moto_server  # noqa: E402
from tests.support.stepper import Stepper  # noqa: E402

isolate_environment()
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("PARAPH_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    with EmbeddedRedis(Settings(home=tmp_path_factory.mktemp("redis"))).running() as server:
        yield server.url


@pytest.fixture
def settings(redis_url, tmp_path):
    return Settings(redis_url=redis_url, store_url=str(tmp_path / "store"))


@pytest.fixture
def redis(settings):
    with connect(settings) as connection:
        connection.flushall()
        yield connection


@pytest.fixture
def service(redis, settings, monkeypatch):
    """The stages on a real Redis, stepped by hand. Commands find the same Redis and store."""
    monkeypatch.setenv("PARAPH_REDIS_URL", settings.redis_address())
    monkeypatch.setenv("PARAPH_STORE_URL", settings.store_address())
    return Stepper(settings)


@pytest.fixture(scope="session")
def s3_endpoint():
    with moto_server() as endpoint:
        yield endpoint


@pytest.fixture
def bucket(s3_endpoint, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3_endpoint)
    boto3.client("s3").create_bucket(Bucket=(name := uuid.uuid4().hex))
    return name


@pytest.fixture
def person():
    return SampleSigner(12)  # A steady hand.


@pytest.fixture
def references(person):
    return [person.genuine() for _ in range(5)]


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    write_dataset(folder := tmp_path_factory.mktemp("generated"), writers=12, genuine=7, forged=4)
    return folder


@pytest.fixture
def real_data():
    if not (folder := os.environ.get("PARAPH_TEST_DATA")):
        pytest.skip("PARAPH_TEST_DATA does not name the research data sets, which cannot be shipped")
    return Path(folder)


@pytest.fixture
def cli(tmp_path):
    """Runs `paraph` as a user does. With --json, `.records` holds what it printed."""

    def run(*arguments, status=0):
        command = [sys.executable, "-m", "paraph_workers", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=240)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        done.records = [json.loads(line) for line in done.stdout.splitlines()] if "--json" in arguments else None
        return done

    return run
