"""What an identifier does. Signers are known to it only by their place in the gallery."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeAlias

from paraph.engine.arrays import Floats
from paraph.engine.imaging.signature import Signature
from paraph.engine.methods.contract import Profile
from paraph.engine.pipeline import DescribedSignature

Summary: TypeAlias = list[Floats]  # what a gallery keeps of one signer
Search: TypeAlias = Callable[[DescribedSignature, Callable[[int], Profile | None]], dict[int, float]]


class Identifier(Protocol):
    name: str  # Changes when summaries no longer hold.
    max_signers: int

    def summarise(self, profile: Profile, references: Iterable[Signature], /) -> Summary: ...

    def prepare(self, summaries: Sequence[Summary]) -> Search:
        """The search takes a signature and a way to get any signer's profile, and scores those who fit."""
