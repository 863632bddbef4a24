"""Commands that add references, one signer's or a whole bank's."""

import tempfile
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from paraph.bank.accounts.names import DEFAULT_SIGNER
from paraph_workers.cli import options
from paraph_workers.cli.options import By, FirstDay, Region, Timeout, service
from paraph_workers.cli.output import FINDING_COLUMNS, AsJson, complain, progress_bar, show

app = typer.Typer()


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
    from paraph.client import Client

    if source and not (account or forged or region or first_day or signer != DEFAULT_SIGNER):
        _enrol_all(source, returned, by, timeout, as_json)
    elif account and images and not source and not returned:
        box, day = options.region_box(region), options.day_of(first_day)
        done = Client().enrol(
            account, images, signer=signer, forged=forged, region=box, first_day=day, by=by, timeout=timeout
        )
        show([done], ("signer", "references", "reference_ids"), as_json)
    else:
        raise typer.BadParameter(
            "give an account and its images, or else --from without --signer, --forged, --region and --first-day"
        )


def _enrol_all(source: Path, returned: Path | None, by: str, timeout: float, as_json: bool) -> None:
    from paraph.jobs.onboarding import sources
    from paraph.jobs.onboarding.references import enrol_all

    is_manifest = source.suffix.lower() in (".csv", ".tsv", ".txt")
    if returned and (source.is_dir() or is_manifest):
        raise typer.BadParameter("--returned goes with a cash letter, whose cheques have serials")
    with service() as backend, tempfile.TemporaryDirectory() as spool, progress_bar() as progress:
        if source.is_dir() or is_manifest:
            found = sources.from_folder(source) if source.is_dir() else sources.from_manifest(source)
        else:
            left_out = sources.read_returned(returned) if returned else {}
            found = sources.from_letter(source, left_out, backend.registry, Path(spool))
        report = enrol_all(found, backend, by, timeout, progress)
    show(report.findings, FINDING_COLUMNS, as_json, "")
    for warning in report.warnings:
        complain(warning)
    counts = Counter(finding.outcome for finding in report.findings)
    complain(
        f"{report.accounts} accounts; {report.in_use} references in use ({report.done_before} from an earlier run), "
        f"{counts['held']} held, {counts['refused']} refused, {counts['skipped']} skipped"
        + ("; see `paraph held list`" if counts["held"] else "")
    )
    raise typer.Exit(1 if counts["refused"] or not report.accounts else 0)
