import json
from collections import Counter

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from paraph.errors import Cause, MissingImage
from paraph.jobs.connection import read_entries, read_stream
from paraph.jobs.ledger import DUE, OUTBOX, Ledger, Wake
from paraph.jobs.wire import DEAD, JOBS, RESULTS, Result, Stage
from paraph.verdict import Decision


@pytest.fixture
def ledger(redis, settings):
    return Ledger(redis, settings)


def admit(ledger, job_id="a", **more):
    fields = {"job_id": job_id, **more}
    return ledger.admit(JOBS, ledger.redis.xadd(JOBS, fields).decode(), fields)


def result_of(claim):
    return Result(Decision.REVIEW, None, (), None, (), "m", claim.job_id, claim.generation, "acme", claim.fields)


def sweep_later(ledger):
    """Sweep as if every deadline had passed."""
    for job_id in ledger.redis.zrange(DUE, 0, -1):
        ledger.redis.zadd(DUE, {job_id: 0})
    return ledger.sweep()


def test_admitting_moves_the_entry_into_the_ledger(ledger):
    assert admit(ledger) == Wake("a", Stage.PREPROCESS, urgent=False)
    assert (ledger.redis.xlen(JOBS), ledger.in_flight()) == (0, 1)


def test_an_identical_resubmission_does_nothing_and_a_different_one_is_one_conflict(ledger):
    admit(ledger, image="1")
    assert [admit(ledger, image=image) for image in "122"] == [None] * 3
    (letter,) = ledger.dead_letters()
    assert (letter.job_id, letter.cause, letter.job["image"]) == ("a", Cause.JOB_ID_CONFLICT, "2")
    assert not ledger.retry(letter)
    assert ledger.claim("a", Stage.PREPROCESS).fields["image"] == "1"


def test_a_repeated_or_misdirected_message_claims_nothing(ledger):
    admit(ledger)
    assert ledger.claim("a", Stage.MATCH) is None
    assert ledger.claim("a", Stage.PREPROCESS)
    assert ledger.claim("a", Stage.PREPROCESS) is None


def test_a_worker_that_outlived_its_lease_changes_nothing(ledger):
    admit(ledger)
    stale = ledger.claim("a", Stage.PREPROCESS)
    assert ledger.sweep() == []
    sweep_later(ledger)
    fresh = ledger.claim("a", Stage.PREPROCESS)
    assert ledger.advance(stale, Stage.FEATURES, b"stale") is None
    assert not ledger.finish(stale, result_of(stale))
    ledger.advance(fresh, Stage.FEATURES, b"\0fresh")
    assert ledger.claim("a", Stage.FEATURES).input == b"\0fresh"


def test_a_job_that_keeps_killing_its_worker_is_tried_a_bounded_number_of_times(ledger, settings):
    admit(ledger)
    for _ in range(settings.max_attempts):
        assert ledger.claim("a", Stage.PREPROCESS)
        sweep_later(ledger)
    assert [(each.cause, each.attempts) for each in ledger.dead_letters()] == [(Cause.CRASHED, settings.max_attempts)]


def test_a_lost_message_is_sent_again_but_one_in_a_backlog_is_not(ledger):
    wake = admit(ledger)
    ledger.redis.lpush("preprocess:1", "a message")
    assert sweep_later(ledger) == []
    ledger.redis.delete("preprocess:1")
    assert [sweep_later(ledger) for _ in range(20)] == [[wake]] * 20


def test_a_message_lost_from_a_busy_queue_is_sent_again_once_overtaken(ledger):
    wake = admit(ledger)
    ledger.redis.hincrby("paraph:job:a", "queued_at", -10_000)
    ledger.redis.lpush("preprocess:1", "a message")
    admit(ledger, "later")
    ledger.claim("later", Stage.PREPROCESS)
    assert wake in sweep_later(ledger)


def test_an_outage_spends_time_and_not_attempts(ledger):
    admit(ledger)
    for _ in range(20):
        ledger.postpone(ledger.claim("a", Stage.PREPROCESS), Stage.PREPROCESS, Cause.STORE_UNAVAILABLE, "down")
        assert sweep_later(ledger)
    ledger.redis.hset("paraph:job:a", "outage_since", 0)
    ledger.postpone(ledger.claim("a", Stage.PREPROCESS), Stage.PREPROCESS, Cause.STORE_UNAVAILABLE, "down")
    assert [(each.cause, each.attempts) for each in ledger.dead_letters()] == [(Cause.STORE_UNAVAILABLE, 1)]


def test_a_retry_starts_the_next_generation_and_removes_the_letter(ledger):
    admit(ledger)
    ledger.refuse(ledger.claim("a", Stage.PREPROCESS), MissingImage('"quoted" ë'))
    (letter,) = ledger.dead_letters()
    assert letter.message == '"quoted" ë'
    assert [ledger.retry(letter), ledger.retry(letter), ledger.drop(letter, "me")] == [True, False, False]
    assert list(ledger.dead_letters()) == []
    assert ledger.claim(*ledger.sweep()[0][:2]).generation == 2


def test_finished_records_expire_once_archived_and_dead_letters_never_do(ledger):
    admit(ledger, "done"), admit(ledger, "dead")
    claim = ledger.claim("done", Stage.PREPROCESS)
    ledger.finish(claim, result_of(claim))
    ledger.refuse(ledger.claim("dead", Stage.PREPROCESS), MissingImage())
    assert ledger.redis.ttl("paraph:job:done") == -1
    ledger.archived([entry_id for entry_id, _ in read_entries(ledger.redis, OUTBOX)])
    assert admit(ledger, "done") is None
    assert ledger.redis.xlen(OUTBOX) == 0
    assert ledger.redis.ttl("paraph:job:done") > 6 * 86_400
    assert ledger.redis.ttl("paraph:job:dead") == -1


def test_reading_a_stream_goes_past_one_page(redis):
    for number in range(1201):
        redis.xadd(RESULTS, {"json": number})
    assert list(map(int, read_stream(redis, RESULTS))) == list(range(1201))


ACTIONS = ["admit", "claim", "claim", "work", "work", "refuse", "crash", "postpone", "sweep", "retry"]


@hypothesis_settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 99)), min_size=30, max_size=80))
def test_in_any_order_of_events_each_generation_ends_exactly_once(ledger, events):
    ledger.redis.flushall()
    admitted, claims, retried = set(), [], []

    def work(claim):
        if claim.stage is Stage.CLASSIFY:
            return ledger.finish(claim, result_of(claim))
        return ledger.advance(claim, claim.stage.following, b"x")

    for action, number in events:
        job_id = "abc"[number % 3]
        if action == "admit":
            admit(ledger, job_id)
            admitted.add(job_id)
        elif action == "claim":
            claims += filter(None, (ledger.claim(job_id, stage) for stage in Stage))
        elif action == "sweep":
            sweep_later(ledger)
        elif action == "retry":
            retried += [(each.job_id, each.generation) for each in list(ledger.dead_letters()) if ledger.retry(each)]
        elif claims:
            # Old claims stay in the list, as workers that come back from the dead.
            claim = claims[-1 - number % min(len(claims), 4)]
            {
                "work": work,
                "refuse": lambda claim: ledger.refuse(claim, MissingImage()),
                "crash": lambda claim: ledger.crash(claim, ""),
                "postpone": lambda claim: ledger.postpone(claim, claim.stage, Cause.STORE_UNAVAILABLE, ""),
            }[action](claim)
    while ledger.in_flight():
        for wake in sweep_later(ledger):
            work(ledger.claim(wake.job_id, wake.stage))

    outcomes = [json.loads(each) for stream in (RESULTS, DEAD) for each in read_stream(ledger.redis, stream)]
    ended = [(each["job_id"], each["generation"]) for each in outcomes] + retried
    started = [(job_id, 1) for job_id in admitted] + [(job_id, generation + 1) for job_id, generation in retried]
    assert Counter(ended) == Counter(started)
    archived = [json.loads(fields["outcome"]) for _, fields in read_entries(ledger.redis, OUTBOX)]
    assert Counter((each["job_id"], each["generation"]) for each in archived) == Counter(started)
