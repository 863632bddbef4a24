from itertools import pairwise

import pytest

from paraph.bank.decision import decide
from paraph.engine.classification.thresholds import Thresholds, for_chances, thresholds_for
from paraph.engine.methods.catalogue import load_method
from paraph.settings import Settings

ROW = Thresholds(1, reject_below=0.1, accept_from=0.8, strict_accept_from=0.9)


@pytest.mark.parametrize(
    ("score", "amount", "decision", "reasons"),
    [
        (0.05, None, "reject", ["signature_mismatch"]),
        (0.1, None, "review", ["uncertain_match"]),
        (0.8, 250_000, "accept", []),
        (0.8, 250_001, "review", ["uncertain_match"]),
        (0.9, 250_001, "accept", []),
        (1.0, 1_000_001, "review", ["high_value"]),
        (0.05, 1_000_001, "reject", ["signature_mismatch"]),
        (float("nan"), None, "review", ["uncertain_match"]),
    ],
)
def test_the_decision_tightens_with_the_amount(score, amount, decision, reasons):
    assert decide(score, ROW, amount, Settings()) == (decision, tuple(reasons))


@pytest.mark.parametrize("method", ["fused", "lr-bayes"])
def test_the_shipped_thresholds_are_in_order_for_every_number_of_references(method):
    table = load_method(method, Settings().model).thresholds
    assert [thresholds_for(count, table).references for count in (1, 2, 4, 9, 50)] == [1, 2, 3, 5, 10]
    for row in table:
        assert all(
            low <= high for low, high in pairwise([0, row.reject_below, row.accept_from, row.strict_accept_from, 1])
        )


def test_a_signature_that_cleaning_may_have_spoilt_is_never_rejected():
    assert decide(0.0, ROW, None, Settings(), poor_ink=True) == ("review", ("unclear_signature",))


def test_more_chances_raise_the_bar_for_accepting_and_nothing_else():
    ten = for_chances(ROW, 10)
    assert (for_chances(ROW, 1), ten.reject_below) == (ROW, ROW.reject_below)
    assert ten.accept_from / (1 - ten.accept_from) == pytest.approx(4 * 10)
    assert ten.strict_accept_from > ten.accept_from
