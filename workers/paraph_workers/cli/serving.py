"""Commands that run the service."""

import os
import socket
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.errors import BadSetting, StoreUnavailable
from paraph_workers.cli.options import service
from paraph_workers.threads import use_one_thread

if TYPE_CHECKING:
    from paraph.settings import Settings

app = typer.Typer()

ALL_QUEUES = "preprocess,features,match,classify"
CORES = min(os.cpu_count() or 1, 8)
Concurrency = Annotated[int, typer.Option(min=1, help="Worker processes. Each uses one core.")]
Metrics = Annotated[
    str | None, typer.Option(metavar="[HOST:]PORT", help="Serve Prometheus here. The host is loopback unless given.")
]


@app.command()
def up(concurrency: Concurrency = CORES, metrics: Metrics = None) -> None:
    """Run the workers, intake and sweeper until stopped, with an embedded Redis if none is set.

    Example: PARAPH_HOME=/var/lib/paraph paraph up
    """
    import structlog

    from paraph_workers.embedded_redis import EmbeddedRedis
    from paraph_workers.loop import stop_on_signals
    from paraph_workers.runner import LOOPS, running

    settings, stopping = _begin(), stop_on_signals()
    with ExitStack() as stack:
        embedded = None if settings.redis_url else stack.enter_context(EmbeddedRedis(settings).running())
        _checked(settings, with_model=True)
        _migrate_once()
        if metrics:
            from paraph_workers.metrics import serve_metrics

            serve_metrics(settings, metrics)
        runner = stack.enter_context(running([("worker", "--concurrency", str(concurrency)), *LOOPS]))
        structlog.get_logger().info("up", embedded_redis=bool(embedded), store=settings.store_address())
        while not stopping.wait(1):
            if embedded and embedded.process.poll() is not None:
                embedded.start()
            runner.restart_fallen()


@app.command()
def worker(
    queues: Annotated[str, typer.Option(help="The queues to serve, with commas between.")] = ALL_QUEUES,
    concurrency: Concurrency = 1,
) -> None:
    """Run one Celery worker. Jobs also need `paraph intake` and `paraph sweeper` running somewhere.

    Example: paraph worker --queues match --concurrency 4
    """
    if unknown := set(queues.split(",")) - set(ALL_QUEUES.split(",")):
        raise BadSetting(f"there is no queue {min(unknown)!r}; choose from {ALL_QUEUES}")
    _checked(_begin(), with_model=True)
    from paraph_workers.worker import app as celery

    name = f"{queues.replace(',', '+')}.{os.getpid()}@{socket.gethostname()}"
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    celery.worker_main(["--quiet", "worker", "-Q", queues, "-c", str(concurrency), "-n", name, *alone])


@app.command()
def intake() -> None:
    """Move jobs from the streams into the ledger. Several may run.

    Example: paraph intake
    """
    from paraph_workers.intake import Intake

    Intake(_checked(_begin())).run()


@app.command()
def sweeper(metrics: Metrics = None) -> None:
    """Wake jobs whose message or worker was lost, and write the archive. Several may run.

    Example: paraph sweeper --metrics 9464
    """
    from paraph_workers.sweeper import Sweeper

    settings = _checked(_begin())
    if metrics:
        from paraph_workers.metrics import serve_metrics

        serve_metrics(settings, metrics)
    Sweeper(settings).run()


@app.command()
def migrate() -> None:
    """Bring what an earlier release stored up to date. `paraph up` does so by itself. It is safe to repeat.

    Example: paraph migrate
    """
    from paraph.jobs import migration

    with service() as backend:
        print("\n".join([*migration.migrate(backend.registry, backend.ledger), "The records are up to date."]))


def _migrate_once() -> None:
    import structlog

    from paraph.jobs import migration

    with service() as backend:
        try:
            if not migration.is_migrated(backend.ledger) and (
                moved := migration.migrate(backend.registry, backend.ledger)
            ):
                structlog.get_logger().warning("migrated", changes=len(moved), see="paraph migrate")
        except StoreUnavailable as error:
            structlog.get_logger().warning("not_migrated", detail=str(error), remedy="run `paraph migrate`")


def _begin() -> "Settings":
    from paraph.settings import load_settings
    from paraph_workers.logs import configure_logging

    use_one_thread()
    settings = load_settings()
    configure_logging(settings.log_level)
    return settings


def _checked(settings: "Settings", with_model: bool = False) -> "Settings":
    """A wrong setting stops the command now, where it would otherwise fail every job."""
    from paraph.jobs.connection import PATIENT_RETRIES, connect
    from paraph.jobs.memory import refuse_eviction

    with connect(settings, PATIENT_RETRIES) as redis:
        refuse_eviction(redis)
        if with_model:
            from paraph.jobs.stages.resources import StageResources

            StageResources(settings, redis).check()
    return settings
