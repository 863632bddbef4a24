"""Commands that add references, one signer's or a whole bank's."""

import tempfile
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.accounts.names import DEFAULT_SIGNER, canonical_account
from paraph.errors import NotFound, Refused, UnusableReference
from paraph_workers.cli import options
from paraph_workers.cli.options import (
    By,
    DryRun,
    Everything,
    FirstDay,
    Region,
    Timeout,
    open_registry,
    service,
    writing,
)
from paraph_workers.cli.output import FINDING_COLUMNS, AsJson, complain, progress_bar, show

if TYPE_CHECKING:
    from paraph.accounts.held import Held
    from paraph.accounts.registry import Registry

app = typer.Typer()
held = typer.Typer(help="References that a bulk enrolment has set aside for a person.", no_args_is_help=True)

HELD_COLUMNS = ("held_id", "account", "signer", "why")
Ids = Annotated[list[str] | None, typer.Argument(help="As `paraph held list` shows them.")]
OfAccount = Annotated[str | None, typer.Option("--account", help="Only this account's.")]


@app.command()
def enrol(
    by: By,
    account: Annotated[str | None, typer.Argument(help="Any text; for a MICR account, routing:number.")] = None,
    images: Annotated[list[str] | None, typer.Argument(help="Files or s3:// URLs.")] = None,
    signer: Annotated[str, typer.Option(help="Whose signatures these are.")] = DEFAULT_SIGNER,
    forged: Annotated[bool, typer.Option("--forged", help="These are known forgeries of the signer.")] = False,
    region: Region = None,
    first_day: FirstDay = None,
    source: Annotated[
        Path | None, typer.Option("--from", exists=True, help="A folder tree, a .csv manifest, or a cash letter.")
    ] = None,
    returned: Annotated[Path | None, typer.Option(help="A CSV of a cash letter's cheques to leave out.")] = None,
    timeout: Timeout = 60,
    as_json: AsJson = False,
) -> None:
    """Add reference signatures, and return once they are in use. After an interruption, run it again.

    Example: paraph enrol 021000021:12345678 card-1.tif card-2.tif, or paraph enrol --from paid.x937
    """
    if source and not (account or forged or region or first_day or signer != DEFAULT_SIGNER):
        _enrol_all(source, returned, by, timeout, as_json)
    elif account and images and not source and not returned:
        box, day = options.region_box(region), options.day_of(first_day)
        with service() as client:
            done = client.enrol(
                account, images, signer=signer, forged=forged, region=box, first_day=day, by=by, timeout=timeout
            )
        show([done], ("signer", "references", "reference_ids"), as_json)
    else:
        raise typer.BadParameter("give an account and its images, or else --from with no options for one signer")


@held.command("list")
def list_held(
    account: OfAccount = None,
    save: Annotated[Path | None, typer.Option(file_okay=False, help="Save each image in this folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the held references.

    Example: paraph held list --save to-look-at/
    """
    with open_registry() as registry:
        chosen = _choose(registry, None, account, everything=True)
    if save:
        from paraph.accounts.held import picture_of

        with writing(save):
            save.mkdir(mode=0o700, parents=True, exist_ok=True)
            for each in chosen:
                (save / f"{each.held_id}.png").write_bytes(picture_of(each))
    show(map(_row, chosen), HELD_COLUMNS, as_json, "Nothing is held.")


@held.command()
def approve(
    by: By,
    ids: Ids = None,
    account: OfAccount = None,
    everything: Everything = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Put held references into use.

    Example: paraph held approve --account 021000021:12345678
    """
    from paraph.accounts.held import approve as put_to_use

    with open_registry() as registry, progress_bar() as progress:
        chosen, approved = _choose(registry, ids, account, everything), []
        for each in progress(chosen, "Approving"):
            try:
                if not dry_run:
                    put_to_use(registry, each, by)
                approved.append(_row(each))
            except (Refused, UnusableReference) as error:
                complain(f"{each.held_id}: {error}")
    show(approved, HELD_COLUMNS, as_json, "None approved.")
    raise typer.Exit(0 if len(approved) == len(chosen) else 1)


@held.command()
def discard(
    ids: Ids = None,
    account: OfAccount = None,
    everything: Everything = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Erase held references.

    Example: paraph held discard 5c1e9a7d20b4
    """
    with open_registry() as registry:
        chosen = _choose(registry, ids, account, everything)
        for each in [] if dry_run else chosen:
            registry.store.delete(each.key)
    show(map(_row, chosen), HELD_COLUMNS, as_json, "None discarded.")


def _enrol_all(source: Path, returned: Path | None, by: str, timeout: float, as_json: bool) -> None:
    from paraph.accounts.registry import Registry
    from paraph.onboarding import sources
    from paraph.onboarding.references import enrol_all

    is_manifest = source.suffix.lower() in (".csv", ".tsv", ".txt")
    if returned and (source.is_dir() or is_manifest):
        raise typer.BadParameter("--returned goes with a cash letter, whose cheques have serials")
    with service() as client, tempfile.TemporaryDirectory() as spool, progress_bar() as progress:
        if source.is_dir() or is_manifest:
            found = sources.from_folder(source) if source.is_dir() else sources.from_manifest(source)
        else:
            choose = Registry(client.store, client.ledger.redis).choose
            found = sources.from_letter(
                source, sources.read_returned(returned) if returned else {}, choose, Path(spool)
            )
        report = enrol_all(found, client, by, timeout, progress)
    show(report.findings, FINDING_COLUMNS, as_json, "")
    counts = Counter(finding.outcome for finding in report.findings)
    complain(
        f"{report.accounts} accounts; {report.in_use} references in use ({report.done_before} from an earlier run), "
        f"{counts['held']} held, {counts['refused']} refused, {counts['skipped']} skipped"
        + ("; see `paraph held list`" if counts["held"] else "")
    )
    raise typer.Exit(1 if counts["refused"] or not report.accounts else 0)


def _choose(registry: "Registry", ids: list[str] | None, account: str | None, everything: bool) -> list["Held"]:
    from paraph.accounts.held import all_held

    if not (ids or account or everything):
        raise typer.BadParameter("give ids, --account or --all")
    chosen = list(all_held(registry.store, account and canonical_account(account), ids))
    if missing := set(ids or ()) - {each.held_id for each in chosen}:
        raise NotFound(f"nothing is held with the id {min(missing)}; see `paraph held list`")
    return sorted(chosen, key=lambda each: (each.account, each.signer))


def _row(each: "Held") -> dict[str, object]:
    return {column: getattr(each, column) for column in HELD_COLUMNS}
