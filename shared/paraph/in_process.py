"""Enrol, verify and identify in the caller's own process, with no servers."""

import numbers
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field

from paraph import pipeline
from paraph.accounts.names import DEFAULT_SIGNER
from paraph.classification.authority import Authority
from paraph.errors import MalformedJob
from paraph.identifying.catalogue import load_identifier
from paraph.identifying.contract import Identifier, Summary
from paraph.identifying.gallery import Searcher, Who
from paraph.imaging.signature import Signature
from paraph.limits import check_reference_count
from paraph.methods.catalogue import load_method
from paraph.methods.contract import Method, Profile
from paraph.settings import load_settings
from paraph.sources import ImageSource, as_list, name_of, naming
from paraph.verdict import Box, Candidate, Verdict

Region = tuple[int, int, int, int]


@dataclass(frozen=True, repr=False)
class Signer:
    """One person's reference signatures. Any method can verify against them."""

    references: list[Signature]
    forgeries: list[Signature]
    facsimile: bool = False
    _profiles: dict[str, Profile] = field(default_factory=dict)
    _summaries: dict[str, Summary] = field(default_factory=dict)

    @property
    def authority(self) -> Authority:
        return Authority(facsimiles=frozenset([DEFAULT_SIGNER] * self.facsimile))

    def profile(self, method: Method) -> Profile:
        if method.template_version not in self._profiles:
            references = [pipeline.describe(each, method).template for each in self.references]
            forgeries = [pipeline.describe(each, method).template for each in self.forgeries]
            self._profiles[method.template_version] = method.profile(references, forgeries)
        return self._profiles[method.template_version]

    def summary(self, identifier: Identifier, method: Method) -> Summary:
        if identifier.name not in self._summaries:
            self._summaries[identifier.name] = identifier.summarise(self.profile(method), self.references)
        return self._summaries[identifier.name]


class Gallery(MutableMapping[str, Signer]):
    """Signers by name. Add and delete them as in a dict."""

    def __init__(self, signers: Mapping[str, Signer] | None = None) -> None:
        self._signers: dict[str, Signer] = {}
        self._searchers: dict[str, Searcher] = {}
        self.update(signers or {})

    def __getitem__(self, name: str) -> Signer:
        return self._signers[name]

    def __setitem__(self, name: str, signer: Signer) -> None:
        if not isinstance(signer, Signer):
            raise MalformedJob(f"a gallery holds what paraph.enrol returns, not a {type(signer).__name__}")
        self._signers[name] = signer
        self._searchers.clear()

    def __delitem__(self, name: str) -> None:
        del self._signers[name]
        self._searchers.clear()

    def __iter__(self) -> Iterator[str]:
        return iter(self._signers)

    def __len__(self) -> int:
        return len(self._signers)

    def searcher(self, identifier: Identifier, method: Method) -> Searcher:
        if identifier.name not in self._searchers:
            summaries = {Who(name): signer.summary(identifier, method) for name, signer in self.items()}
            self._searchers[identifier.name] = Searcher(identifier, summaries)
        return self._searchers[identifier.name]


def enrol(
    references: Sequence[ImageSource], forgeries: Sequence[ImageSource] | None = None, *, facsimile: bool = False
) -> Signer:
    """Each image is a path, a file's bytes or an array. The same image twice counts once; a blank one is refused.

    With `facsimile`, the signer uses a stamp or a printed signature, so a copy is expected.
    """
    references, forgeries = as_list(references), as_list([] if forgeries is None else forgeries)
    check_reference_count(len(references), len(forgeries))
    forged = _distinct(forgeries, "forgery")
    genuine = [each for digest, each in _distinct(references, "reference").items() if digest not in forged]
    check_reference_count(len(genuine))
    signer, settings = Signer(genuine, list(forged.values()), facsimile), load_settings()
    signer.profile(load_method(settings.method, settings.model))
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
    described = describe_image(questioned, region, chosen)
    matched = pipeline.match(described, {DEFAULT_SIGNER: signer.profile(chosen)}, chosen, signer.authority)
    return pipeline.classify(matched, chosen, amount, settings)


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
        describe_image(questioned, region, verifier), lambda who: gallery[who.name].profile(verifier)
    )


def describe_image(image: ImageSource, region: Region | None, method: Method) -> pipeline.Described:
    with naming(name_of(image)):
        return pipeline.extract(pipeline.preprocess(image, None if region is None else Box(*map(int, region))), method)


def _distinct(images: Sequence[ImageSource], role: str) -> dict[str, Signature]:
    """In the order of their digests, as an account keeps them, so that the order given changes no score."""
    found = {}
    for number, image in enumerate(images, 1):
        with naming(name_of(image, f"{role} {number}")):
            signature = pipeline.reference_signature(image)
        found[signature.digest] = signature
    return dict(sorted(found.items()))
