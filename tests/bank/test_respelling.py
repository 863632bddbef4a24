import re

import pytest

from paraph.bank.accounts import names
from paraph.bank.references.held import all_held
from paraph.formats.mandate_files import parse_mandate
from paraph.jobs.migration import migrate
from paraph.jobs.wire import Enrolled
from paraph.lab.synthetic.samples import SampleSigner

TYPED, SPELT = "12345-003:123-456-7", "12345-003:1234567"


@pytest.fixture
def as_released(monkeypatch):
    """Release 0.1 kept a Canadian account as it was typed."""
    with monkeypatch.context() as patch:
        patch.setattr(names, "_DASHED_ACCOUNT", re.compile("(?!)"))
        yield patch


def test_an_account_stored_as_typed_keeps_all_that_it_had(service, as_released, person, references, cli):
    service.enrol(TYPED, references)
    service.outcome(service.start_enrolment(TYPED, [SampleSigner(3).genuine()], {"vet": "true"}), 0, Enrolled)
    version = service.amend(TYPED).set_mandate(parse_mandate("limits = { holder = 900 }")).change_id
    service.check(TYPED, person.genuine(), 500, serial="101")
    as_released.undo()

    assert f"{TYPED} is now {SPELT}\n" in cli("migrate").stdout
    assert cli("migrate").stdout == "The records are up to date.\n"
    cases = [(500, "102"), (500, "101"), (901, "103")]
    results = [service.check(TYPED, person.genuine(), amount, serial=serial) for amount, serial in cases]
    assert [each.reasons for each in results] == [(), ("duplicate_presentment",), ("mandate_not_met",)]
    assert (results[0].mandate_version, list(service.registry.accounts())) == (version, [SPELT])
    assert [each.account for each in all_held(service.store)] == [SPELT]


def test_two_spellings_become_one_account_that_waits_for_a_person(service, as_released, person, references):
    service.enrol(TYPED, references)
    service.enrol(SPELT, [SampleSigner(3).genuine()])
    as_released.undo()

    migrate(service.registry, service.ledger)
    assert ["two spellings" in line for line in migrate(service.registry, service.ledger)] == [True]
    assert list(service.registry.signers(SPELT)) == ["holder", "holder (123-456-7)"]
    assert service.check(SPELT, person.genuine(), 5).reasons == ("mandate_refers",)
    service.amend(SPELT).set_mandate(parse_mandate('[[rule]]\nsigned_by = ["anyone"]'))
    assert service.check(SPELT, person.genuine(), 5).decision == "accept"
