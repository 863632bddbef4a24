"""Repeat a step until told to stop, through outages of Redis."""

import signal
import threading
from collections.abc import Callable

import structlog
from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError

from paraph.jobs.connection import connect
from paraph.jobs.ledger import Ledger
from paraph.jobs.status import beat
from paraph.settings import Settings
from paraph_workers.broker import create_app

log = structlog.get_logger()


def stop_on_signals() -> threading.Event:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # From a thread, since the handler may have interrupted a wait that holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stopping.set).start())
    return stopping


def run_loop(name: str, step: Callable[[Ledger, Celery, Settings], float], settings: Settings) -> None:
    """`step` returns the seconds to rest before the next."""
    ledger, app, stopping = Ledger(connect(settings), settings), create_app(settings), stop_on_signals()
    structlog.contextvars.bind_contextvars(stage=name)
    log.info("started")
    rest = 0.0
    while not stopping.wait(rest):
        try:
            beat(ledger.redis, name)
            rest = step(ledger, app, settings)
        except (RedisError, OperationalError) as error:
            log.warning("redis_unavailable", error=type(error).__name__)
            rest = 1
