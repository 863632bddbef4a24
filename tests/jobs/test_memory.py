import time

import pytest

from paraph.errors import ServiceUnavailable
from paraph.jobs import health, memory
from paraph.jobs.ledger import OUTBOX
from paraph.jobs.wire import JOBS, RESULTS, Stage
from tests.support.images import BLANK

DAY_MS = 86_400_000


@pytest.fixture
def days_left(service):
    """Results of 10, 5 and 3 days ago and of today, and a way to trim them and see which days remain."""
    now = round(time.time() * 1000)
    for days in (10, 5, 3, 0):
        for number in range(200):
            service.redis.xadd(RESULTS, {"json": days}, id=f"{now - days * DAY_MS}-{number}")

    def trim():
        memory.trim_outcomes(service.redis, service.settings)
        return {int(fields[b"json"]) for _, fields in service.redis.xrange(RESULTS)}

    return trim


def test_results_stay_for_the_stated_days_unless_every_group_is_past_them(service, days_left):
    assert days_left() == {5, 3, 0}
    for group in ("quick", "slow"):
        service.redis.xgroup_create(RESULTS, group, 0)
        ((_, entries),) = service.redis.xreadgroup(group, "reader", {RESULTS: ">"})
    ids = [entry_id for entry_id, _ in entries]
    service.redis.xack(RESULTS, "quick", *ids)
    service.redis.xack(RESULTS, "slow", *ids[:200])
    assert days_left() == {3, 0}
    service.redis.xack(RESULTS, "slow", *ids)
    assert days_left() == {0}


def test_nothing_is_trimmed_before_it_is_archived(service, days_left):
    service.redis.xadd(OUTBOX, {"id": "old"}, id="1-1")
    assert days_left() == {10, 5, 3, 0}


def test_our_producers_stop_well_below_the_limit_but_a_teller_does_not(service):
    service.headroom.patience_s = 0
    service.redis.config_set("maxmemory", limit := 3 * service.redis.info("memory")["used_memory"])
    try:
        with pytest.raises(ServiceUnavailable, match="full"):  # noqa: PT012
            for _ in range(100_000):
                service.add(JOBS, {"metadata": "x" * 2000})
        assert service.redis.info("memory")["used_memory"] < 0.7 * limit
        assert service.submit("acme", BLANK, urgent=True)
    finally:
        service.redis.config_set("maxmemory", 0)


def test_health_fails_when_a_loop_is_gone_or_a_stage_stops_moving(service, cli):
    assert "no sweeper" in cli("health", status=1).stderr
    for loop in health.LOOPS:
        service.ledger.beat(loop)
    service.run(job_id := service.submit("acme", BLANK), until=Stage.MATCH)
    assert health.find_problems(service.ledger, service.store) == []
    service.redis.hincrby(f"paraph:job:{job_id}", "entered_at", -61_000)
    assert [each.split()[0] for each in health.find_problems(service.ledger, service.store)] == ["match"]
    assert [len(health.find_problems(service.ledger, service.store, [part])) for part in ("features", "match")] == [
        0,
        1,
    ]
