"""From the comparisons of each signature with each signer, to the verdict on the cheque."""

from dataclasses import dataclass

from paraph.bank.decision import decide
from paraph.bank.mandates.authority import Authority, GoodSignature, objections
from paraph.engine.classification.thresholds import Thresholds, for_chances, thresholds_for
from paraph.engine.methods.contract import Method
from paraph.engine.methods.scoring import score
from paraph.engine.pipeline import MatchedSignature
from paraph.settings import Settings
from paraph.verdict import Decision, Reason, SignerVerdict, Verdict

# A score that other people's signatures seldom reach. It is far below any that accepts, and does not move with the
# amount, so that a poor day or a large cheque cannot free a person from what their other name may not do.
RESEMBLES_FROM = 0.1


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
    good: GoodSignature | None  # None unless it counts toward the mandate


def thresholds_in(matched: Matched, method: Method) -> dict[str, Thresholds]:
    """For each signer. Those who may not sign count as chances too, so that removing one never lowers the bar."""
    comparisons = matched.signatures[0].comparisons if matched.signatures else {}
    return {
        name: for_chances(thresholds_for(comparison.references, method.thresholds), len(comparisons))
        for name, comparison in comparisons.items()
    }


def judge_cheque(matched: Matched, method: Method, amount: int | None, settings: Settings) -> Verdict:
    """The best signature gives the score. A doubt of any signature, the mandate or the history holds the cheque."""
    flags = {Reason.DUPLICATE_PRESENTMENT: matched.duplicate, Reason.TEST_ITEM: matched.test}
    of_cheque = [reason for reason, holds in flags.items() if holds]
    if not matched.signatures:
        reasons = (matched.problem or Reason.NO_SIGNATURE, *of_cheque)
        return Verdict(Decision.REVIEW, None, reasons, None, (), method.model)
    thresholds = thresholds_in(matched, method)
    judged = [_judge(each, matched.authority, thresholds, method, amount, settings) for each in matched.signatures]
    ranked = sorted(judged, key=lambda each: -each.verdict.score)
    objected = objections(matched.authority, [each.good for each in ranked if each.good], amount)
    doubts = [reason for each in ranked for reason in each.reasons] + ([matched.problem] if matched.problem else [])
    reasons = tuple(dict.fromkeys(doubts + objected + of_cheque))
    best = ranked[0].verdict
    if all(each.verdict.decision is Decision.REJECT for each in judged) and not (matched.test or matched.problem):
        decision = Decision.REJECT
    else:
        decision = Decision.REVIEW if reasons else Decision.ACCEPT
    return Verdict(decision, best.score, reasons, best.box, tuple(each.verdict for each in judged), method.model)


def _judge(
    signature: MatchedSignature,
    authority: Authority,
    thresholds: dict[str, Thresholds],
    method: Method,
    amount: int | None,
    settings: Settings,
) -> Judged:
    """As the one signer whom it is most like, but under the restrictions of everyone whom it resembles."""
    scores = {name: score(comparison, method) for name, comparison in signature.comparisons.items()}
    name = max(scores, key=lambda name: (scores[name], name))
    comparison = signature.comparisons[name]
    decision, doubts = decide(
        scores[name],
        thresholds[name],
        amount,
        settings,
        poor_ink=signature.poor or comparison.inconclusive,
        like_forgery=comparison.like_forgery,
        lone_reference=comparison.lone_reference,
        shares_print=comparison.shares_print,
    )
    resembles = frozenset(each for each in scores if scores[each] >= min(RESEMBLES_FROM, thresholds[each].accept_from))
    recognised = scores[name] >= thresholds[name].reject_below
    alarms = {
        Reason.COPIED_SIGNATURE: signature.copied and name not in authority.facsimiles,
        Reason.SIGNER_REMOVED: recognised and bool({name, *resembles} & authority.removed),
    }
    reasons = [*doubts, *(reason for reason, holds in alarms.items() if holds)]
    if reasons and decision is Decision.ACCEPT:
        decision = Decision.REVIEW
    good = GoodSignature(name, resembles) if set(reasons) <= {Reason.HIGH_VALUE} else None
    return Judged(SignerVerdict(name, signature.box, scores[name], decision), reasons, good)
