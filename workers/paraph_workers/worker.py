"""The Celery app that workers run, with one task for each queue."""

from functools import cache
from typing import TYPE_CHECKING

from celery import signals

from paraph.errors import ParaphError
from paraph.jobs.connection import PATIENT_RETRIES, connect
from paraph.jobs.ledger import Ledger
from paraph.jobs.memory import refuse_eviction
from paraph.jobs.wire import Stage
from paraph.settings import load_settings
from paraph_workers.broker import Broker
from paraph_workers.logs import configure_logging
from paraph_workers.threads import use_one_thread

if TYPE_CHECKING:
    from paraph.jobs.stages.resources import StageResources

use_one_thread()
broker = Broker(load_settings())
app = broker.app


@cache
def _service() -> tuple[Ledger, "StageResources"]:
    """Built in the process that runs the tasks, since connections and inference sessions do not survive a fork."""
    from paraph.jobs.stages.resources import StageResources

    settings = load_settings()
    redis = connect(settings, PATIENT_RETRIES)
    return Ledger(redis, settings), StageResources(settings, redis)


def _register(stage: Stage) -> None:
    def run(job_id: str) -> None:
        from paraph_workers.attempts import attempt

        if wake := attempt(job_id, stage, *_service()):
            broker.send(wake)

    app.task(run, name=f"paraph.{stage}")


def _start_logging(**_: object) -> None:
    configure_logging(load_settings().log_level)


def _check_redis(**_: object) -> None:
    """Celery logs and swallows any Exception that a signal's handler raises."""
    try:
        with connect(load_settings(), PATIENT_RETRIES) as redis:
            refuse_eviction(redis)
    except ParaphError as error:
        raise SystemExit(f"paraph: {error}") from None


def _start_child(**_: object) -> None:
    _start_logging()
    _service()


for _stage in Stage:
    _register(_stage)
signals.setup_logging.connect(_start_logging)
signals.worker_init.connect(_check_redis)
signals.worker_process_init.connect(_start_child)
