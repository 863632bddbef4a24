"""Repeat a step until told to stop, through outages of Redis and the store."""

import signal
import threading
from collections.abc import Callable

import structlog
from kombu.exceptions import OperationalError
from redis import RedisError

from paraph.errors import StoreUnavailable

log = structlog.get_logger()


def stop_on_signals() -> threading.Event:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # From a thread, since the handler may have interrupted a wait that holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stopping.set).start())
    return stopping


def run_loop(name: str, step: Callable[[], float], stopping: threading.Event) -> None:
    """`step` returns the seconds to rest before the next."""
    structlog.contextvars.bind_contextvars(stage=name)
    log.info("started")
    rest = 0.0
    while not stopping.wait(rest):
        try:
            rest = step()
        except (RedisError, OperationalError) as error:
            log.warning("redis_unavailable", error=type(error).__name__)
            rest = 1
        except StoreUnavailable as error:
            log.warning("store_unavailable", detail=str(error))
            rest = 2
