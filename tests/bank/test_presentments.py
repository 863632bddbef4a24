import pytest

from paraph.bank import presentments
from paraph.jobs.wire import Stage
from tests.support.images import BLANK


@pytest.fixture(autouse=True)
def _enrolled(service, references):
    service.enrol("acme", references)


def test_a_copy_of_an_earlier_cheque_is_caught_even_after_redis_is_lost(service, person):
    first = service.check("acme", image := person.genuine())
    service.lose_redis()
    second = service.check("acme", image)
    assert (first.decision, second.reasons, second.score) == ("accept", ("copied_signature",), first.score)


def test_a_duplicate_needs_the_same_account_serial_and_amount(service, person, references):
    service.enrol("other", references)
    service.check("acme", BLANK, 500, serial="0101")
    service.lose_redis()
    cases = [("other", 500, "101"), ("acme", 501, "101"), ("acme", 500, "102"), ("acme", 500, " 101")]
    found = [
        service.check(account, person.genuine(), amount, serial=serial).reasons for account, amount, serial in cases
    ]
    assert ["duplicate_presentment" in reasons for reasons in found] == [False, False, False, True]


@pytest.mark.parametrize("serial", [None, "1*1", "1?", "0000", "N/A", "none"])
def test_a_missing_or_unreadable_serial_never_matches(service, serial):
    assert [service.check("acme", BLANK, 500, serial=serial).reasons for _ in range(2)] == [("no_signature",)] * 2


def test_of_two_in_flight_only_the_first_passes_however_often_it_is_matched(service, person, references):
    image = person.genuine()
    jobs = [service.submit("acme", image, 500, serial="101") for _ in range(2)]
    for job_id in jobs:
        service.run(job_id, until=Stage.CLASSIFY)
    service.archiver.step()
    service.enrol("acme", references)  # So that both are matched again.
    assert [set(service.wait(job_id).reasons) for job_id in jobs[::-1]] == [
        {"copied_signature", "duplicate_presentment"},
        set(),
    ]


def test_a_job_sent_again_after_redis_forgot_it_is_no_duplicate(service, person):
    image = person.genuine()
    for _ in range(2):
        assert service.check("acme", image, 500, serial="101", job_id="same").decision == "accept"
        service.lose_redis()


def test_a_corrected_item_is_judged_as_of_its_correction(service, person):
    service.check("acme", person.genuine(), 499, serial="101", item="corrected")
    service.check("acme", later := person.genuine(), 500, serial="101")
    reasons = service.check("acme", later, 500, serial="101", item="corrected").reasons
    assert set(reasons) == {"copied_signature", "duplicate_presentment"}


def test_history_ends_after_its_days(service, person, monkeypatch):
    service.check("acme", image := person.genuine(), 500, serial="101")
    service.lose_redis()
    monkeypatch.setattr(presentments, "DAY_US", 1)
    service.new_worker()
    assert service.check("acme", image, 500, serial="101").decision == "accept"


def test_a_facsimile_may_repeat_but_its_cheque_may_not(service, references):
    assert service.check("acme", references[0]).reasons == ("copied_signature",)
    service.amend("acme").set_signer("holder", facsimile=True)
    assert [service.check("acme", references[0], 500, serial="101").reasons for _ in range(2)] == [
        (),
        ("duplicate_presentment",),
    ]


def test_saved_history_leaves_nothing_in_redis(service, person):
    service.check("acme", person.genuine(), 500, serial="101")
    service.archiver.step()
    assert service.redis.keys("paraph:history*") == []
