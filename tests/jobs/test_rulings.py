import pytest

from paraph.errors import JobFailed, NotFound, Refused
from paraph.jobs import rulings
from paraph.jobs.reconciling import Batch
from paraph.jobs.rulings import NewReference, resolve
from paraph.lab.synthetic.samples import SampleSigner


@pytest.fixture
def originals(service, references):
    service.enrol("acme", references)
    return set(service.references("acme"))


def test_an_accept_or_a_plain_ruling_teaches_nothing_and_the_ruling_outlives_redis(service, originals, person, cli):
    assert service.check("acme", person.genuine(), job_id="j").decision == "accept"
    cli("resolve", "j", "--forged", "--by", "desk 4")
    service.lose_redis()
    assert cli("results", "j", "--json").records[0]["ruling"] == "forged, by desk 4"
    assert set(service.references("acme")) == originals


def test_reversing_a_ruling_takes_out_what_it_taught(service, originals, person, cli):
    service.check("acme", person.forged(), job_id="j")
    learnt = cli("resolve", "j", "--genuine", "--learn", "--json").records[0]["learnt"]
    assert [(key.reference_id, key.forged) for key in set(service.references("acme")) - originals] == [(learnt, False)]
    service.lose_redis()
    resolve(service, "j", False, "tester", learn=NewReference())
    assert [key.forged for key in set(service.references("acme")) - originals] == [True]
    resolve(service, "j", True, "tester")
    assert set(service.references("acme")) == originals


def test_the_cap_drops_the_oldest_learnt_and_never_an_original(service, originals, person, monkeypatch):
    monkeypatch.setattr(rulings, "MAX_LEARNT", 2)
    jobs = [service.check("acme", person.genuine()).job_id for _ in range(4)]
    learnt = [resolve(service, job_id, True, "tester", learn=NewReference()).learnt for job_id in jobs]
    assert {key.reference_id for key in service.references("acme")} == {
        *(key.reference_id for key in originals),
        *learnt[2:],
    }


def test_a_copy_a_swapped_image_or_an_unclear_signer_teaches_nothing(service, originals, references, person):
    copy, swapped, plain = (
        service.check("acme", each) for each in (references[0], person.genuine(), SampleSigner(3).genuine())
    )
    service.store.put(swapped.job["image"], person.forged())
    service.enrol("acme", [SampleSigner(4).genuine()], signer="second")
    for result, genuine, named in ((copy, False, "copy"), (swapped, True, "no longer"), (plain, True, "--signer")):
        with pytest.raises(Refused, match=named):
            resolve(service, result.job_id, genuine, "tester", learn=NewReference())
    assert set(service.references("acme")) == originals


def test_a_ruling_settles_a_dead_letter_and_can_give_a_new_account_its_first_reference(service, person):
    with pytest.raises(JobFailed):
        service.check("new", person.genuine(), job_id="j", batch="b")
    resolve(service, "j", True, "tester", learn=NewReference())
    (item,) = Batch(service, "b").reconcile().items
    assert (item.state, item.ruling.genuine, list(service.ledger.dead_letters())) == ("dropped", True, [])
    assert service.check("new", person.genuine()).score > 0.5
    with pytest.raises(NotFound):
        resolve(service, "typo", True, "tester")
