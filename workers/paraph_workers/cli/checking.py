"""Commands that check a signature in this process."""

from pathlib import Path
from typing import Annotated

import typer

from paraph_workers.cli.options import Amount, MethodName, Region, Timeout, region_box, service, writing
from paraph_workers.cli.output import VERDICT_COLUMNS, AsJson, complain, progress_bar, show
from paraph_workers.threads import use_one_thread

app = typer.Typer()

Forgeries = Annotated[list[Path] | None, typer.Option("--forgery", help="A known forgery. May be repeated.")]


@app.command()
def verify(
    image: Annotated[Path, typer.Argument(help="The signature in question.")],
    references: Annotated[list[Path], typer.Option("--reference", "-r", help="A genuine signature. Give several.")],
    forgeries: Forgeries = None,
    facsimile: Annotated[bool, typer.Option("--facsimile", help="The signer uses a stamp: expect a copy.")] = False,
    method: MethodName = None,
    amount: Amount = None,
    region: Region = None,
    as_json: AsJson = False,
) -> None:
    """Check one image against reference images, with no servers.

    Example: paraph verify cheque.tif -r card-1.tif -r card-2.tif -r card-3.tif
    """
    use_one_thread()
    from paraph import api

    signer = api.enrol(references, forgeries, facsimile=facsimile)
    verdict = api.verify(image, signer, method, amount=amount, region=region_box(region))
    show([verdict], (*VERDICT_COLUMNS, "box", "model"), as_json)


@app.command()
def identify(
    image: Annotated[str, typer.Argument(help="The signature in question.")],
    gallery: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="A folder of NAME/IMAGE, to search with no servers."),
    ] = None,
    method: Annotated[
        str | None, typer.Option(help="With --gallery: verifier, sift, surf, orb, fast or g-surf.")
    ] = None,
    region: Region = None,
    timeout: Timeout = 60,
    as_json: AsJson = False,
) -> None:
    """Say whose signature this is, among all the enrolled signers or those of a folder.

    Example: paraph identify cheque.tif --gallery specimens/
    """
    if gallery:
        use_one_thread()
        from paraph import api
        from paraph.jobs.onboarding.sources import images_by_name

        with progress_bar() as progress:
            people = progress(list(images_by_name(gallery).items()), "Enrolling")
            signers = {name: api.enrol(images) for name, images in people}
        candidates = api.identify(image, signers, method, region=region_box(region))
    elif method:
        raise typer.BadParameter("--method goes with --gallery; the workers follow their PARAPH_IDENTIFIER")
    else:
        from paraph.client import Client

        candidates = Client().identify(image, region=region_box(region), timeout=timeout)
    show(candidates, ("name", "score") if gallery else ("account", "name", "score"), as_json, "Nobody fits.")


@app.command()
def explain(
    subject: Annotated[str, typer.Argument(metavar="IMAGE_OR_JOB", help="An image, or a finished job's id.")],
    reference: Annotated[Path | None, typer.Argument(help="A genuine signature to compare an image with.")] = None,
    references: Annotated[list[Path] | None, typer.Option("--reference", "-r", help="More of them.")] = None,
    out: Annotated[Path, typer.Option("--out", "-o", help="The picture. It shows signatures.")] = Path(
        "explanation.png"
    ),
    method: MethodName = None,
    amount: Amount = None,
    region: Region = None,
    as_json: AsJson = False,
) -> None:
    """Draw why a signature got its verdict, and print the parts of its score.

    Example: paraph explain cheque.tif card-1.tif, or for a job, paraph explain 7f3a
    """
    use_one_thread()
    from paraph import api
    from paraph.bank.explaining.explanation import explain_image
    from paraph.bank.explaining.picture import draw
    from paraph.jobs.explaining import explain_job

    if given := [*([reference] if reference else ()), *(references or ())]:
        explanation = explain_image(subject, api.enrol(given), method, amount, region_box(region))
    elif Path(subject).is_file():
        raise typer.BadParameter("give a reference to compare the image with")
    else:
        with service() as backend:
            explanation = explain_job(subject, backend)
    with writing(out):
        draw(explanation).savefig(out, dpi=100)
    for note in explanation.notes:
        complain(note)
    summary = {**vars(explanation.verdict), "parts": explanation.parts, "picture": str(out)}
    show([summary], (*VERDICT_COLUMNS, "model", "picture"), as_json)
    if not as_json:
        print()
        show(
            ({"part": name, "log_odds": value} for name, value in explanation.parts.items()),
            ("part", "log_odds"),
            False,
            "",
        )
