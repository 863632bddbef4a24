"""Run the whole service on one machine, as child processes in the caller's process group."""

import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO

import structlog

from paraph_workers.processes import stop_all

Command = tuple[str, ...]
LOOPS: list[Command] = [("intake",), ("sweeper",)]
GRACE_S = 30  # Longer than a stage may run.

log = structlog.get_logger()


class Runner:
    def __init__(self, environment: Mapping[str, str] | None, log_file: IO[bytes] | None, module: str) -> None:
        self._environment, self._log_file, self._module = environment, log_file, module
        self.children: dict[Command, subprocess.Popen[bytes]] = {}

    def start(self, command: Command) -> None:
        self.children[command] = subprocess.Popen(
            [sys.executable, "-m", self._module, *command],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,  # Celery prints its banners there; logs go to stderr.
            stderr=self._log_file,
        )

    def restart_fallen(self) -> None:
        for command, child in list(self.children.items()):
            if child.poll() is not None:
                log.warning("restarting", command=command[0], exit_status=child.returncode)
                self.start(command)


@contextmanager
def running(
    commands: Sequence[Command],
    environment: Mapping[str, str] | None = None,
    log_file: IO[bytes] | None = None,
    module: str = "paraph_workers",
) -> Iterator[Runner]:
    runner = Runner(environment, log_file, module)
    try:
        for command in commands:
            runner.start(command)
        yield runner
    finally:
        # The sweeper goes last, and archives what the workers finished as they drained.
        for last in (False, True):
            stop_all([child for name, child in runner.children.items() if (name[0] == "sweeper") == last], GRACE_S)
