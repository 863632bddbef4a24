"""Commands that say how the service is doing."""

import sys
from typing import Annotated

import typer

from paraph_workers.cli.options import service
from paraph_workers.cli.output import AsJson, complain, show

app = typer.Typer()


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show each queue's depth and the age of its oldest job.

    Example: paraph status
    """
    from paraph.jobs.health import find_problems, queues

    with service() as backend:
        show(queues(backend.ledger), ("name", "depth", "oldest_s"), as_json)
        for problem in find_problems(backend.ledger, backend.store):
            complain(problem)


@app.command()
def health(
    parts: Annotated[list[str] | None, typer.Argument(help="Only these queues or loops, on this host.")] = None,
) -> None:
    """Exit 1 if work has stopped moving.

    Example: paraph health, or in a matcher's container, paraph health match
    """
    from paraph.jobs.health import LOOPS, STAGES, find_problems

    if set(parts or ()) - {*LOOPS, *STAGES}:
        raise typer.BadParameter(f"choose from {', '.join([*STAGES, *LOOPS])}")
    with service() as backend:
        found = find_problems(backend.ledger, backend.store, parts or ())
    for problem in found:
        complain(problem)
    if found:
        raise typer.Exit(1)
    print("healthy")


@app.command()
def metrics() -> None:
    """Print the metrics once, in Prometheus's format. To serve them, give `sweeper` or `up` the --metrics option.

    Example: paraph metrics
    """
    from prometheus_client import generate_latest

    from paraph_workers.metrics import metrics_of

    with service() as backend:
        sys.stdout.write(generate_latest(metrics_of(backend.ledger)).decode())
