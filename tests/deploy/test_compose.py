"""The commands, environments and health checks of docker-compose.yml, as plain processes on loopback."""

import os
import re
import shutil
import subprocess
import sys
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import boto3
import pytest
import yaml

import paraph
from paraph_workers.embedded_redis import free_port
from paraph_workers.processes import stop_all
from tests.support.servers import eventually, is_listening

ROOT = Path(__file__).parents[2]
SECRETS = {
    "SERVICE_PASSWORD": "for-the-service",
    "PRODUCER_PASSWORD": "for-a-producer",
    "STORE_SECRET": "for-the-store",
}


def low_port():
    """SeaweedFS also takes the port 10,000 above each that it is given."""
    return eventually(lambda: (port := free_port()) < 55_000 and not is_listening(port + 10_000) and port)


def localised(text, folder, ports):
    """Only what a container would give is changed: host names, ports, mounts and the secrets of .env."""
    text = re.sub(r"\$\{(\w+):-\}", lambda found: SECRETS[found[1]], text).replace("$$", "$")
    text = re.sub(r"0\.0\.0\.0|(?<=@)redis|(?<=//)store", "127.0.0.1", text)
    text = re.sub(rf"\b({'|'.join(ports)})\b", lambda found: str(ports[found[1]]), text)
    return text.replace("/deploy/start", f"{ROOT}/deploy/redis/start").replace("/data", str(folder))


@pytest.fixture
def composed(tmp_path, monkeypatch, s3_endpoint):
    ports = {port: low_port() for port in ("6379", "8333", "9333", "8080", "8888", "9464")}
    if not shutil.which("weed"):
        ports["8333"] = s3_endpoint.rpartition(":")[2]
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    services = yaml.safe_load(localised((ROOT / "docker-compose.yml").read_text(), tmp_path, ports))["services"]

    def is_healthy(service):
        form, *command = service["healthcheck"]["test"]
        environment = os.environ | service["environment"]
        return subprocess.run(command, env=environment, shell=form == "CMD-SHELL", capture_output=True).returncode == 0

    for name, value in services["intake"]["environment"].items():
        monkeypatch.setenv(name, value)
    with ExitStack() as stack:
        for name, service in services.items():
            if name == "store" and not shutil.which("weed"):
                boto3.client("s3").create_bucket(Bucket="cheques")
                continue
            command, environment = [*service.get("entrypoint", []), *service["command"]], service["environment"]
            process = subprocess.Popen(command, env=os.environ | environment, cwd=tmp_path, stdout=subprocess.DEVNULL)
            stack.callback(stop_all, [process], grace_s=20)
            if name in ("redis", "store"):
                eventually(lambda service=service: is_healthy(service))
        yield {name: lambda service=service: is_healthy(service) for name, service in services.items()}, ports


def test_the_composed_service_answers_a_job_and_reports_its_health(composed, person, references):
    checks, ports = composed
    boto3.client("s3").put_object(Bucket="cheques", Key="scan.tif", Body=person.genuine())
    (client := paraph.Client()).enrol("acme", references, timeout=120)
    assert client.wait(client.submit("acme", "s3://cheques/scan.tif")).decision == "accept"
    assert all(checks[name]() for name in ("match", "intake", "sweeper"))
    with urllib.request.urlopen(f"http://127.0.0.1:{ports['9464']}/metrics") as reply:
        assert 'paraph_decisions_total{decision="accept"} 1.0' in reply.read().decode()
