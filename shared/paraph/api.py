"""Enrol, verify and identify in the caller's own process, with no servers."""

import numbers
from collections.abc import Mapping, Sequence

from paraph.bank.accounts.names import DEFAULT_SIGNER
from paraph.bank.judging import Matched, judge_cheque
from paraph.bank.mandates.authority import Authority
from paraph.engine import pipeline
from paraph.engine.identifying.catalogue import load_identifier
from paraph.engine.imaging.signature import Signature
from paraph.engine.imaging.sources import ImageSource, as_list, name_of, naming
from paraph.engine.limits import check_reference_count
from paraph.engine.methods.catalogue import load_method
from paraph.engine.methods.contract import Method
from paraph.engine.signers import Gallery, Signer
from paraph.errors import MalformedJob, notify
from paraph.settings import load_settings
from paraph.verdict import Candidate, Verdict

Region = tuple[int, int, int, int]


def enrol(
    references: Sequence[ImageSource], forgeries: Sequence[ImageSource] | None = None, *, facsimile: bool = False
) -> Signer:
    """Each image is a path, a file's bytes or an array. The same image twice counts once; a blank one is refused.

    A signature card with several specimens of one person gives a reference for each.
    With `facsimile`, the signer uses a stamp or a printed signature, so a copy is expected.
    """
    references, forgeries = as_list(references), as_list([] if forgeries is None else forgeries)
    check_reference_count(len(references), len(forgeries))
    settings = load_settings()
    method = load_method(settings.method, settings.model)
    forged, found = _distinct(forgeries, "forgery", method), _distinct(references, "reference", method)
    genuine = [each for digest, (each, _) in found.items() if digest not in forged]
    check_reference_count(len(genuine), len(forged))
    signer = Signer(genuine, [each for each, _ in forged.values()], facsimile)
    for doubt in signer.profile(method).doubts([found[each.digest][1] for each in genuine]):
        notify(doubt)
    return signer


def verify(
    questioned: ImageSource,
    signer: Signer,
    method: str | None = None,
    *,
    amount: int | None = None,
    region: Region | None = None,
) -> Verdict:
    """`method` is "fused" or "lr-bayes", by default PARAPH_METHOD's. `amount` is in minor units."""
    if amount is not None and not (isinstance(amount, numbers.Integral) and amount >= 0):
        raise MalformedJob("amount must be a whole number of minor units, such as 125000 for 1,250.00")
    settings = load_settings()
    chosen = load_method(method or settings.method, settings.model)
    described = pipeline.describe_image(questioned, region, chosen)
    signatures = pipeline.match(described, {DEFAULT_SIGNER: signer.profile(chosen)}, chosen)
    matched = Matched(signatures, described.problem, Authority.of_one_signer(DEFAULT_SIGNER, signer.facsimile))
    return judge_cheque(matched, chosen, amount, settings)


def identify(
    questioned: ImageSource, gallery: Mapping[str, Signer], method: str | None = None, *, region: Region | None = None
) -> list[Candidate]:
    """Best first, and empty for a stranger.

    `method` is "verifier", or a descriptor for visual words and SVMs, such as "surf". By default it is
    PARAPH_IDENTIFIER's.
    """
    settings = load_settings()
    verifier = load_method(settings.method, settings.model)
    kept = gallery if isinstance(gallery, Gallery) else Gallery(gallery)
    searcher = kept.searcher(load_identifier(method or settings.identifier, verifier), verifier)
    return searcher.candidates(
        pipeline.describe_image(questioned, region, verifier), lambda who: gallery[who.name].profile(verifier)
    )


def _distinct(images: Sequence[ImageSource], role: str, method: Method) -> dict[str, tuple[Signature, str]]:
    """With their names, in the order of their digests as in an account, so that the order given changes no score."""
    found: dict[str, tuple[Signature, str]] = {}
    for number, image in enumerate(images, 1):
        with naming(name := name_of(image, f"{role} {number}")):
            signatures = pipeline.specimens(image)
            if len(signatures) > 1:
                pipeline.check_one_hand([method.describe(each.ink) for each in signatures], method)
        found |= {each.digest: (each, name) for each in signatures}
    return dict(sorted(found.items()))
