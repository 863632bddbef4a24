"""Records on stdout, as a table or JSON lines; complaints and progress on stderr."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from paraph.engine.progress import Progress

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
VERDICT_COLUMNS = ("decision", "score", "reasons")
FINDING_COLUMNS = ("outcome", "source", "account", "why")


def show(records: Iterable[object], columns: Sequence[str], as_json: bool, empty: str = "Nothing to show.") -> None:
    import msgspec

    if as_json:
        for record in records:
            print(msgspec.json.encode(record).decode(), flush=True)
        return
    from tabulate import tabulate

    rows = [[_cell(fields.get(column)) for column in columns] for fields in map(msgspec.to_builtins, records)]
    if rows:
        print(tabulate(rows, [column.replace("_", " ") for column in columns], disable_numparse=True))
    elif empty:
        print(empty, file=sys.stderr)


def complain(problem: object) -> None:
    print(f"paraph: {_plain(str(problem))}", file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True, markup=False), redirect_stdout=False) as bar:
        yield lambda items, description: bar.track(items, description=description)


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else _plain(str(value))


def _plain(text: str) -> str:
    """Users' text must not move the cursor or start a new line."""
    return text if text.isprintable() else repr(text)[1:-1]
