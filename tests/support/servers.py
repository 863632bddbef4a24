"""Real servers on loopback, for the tests and the benchmarks."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import boto3

from paraph.jobs.wire import Stage
from paraph_workers.embedded_redis import free_port
from paraph_workers.processes import stop_all
from paraph_workers.runner import LOOPS

# With these, boto3 never looks for credentials or an endpoint beyond this machine.
LOCAL_AWS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
}
BUCKET = "cheques"
SEPARATE_WORKERS = [*(("worker", "--queues", stage.value) for stage in Stage), *LOOPS]


def isolate_environment():
    for name in [name for name in os.environ if name.startswith(("PARAPH_", "AWS_")) and name != "PARAPH_TEST_DATA"]:
        del os.environ[name]
    os.environ.update(LOCAL_AWS)


def eventually(condition, limit_s=60):
    deadline = time.monotonic() + limit_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


@contextmanager
def serving(command, port, environment=None):
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        eventually(lambda: is_listening(port))
        yield f"http://127.0.0.1:{port}"
    finally:
        stop_all([process], grace_s=5)


def moto_server():
    port = free_port()
    return serving([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)], port)


@contextmanager
def refusing_s3(prefix, status, code):
    """An empty store that gives this error for every path under the prefix."""

    class Refusal(BaseHTTPRequestHandler):
        def do_GET(self):
            refused = self.path.startswith(prefix)
            self.send_response(status if refused else 404)
            self.end_headers()
            self.wfile.write(f"<Error><Code>{code if refused else 'NoSuchKey'}</Code></Error>".encode())

    with HTTPServer(("127.0.0.1", 0), Refusal) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def seaweed_server(folder):
    """`weed` must be on the PATH."""
    folder.mkdir()
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    options = {"dir": folder, "ip": "127.0.0.1", "ip.bind": "127.0.0.1", "s3.port.iceberg": 0, **ports}
    options |= {"master.telemetry": "false", "master.volumeSizeLimitMB": 1024, "volume.max": 32}
    return serving(
        ["weed", "server", "-s3", *(f"-{name}={value}" for name, value in options.items())], ports["s3.port"]
    )


@contextmanager
def s3_server(kind, folder):
    """With an empty bucket named BUCKET."""
    with moto_server() if kind == "moto" else seaweed_server(folder) as endpoint:
        s3 = boto3.client("s3", endpoint_url=endpoint)
        s3.create_bucket(Bucket=BUCKET)
        # A new SeaweedFS stalls on one of its first writes for some 20 s, and boto3's defaults wait that out.
        for _ in range(10):
            s3.put_object(Bucket=BUCKET, Key="ready", Body=os.urandom(10_000))
        yield endpoint
