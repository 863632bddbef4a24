import json
import subprocess
import sys
from collections import Counter

import psutil
import pytest

import paraph
from paraph.jobs.connection import read_stream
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
        "version": 1,
    }


def test_the_client_takes_bytes_arrays_and_any_spelling_of_the_account(service):
    submit = service.client.submit
    jobs = [submit("021000021:00 1234-5678", service.forged, urgent=True), submit(service.account, BLANK)]
    jobs.append(submit(service.account, service.genuine, amount=10**9))
    forged, blank, large = map(service.client.wait, jobs)
    assert forged.decision != "accept"
    assert (blank.decision, blank.score, blank.reasons) == ("review", None, ("no_signature",))
    assert large.reasons == ("high_value",)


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


def test_no_job_is_lost_or_answered_twice_when_a_worker_messages_and_redis_all_die(service):
    for number in [*range(60), *range(10)]:
        produce(service, f"storm-{number}", service.genuine)
        if number == 30:
            matcher = psutil.Process(service.runner.children[MATCHER].pid)
            for process in (*matcher.children(), matcher):
                process.kill()
    eventually(lambda: service.redis.llen("match:1"))
    service.redis.delete("match:1")
    service.server.process.kill()
    service.server.process.wait()
    service.server.start()
    service.runner.restart_fallen()

    assert len({service.client.wait(f"storm-{number}", timeout=90).score for number in range(60)}) == 1
    eventually(lambda: service.client.ledger.in_flight() == 0)
    assert Counter(each["job_id"] for each in outcomes(service, RESULTS, "storm")) == {
        f"storm-{n}": 1 for n in range(60)
    }
    assert outcomes(service, DEAD, "storm") == []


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
        assert service.client.wait(service.client.submit(service.account, service.genuine), 60).decision == "accept"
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
