"""The Celery app that workers run, with one task for each queue."""

from functools import cache
from typing import TYPE_CHECKING

from celery import signals

from paraph.jobs.connection import connect
from paraph.jobs.ledger import Ledger
from paraph.jobs.wire import Stage
from paraph.settings import load_settings
from paraph_workers.broker import create_app, send
from paraph_workers.logs import configure_logging
from paraph_workers.threads import use_one_thread

if TYPE_CHECKING:
    from paraph.jobs.stages import Stages

use_one_thread()
app = create_app(load_settings())


@cache
def _service() -> tuple[Ledger, "Stages"]:
    """Built in the process that runs the tasks, since connections and inference sessions do not survive a fork."""
    from paraph.jobs.stages import Stages

    settings = load_settings()
    redis = connect(settings)
    return Ledger(redis, settings), Stages(settings, redis)


def _register(stage: Stage) -> None:
    def run(job_id: str) -> None:
        from paraph_workers.attempts import attempt

        if wake := attempt(job_id, stage, *_service()):
            send(app, wake)

    app.task(run, name=f"paraph.{stage}")


def _start_logging(**_: object) -> None:
    configure_logging(load_settings().log_level)


def _start_child(**_: object) -> None:
    _start_logging()
    _service()


for _stage in Stage:
    _register(_stage)
signals.setup_logging.connect(_start_logging)
signals.worker_process_init.connect(_start_child)
