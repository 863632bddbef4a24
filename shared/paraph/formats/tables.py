"""CSV files as spreadsheets save them."""

import csv
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from paraph.errors import BadTable, notify

DELIMITERS = ",;\t"
HEADER_WITHIN = 20  # Lines. A title may stand above it.
ROUNDED = re.compile(r"(?:^|:)\s*\d(?:[.,]\d+)?E\+\d+$", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by the header's name in lower case, with _ for a space. Empty cells are left out.
    problem: str | None
    ignored: dict[str, str]  # the cells of the other columns, by their headings as written


def read_table(path: Path, required: Collection[str], optional: Collection[str]) -> Iterator[Row]:
    """Other columns are named and ignored, unless their name is so near a known one that it must be a slip."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            delimiter, start = _find_header(list(islice(file, HEADER_WITHIN)), required, path)
            file.seek(0)
            rows = csv.reader(islice(file, start, None), delimiter=delimiter, skipinitialspace=True, strict=True)
            headings = [each.strip() for each in next(rows)]
            header = _checked_header(list(map(_column, headings)), {*required, *optional}, path)
            others = {place: heading for place, heading in enumerate(headings) if not header[place]}
            if named := [repr(heading) for heading in others.values() if heading]:
                notify(f"{path}: these columns are ignored: {', '.join(named)}")
            for values in rows:
                cells = {
                    name: cell.strip() for name, cell in zip(header, values, strict=False) if name and cell.strip()
                }
                repeats_header = bool(cells) and list(map(_column, cells.values())) == list(cells)
                if any(map(str.strip, values)) and not repeats_header:
                    spilt = any(map(str.strip, values[len(header) :]))
                    ignored = {
                        heading or f"number {place + 1}": "".join(values[place : place + 1]).strip()
                        for place, heading in others.items()
                    }
                    yield Row(start + rows.line_num, cells, _problem(cells, required, spilt), ignored)
    except OSError as error:
        raise BadTable(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadTable(f'{path}: not UTF-8 text; in a spreadsheet, save it as "CSV UTF-8"') from None
    except csv.Error as error:
        raise BadTable(f"{path}: not well-formed CSV ({error}); look for a stray quotation mark") from None


def _find_header(lines: list[str], required: Collection[str], path: Path) -> tuple[str, int]:
    for start, line in enumerate(lines):
        splits = {
            each: list(map(_column, next(csv.reader([line], delimiter=each, skipinitialspace=True), [])))
            for each in DELIMITERS
        }
        if fitting := [each for each, names in splits.items() if set(required) <= set(names)]:
            return fitting[0], start
    raise BadTable(f"{path}: none of its first {HEADER_WITHIN} lines is a header with {', '.join(required)}")


def _checked_header(names: list[str], known: set[str], path: Path) -> list[str]:
    for name in names:
        if name in known and names.count(name) > 1:
            raise BadTable(f"{path}: two columns are named {name}")
        near = [
            each for each in sorted(known - set(names)) if each in name or get_close_matches(name, [each], cutoff=0.8)
        ]
        if name not in known and near:
            raise BadTable(
                f"{path}: the column {name!r} looks like {near[0]}; give it that name or, to have it ignored, another"
            )
    return [name if name in known else "" for name in names]


def _column(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _problem(cells: dict[str, str], required: Collection[str], spilt: bool) -> str | None:
    if rounded := next((name for name, cell in cells.items() if ROUNDED.search(cell)), None):
        return (
            f"a spreadsheet has rounded its {rounded} to {cells[rounded]}; format the column as text and enter it again"
        )
    if garbled := next((name for name, cell in cells.items() if re.search(r"[\0-\x08\x0e-\x1f]", cell)), None):
        return f"its {garbled} holds a control character"
    if missing := [name for name in required if name not in cells]:
        return f"it has no {missing[0]}"
    return (
        "it has more cells than the header; put quotation marks around any that holds the separator" if spilt else None
    )
