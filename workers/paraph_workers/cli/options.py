"""Arguments that several commands share, and the way to the service."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.errors import BadSetting
from paraph.verdict import Box

if TYPE_CHECKING:
    from paraph.jobs.client import Client

Account = Annotated[str, typer.Argument(help="Any text; for a MICR account, routing:number.")]
Amount = Annotated[int | None, typer.Option(min=0, help="The cheque's amount in minor units, such as cents.")]
Region = Annotated[str | None, typer.Option(metavar="X,Y,W,H", help="Look for the signature here only.")]
MethodName = Annotated[str | None, typer.Option("--method", help="fused or lr-bayes. Default: PARAPH_METHOD.")]
Timeout = Annotated[float, typer.Option(min=0, help="Seconds to wait for each job.")]


def region_box(text: str | None) -> Box | None:
    from paraph.jobs.wire import parse_region

    return parse_region(text) if text else None


@contextmanager
def service() -> Iterator["Client"]:
    from paraph.jobs.client import Client
    from paraph.jobs.connection import reaching_redis

    with reaching_redis():
        yield Client()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:  # Matplotlib raises ValueError for a file type that it does not know.
        raise BadSetting(f"cannot write {path}: {getattr(error, 'strerror', error)}") from None
