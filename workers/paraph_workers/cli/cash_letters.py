"""The command that reads cash letter files."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from paraph.errors import BadCashLetter
from paraph_workers.cli.options import service
from paraph_workers.cli.output import AsJson, complain, show

if TYPE_CHECKING:
    from paraph.formats.x9.reader import Cheque

app = typer.Typer()

LISTED = ("batch", "account", "other_account", "serial", "amount", "date", "test", "image_bytes", "problem")


@app.command()
def ingest(
    path: Annotated[Path, typer.Argument(metavar="FILE", exists=True, dir_okay=False, help="An X9.37 file.")],
    only_list: Annotated[bool, typer.Option("--list", help="Print the cheques and submit nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Submit the cheques of a cash letter. Running it again submits only what is new or changed.

    Example: paraph ingest inbound.x937
    """
    from rich.console import Console
    from rich.progress import wrap_file

    from paraph.formats.x9.reader import read_cheques
    from paraph.jobs import ingest as letters

    faults = 0

    def letter(file: BinaryIO) -> Iterator["Cheque | BadCashLetter"]:
        nonlocal faults
        for found in read_cheques(file):
            if isinstance(found, BadCashLetter):
                faults += 1
                complain(f"{path}: {found}")
            yield found

    with path.open("rb") as file:
        if only_list:
            records = (
                dict.fromkeys(LISTED) | fields | {"amount": cheque.amount, "image_bytes": len(cheque.image or b"")}
                for cheque, fields in letters.job_fields(
                    each for each in letter(file) if not isinstance(each, BadCashLetter)
                )
            )
            show(records, LISTED, as_json, "No cheques.")
        else:
            console, size = Console(stderr=True), path.stat().st_size
            with service() as backend, wrap_file(file, size, console=console, disable=not console.is_terminal) as shown:
                tallies = letters.ingest(letter(shown), backend)
            show(tallies, ("batch", "cheques", "submitted", "already_submitted", "faulty"), as_json, "No cheques.")
            for tally in tallies:
                if count := tally.images_to_follow:
                    complain(f"{tally.batch}: images are to follow for {count} of its cheques, in an F letter")
    raise typer.Exit(1 if faults else 0)
