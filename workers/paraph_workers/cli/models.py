"""Commands that measure and fit models on a folder of signatures."""

from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from paraph.errors import BadSetting
from paraph_workers.cli.options import MethodName, writing
from paraph_workers.cli.output import AsJson, complain, progress_bar, show
from paraph_workers.threads import use_one_thread

app = typer.Typer()

LAYOUT = "Laid out as [SET/]WRITER/genuine/* and WRITER/forged/*."
Folder = Annotated[Path, typer.Argument(exists=True, file_okay=False, help=LAYOUT)]
Out = Annotated[Path, typer.Option("--out", "-o", file_okay=False, help="The new model, a folder for PARAPH_MODEL.")]


class Protocol(StrEnum):
    BANK = "bank"
    PAPER = "paper"


@app.command()
def evaluate(
    folder: Folder,
    protocol: Annotated[Protocol, typer.Option(help="paper is the 2008 experiment, with lr-bayes.")] = Protocol.BANK,
    method: MethodName = None,
    references: Annotated[int, typer.Option(min=1, help="References for each writer.")] = 5,
    draws: Annotated[int, typer.Option(min=1, help="Random choices of references for each writer.")] = 1,
    disturbed: Annotated[bool, typer.Option("--disturbed", help="Turn, resize and re-ink what is questioned.")] = False,
    plot: Annotated[Path | None, typer.Option(help="Save a DET plot here, such as det.png.")] = None,
    identify: Annotated[bool, typer.Option("--identify", help="Measure naming the writer instead.")] = False,
    identifiers: Annotated[
        list[str] | None,
        typer.Option("--identifier", help="With --identify: verifier, sift, surf, orb, fast or g-surf. Default: all."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure error rates, in percent, with 95% intervals, at the model's own thresholds.

    With --identify, measure the default identifier and repeat the experiments of the paper on SURF and SVMs.

    Example: paraph evaluate signatures/ --references 3 --plot det.png
    """
    use_one_thread()
    if identify:
        _evaluate_identifiers(folder, identifiers, references, as_json)
        return
    from paraph.engine.methods.catalogue import load_method
    from paraph.lab.evaluation.dataset import load_dataset
    from paraph.lab.evaluation.rates import MEASURES, outcomes_by_set, rates
    from paraph.lab.evaluation.trials import Design, run_trials
    from paraph.settings import load_settings

    settings = load_settings()
    with progress_bar() as progress:
        if protocol is Protocol.PAPER:
            from paraph.engine.methods.lr_bayes import NAME, LRBayes
            from paraph.lab.evaluation.paper_protocol import PAPER_MEASURES, run_paper_protocol

            if method not in (None, NAME) or disturbed:
                raise typer.BadParameter("the paper's protocol runs lr-bayes on the images as they are")
            sets = run_paper_protocol(load_dataset(folder, progress), LRBayes.load(settings.model), progress)
        else:
            chosen = load_method(method or settings.method, settings.model)
            design = Design([references], draws, [disturbed])
            sets = outcomes_by_set(run_trials(load_dataset(folder, progress), chosen, design, progress), chosen)
    measures = PAPER_MEASURES if protocol is Protocol.PAPER else MEASURES
    rows = [
        {"set": name} | {key: rate if as_json or not rate else str(rate) for key, rate in row.items()}
        for name, row in rates(sets, measures).items()
    ]
    show(rows, ("set", *measures), as_json)
    if plot:
        from paraph.lab.evaluation.det_plot import save_det_plot

        with writing(plot):
            save_det_plot(sets, plot)


@app.command()
def calibrate(
    folder: Folder,
    false_accept_rate: Annotated[float | None, typer.Option(help="Share of skilled forgeries to accept.")] = None,
    review_rate: Annotated[float | None, typer.Option(help="Share of genuine signatures not to accept.")] = None,
    out: Out = Path("calibrated-model"),
    method: MethodName = None,
    as_json: AsJson = False,
) -> None:
    """Set the thresholds for a chosen rate. A review rate needs no forgeries.

    Example: paraph calibrate signatures/ --review-rate 0.2 --out our-model
    """
    rate = false_accept_rate or review_rate or 0
    if (false_accept_rate is None) == (review_rate is None) or not 0 < rate < 1:
        raise typer.BadParameter("give either --false-accept-rate or --review-rate, as a share such as 0.02")
    use_one_thread()
    from paraph.lab.evaluation.dataset import load_dataset
    from paraph.lab.evaluation.trials import Kind
    from paraph.lab.training.recalibration import write_calibrated_model
    from paraph.settings import load_settings

    settings, kind = load_settings(), Kind.SKILLED if false_accept_rate else Kind.GENUINE
    with progress_bar() as progress:
        people = load_dataset(folder, progress)
        rows = write_calibrated_model(people, method or settings.method, settings.model, out, kind, rate, progress)
    show(rows, list(rows[0]), as_json)
    _how_to_use(out)


@app.command()
def train(
    folder: Annotated[Path | None, typer.Argument(exists=True, file_okay=False, help=LAYOUT)] = None,
    out: Out = Path("trained-model"),
    steps: Annotated[int | None, typer.Option(min=0, help="0 keeps the network and refits the rest.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    method: MethodName = None,
) -> None:
    """Tune the model on your own signatures or, with no folder, rebuild the network from generated ones.

    Run the same command again to resume after an interruption.

    Example: paraph train signatures/ --out our-model
    """
    use_one_thread()
    from paraph.lab.evaluation.dataset import load_dataset
    from paraph.lab.training.models import train_model
    from paraph.settings import load_settings

    settings = load_settings()
    method = method or settings.method
    if method == "fused" and steps != 0 and not (find_spec("torch") and find_spec("onnx")):
        raise BadSetting("training the network needs PyTorch; in Paraph's folder, run pip install '.[train]'")
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
    with progress_bar() as progress:
        train_model(
            load_dataset(folder, progress) if folder else None, method, settings.model, out, steps, seed, progress
        )
    _how_to_use(out)


def _evaluate_identifiers(folder: Path, names: list[str] | None, references: int, as_json: bool) -> None:
    from paraph.engine.features.extractors import EXTRACTORS
    from paraph.engine.identifying.catalogue import DEFAULT, load_identifier
    from paraph.engine.methods.catalogue import load_method
    from paraph.lab.evaluation.dataset import load_dataset
    from paraph.lab.evaluation.identification import run_identification
    from paraph.lab.evaluation.recognition import Experiments, run_recognition
    from paraph.settings import load_settings

    names, method = names or [DEFAULT, *EXTRACTORS], load_method(load_settings().method, load_settings().model)
    for name in names:
        load_identifier(name, method)  # A wrong name or a missing extra is said before the long work.
    with progress_bar() as progress:
        people = load_dataset(folder, progress)
        namings = run_identification(people, method, references, progress) if DEFAULT in names else []
        rows = [
            row for name in names if name != DEFAULT for row in run_recognition(people, name, Experiments(), progress)
        ]
    show(namings, ("set", "signatures", "ranked_first", "named_first", "named_wrongly", "strangers_named"), as_json, "")
    show(rows, ("experiment", "descriptor", "words", "classifier", "recognised"), as_json, "")


def _how_to_use(model: Path) -> None:
    complain(f"to use the new model, set PARAPH_MODEL={model.resolve()} and restart the workers")
