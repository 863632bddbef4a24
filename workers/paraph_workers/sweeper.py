"""Wake the jobs whose message was lost, whose worker died, or whose pause is over. Several may run at once."""

import structlog
from celery import Celery

from paraph.jobs.ledger import Ledger
from paraph.settings import Settings
from paraph_workers.broker import send

INTERVAL_S = 0.25

log = structlog.get_logger()


def sweep(ledger: Ledger, app: Celery, _settings: Settings) -> float:
    for wake in ledger.sweep():
        send(app, wake)
        log.info("job_woken", job_id=wake.job_id, stage=wake.stage.value)
    return INTERVAL_S
