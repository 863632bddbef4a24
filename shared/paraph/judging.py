"""From the comparisons of each signature with each signer, to the verdict on the cheque."""

import math
from dataclasses import dataclass

from paraph.classification.authority import Authority, Hand, objections
from paraph.classification.decision import Thresholds, decide, for_chances, needed_score, thresholds_for
from paraph.methods.contract import Comparison, Method
from paraph.settings import Settings
from paraph.verdict import Box, Decision, Reason, SignerVerdict, Verdict

ALARMS = (Reason.COPIED_SIGNATURE, Reason.SIGNER_REMOVED)  # On any signature, these hold the whole cheque.


@dataclass(frozen=True)
class MatchedSignature:
    box: Box
    unclear: bool
    copied: bool
    comparisons: dict[str, Comparison]  # by signer


@dataclass(frozen=True)
class Matched:
    signatures: list[MatchedSignature]
    problem: Reason | None
    authority: Authority
    duplicate: bool = False
    test: bool = False  # It is not presented for payment.


@dataclass(frozen=True)
class Judged:
    verdict: SignerVerdict
    reasons: list[Reason]
    hand: Hand | None  # None unless it counts toward the mandate


def score(comparison: Comparison, method: Method) -> float:
    return as_score(log_odds(comparison, method))


def as_score(odds: float) -> float:
    return 1 / (1 + math.exp(min(-odds, 700)))


def log_odds(comparison: Comparison, method: Method) -> float:
    return sum(method.score_parts(comparison).values())


def thresholds_in(matched: Matched, method: Method, amount: int | None) -> dict[str, Thresholds]:
    """For each signer."""
    comparisons, authority = matched.signatures[0].comparisons if matched.signatures else {}, matched.authority
    spare = max(1, len(matched.signatures) / authority.signatures_needed(amount))
    chances = spare * len(set(comparisons) - authority.removed - authority.not_yet)
    return {
        name: for_chances(thresholds_for(comparison.references, method.thresholds), chances)
        for name, comparison in comparisons.items()
    }


def judge_cheque(matched: Matched, method: Method, amount: int | None, settings: Settings) -> Verdict:
    """The best signature gives the score. The mandate and the history change only the decision and its reasons."""
    repeated = [Reason.DUPLICATE_PRESENTMENT] * matched.duplicate + [Reason.TEST_ITEM] * matched.test
    if not matched.signatures:
        return Verdict(
            Decision.REVIEW, None, (matched.problem or Reason.NO_SIGNATURE, *repeated), None, (), method.model
        )
    thresholds = thresholds_in(matched, method, amount)
    judged = [_judge(each, matched.authority, thresholds, method, amount, settings) for each in matched.signatures]
    ranked = sorted(judged, key=lambda each: -each.verdict.score)
    best = ranked[0].verdict
    objected = objections(matched.authority, [each.hand for each in ranked if each.hand], amount)
    telling = ranked if Reason.MANDATE_NOT_MET in objected else ranked[:1]
    reasons = [reason for each in ranked for reason in each.reasons if each in telling or reason in ALARMS]
    reasons = list(dict.fromkeys(reasons + objected + repeated))
    decision = Decision.REVIEW if matched.test or (reasons and best.decision is Decision.ACCEPT) else best.decision
    return Verdict(decision, best.score, tuple(reasons), best.box, tuple(each.verdict for each in judged), method.model)


def _judge(
    signature: MatchedSignature,
    authority: Authority,
    thresholds: dict[str, Thresholds],
    method: Method,
    amount: int | None,
    settings: Settings,
) -> Judged:
    """As the one signer whom it is most like."""
    scores = {name: score(comparison, method) for name, comparison in signature.comparisons.items()}
    name = max(scores, key=lambda name: (scores[name], name))
    like_forgery = signature.comparisons[name].like_forgery
    decision, doubts = decide(
        scores[name], thresholds[name], amount, settings, like_forgery=like_forgery, unclear=signature.unclear
    )
    passes_for = frozenset(each for each in scores if scores[each] >= needed_score(thresholds[each], amount, settings))
    recognised = scores[name] >= thresholds[name].reject_below
    alarms = {
        Reason.COPIED_SIGNATURE: signature.copied and name not in authority.facsimiles,
        Reason.SIGNER_REMOVED: recognised and bool({name, *passes_for} & authority.removed),
    }
    reasons = [*doubts, *(reason for reason, holds in alarms.items() if holds)]
    if reasons and decision is Decision.ACCEPT:
        decision = Decision.REVIEW
    hand = Hand(name, passes_for) if set(reasons) <= {Reason.HIGH_VALUE} else None
    return Judged(SignerVerdict(name, signature.box, scores[name], decision), reasons, hand)
