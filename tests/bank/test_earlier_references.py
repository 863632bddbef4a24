"""References that an earlier release enrolled, which cleaned images in another way."""

import cv2
import pytest
from structlog.testing import capture_logs

from paraph.bank.accounts.layout import ReferenceKey
from paraph.bank.accounts.registry import Reference
from paraph.bank.references.held import all_held, approve, picture_of
from paraph.errors import JobFailed, Refused, UnusableReference
from paraph.jobs.rulings import NewReference, resolve
from paraph.lab.synthetic.samples import SampleSigner
from tests.support.images import BLANK, saved

PRINT_ALONE = saved(cv2.rectangle(BLANK.copy(), (5, 5), (390, 140), 0, 2))


def enrolled_earlier(service, account, image):
    person = service.registry.add_signer(account, "holder", "tester")
    service.registry.add(account, {ReferenceKey(person, False, "earlier-id"): Reference(image)})


def test_one_that_is_only_print_is_held_for_a_person_and_the_rest_still_serve(service, person, references):
    service.enrol("acme", references)
    enrolled_earlier(service, "acme", PRINT_ALONE)
    assert service.check("acme", person.genuine()).decision == "accept"
    (held,) = all_held(service.store)
    assert (held.reference_id, "no_signature" in held.why, picture_of(held)[:4]) == ("earlier-id", True, b"\x89PNG")
    with pytest.raises(UnusableReference):
        approve(service.registry, held, "tester")
    service.store.delete(held.key)
    service.enrol("acme", [person.genuine()])
    assert (list(all_held(service.store)), len(service.references("acme"))) == ([], 7)


def test_an_account_that_had_only_print_says_where_it_went(service, person):
    enrolled_earlier(service, "acme", PRINT_ALONE)
    with pytest.raises(JobFailed, match="held list"):
        service.check("acme", person.genuine())


def test_one_enrolled_again_keeps_its_id_so_that_a_forgery_stops_vouching(service, person, references):
    service.enrol("acme", references)
    enrolled_earlier(service, "acme", image := person.genuine())
    assert service.enrol("acme", [image]).reference_ids == ["earlier-id"]
    assert service.enrol("acme", [image], forged=True).references == 5


def test_a_ruling_knows_it_for_the_same_signature(service, person, references):
    service.enrol("acme", references)
    job_id = service.check("acme", image := person.genuine()).job_id
    enrolled_earlier(service, "acme", image)
    with pytest.raises(Refused, match="opposite label"):
        resolve(service, job_id, False, "tester", learn=NewReference())


def test_an_account_too_large_to_rebuild_in_one_stage_is_rebuilt_in_several(service, person, references):
    service.enrol("acme", references)
    service.enrol("acme", [SampleSigner(3).genuine()], signer="other")
    before = service.check("acme", image := person.genuine(), item="one")
    service.store.delete(next(key for key in service.store.keys("_paraph/") if "/templates/" in key))
    service.new_worker(stage_limit_s=1e-6)
    with capture_logs() as logs:
        after = service.check("acme", image, item="one")
    assert (after.decision, after.score) == ("accept", before.score)
    assert [each["event"] for each in logs].count("still_loading") == 6 + 2
