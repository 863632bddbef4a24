"""Commands for jobs that failed."""

from typing import TYPE_CHECKING, Annotated

import typer

from paraph.errors import Cause, NotFound
from paraph_workers.cli.options import service
from paraph_workers.cli.output import AsJson, complain, show

if TYPE_CHECKING:
    from paraph.jobs.ledger import Ledger
    from paraph.jobs.wire import DeadLetter

app = typer.Typer()
letters = typer.Typer(help="List, inspect, retry and drop failed jobs.", no_args_is_help=True)
app.add_typer(letters, name="dead-letters")

COLUMNS = ("letter_id", "generation", "stage", "cause", "attempts", "message")
Ids = Annotated[list[str] | None, typer.Argument(help="Job ids, or letter ids as `list` shows them.")]
ByCause = Annotated[Cause | None, typer.Option("--cause", help="Only those with this cause.")]
Everything = Annotated[bool, typer.Option("--all", help="Every dead letter.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would be chosen, and change nothing.")]


@letters.command("list")
def list_letters(ids: Ids = None, cause: ByCause = None, as_json: AsJson = False) -> None:
    """List dead letters, oldest first.

    Example: paraph dead-letters list --cause unknown_account
    """
    with service() as client:
        show(_choose(client.ledger, ids, cause, everything=True), COLUMNS, as_json, "No dead letters.")


@letters.command("show")
def show_letters(
    ids: Ids = None, cause: ByCause = None, everything: Everything = False, as_json: AsJson = False
) -> None:
    """Show dead letters whole, each with its job as submitted.

    Example: paraph dead-letters show 7f3a
    """
    import msgspec

    with service() as client:
        for letter in _choose(client.ledger, ids, cause, everything):
            print(msgspec.json.format(msgspec.json.encode(letter), indent=-1 if as_json else 2).decode())


@letters.command()
def retry(
    ids: Ids = None,
    cause: ByCause = None,
    everything: Everything = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Run failed jobs again, once their cause is fixed.

    Example: paraph dead-letters retry --cause unknown_account
    """
    with service() as client:
        chosen = _choose(client.ledger, ids, cause, everything)
        conflicts = [letter for letter in chosen if letter.cause == Cause.JOB_ID_CONFLICT]
        others = (letter for letter in chosen if letter.cause != Cause.JOB_ID_CONFLICT)
        show((each for each in others if dry_run or client.ledger.retry(each)), COLUMNS, as_json, "None retried.")
    for letter in conflicts:
        complain(f"{letter.letter_id} cannot be retried: submit the job under a new id, then drop this letter")
    raise typer.Exit(1 if conflicts else 0)


@letters.command()
def drop(
    ids: Ids = None,
    cause: ByCause = None,
    everything: Everything = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Give up on failed jobs. Their cheques stay unchecked.

    Example: paraph dead-letters drop 7f3a
    """
    with service() as client:
        chosen = _choose(client.ledger, ids, cause, everything)
        show((each for each in chosen if dry_run or client.ledger.drop(each)), COLUMNS, as_json, "None dropped.")


def _choose(ledger: "Ledger", ids: list[str] | None, cause: Cause | None, everything: bool) -> list["DeadLetter"]:
    if not (ids or cause or everything):
        raise typer.BadParameter("give ids, --cause or --all")
    found, wanted = list(ledger.dead_letters()), set(ids or ())
    if missing := wanted - {name for letter in found for name in (letter.letter_id, letter.job_id)}:
        raise NotFound(f"no dead letter has the id {min(missing)}; see `paraph dead-letters list`")
    return [
        each for each in found if cause in (None, each.cause) and (not ids or wanted & {each.letter_id, each.job_id})
    ]
