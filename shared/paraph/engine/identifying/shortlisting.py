"""The default identifier: shortlist by sketch, then let the verifier rank. Nothing is fitted to the gallery."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from paraph.engine.features.sketch import sketch
from paraph.engine.identifying.contract import Search, Summary
from paraph.engine.imaging.signature import Signature
from paraph.engine.methods.contract import Method, Profile
from paraph.engine.methods.scoring import as_score, log_odds
from paraph.engine.pipeline import DescribedSignature

# Chosen on the training writers, in galleries of about a hundred.
SHORTLIST = 6
MIN_STRENGTH = 2.2  # Names just under 2% of strangers.
# A stranger's best match hardly stands out from the next few. This also makes a larger gallery ask for more.
RIVALS, RIVAL_WEIGHT, RIVAL_LOG_ODDS = 3, 0.4, (-8, 0)


class Shortlisting:
    max_signers = 100_000

    def __init__(self, method: Method, min_strength: float = MIN_STRENGTH) -> None:
        self.name = f"verifier-{method.template_version}"
        self._method, self._min_strength = method, min_strength

    def summarise(self, profile: Profile, _references: Iterable[Signature], /) -> Summary:
        return [sketch(profile.references).astype(np.float16)]

    def prepare(self, summaries: Sequence[Summary]) -> Search:
        sketches = np.array([summary[0] for summary in summaries], np.float32)

        def search(questioned: DescribedSignature, profile_of: Callable[[int], Profile | None]) -> dict[int, float]:
            nearest = np.argsort(-sketches.dot(sketch([questioned.template])))[:SHORTLIST].tolist()
            odds = {
                place: log_odds(self._method.compare(questioned.template, profile), self._method)
                for place in nearest
                if (profile := profile_of(place))
            }
            rivals = [*sorted(odds.values(), reverse=True)[1:], *[RIVAL_LOG_ODDS[0]] * RIVALS][:RIVALS]
            needed = self._min_strength + RIVAL_WEIGHT * np.clip(np.mean(rivals), *RIVAL_LOG_ODDS)
            return {place: as_score(value) for place, value in odds.items() if value >= needed}

        return search
