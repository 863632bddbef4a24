"""The shipped Redis configuration and ACL, over TLS."""

import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace
from redis import Redis
from redis.exceptions import AuthenticationError, NoPermissionError

from paraph.client import Client
from paraph.errors import ServiceUnavailable
from paraph.settings import load_settings
from paraph_workers.embedded_redis import free_port
from paraph_workers.runner import LOOPS, running
from tests.support.servers import serving

START = Path(__file__).parents[2] / "deploy/redis/start.sh"


@pytest.fixture
def secured(tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", "-days", "1"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(request, check=True, capture_output=True)
    options = {"dir": tmp_path, "bind": "127.0.0.1", "port": 0, "tls-port": port, "tls-auth-clients": "no"}
    options |= {"tls-cert-file": certificate, "tls-key-file": key}
    command = ["sh", START, *(part for name, value in options.items() for part in (f"--{name}", str(value)))]
    with serving(command, port, os.environ | {"SERVICE_PASSWORD": "s3rvice", "PRODUCER_PASSWORD": "pr0ducer"}):
        address = f"127.0.0.1:{port}/0?ssl_ca_certs={certificate}"
        yield SimpleNamespace(
            service=f"rediss://paraph:s3rvice@{address}",
            producer=f"rediss://producer:pr0ducer@{address}",
            nobody=f"rediss://{address}",
        )


def test_a_producer_can_submit_and_read_its_verdict_but_not_enrol(
    secured, tmp_path, person, references, cli, monkeypatch
):
    monkeypatch.setenv("PARAPH_REDIS_URL", secured.service)
    with (tmp_path / "log").open("wb") as log, running([("worker",), *LOOPS], log_file=log):
        Client().enrol("acme", references, timeout=120)
        producer = Client(replace(load_settings(), redis_url=secured.producer))
        assert producer.wait(producer.submit("acme", person.genuine())).decision == "accept"
        with pytest.raises(ServiceUnavailable, match="permission"):
            producer.enrol("acme", [person.forged()])
        shown = cli("status")
    assert "s3rvice" not in (tmp_path / "log").read_text() + shown.stdout + shown.stderr


def test_the_acl_lets_a_producer_do_nothing_else(secured):
    producer = Redis.from_url(secured.producer)
    producer.xgroup_create("paraph:results", "posting", mkstream=True)
    assert not producer.xreadgroup("posting", "one", {"paraph:results": ">"})
    for command in (
        "XADD paraph:results * json forged",
        "XADD paraph:enrolments * job_id 1",
        "XDEL paraph:dead 1-1",
        "XTRIM paraph:jobs MAXLEN 0",
        "HSET paraph:job:1 state done",
        "HMGET paraph:input:1 match",
        "LPUSH match:1 message",
        "EVAL return 0",
        "FLUSHALL",
    ):
        with pytest.raises(NoPermissionError):
            producer.execute_command(*command.split())
    with pytest.raises(AuthenticationError):
        Redis.from_url(secured.nobody).ping()


def test_an_unknown_certificate_is_refused_without_showing_the_password(secured, cli, monkeypatch):
    monkeypatch.setenv("PARAPH_REDIS_URL", secured.service.partition("?")[0])
    complaint = cli("status", status=1).stderr
    assert ("certificate" in complaint, "s3rvice" in complaint) == (True, False)


def test_redis_does_not_start_without_passwords():
    assert b"make .env" in subprocess.run(["sh", START], capture_output=True).stderr
