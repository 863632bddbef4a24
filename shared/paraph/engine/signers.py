"""Signers and galleries that live in the caller's own process."""

from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import dataclass, field

from paraph.engine import pipeline
from paraph.engine.identifying.contract import Identifier, Summary
from paraph.engine.identifying.gallery import Searcher, Who
from paraph.engine.imaging.signature import Signature
from paraph.engine.methods.contract import Method, Profile
from paraph.errors import MalformedJob


@dataclass(frozen=True, repr=False)
class Signer:
    """One person's reference signatures. Any method can verify against them."""

    references: list[Signature]
    forgeries: list[Signature]
    facsimile: bool = False
    _profiles: dict[str, Profile] = field(default_factory=dict)
    _summaries: dict[str, Summary] = field(default_factory=dict)

    def profile(self, method: Method) -> Profile:
        if method.template_version not in self._profiles:
            references = [pipeline.describe(each, method).template for each in self.references]
            forgeries = [pipeline.describe(each, method).template for each in self.forgeries]
            self._profiles[method.template_version] = pipeline.make_profile(references, forgeries, method)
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
