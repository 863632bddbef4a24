"""The stages on a real Redis, stepped by hand so that a change can be placed between two of them."""

import pytest
from msgspec.structs import replace
from redis import OutOfMemoryError
from structlog.testing import capture_logs

from paraph.client import Client
from paraph.errors import Cause, JobFailed, NotFound, StoreUnavailable, WaitTimeout
from paraph.jobs.ledger import Ledger
from paraph.jobs.stages.cheques import ChequeStages
from paraph.jobs.wire import Stage
from paraph.lab.synthetic.samples import SampleSigner
from tests.support.images import BLANK
from tests.support.stepper import Stepper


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


def test_references_found_to_be_forged_stop_vouching(service):
    forger = SampleSigner(93)
    service.enrol("other", [SampleSigner(2).genuine(), *(planted := [forger.genuine() for _ in range(5)])])
    assert service.check("other", forger.genuine()).score > 0.5
    assert service.enrol("other", planted, forged=True).references == 1
    assert service.check("other", forger.genuine()).decision == "reject"


def test_deleting_an_account_leaves_nothing_of_it(service, person):
    service.wait(service.submit("acme", person.genuine()))
    service.registry.delete("acme")
    with pytest.raises(JobFailed) as caught:
        service.wait(service.submit("acme", person.genuine()))
    assert caught.value.cause == Cause.UNKNOWN_ACCOUNT
    assert list(service.store.keys("_paraph/")) == []


def test_a_record_from_a_newer_release_is_an_outage_and_not_an_unknown_account(service, person):
    (change,) = service.registry.changes("acme")
    service.registry.put("acme", replace(change, version=99))
    with capture_logs() as logs:
        service.run(job_id := service.submit("acme", person.genuine()))
    assert (service.ledger.status(job_id).state, "newer" in logs[-1]["detail"]) == ("waiting", True)
    service.registry.put("acme", change)
    service.end_pause(job_id)
    assert service.wait(job_id).decision == "accept"


def test_jobs_that_wait_for_one_damaged_record_leave_room_for_other_accounts(service, person):
    service.registry.put("acme", replace(service.registry.changes("acme")[0], version=99))
    ledger = Ledger(service.redis, replace(service.settings, max_in_flight=2))
    for _ in range(2):
        service.run(service.submit("acme", person.genuine()))
    assert (ledger.in_flight(), ledger.room()) == (2, 2)


@pytest.mark.parametrize("first_has_ended", [True, False])
def test_a_cheque_under_a_used_id_never_gets_the_first_cheques_verdict(service, person, first_has_ended):
    own, strangers = person.genuine(), SampleSigner(2).genuine()
    service.submit("acme", own, job_id="used")
    if first_has_ended:
        service.run("used")
    other = Stepper(service.settings)
    for client in (other, service):
        with pytest.raises(JobFailed) as caught:
            client.check("acme", strangers, job_id="used")
        assert caught.value.cause == Cause.JOB_ID_CONFLICT
    assert service.check("acme", own, job_id="used").decision == "accept"


def test_a_used_id_has_no_verdict_until_it_is_admitted_and_is_never_forgotten(service, person, monkeypatch):
    monkeypatch.setattr("paraph.jobs.submissions.TIDY_AT", 2)
    service.check("acme", person.genuine(), job_id="used")
    (client := Client(service.settings)).submit("acme", BLANK, job_id="used")
    with pytest.raises(WaitTimeout):
        client.wait("used", timeout=0)
    for number in range(8):
        service.run(client.submit("acme", BLANK, job_id=f"later-{number}"))
    with pytest.raises(JobFailed, match="job_id_conflict"):
        client.wait("used")
    assert client.wait("later-0").reasons == ("no_signature",)


@pytest.mark.parametrize("error", [StoreUnavailable("down"), OutOfMemoryError(), ValueError("account 12345678")])
def test_a_passing_failure_is_tried_again_and_logs_no_account(service, person, monkeypatch, error):
    def fail(_stages):
        raise error

    job_id = service.submit("acme", person.genuine())
    with monkeypatch.context() as patch, capture_logs() as logs:
        patch.setattr(ChequeStages, "match", fail)
        service.run(job_id)
    assert logs[-1]["log_level"] in ("warning", "error")
    assert "12345678" not in str(logs)
    service.end_pause(job_id)
    assert service.wait(job_id).decision == "accept"


def test_an_enrolment_has_no_verdict_to_wait_for(service, references):
    with pytest.raises(NotFound, match="enrolment"):
        service.wait(service.enrol("acme", references).job_id)
