import datetime

import pytest

from paraph.accounts.layout import account_prefix
from paraph.accounts.mandate_files import parse_mandate
from paraph.accounts.terms import Change
from paraph.errors import JobFailed, Refused, WaitTimeout
from tests.support.firm import MANDATE, people, signed_by

MARCH = datetime.date(2127, 3, 1)
EVE = MARCH - datetime.timedelta(1)


@pytest.fixture
def firm(service):
    for name, person in (signers := people()).items():
        service.enrol("firm", [person.genuine() for _ in range(5)], signer=name)
    return signers


def test_a_business_account_follows_its_mandate(service, firm):
    ann, bob, cy = firm.values()
    assert service.check("firm", cy.genuine(), 5000).decision == "accept"
    version = service.amend("firm").set_mandate(parse_mandate(MANDATE)).change_id
    assert service.check("firm", signed_by(ann), 1000).decision == "accept"
    assert service.check("firm", signed_by(ann), 1001).reasons == ("mandate_not_met",)
    assert service.check("firm", signed_by(ann)).reasons == ("mandate_not_met",)
    both, twice = (service.check("firm", signed_by(ann, second), 5000) for second in (bob, ann))
    assert (both.decision, both.mandate_version) == ("accept", version)
    assert [(each.name, each.decision) for each in both.signers] == [("ann", "accept"), ("bob", "accept")]
    assert ([each.name for each in twice.signers], "mandate_not_met" in twice.reasons) == (["ann", "ann"], True)


def test_the_mandate_changes_no_score(service, firm):
    before = service.check("firm", image := firm["ann"].genuine(), 5000, item="one")
    service.amend("firm").set_mandate(parse_mandate(MANDATE))
    after = service.check("firm", image, 5000, item="one")
    assert (before.decision, after.decision, after.score) == ("accept", "review", before.score)


def test_the_date_of_presentment_picks_the_version(service, firm):
    dated = service.amend("firm", MARCH).set_mandate(parse_mandate(MANDATE))
    meanwhile = service.amend("firm").set_mandate(parse_mandate("limits = { cy = 1 }"))
    removal = service.amend("firm", MARCH).set_signer("bob", may_sign=False)
    before, after = (service.check("firm", firm["bob"].genuine(), 10, date=day) for day in (EVE, MARCH))
    assert (before.decision, before.mandate_version) == ("accept", meanwhile.change_id)
    assert (after.mandate_version, after.signers_version) == (dated.change_id, removal.change_id)
    assert after.reasons == ("signer_removed", "mandate_not_met")


def test_a_removal_with_no_date_holds_for_yesterdays_cheques_and_beside_a_good_signature(service, firm):
    service.amend("firm").set_signer("bob", may_sign=False)
    assert service.check("firm", firm["bob"].genuine(), date="2020-01-01").reasons == ("signer_removed",)
    assert "signer_removed" in service.check("firm", signed_by(firm["ann"], firm["bob"])).reasons
    with pytest.raises(JobFailed, match="removed"):
        service.enrol("firm", [firm["bob"].genuine()], signer="bob")
    service.amend("firm").set_signer("bob", may_sign=True)
    assert service.check("firm", firm["bob"].genuine()).decision == "accept"


def test_a_signer_is_not_accepted_before_their_first_day(service, person, references):
    service.enrol("acme", references, first_day=MARCH)
    assert [service.check("acme", person.genuine(), date=day).reasons for day in (EVE, MARCH)] == [
        ("mandate_not_met",),
        (),
    ]


def test_a_removal_holds_over_a_later_first_day_and_from_a_slow_clock(service, person, references):
    service.enrol("acme", references, first_day=MARCH)
    slow = datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)
    holder = service.registry.signer("acme", "holder")
    service.registry.record("acme", Change(at=slow, by="tester", person=holder.person, may_sign=False))
    assert service.check("acme", person.genuine(), date=MARCH).reasons == ("signer_removed",)


def test_a_mandate_that_cannot_be_read_is_an_outage(service, firm):
    version = service.amend("firm").set_mandate(parse_mandate(MANDATE)).change_id
    service.store.put(f"{account_prefix('firm')}changes/{version}", b"damaged")
    with pytest.raises(WaitTimeout):
        service.wait(job_id := service.submit("firm", firm["ann"].genuine(), 5000))
    assert service.ledger.standing(job_id).state == "waiting"


def test_one_person_signs_for_two_accounts_with_one_set_of_references(service, firm):
    service.amend("home").share("ann", "firm")
    assert service.check("home", firm["ann"].genuine()).decision == "accept"
    service.enrol("firm", [added := firm["ann"].genuine()], signer="ann")
    assert service.check("home", added).reasons == ("copied_signature",)
    service.amend("firm").set_signer("ann", may_sign=False)
    assert service.registry.delete("firm") == ["ann"]
    assert service.check("home", firm["ann"].genuine()).decision == "accept"
    assert service.enrol("firm", [firm["cy"].genuine()], signer="ann").references == 1


def test_a_name_that_a_mandate_uses_cannot_be_given_up(service, firm):
    service.amend("firm").set_mandate(parse_mandate(MANDATE))
    with pytest.raises(Refused):
        service.amend("firm").rename("ann", "anne")
    service.amend("firm").rename("cy", "cyd")
    assert service.enrol("firm", [firm["bob"].genuine()], signer="cy").references == 1


@pytest.mark.usefixtures("firm")
def test_the_commands_record_who_changed_what(cli, tmp_path):
    (tmp_path / "firm.toml").write_text(MANDATE)
    (tmp_path / "terms.csv").write_text(
        "account,mandate,signer,facsimile\nfirm,firm.toml\nfirm,,cy,Yes\nfirm,,zed,no\n"
    )
    cli("accounts", "mandate", "firm", "firm.toml", "--by", "first")
    assert [
        each["source"] for each in cli("accounts", "load", "terms.csv", "--by", "second", "--json", status=1).records
    ] == ["terms.csv, line 4"]
    cli("accounts", "remove", "firm", "--signer", "bob", "--by", "third")
    assert [
        (each["by"], each["signer"], each["change"])
        for each in cli("accounts", "history", "firm", "--json").records[3:]
    ] == [
        ("first", None, ["new mandate"]),
        ("second", "cy", ["facsimile"]),
        ("third", "bob", ["removed"]),
    ]
