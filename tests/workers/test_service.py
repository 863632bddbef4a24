import json
import subprocess
import sys
import time

import pytest

import paraph
from paraph.jobs.connection import read_stream
from paraph.jobs.ledger import COUNTS
from paraph.jobs.wire import DEAD, JOBS, RESULTS
from paraph_workers.processes import stop_all
from tests.support.images import BLANK
from tests.support.servers import eventually

MATCHER = ("worker", "--queues", "match")


def outcomes(service, stream, prefix):
    return [each for each in map(json.loads, read_stream(service.redis, stream)) if each["job_id"].startswith(prefix)]


def produce(service, job_id, body, **changes):
    """As a producer in any language does it."""
    if body is not None:
        service.s3.put_object(Bucket=service.bucket, Key=f"scans/{job_id}", Body=body)
    fields = {"job_id": job_id, "account": service.account, "image": f"s3://{service.bucket}/scans/{job_id}"} | changes
    service.redis.xadd(JOBS, fields)
    return fields


def test_a_plain_producer_gets_the_verdict_that_the_library_gives(service):
    fields = produce(service, "plain", service.genuine, amount="125000", metadata='{"tray": "ë"}')
    (result,) = eventually(lambda: outcomes(service, RESULTS, "plain"))
    expected = paraph.verify(service.genuine, paraph.enrol(service.references))
    signer = {"name": "holder", "box": list(expected.box), "score": expected.score, "decision": "accept"}
    assert result == {
        "job_id": "plain",
        "generation": 1,
        "decision": "accept",
        "score": expected.score,
        "reasons": [],
        "box": list(expected.box),
        "signers": [signer],
        "model": expected.model,
        "account": service.account,
        "job": fields,
        "mandate_version": None,
        "signers_version": service.client.backend.registry.changes(service.account)[0].change_id,
        "version": 1,
    }


def test_the_client_takes_bytes_arrays_and_any_spelling_of_the_account(service):
    submit = service.client.submit
    jobs = [submit("021000021:00 1234-5678", service.forged, urgent=True), submit(service.account, BLANK)]
    jobs.append(submit(service.account, service.person.genuine(), amount=10**9))
    forged, blank, large = map(service.client.wait, jobs)
    assert forged.decision != "accept"
    assert (blank.decision, blank.score, blank.reasons) == ("review", None, ("no_signature",))
    assert (large.decision, large.reasons[-1]) == ("review", "high_value")


@pytest.mark.parametrize(
    ("cause", "cut", "changes"),
    [
        ("unreadable_image", 3, {}),
        ("unreadable_image", 500, {}),
        ("missing_image", 0, {}),
        ("unknown_account", None, {"account": "nobody"}),
        ("malformed_job", None, {"amount": "12.50"}),
        ("malformed_job", None, {"account": b"\xff"}),
        ("malformed_job", None, {"kind": "enrol"}),
        ("image_not_allowed", None, {"image": "s3://another-bucket/a.tif"}),
    ],
)
def test_bad_input_is_a_dead_letter_at_once_with_its_cause(service, request, cause, cut, changes):
    produce(service, job_id := request.node.callspec.id, service.genuine[:cut] or None, **changes)
    with pytest.raises(paraph.JobFailed) as caught:
        service.client.wait(job_id)
    assert caught.value.cause == cause
    assert [(each["cause"], each["attempts"]) for each in outcomes(service, DEAD, job_id)] == [(cause, 1)]


def test_a_job_with_no_id_is_a_dead_letter_named_for_its_entry(service):
    entry = service.redis.xadd(JOBS, {"account": "a"}).decode()
    (letter,) = eventually(lambda: outcomes(service, DEAD, f"{JOBS}/{entry}"))
    assert (letter["cause"], letter["job"]) == ("malformed_job", {"account": "a"})


def test_a_full_redis_loses_nothing_and_every_job_finishes_once_there_is_room(service):
    for number in range(40):
        produce(service, f"full-{number}", service.genuine)
    service.redis.config_set("maxmemory", 1)
    try:
        time.sleep(2)
        assert len(outcomes(service, RESULTS, "full-")) < 40
    finally:
        service.redis.config_set("maxmemory", 0)
    assert len({service.client.wait(f"full-{number}", timeout=60).score for number in range(40)}) == 1
    assert len(outcomes(service, RESULTS, "full-")) == 40


def test_sigterm_drains_a_worker_and_costs_no_job_an_attempt(service):
    lapsed = service.redis.hget(COUNTS, "lapsed:match")
    for number in range(40):
        produce(service, f"drain-{number}", service.genuine)
    service.client.wait("drain-5")
    stop_all([matcher := service.runner.children[MATCHER]], grace_s=20)
    assert matcher.returncode == 0
    service.runner.restart_fallen()
    assert {service.client.wait(f"drain-{number}", timeout=60).generation for number in range(40)} == {1}
    assert service.redis.hget(COUNTS, "lapsed:match") == lapsed


def test_an_urgent_job_passes_those_that_wait(service):
    stop_all([service.runner.children[MATCHER]], grace_s=20)
    ordinary = [service.client.submit(service.account, service.genuine, job_id=f"line-{n}") for n in range(8)]
    service.client.submit(service.account, service.genuine, job_id="line-urgent", urgent=True)
    eventually(lambda: service.redis.llen("match") and service.redis.llen("match:1") >= 8)
    with pytest.raises(paraph.WaitTimeout, match="is at match"):
        service.client.wait("line-urgent", timeout=0)
    service.runner.restart_fallen()
    list(map(service.client.wait, ordinary))
    assert outcomes(service, RESULTS, "line-")[0]["job_id"] == "line-urgent"


def test_celerys_own_command_serves_a_queue(service):
    stop_all([service.runner.children[MATCHER]], grace_s=20)
    celery = subprocess.Popen(
        [sys.executable, "-m", "celery", "-A", "paraph_workers", "worker", "-Q", "match", "-c", "1"]
    )
    try:
        assert service.client.wait(service.client.submit(service.account, service.genuine), 60).score > 0.5
    finally:
        stop_all([celery], grace_s=20)
        service.runner.restart_fallen()


def test_logs_are_json_lines_with_the_job_and_stage_and_no_account(service):
    service.client.wait(service.client.submit(service.account, service.genuine, job_id="logged"))
    eventually(lambda: service.log.read_text().count('"logged"') >= 4)
    records = list(map(json.loads, service.log.read_text().splitlines()))
    assert {each["stage"] for each in records if each.get("job_id") == "logged"} == {
        "preprocess",
        "features",
        "match",
        "classify",
    }
    assert "12345678" not in service.log.read_text()
    assert service.server.url.split(":")[2].split("@")[0] not in service.log.read_text()
