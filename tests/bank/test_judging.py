"""The rules that grant `accept`, as laws: no restriction, doubt or unknown ever wins a cheque an `accept`."""

import datetime
from dataclasses import replace
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from scipy.special import logit

from paraph.bank.judging import Matched, judge_cheque
from paraph.bank.mandates.authority import Authority
from paraph.bank.mandates.mandate import Mandate, Rule
from paraph.engine.classification.thresholds import Thresholds
from paraph.engine.methods.contract import Comparison
from paraph.engine.pipeline import MatchedSignature
from paraph.settings import Settings
from paraph.verdict import Box, Reason

TODAY, DAY = datetime.date(2027, 1, 4), datetime.timedelta(1)
NAMES = ("ann", "bob", "cy")
SETTINGS = Settings(strict_amount=500, high_value_amount=5000)
# A comparison's one measure is its log odds, so that a test can give any score.
METHOD = SimpleNamespace(
    model="given",
    thresholds=[Thresholds(1, reject_below=0.02, accept_from=0.8, strict_accept_from=0.95)],
    score_parts=lambda comparison: {"given": comparison.measures[0]},
)


def signature(**scores):
    comparisons = {name: Comparison(logit([scores.get(name, 0.001)]), np.zeros(0), 5) for name in NAMES}
    return MatchedSignature(Box(0, 0, 1, 1), poor=False, copied=False, comparisons=comparisons)


def verdict(matched, amount):
    return judge_cheque(matched, METHOD, amount, SETTINGS)


def is_accepted(matched, amount):
    return verdict(matched, amount).decision == "accept"


names = st.sampled_from(NAMES)
AMOUNTS = [0, 100, 101, 500, 501, 1000, 1001, 5000, 5001]
amounts = st.sampled_from(AMOUNTS)
# Most scores lie at or near a threshold, as raised for one, two and three signers.
high = st.sampled_from([0.999, 0.999, 0.999, 0.99, 0.98, 0.96, 0.93, 0.9, 0.85])
low = st.sampled_from([0.001, 0.001, 0.001, 0.05, 0.2, 0.85, 0.93, 0.97])
signatures = st.builds(lambda name, own, other, its: signature(**{other: its} | {name: own}), names, high, names, low)
rules = st.builds(
    Rule,
    st.lists(st.sampled_from(["anyone", "anyone", "directors", *NAMES]), min_size=1, max_size=2),
    st.none() | amounts,
    last_day=st.sampled_from([None, None, TODAY - DAY]),
)
mandates = st.builds(
    Mandate,
    st.lists(rules, min_size=1, max_size=3),
    st.just({"directors": ["ann", "bob"]}),
    st.dictionaries(names, amounts, max_size=2),
)
few = st.sampled_from([frozenset()] * 9 + [frozenset({name}) for name in NAMES])
authorities = st.builds(
    Authority, st.just(TODAY), mandates | st.none(), removed=few, not_yet=few, unnamed=few, facsimiles=few
)
cheques = st.builds(
    Matched,
    st.sampled_from([1, 1, 2, 2, 3]).flatmap(lambda count: st.lists(signatures, min_size=count, max_size=count)),
    st.none(),
    authorities,
)


def with_terms(cheque, **changes):
    return replace(cheque, authority=replace(cheque.authority, **changes))


def with_mandate(cheque, **changes):
    return with_terms(cheque, mandate=msgspec.structs.replace(cheque.authority.mandate or Mandate(), **changes))


def with_signature(cheque, place, **changes):
    return replace(cheque, signatures=[
        replace(each, **changes) if at == place else each for at, each in enumerate(cheque.signatures)
    ])  # fmt: skip


def restricted(cheque):
    """The same cheque under each single further restriction."""
    terms, mandate = cheque.authority, cheque.authority.mandate or Mandate()
    yield with_terms(cheque, needs_mandate=True)
    for name in NAMES:
        yield with_terms(cheque, removed=terms.removed | {name})
        yield with_terms(cheque, not_yet=terms.not_yet | {name})
        yield with_terms(cheque, unnamed=terms.unnamed | {name})
        yield with_terms(cheque, facsimiles=terms.facsimiles - {name})
        yield with_mandate(cheque, limits=mandate.limits | {name: min(100, mandate.limits.get(name, 100))})
    yield with_mandate(cheque, refer_above=500)
    yield from (with_signature(cheque, place, poor=True) for place in range(len(cheque.signatures)))
    for place, rule in enumerate(mandate.rules):
        others = mandate.rules[:place] + mandate.rules[place + 1 :]
        yield with_mandate(cheque, rules=others)
        lower = min(100, 100 if rule.up_to is None else rule.up_to)
        for tighter in ({"up_to": lower}, {"signed_by": [*rule.signed_by, "anyone"]}, {"first_day": TODAY + DAY}):
            yield with_mandate(cheque, rules=[*others, msgspec.structs.replace(rule, **tighter)])


def doubted(cheque):
    """The same cheque with each single doubt, any of which must hold it."""
    yield from (replace(cheque, duplicate=True), replace(cheque, test=True), replace(cheque, problem=Reason.CLIPPED))
    yield with_mandate(cheque, always_refer=True)
    for score in (0.001, 0.5, float("nan")):
        yield replace(cheque, signatures=[*cheque.signatures, signature(ann=score, bob=score, cy=score)])
    for place, each in enumerate(cheque.signatures):
        for flag in ("like_forgery", "lone_reference", "shares_print"):
            flagged = {name: replace(one, **{flag: True}) for name, one in each.comparisons.items()}
            yield with_signature(cheque, place, comparisons=flagged)
        yield with_terms(with_signature(cheque, place, copied=True), facsimiles=frozenset())


@settings(max_examples=500)
@given(cheques, st.none() | amounts)
def test_a_restriction_never_wins_an_accept(cheque, amount):
    if not is_accepted(cheque, amount):
        assert [each.authority for each in restricted(cheque) if is_accepted(each, amount)] == []


@settings(max_examples=300)
@given(cheques, st.none() | amounts)
def test_any_doubt_holds_a_cheque(cheque, amount):
    assert [each for each in doubted(cheque) if is_accepted(each, amount)] == []


@settings(max_examples=500)
@given(cheques)
def test_a_larger_amount_never_wins_an_accept(cheque):
    accepted = [is_accepted(cheque, amount) for amount in AMOUNTS]
    assert accepted == sorted(accepted, reverse=True)


@settings(max_examples=500)
@given(cheques)
def test_no_mandate_treats_a_missing_amount_more_kindly_than_any_amount(cheque):
    no_bank_limits = Settings(strict_amount=10**9, high_value_amount=10**9)
    missing, *known = (judge_cheque(cheque, METHOD, each, no_bank_limits).decision for each in (None, *AMOUNTS))
    assert missing != "accept" or set(known) == {"accept"}


@settings(max_examples=500)
@given(cheques, st.none() | amounts, names)
def test_being_taken_for_a_second_signer_as_well_never_wins_an_accept(cheque, amount, name):
    if is_accepted(cheque, amount):
        return
    for place, each in enumerate(cheque.signatures):
        alike = max(each.comparisons[name], signature(ann=0.5).comparisons["ann"], key=lambda one: one.measures[0])
        assert not is_accepted(with_signature(cheque, place, comparisons=each.comparisons | {name: alike}), amount)


@given(cheques, st.none() | amounts)
def test_a_cheque_is_accepted_exactly_when_it_has_no_reason(cheque, amount):
    assert is_accepted(cheque, amount) == (verdict(cheque, amount).reasons == ())


@pytest.mark.parametrize("count", [1, 2])
def test_the_laws_are_tried_on_cheques_that_a_mandate_accepts(count):
    def wanted(cheque):
        return cheque.authority.mandate and len(cheque.signatures) == count and is_accepted(cheque, 501)

    assert find(cheques, wanted, settings=settings(max_examples=500, phases=["generate"]))


def test_a_good_signature_beside_a_plain_forgery_is_for_a_clerk():
    found = verdict(Matched([signature(ann=0.999), signature()], None, Authority()), 100)
    assert (found.decision, found.reasons) == ("review", ("signature_mismatch",))
    assert [each.decision for each in found.signers] == ["accept", "reject"]


@pytest.mark.parametrize("as_cy", [0.15, 0.6, 0.99])
def test_a_person_enrolled_twice_keeps_the_limit_and_the_removal_of_either_name(as_cy):
    cheque = Matched([signature(ann=0.999, cy=as_cy)], None, Authority())
    limited = with_mandate(cheque, limits={"cy": 100})
    assert [verdict(limited, amount).reasons for amount in (100, 101, 501)] == [(), *[("mandate_not_met",)] * 2]
    assert verdict(with_terms(cheque, removed=frozenset({"cy"})), 100).reasons == ("signer_removed",)
