"""Best-first feature selection, as Weka's BestFirst does it: greedy hill climbing that can back up."""

import heapq
from collections.abc import Callable

PATIENCE = 5  # Expansions without a gain before the search stops.


def best_first(features: int, merit: Callable[[list[int]], float]) -> list[int]:
    frontier: list[tuple[float, list[int]]] = [(0.0, [])]
    seen: set[tuple[int, ...]] = set()
    best: list[int] = []
    best_merit, stale = float("-inf"), 0
    while frontier and stale < PATIENCE:
        _, subset = heapq.heappop(frontier)
        stale += 1
        for feature in range(features):
            grown = sorted([*subset, feature])
            if feature in subset or tuple(grown) in seen:
                continue
            seen.add(tuple(grown))
            heapq.heappush(frontier, (-(value := merit(grown)), grown))
            if value > best_merit + 1e-9:
                best, best_merit, stale = grown, value, 0
    return best
