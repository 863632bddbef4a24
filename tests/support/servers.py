"""Real servers on loopback, for the tests and the benchmarks."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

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
def serving(command, port):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        eventually(lambda: is_listening(port))
        yield f"http://127.0.0.1:{port}"
    finally:
        stop_all([process], grace_s=5)


def moto_server():
    port = free_port()
    return serving([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)], port)
