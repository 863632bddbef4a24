import os
from types import SimpleNamespace

import boto3
import pytest

import paraph
from paraph.lab.synthetic.samples import SampleSigner
from paraph.settings import load_settings
from paraph_workers.embedded_redis import EmbeddedRedis
from paraph_workers.runner import running
from tests.support.servers import BUCKET, SEPARATE_WORKERS


@pytest.fixture(scope="module")
def service(tmp_path_factory, s3_endpoint):
    """A real Redis, an S3 server, and a Celery worker for each queue, with one account enrolled."""
    home = tmp_path_factory.mktemp("service")
    with pytest.MonkeyPatch.context() as patch, (home / "log").open("wb") as log:
        patch.setenv("PARAPH_HOME", str(home))
        with EmbeddedRedis(load_settings()).running() as server:
            patch.setenv("AWS_ENDPOINT_URL", s3_endpoint)
            patch.setenv("PARAPH_REDIS_URL", server.url)
            patch.setenv("PARAPH_STORE_URL", f"s3://{BUCKET}/{home.name}")
            patch.setenv("PARAPH_STAGE_LIMIT_S", "5")
            (s3 := boto3.client("s3")).create_bucket(Bucket=BUCKET)
            with running(SEPARATE_WORKERS, os.environ | {"PARAPH_LOG_LEVEL": "debug"}, log) as runner:
                client, person, account = paraph.Client(), SampleSigner(12), "021000021:12345678"
                references = [person.genuine() for _ in range(5)]
                client.enrol(account, references, timeout=180)
                yield SimpleNamespace(
                    client=client,
                    redis=client.backend.ledger.redis,
                    server=server,
                    runner=runner,
                    s3=s3,
                    bucket=BUCKET,
                    log=home / "log",
                    account=account,
                    references=references,
                    person=person,
                    genuine=person.genuine(),
                    forged=person.forged(),
                )
