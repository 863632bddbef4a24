"""A gallery's summaries, and the search over them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from paraph.engine.identifying.contract import Identifier, Summary
from paraph.engine.methods.contract import Profile
from paraph.engine.pipeline import Described
from paraph.errors import UnfitGallery
from paraph.verdict import Candidate


class Who(NamedTuple):
    name: str
    account: str | None = None


class Searcher:
    def __init__(self, identifier: Identifier, summaries: Mapping[Who, Summary]) -> None:
        check_size(identifier, len(summaries))
        self._signers = sorted(summaries)
        self._search = identifier.prepare([summaries[who] for who in self._signers]) if summaries else None

    def candidates(self, described: Described, profile_of: Callable[[Who], Profile | None]) -> list[Candidate]:
        """For all the signatures on the image, best first."""
        if self._search is None:
            return []
        scores: dict[Who, float] = {}
        for signature in described.signatures:
            for place, score in self._search(signature, lambda place: profile_of(self._signers[place])).items():
                scores[self._signers[place]] = max(score, scores.get(self._signers[place], 0))
        return sorted(
            (Candidate(who.name, score, who.account) for who, score in scores.items()), key=lambda c: -c.score
        )


def check_size(identifier: Identifier, signers: int) -> None:
    if signers > identifier.max_signers:
        raise UnfitGallery(f"{identifier.name} can search at most {identifier.max_signers:,} signers")
