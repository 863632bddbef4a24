"""The references in a folder tree, a CSV manifest or a cash letter of paid cheques."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from paraph.bank.accounts.names import DEFAULT_SIGNER, canonical_account, checked_name, is_micr_account, readable_serial
from paraph.bank.accounts.registry import Registry
from paraph.bank.references.held import withdraw
from paraph.engine.limits import MAX_VETTED
from paraph.errors import BadCashLetter, BadDataset, BadInput, BadTable, notify
from paraph.formats.tables import read_table
from paraph.formats.x9.micr import Reading
from paraph.formats.x9.reader import read_cheques
from paraph.storage.images import S3

CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}
FORGERY_FOLDERS = {"forged", "forgeries"}
Returned = dict[str, dict[str | None, str]]  # for each account and serial, where the list has it
EXAMPLES = 5


@dataclass(frozen=True)
class Entry:
    source: str  # how the report names it
    account: str
    signer: str | None  # None for a paid cheque
    image: str  # a path or an s3:// URL


@dataclass(frozen=True)
class ReportLine:
    """A line of the report."""

    outcome: str  # refused, held or skipped
    source: str
    why: str
    account: str | None = None


def from_folder(root: Path) -> Iterator[Entry | ReportLine]:
    """ACCOUNT/IMAGE, or ACCOUNT/SIGNER/IMAGE."""
    for path in sorted(root.rglob("*")):
        *folders, _ = parts = path.relative_to(root).parts
        if path.is_dir() or any(part.startswith(".") or part.casefold() in CLUTTER for part in parts):
            continue
        if len(folders) not in (1, 2):
            yield ReportLine("refused", str(path), "it is not at ACCOUNT/IMAGE or ACCOUNT/SIGNER/IMAGE")
        elif folders[-1].casefold() in FORGERY_FOLDERS:
            yield ReportLine("skipped", str(path), "a forgery; add those with `paraph enrol --forged`")
        else:
            signer = DEFAULT_SIGNER if folders[1:] in ([], ["genuine"]) else folders[1]
            yield _entry(str(path), folders[0], signer, str(path))


def images_by_name(root: Path) -> dict[str, list[str]]:
    """The same tree, as a gallery."""
    people: dict[str, list[str]] = {}
    for entry in from_folder(root):
        if isinstance(entry, Entry):
            name = entry.account if entry.signer == DEFAULT_SIGNER else f"{entry.account}/{entry.signer}"
            people.setdefault(name, []).append(entry.image)
    if not people:
        raise BadDataset(f"{root}: no images; expected a folder for each signer, with their references in it")
    return people


def from_manifest(path: Path) -> Iterator[Entry | ReportLine]:
    """Images are found from the manifest's own folder."""
    for row in read_table(path, ("account", "image"), ("signer",)):
        source = f"{path.name}, line {row.line}"
        if row.problem:
            yield ReportLine("refused", source, row.problem)
        else:
            image = row.cells["image"]
            located = image if image.startswith(S3) else str(path.parent / image.replace("\\", "/"))
            yield _entry(f"{source}: {image}", row.cells["account"], row.cells.get("signer", DEFAULT_SIGNER), located)


def from_letter(path: Path, returned: Returned, registry: Registry, spool: Path) -> Iterator[Entry | ReportLine]:
    """The images wait in `spool`, since an account's cheques lie all over the letter."""
    taken, unmatched = Counter[str](), {place for serials in returned.values() for place in serials.values()}
    with path.open("rb") as file:
        for number, cheque in enumerate(read_cheques(file)):
            if isinstance(cheque, BadCashLetter):
                yield ReportLine("refused", path.name, str(cheque))
                continue
            source = f"{path.name}, {cheque.record.position}"
            if not cheque.heading.for_payment:
                yield ReportLine("skipped", source, "it is in a test file or a preliminary letter, so it was not paid")
                continue
            for reading in cheque.readings:
                unmatched -= _returned_as(reading, returned)
            if not cheque.image or not cheque.readings:
                yield ReportLine("refused", source, str(cheque.problem))
                continue
            try:
                account = registry.choose([reading.account for reading in cheque.readings])
            except BadInput as error:
                yield ReportLine("refused", source, str(error))
                continue
            if any(_returned_as(each, returned) for each in cheque.readings if each.account == account):
                taken_out = "; an earlier run enrolled it, and that is undone" * bool(
                    withdraw(registry, account, cheque.image)
                )
                yield ReportLine(
                    "skipped", source, f"it is, or may be, on the list of returned cheques{taken_out}", account
                )
            elif taken[account] >= MAX_VETTED:
                yield ReportLine(
                    "skipped", source, f"the account already has {MAX_VETTED} cheques in this letter", account
                )
            else:
                taken[account] += 1
                (spool / str(number)).write_bytes(cheque.image)
                yield Entry(source, account, None, str(spool / str(number)))
    for place in (place for serials in returned.values() for place in serials.values() if place in unmatched):
        notify(f"{place} matches no cheque of this letter; if it is mistyped, correct it and run this again")


def read_returned(path: Path) -> Returned:
    """Strict, since a row that is passed over would make a forgery a reference."""
    returned: Returned = {}
    for row in read_table(path, ("account", "serial"), ()):
        if row.problem or not is_micr_account(row.cells["account"]):
            raise BadTable(f"{path}, line {row.line}: {row.problem or 'its account is not routing:number'}")
        account, serial = canonical_account(row.cells["account"]), row.cells["serial"]
        place = f"{path.name}, line {row.line} (serial {serial})"
        returned.setdefault(account, {}).setdefault(readable_serial(serial), place)
    return returned


def warn_of_unroutable(accounts: Iterable[str]) -> None:
    """Any text may name an account, but a cash letter finds only routing:number."""
    unroutable = sorted({each for each in accounts if not is_micr_account(each)})
    short = [each for each in unroutable if is_micr_account("0" + each)]
    kinds = {
        "have no routing number": sorted(set(unroutable) - set(short)),
        "have only eight digits of a routing number, as when a spreadsheet drops a leading zero": short,
    }
    for fault, names in kinds.items():
        if names:
            some = ", ".join(names[:EXAMPLES]) + (", ..." if names[EXAMPLES:] else "")
            notify(f"no cash letter will find the accounts that {fault} ({len(names)}): {some}")


def _returned_as(reading: Reading, returned: Returned) -> set[str]:
    """The rows of the list that are, or may be, this cheque. An unreadable serial, on either side, may be any."""
    serial, listed = readable_serial(reading.serial), returned.get(reading.account, {})
    return set(listed.values()) if serial is None else {listed[each] for each in (serial, None) if each in listed}


def _entry(source: str, account: str, signer: str, image: str) -> Entry | ReportLine:
    try:
        return Entry(source, canonical_account(account), checked_name(signer, "signer"), image)
    except BadInput as error:
        return ReportLine("refused", source, str(error))
