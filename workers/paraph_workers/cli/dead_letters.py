"""Commands for jobs that failed."""

import time
from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.errors import Cause, NotFound
from paraph_workers.cli.options import By, DryRun, Everything, service
from paraph_workers.cli.output import AsJson, complain, show

if TYPE_CHECKING:
    from paraph.jobs.ledger import Ledger
    from paraph.jobs.wire import DeadLetter

app = typer.Typer(help="List, count, retry and drop failed jobs.", no_args_is_help=True)

COLUMNS = ("letter_id", "generation", "stage", "cause", "attempts", "message")
AGES_H = {"under an hour": 1, "under a day": 24, "under a week": 168, "older": float("inf")}
Ids = Annotated[list[str] | None, typer.Argument(help="Job ids, or letter ids as `list` shows them.")]
OfCause = Annotated[Cause | None, typer.Option("--cause", help="Only those with this cause.")]
OfStage = Annotated[str | None, typer.Option("--stage", help="Only those that died at this stage.")]
OfBatch = Annotated[str | None, typer.Option("--batch", help="Only this batch's.")]
OlderThan = Annotated[float | None, typer.Option(min=0, metavar="HOURS", help="Only those older than this.")]


@app.command("list")
def list_letters(
    ids: Ids = None,
    cause: OfCause = None,
    stage: OfStage = None,
    batch: OfBatch = None,
    older_than: OlderThan = None,
    as_json: AsJson = False,
) -> None:
    """List dead letters, oldest first.

    Example: paraph dead-letters list --cause unknown_account --older-than 2
    """
    with service() as backend:
        show(_choose(backend.ledger, ids, cause, stage, batch, older_than), COLUMNS, as_json, "No dead letters.")


@app.command()
def count(
    cause: OfCause = None,
    stage: OfStage = None,
    batch: OfBatch = None,
    older_than: OlderThan = None,
    as_json: AsJson = False,
) -> None:
    """Count dead letters by cause, stage, batch and age.

    Example: paraph dead-letters count --batch monday
    """
    counts = defaultdict[tuple[str | None, ...], int](int)
    with service() as backend:
        for letter in _choose(backend.ledger, None, cause, stage, batch, older_than):
            age = next(name for name, hours in AGES_H.items() if _age_h(letter) < hours)
            counts[letter.cause, letter.stage, letter.job.get("batch"), age] += 1
    columns = ("cause", "stage", "batch", "age", "count")
    rows = (
        dict(zip(columns, (*kind, n), strict=True)) for kind, n in sorted(counts.items(), key=lambda each: -each[1])
    )
    show(rows, columns, as_json, "No dead letters.")


@app.command("show")
def show_letters(
    ids: Ids = None, cause: OfCause = None, everything: Everything = False, as_json: AsJson = False
) -> None:
    """Show dead letters whole, each with its job as submitted.

    Example: paraph dead-letters show 7f3a
    """
    import msgspec

    _require(ids, cause, everything)
    with service() as backend:
        for letter in _choose(backend.ledger, ids, cause):
            print(msgspec.json.format(msgspec.json.encode(letter), indent=-1 if as_json else 2).decode())


@app.command()
def retry(
    ids: Ids = None,
    cause: OfCause = None,
    stage: OfStage = None,
    batch: OfBatch = None,
    everything: Everything = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Run failed jobs again, once their cause is fixed.

    Example: paraph dead-letters retry --cause unknown_account
    """
    _require(ids, cause, stage, batch, everything)
    with service() as backend:
        chosen = _choose(backend.ledger, ids, cause, stage, batch)
        conflicts = [letter for letter in chosen if letter.cause == Cause.JOB_ID_CONFLICT]
        others = (letter for letter in chosen if letter.cause != Cause.JOB_ID_CONFLICT)
        show((each for each in others if dry_run or backend.ledger.retry(each)), COLUMNS, as_json, "None retried.")
    for letter in conflicts:
        complain(f"{letter.letter_id} cannot be retried: submit the job under a new id, then drop this letter")
    raise typer.Exit(1 if conflicts else 0)


@app.command()
def drop(
    by: By,
    ids: Ids = None,
    cause: OfCause = None,
    stage: OfStage = None,
    batch: OfBatch = None,
    everything: Everything = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Give up on failed jobs. Their cheques stay unchecked, and on the clerks' list.

    Example: paraph dead-letters drop 7f3a
    """
    _require(ids, cause, stage, batch, everything)
    with service() as backend:
        chosen = _choose(backend.ledger, ids, cause, stage, batch)
        show((each for each in chosen if dry_run or backend.ledger.drop(each, by)), COLUMNS, as_json, "None dropped.")


def _require(*choices: object) -> None:
    if not any(choices):
        raise typer.BadParameter("say which: give ids, a filter such as --cause, or --all")


def _choose(
    ledger: "Ledger",
    ids: list[str] | None,
    cause: Cause | None,
    stage: str | None = None,
    batch: str | None = None,
    older_than: float | None = None,
) -> list["DeadLetter"]:
    from paraph.jobs.health import STAGES

    if stage not in (None, "intake", *STAGES):
        raise typer.BadParameter(f"--stage must be one of intake, {', '.join(STAGES)}")
    found, wanted = list(ledger.dead_letters()), set(ids or ())
    if missing := wanted - {name for letter in found for name in (letter.letter_id, letter.job_id)}:
        raise NotFound(f"no dead letter has the id {min(missing)}; see `paraph dead-letters list`")
    return [
        each
        for each in found
        if (not ids or wanted & {each.letter_id, each.job_id})
        and cause in (None, each.cause)
        and stage in (None, each.stage)
        and batch in (None, each.job.get("batch"))
        and (older_than is None or _age_h(each) > older_than)
    ]


def _age_h(letter: "DeadLetter") -> float:
    return (time.time() - letter.at_ms / 1000) / 3600
