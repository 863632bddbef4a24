"""Arguments that several commands share, and the way to the service."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.bank.accounts.names import current_user
from paraph.errors import BadSetting
from paraph.verdict import Box

if TYPE_CHECKING:
    from paraph.bank.accounts.registry import Registry
    from paraph.jobs.backend import Backend

Account = Annotated[str, typer.Argument(help="Any text; for a MICR account, routing:number.")]
Amount = Annotated[int | None, typer.Option(min=0, help="The cheque's amount in minor units, such as cents.")]
Region = Annotated[str | None, typer.Option(metavar="X,Y,W,H", help="Look for the signature here only.")]
MethodName = Annotated[str | None, typer.Option("--method", help="fused or lr-bayes. Default: PARAPH_METHOD.")]
Timeout = Annotated[float, typer.Option(min=0, help="Seconds to wait for each job.")]
By = Annotated[str, typer.Option(default_factory=current_user, show_default="your login", help="Who is doing this.")]
FirstDay = Annotated[
    datetime.datetime | None,
    typer.Option(formats=["%Y-%m-%d"], help="The first date of presentment that it holds for. Default: at once."),
]
Everything = Annotated[bool, typer.Option("--all", help="Every one.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would be chosen, and change nothing.")]


def day_of(moment: datetime.datetime | None) -> datetime.date | None:
    return moment.date() if moment else None


def region_box(text: str | None) -> Box | None:
    from paraph.jobs.parsing import parse_region

    return parse_region(text) if text else None


@contextmanager
def service() -> Iterator["Backend"]:
    from paraph.jobs.backend import Backend
    from paraph.jobs.connection import reaching_redis
    from paraph.settings import load_settings

    with reaching_redis():
        yield Backend(load_settings())


@contextmanager
def open_registry() -> Iterator["Registry"]:

    with service() as backend:
        yield backend.registry


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:  # Matplotlib raises ValueError for a file type that it does not know.
        raise BadSetting(f"cannot write {path}: {getattr(error, 'strerror', error)}") from None
