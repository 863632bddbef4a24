"""Enrol and verify in the caller's own process, with no servers."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass, field

from paraph import pipeline
from paraph.accounts.names import DEFAULT_SIGNER
from paraph.errors import MalformedJob
from paraph.imaging.signature import Signature
from paraph.methods.catalogue import load_method
from paraph.methods.contract import Method, Profile
from paraph.settings import load_settings
from paraph.sources import ImageSource, as_list, name_of, naming
from paraph.verdict import Box, Verdict


@dataclass(frozen=True, repr=False)
class Signer:
    """One person's reference signatures. Any method can verify against them."""

    references: list[Signature]
    forgeries: list[Signature]
    _profiles: dict[str, Profile] = field(default_factory=dict)

    def profile(self, method: Method) -> Profile:
        if method.template_version not in self._profiles:
            references = [method.describe(each.ink) for each in self.references]
            forgeries = [method.describe(each.ink) for each in self.forgeries]
            self._profiles[method.template_version] = method.profile(references, forgeries)
        return self._profiles[method.template_version]


def enrol(references: Sequence[ImageSource], forgeries: Sequence[ImageSource] | None = None) -> Signer:
    """Each image is a path, a file's bytes or an array. The same image twice counts once; a blank one is refused."""
    references, forgeries = as_list(references), as_list([] if forgeries is None else forgeries)
    pipeline.check_reference_count(len(references), len(forgeries))
    forged = _distinct(forgeries, "forgery")
    genuine = [each for digest, each in _distinct(references, "reference").items() if digest not in forged]
    pipeline.check_reference_count(len(genuine))
    signer, settings = Signer(genuine, list(forged.values())), load_settings()
    signer.profile(load_method(settings.method, settings.model))
    return signer


def verify(
    questioned: ImageSource,
    signer: Signer,
    method: str | None = None,
    *,
    amount: int | None = None,
    region: tuple[int, int, int, int] | None = None,
) -> Verdict:
    """`method` is "fused" or "lr-bayes", by default PARAPH_METHOD's. `amount` is in minor units."""
    if amount is not None and not (isinstance(amount, numbers.Integral) and amount >= 0):
        raise MalformedJob("amount must be a whole number of minor units, such as 125000 for 1,250.00")
    settings = load_settings()
    chosen = load_method(method or settings.method, settings.model)
    with naming(name_of(questioned)):
        findings = pipeline.preprocess(questioned, None if region is None else Box(*map(int, region)))
    matched = pipeline.match(pipeline.extract(findings, chosen), {DEFAULT_SIGNER: signer.profile(chosen)}, chosen)
    return pipeline.classify(matched, chosen, amount, settings)


def _distinct(images: Sequence[ImageSource], role: str) -> dict[str, Signature]:
    """In the order of their digests, as an account keeps them, so that the order given changes no score."""
    found = {}
    for number, image in enumerate(images, 1):
        with naming(name_of(image, f"{role} {number}")):
            signature = pipeline.reference_signature(image)
        found[signature.digest] = signature
    return dict(sorted(found.items()))
