import boto3
import pytest

from tests.faults.havoc import FAULTS
from tests.faults.run import FaultPlan, fault_run
from tests.support.servers import BUCKET


@pytest.fixture
def endpoint(s3_endpoint, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3_endpoint)
    boto3.client("s3").create_bucket(Bucket=BUCKET)
    return s3_endpoint


def test_every_job_ends_exactly_once_whatever_breaks(endpoint, tmp_path):
    plan = FaultPlan(jobs=400, accounts=2, poisoned=1, faults=FAULTS, outage_s=1.5, stage_limit_s=3)
    tally = fault_run(plan, endpoint, tmp_path)
    assert tally.broken_promises == {}
    assert tally.dead_letters["crashed"] == 1
    assert set(FAULTS) <= set(tally.faults)


def test_the_run_fails_on_a_ledger_without_its_safeguards(endpoint, tmp_path):
    breaks = "lost-messages,resubmissions"
    plan = FaultPlan(jobs=90, accounts=1, poisoned=0, faults=["delete_messages"], give_up_after_s=3, breaks=breaks)
    assert {"lost", "answered_twice"} <= set(fault_run(plan, endpoint, tmp_path).broken_promises)
