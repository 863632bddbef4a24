import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.bank.mandates.authority import Authority, GoodSignature, objections
from paraph.bank.mandates.mandate import check_signers
from paraph.bank.mandates.words import in_words
from paraph.errors import BadMandate
from paraph.formats.mandate_files import parse_mandate, read_mandate

TODAY = datetime.date(2027, 1, 4)
FIRM = """
refer_above = 90_000
groups = { directors = ["ann", "bob"], finance = ["bob", "cy"] }
limits = { cy = 500 }

[[rule]]
up_to = 1000
signed_by = ["anyone"]

[[rule]]
up_to = 50_000
signed_by = ["directors", "finance"]

[[rule]]
signed_by = ["directors", "directors"]

[[rule]]
signed_by = ["dee"]
first_day = 2027-02-01
last_day = 2027-02-28
"""


def reasons(text, hands, amount, date=TODAY, **standing):
    hands = [GoodSignature(each) if isinstance(each, str) else each for each in hands]
    return objections(Authority(date, parse_mandate(text), **standing), hands, amount)


@pytest.mark.parametrize(
    ("signers", "amount", "met"),
    [
        ("ann", 1000, True),
        ("ann", 1001, False),
        ("cy", 500, True),
        ("cy", 501, False),
        ("bob ann", 1001, True),
        ("bob", 1001, False),
        ("bob bob", 1001, False),
        ("ann cy", 1001, False),
        ("ann dee", 1001, False),
        ("", 0, False),
        ("ann", None, False),
        ("ann bob", None, True),
    ],
)
def test_who_may_sign_for_how_much(signers, amount, met):
    assert ("mandate_not_met" not in reasons(FIRM, signers.split(), amount)) == met


def test_a_rule_holds_only_between_its_days():
    days = [datetime.date(2027, *day) for day in ((1, 31), (2, 1), (2, 28), (3, 1))]
    assert [not reasons(FIRM, ["dee"], 5000, day) for day in days] == [False, True, True, False]


def test_a_mandate_can_refer_to_a_clerk():
    assert [reasons(FIRM, ["ann", "bob"], amount) for amount in (90_000, 90_001, None)] == [
        [],
        *[["mandate_refers"]] * 2,
    ]
    assert reasons("always_refer = true", ["ann"], 1) == ["mandate_refers"]


def test_one_hand_under_two_names_is_one_signer():
    assert reasons(FIRM, [GoodSignature("ann", frozenset({"bob"})), "bob"], 5000) == ["mandate_not_met"]


def test_a_signature_has_the_lowest_limit_of_everyone_whom_it_resembles():
    both = GoodSignature("ann", frozenset({"cy"}))
    assert [reasons(FIRM, [both], amount) for amount in (500, 501)] == [[], ["mandate_not_met"]]


def test_a_missing_amount_is_past_the_ceiling_of_the_only_rule():
    only = '[[rule]]\nup_to = 1000\nsigned_by = ["anyone"]'
    assert [reasons(only, ["ann"], amount) for amount in (1000, 1001, None)] == [[], *[["mandate_not_met"]] * 2]


def test_a_mandate_reads_back_in_plain_words():
    assert in_words(parse_mandate(FIRM)) == [
        "Up to 10.00: any one signer.",
        "Up to 500.00: one of directors (ann, bob) and one of finance (bob, cy).",
        "Any amount: two of directors (ann, bob).",
        "Any amount, from 2027-02-01, until 2027-02-28: dee.",
        "The signature of cy does not count above 5.00.",
        "A clerk sees every cheque above 900.00.",
    ]
    assert in_words(parse_mandate(FIRM.splitlines()[1]))[0] == "Any amount: any one signer."


def test_an_unnamed_signer_satisfies_only_a_mandate_that_names_nobody():
    unnamed = frozenset({"x"})
    assert reasons(FIRM, ["x"], 1, unnamed=unnamed) == ["mandate_not_met"]
    assert reasons('[[rule]]\nsigned_by = ["anyone"]', ["x"], 1, unnamed=unnamed) == []


@given(st.sets(st.sampled_from(["ann", "bob", "cy", "dee"])), st.integers(0, 100_000), st.integers(0, 100_000))
def test_a_larger_or_unknown_amount_never_needs_fewer_signers(signers, first, second):
    met = [parse_mandate(FIRM).is_met(signers, amount, TODAY) for amount in (*sorted([first, second]), None)]
    assert met == sorted(met, reverse=True)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "no rule"),
        ("always_refer = false", "no rule"),
        ('[groups]\ndirectors = ["ann"]', "no rule"),
        ("[[rule]", "line 1"),
        ('[[rule]]\nsigned_by = ["ann"]\nupto = 5', "upto"),
        ('[[rule]]\nsigned_by = ["ann"]\nup_to = 10.50', "minor units"),
        ("[[rule]]\nsigned_by = []", "signed_by"),
        ('[[rule]]\nsigned_by = ["ann", "ann"]', "never be met"),
        ('[[rule]]\nsigned_by = ["ann"]\nfirst_day = 2027-02-01\nlast_day = 2027-01-01', "last_day"),
    ],
)
def test_a_faulty_mandate_is_refused_with_what_is_wrong(text, named):
    with pytest.raises(BadMandate, match=named):
        parse_mandate(text)


def test_a_misspelt_signer_is_refused():
    with pytest.raises(BadMandate, match="'cy'"):
        check_signers(parse_mandate(FIRM), ["ann", "bob", "cyd", "dee"])


def test_a_mandate_saved_on_windows_reads_the_same(tmp_path):
    (path := tmp_path / "firm.toml").write_bytes(FIRM.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_mandate(path) == parse_mandate(FIRM)
