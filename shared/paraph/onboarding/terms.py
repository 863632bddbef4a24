"""Accounts, mandates and facsimile marks from a CSV file."""

import datetime
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from paraph.accounts.amending import Amender
from paraph.accounts.mandate_files import read_mandate
from paraph.accounts.names import DEFAULT_SIGNER, canonical_account, checked_name
from paraph.accounts.registry import Registry
from paraph.errors import BadInput, BadMandate, BadTable, NotFound
from paraph.onboarding.sources import Finding
from paraph.progress import Progress, silently
from paraph.tables import Row, read_table

FLAGS = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)


def load_terms(path: Path, registry: Registry, by: str, progress: Progress = silently) -> Iterator[Finding]:
    """A finding for each row: `loaded`, or `refused` and why."""
    mandate_in = cache(read_mandate)
    for row in progress(
        list(read_table(path, ("account",), ("mandate", "signer", "facsimile", "first_day"))), "Loading"
    ):
        source, cells = f"{path.name}, line {row.line}", row.cells
        try:
            account, first_day, facsimile = _parsed(row)
            amender = Amender(registry, account, by, first_day)
            if "mandate" in cells:
                amender.set_mandate(mandate_in(path.parent / cells["mandate"].replace("\\", "/")))
            if facsimile is not None:
                amender.set_signer(checked_name(cells.get("signer", DEFAULT_SIGNER), "signer"), facsimile=facsimile)
            registry.declare(account)
        except (BadTable, BadInput, BadMandate, NotFound) as error:
            yield Finding("refused", source, str(error), cells.get("account"))
        else:
            yield Finding("loaded", source, "", account)


def _parsed(row: Row) -> tuple[str, datetime.date | None, bool | None]:
    if row.problem:
        raise BadTable(row.problem)
    flag, day = row.cells.get("facsimile"), row.cells.get("first_day")
    if flag and flag.casefold() not in FLAGS:
        raise BadTable(f"facsimile must be yes or no, not {flag!r}")
    try:
        first_day = datetime.date.fromisoformat(day) if day else None
    except ValueError:
        raise BadTable(f"first_day must be YYYY-MM-DD, not {day!r}") from None
    return canonical_account(row.cells["account"]), first_day, FLAGS[flag.casefold()] if flag else None
