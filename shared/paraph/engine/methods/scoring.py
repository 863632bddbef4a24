"""A comparison as log odds of genuine, and as a score from 0 to 1."""

import math

from paraph.engine.methods.contract import Comparison, Method


def score(comparison: Comparison, method: Method) -> float:
    return as_score(log_odds(comparison, method))


def as_score(odds: float) -> float:
    return 1 / (1 + math.exp(min(-odds, 700)))


def log_odds(comparison: Comparison, method: Method) -> float:
    return sum(method.score_parts(comparison).values())
