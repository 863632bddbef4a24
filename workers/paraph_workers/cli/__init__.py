"""The `paraph` command. Each command imports what it needs when it runs, so that the rest start fast."""

import io
import sys
import warnings

import typer

from paraph.errors import Notice, ParaphError
from paraph_workers.cli import (
    accounts,
    batches,
    cash_letters,
    checking,
    dead_letters,
    demo,
    enrolling,
    held,
    jobs,
    models,
    monitoring,
    serving,
    signers,
)
from paraph_workers.cli.output import complain

app = typer.Typer(
    help="Check the handwritten signatures on bank cheques. New here? Try `paraph demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They would print local variables.
    rich_markup_mode=None,
    context_settings={"max_content_width": 120},
)
for module in (demo, checking, enrolling, jobs, cash_letters, batches, serving, monitoring, models):
    app.add_typer(module.app)
accounts.app.add_typer(signers.app)
app.add_typer(accounts.app, name="accounts")
app.add_typer(held.app, name="held")
app.add_typer(dead_letters.app, name="dead-letters")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # JSON is UTF-8 in any locale.
    warnings.simplefilter("always", Notice)
    warnings.showwarning = lambda message, *_, **__: complain(message)
    try:
        app(prog_name="paraph")
    except ParaphError as error:
        complain(error)
        sys.exit(1)
