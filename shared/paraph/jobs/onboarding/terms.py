"""Accounts, mandates and facsimile marks from a CSV file."""

import datetime
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from paraph.bank.accounts.amending import Amender
from paraph.bank.accounts.names import DEFAULT_SIGNER, canonical_account, checked_name
from paraph.bank.accounts.registry import Registry
from paraph.bank.mandates.mandate import Mandate
from paraph.bank.mandates.words import in_words
from paraph.engine.progress import Progress, silently
from paraph.errors import BadInput, BadMandate, BadTable, NotFound, notify
from paraph.formats.mandate_files import read_mandate
from paraph.formats.tables import Row, read_table
from paraph.jobs.onboarding.sources import ReportLine, warn_of_unroutable

FLAGS = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
DATE_HEADING = re.compile(r"date|day|effective|expir|(?<![a-z])(from|when|until|since|start|end|valid|as.of)", re.I)
MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}(?!\d)|20\d\d[01]\d[0-3]\d$|(\d\d?[a-z]*[-/. ]+)?{MONTH}[-/., ]+\d", re.I
)


def load_terms(path: Path, registry: Registry, by: str, progress: Progress = silently) -> Iterator[ReportLine]:
    """A finding for each row: `loaded`, or `refused` and why."""

    @cache
    def mandate_in(file: Path) -> Mandate:
        mandate = read_mandate(file)
        notify(f"{file.name} says: {' '.join(in_words(mandate))}")
        return mandate

    rows, loaded = list(read_table(path, ("account",), ("mandate", "signer", "facsimile", "first_day"))), []
    _refuse_ignored_dates(path, rows)
    for row in progress(rows, "Loading"):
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
            yield ReportLine("refused", source, str(error), cells.get("account"))
        else:
            loaded.append(account)
            yield ReportLine("loaded", source, "", account)
    warn_of_unroutable(loaded)


def _refuse_ignored_dates(path: Path, rows: Sequence[Row]) -> None:
    """Terms that were meant for a later day would otherwise hold at once."""
    if not any(row.cells.keys() & {"mandate", "facsimile"} for row in rows):
        return
    for row in rows:
        for heading, cell in row.ignored.items():
            if cell and (DATE_HEADING.search(heading) or DATE.match(cell)):
                raise BadTable(
                    f"{path}: the column {heading!r} looks like a date, and would be ignored, so nothing was loaded; "
                    "name it first_day, with dates such as 2027-06-01, or take it out"
                )


def _parsed(row: Row) -> tuple[str, datetime.date | None, bool | None]:
    if row.problem:
        raise BadTable(row.problem)
    flag, day = row.cells.get("facsimile"), row.cells.get("first_day")
    if flag and flag.casefold() not in FLAGS:
        raise BadTable(f"facsimile must be yes or no, not {flag!r}")
    if day and not (flag or "mandate" in row.cells):
        raise BadTable("its first_day would be ignored, since it has neither a mandate nor a facsimile mark")
    try:
        first_day = datetime.date.fromisoformat(day) if day else None
    except ValueError:
        raise BadTable(f"first_day must be YYYY-MM-DD, not {day!r}") from None
    return canonical_account(row.cells["account"]), first_day, FLAGS[flag.casefold()] if flag else None
