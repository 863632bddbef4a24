"""Stop child processes, politely first."""

import subprocess
import time
from collections.abc import Collection
from contextlib import suppress


def stop_all(processes: Collection["subprocess.Popen[bytes]"], grace_s: float) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + grace_s
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(0, deadline - time.monotonic()))
        process.kill()
        process.wait()
