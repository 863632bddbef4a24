"""The stages on a real Redis, stepped by hand so that a change can be placed between two of them."""

import pytest
from msgspec.structs import replace
from redis import OutOfMemoryError
from structlog.testing import capture_logs

from paraph.errors import Cause, JobFailed, NotFound, StoreUnavailable
from paraph.jobs.wire import Stage
from paraph.stages.questions import QuestionStages
from paraph.synthetic.samples import SampleSigner
from tests.support.images import BLANK


@pytest.fixture(autouse=True)
def _enrolled(service, references):
    service.enrol("acme", references)


def test_a_signer_removed_after_matching_does_not_pass(service, person):
    service.enrol("acme", [SampleSigner(2).genuine()], signer="other")
    assert service.check("acme", person.genuine()).decision == "accept"
    service.run(job_id := service.submit("acme", person.genuine()), until=Stage.CLASSIFY)
    service.amend("acme").set_signer("holder", may_sign=False)
    verdict = service.wait(job_id)
    assert (verdict.decision, verdict.reasons) == ("review", ("signer_removed",))


def test_a_new_model_rebuilds_the_templates_and_restarts_jobs_in_flight(service, person):
    service.run(job_id := service.submit("acme", person.genuine()), until=Stage.MATCH)
    service.new_worker(method="lr-bayes")
    service.run(job_id)
    service.end_pause(job_id)
    verdict = service.wait(job_id)
    assert verdict.model.startswith("lr-bayes-")
    assert verdict.score > 0.5


def test_accounts_outlive_redis_and_damaged_templates(service, person):
    image = person.genuine()
    before = service.wait(service.submit("acme", image)).score
    service.ledger.redis.flushall()
    assert service.wait(service.submit("acme", image)).score == before
    (bundle,) = (key for key in service.store.keys("_paraph/") if "/templates/" in key)
    service.store.put(bundle, b"damaged")
    service.ledger.redis.flushall()
    assert service.wait(service.submit("acme", image)).score == before


def test_a_worker_that_has_not_cached_an_account_reads_its_bundle_and_its_history(service, person, monkeypatch):
    service.run(job_id := service.submit("acme", person.genuine()), until=Stage.MATCH)
    service.new_worker()
    reads = []
    get = type(service.store).get
    monkeypatch.setattr(type(service.store), "get", lambda store, key: reads.append(key) or get(store, key))
    service.wait(job_id)
    assert len(reads) == 2


def test_the_same_image_counts_once_and_leaves_no_upload(service, references):
    assert service.enrol("acme", [references[0], references[0]]).references == 5
    assert not [key for key in service.store.keys("_paraph/") if "/uploads/" in key]


def test_one_blank_reference_refuses_the_whole_enrolment(service, person):
    with pytest.raises(JobFailed, match="image 2: cannot be a reference: no_signature"):
        service.enrol("acme", [person.genuine(), BLANK])
    assert len(service.references("acme")) == 5


def test_a_reference_found_to_be_forged_stops_vouching(service, references):
    assert service.enrol("acme", references[:1], forged=True).references == 4
    assert service.wait(service.submit("acme", references[0])).decision != "accept"


def test_deleting_an_account_leaves_nothing_of_it(service, person):
    service.wait(service.submit("acme", person.genuine()))
    service.registry.delete("acme")
    with pytest.raises(JobFailed) as caught:
        service.wait(service.submit("acme", person.genuine()))
    assert caught.value.cause == Cause.UNKNOWN_ACCOUNT
    assert list(service.store.keys("_paraph/")) == []


def test_a_record_from_a_newer_release_is_an_outage_and_not_an_unknown_account(service):
    key = service.references("acme")[0]
    service.registry.add("acme", {key: replace(service.registry.read(key), version=99)})
    with pytest.raises(StoreUnavailable, match="newer"):
        service.registry.read(key)


@pytest.mark.parametrize("error", [StoreUnavailable("down"), OutOfMemoryError(), ValueError("account 12345678")])
def test_a_passing_failure_is_tried_again_and_logs_no_account(service, person, monkeypatch, error):
    def fail(_stages):
        raise error

    job_id = service.submit("acme", person.genuine())
    with monkeypatch.context() as patch, capture_logs() as logs:
        patch.setattr(QuestionStages, "match", fail)
        service.run(job_id)
    assert logs[-1]["log_level"] in ("warning", "error")
    assert "12345678" not in str(logs)
    service.end_pause(job_id)
    assert service.wait(job_id).decision == "accept"


def test_an_enrolment_has_no_verdict_to_wait_for(service, references):
    with pytest.raises(NotFound, match="enrolment"):
        service.wait(service.enrol("acme", references).job_id)
