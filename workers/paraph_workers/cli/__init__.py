"""The `paraph` command. Each command imports what it needs when it runs, so that the rest start fast."""

import sys

import typer

from paraph.errors import ParaphError
from paraph_workers.cli import accounts, cash_letters, checking, dead_letters, demo, jobs, models, serving
from paraph_workers.cli.output import complain

app = typer.Typer(
    help="Check the handwritten signatures on bank cheques. New here? Try `paraph demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They would print local variables.
    rich_markup_mode=None,
)
for module in (demo, checking, serving, accounts, jobs, cash_letters, dead_letters, models):
    app.add_typer(module.app)


def main() -> None:
    try:
        app(prog_name="paraph")
    except ParaphError as error:
        complain(error)
        sys.exit(1)
