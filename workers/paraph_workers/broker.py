"""Celery's settings, and the one message that Paraph sends: a wake-up call with a job's id."""

import sys

from celery import Celery

from paraph.jobs.ledger import Wake
from paraph.jobs.wire import Stage
from paraph.settings import Settings

URGENT, ORDINARY = 0, 1  # ledger.lua knows the lists that these give: `match` and `match:1`.


def _create_app(settings: Settings) -> Celery:
    app = Celery("paraph")
    url = settings.redis_address().replace("unix://", "redis+socket://", 1)
    if url.startswith("rediss://") and "ssl_cert_reqs" not in url:
        # kombu would otherwise accept any certificate.
        url += ("&" if "?" in url else "?") + "ssl_cert_reqs=required"
    app.conf.update(
        broker_url=url,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options={
            "priority_steps": [URGENT, ORDINARY],
            "sep": ":",
            "ack_emulation": False,  # kombu's redelivery costs two round trips, and the sweeper does it better.
            "socket_timeout": 10,
            "socket_connect_timeout": 5,
            "socket_keepalive": True,
        },
        accept_content=["json"],
        task_queues={stage.value: {"routing_key": stage.value} for stage in Stage},
        task_default_queue=Stage.PREPROCESS.value,
        task_acks_late=True,
        task_ignore_result=True,
        task_reject_on_worker_lost=False,  # The sweeper retries, and counts the attempts.
        task_time_limit=settings.stage_limit_s,
        worker_prefetch_multiplier=1,  # So that a matcher that has just been added gets work at once.
        worker_proc_alive_timeout=60,  # A child loads the model before it reports in.
        worker_redirect_stdouts=False,
        worker_pool_start_method="spawn" if sys.platform == "darwin" else "fork",
    )
    return app


class Broker:
    def __init__(self, settings: Settings) -> None:
        self.app = _create_app(settings)

    def send(self, wake: Wake) -> None:
        """If this fails or the message is lost, the sweeper sends another."""
        priority = URGENT if wake.urgent else ORDINARY
        self.app.send_task(f"paraph.{wake.stage}", [wake.job_id], queue=wake.stage.value, priority=priority)
