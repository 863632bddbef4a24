"""Commands for the people who answer for a batch."""

import datetime
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.errors import BadTable, NotFound
from paraph_workers.cli.options import By, service, writing
from paraph_workers.cli.output import AsJson, complain, show

if TYPE_CHECKING:
    from paraph.bank.batches import Reconciliation
    from paraph.jobs.reconciling import Batch
    from paraph.jobs.wire import Fields

app = typer.Typer()


@app.command()
def batch(
    name: Annotated[str, typer.Argument(help="As `paraph ingest` prints it, or as the jobs' batch field has it.")],
    wait: Annotated[bool, typer.Option("--wait", help="Until nothing is pending.")] = False,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="Wait, but not past 17:30 or 2027-01-05T06:00.")
    ] = None,
    worklist: Annotated[Path | None, typer.Option("--csv", dir_okay=False, help="Write the clerks' list here.")] = None,
    resubmit: Annotated[bool, typer.Option("--resubmit", help="Submit the missing jobs again.")] = False,
    declare: Annotated[
        Path | None, typer.Option(metavar="CSV", help="First record the jobs that it should hold.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Count a batch's cheques by state. It fails if any is missing, or is still pending at the deadline.

    Example: paraph batch 121042882-20270104-A1 --until 17:30 --csv exceptions.csv
    """
    from paraph.formats.worklist import write_worklist
    from paraph.jobs import reconciling

    deadline = _deadline(until) if until else float("inf") if wait else None
    with service() as backend:
        if declare:
            complain(f"jobs declared: {backend.declare(name, _declared_in(declare))}")
        reconciled = (followed := reconciling.Batch(backend, name)).reconcile()
        if not (reconciled.items or reconciled.unfinished or reconciled.moved):
            raise NotFound("no job or manifest names this batch; `paraph ingest FILE --list` shows a letter's name")
        if resubmit:
            complain(f"jobs submitted again: {reconciling.resubmit(backend, reconciled)}")
            reconciled = followed.reconcile()
        if deadline is not None:
            reconciled = _follow(followed, reconciled, deadline)
    counts = reconciled.counts
    summary = {"batch": name, "items": len(reconciled.items), "declared": reconciled.declared, **counts}
    show([summary], list(summary), as_json)
    if worklist:
        with writing(worklist):
            worklist.touch(mode=0o600)
            with worklist.open("w", encoding="utf-8-sig", newline="") as file:
                complain(f"cheques on the clerks' list: {write_worklist(reconciled.items, file)}")
    for other, count in reconciled.moved.items():
        complain(f"{count} of its cheques came again with their images, and are in the batch {other}")
    awaited = sum(item.cause == reconciling.IMAGE_TO_FOLLOW for item in reconciled.items)
    lost = counts["missing"] - awaited
    faults = {
        f"{lost} missing; --resubmit sends those declared with an image, and --csv lists all": lost,
        f"{awaited} missing until their images follow; ingest the letter that brings them": awaited,
        f"{counts['pending']} still pending at the deadline; --csv lists them": until and counts["pending"],
        "its cash letter was not read to the end; ingest the whole file": reconciled.unfinished,
    }
    for fault in (found := [fault for fault, holds in faults.items() if holds]):
        complain(fault)
    raise typer.Exit(1 if found else 0)


@app.command()
def resolve(
    job_id: Annotated[str, typer.Argument(metavar="JOB", help="A job with a verdict, or a dead letter.")],
    by: By,
    genuine: Annotated[bool, typer.Option("--genuine", help="The signature is the signer's.")] = False,
    forged: Annotated[bool, typer.Option("--forged", help="It is not.")] = False,
    learn: Annotated[bool, typer.Option("--learn", help="Add it to the signer's references or forgeries.")] = False,
    signer: Annotated[str | None, typer.Option(help="Whose, where the account has several.")] = None,
    note: Annotated[str, typer.Option(help="Kept with the ruling.")] = "",
    as_json: AsJson = False,
) -> None:
    """Record a clerk's ruling. The opposite ruling later takes out whatever this one taught.

    Example: paraph resolve 7f3a --genuine --learn
    """
    from paraph.jobs import rulings

    if genuine == forged:
        raise typer.BadParameter("give either --genuine or --forged")
    with service() as backend:
        ruling = rulings.resolve(backend, job_id, genuine, by, note, rulings.NewReference(signer) if learn else None)
    show([ruling], ("job_id", "genuine", "by", "at", "learnt"), as_json)


def _deadline(text: str) -> float:
    """A time of day is the nearer of today's and tomorrow's, so that 06:00 in the evening means the morning."""
    try:
        if "-" in text[:5]:
            return datetime.datetime.fromisoformat(text).timestamp()
        today = datetime.datetime.combine(datetime.date.today(), datetime.time.fromisoformat(text))
    except ValueError:
        raise typer.BadParameter("--until must be a time such as 17:30, or 2027-01-05T06:00") from None
    days = (today + datetime.timedelta(days=days) for days in (0, 1))
    return min((day.timestamp() for day in days), key=lambda moment: abs(moment - time.time()))


def _declared_in(path: Path) -> list["Fields"]:
    from paraph.formats.tables import read_table
    from paraph.jobs.parsing import CHEQUE_JOB_FIELDS

    rows = list(read_table(path, ("job_id",), CHEQUE_JOB_FIELDS))
    if bad := next((row for row in rows if row.problem), None):
        raise BadTable(f"{path}, line {bad.line}: {bad.problem}")
    return [row.cells for row in rows]


def _follow(followed: "Batch", reconciled: "Reconciliation", deadline: float) -> "Reconciliation":
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True)) as bar:
        task, took = bar.add_task("Checked"), 0.0
        while True:
            pending = reconciled.counts["pending"]
            bar.update(task, total=len(reconciled.items), completed=len(reconciled.items) - pending)
            if not pending or time.time() >= deadline:
                return reconciled
            # Watching a large batch must not take the time that checking it needs.
            time.sleep(max(0, min(0.3 + 10 * took, deadline - time.time())))
            start = time.monotonic()
            reconciled, took = followed.reconcile(), time.monotonic() - start
