import datetime
from concurrent.futures import ThreadPoolExecutor

import pytest

from paraph.bank.accounts.layout import account_prefix
from paraph.bank.clock import Clock
from paraph.errors import JobFailed, Notice, Refused, WaitTimeout
from paraph.formats.mandate_files import parse_mandate
from paraph.lab.synthetic.samples import SampleSigner
from tests.support.firm import MANDATE, people, signed_by

MARCH = datetime.date(2127, 3, 1)
EVE = MARCH - datetime.timedelta(1)
LAX, STRICT = parse_mandate("limits = { holder = 1000 }"), parse_mandate("limits = { holder = 1 }")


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


def test_a_removal_holds_over_a_later_first_day_and_from_a_slow_clock(service, person, references, monkeypatch):
    service.enrol("acme", references, first_day=MARCH)
    monkeypatch.setattr(Clock, "now", lambda _: datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC))
    service.amend("acme").set_signer("holder", may_sign=False)
    assert service.check("acme", person.genuine(), date=MARCH).reasons == ("signer_removed",)


def test_a_first_day_is_refused_where_it_would_be_ignored(service, person, references, cli):
    service.enrol("acme", references[:2], first_day=MARCH)
    assert service.enrol("acme", references[:3], first_day=MARCH).references == 3
    for details in ({"first_day": EVE}, {"first_day": MARCH, "forged": True}):
        with pytest.raises(JobFailed, match="first day is for a new signer"):
            service.enrol("acme", [person.genuine()], **details)
    assert len(service.references("acme")) == 3
    cli("accounts", "signer", "acme", "holder", "--rename", "ann", "--first-day", MARCH, status=2)


@pytest.mark.parametrize("zone", ["UTC", "Pacific/Kiritimati", "Etc/GMT+12"])
def test_a_mandate_is_in_force_once_it_is_set_in_any_zone(service, person, references, zone):
    """At any hour, one of the last two zones has another date than UTC."""
    service.new_worker(time_zone=zone)
    service.enrol("acme", references)
    service.amend("acme", service.registry.clock.today()).set_mandate(LAX)
    assert service.check("acme", person.genuine(), 500).decision == "accept"
    service.amend("acme").set_mandate(STRICT)
    assert service.check("acme", person.genuine(), 500).reasons == ("mandate_not_met",)


def test_a_mandate_set_again_overrides_a_dated_one_that_has_taken_its_place(service, person, references, monkeypatch):
    service.enrol("acme", references)
    service.amend("acme", MARCH).set_mandate(LAX)
    with pytest.warns(Notice, match="takes this one's place from 2127-03-01"):
        service.amend("acme").set_mandate(STRICT)
    monkeypatch.setattr(Clock, "now", lambda _: datetime.datetime(2127, 3, 5, tzinfo=datetime.UTC))
    assert service.check("acme", person.genuine(), 500, date="2127-03-05").decision == "accept"
    service.amend("acme").set_mandate(STRICT)
    assert service.check("acme", person.genuine(), 500, date="2127-03-05").reasons == ("mandate_not_met",)


def test_one_person_under_two_names_is_warned_of_and_keeps_the_lower_limit(service, person, references):
    service.enrol("acme", references)
    with pytest.warns(Notice, match="cy signs like holder"):
        service.enrol("acme", [person.genuine() for _ in range(2)], signer="cy")
    with pytest.warns(Notice, match="differ only in case"):
        assert len(service.enrol("acme", [SampleSigner(3).genuine()], signer="Cy").warnings) == 1
    service.amend("acme").set_mandate(parse_mandate("limits = { cy = 100 }"))
    assert all("mandate_not_met" in service.check("acme", person.genuine(), 101).reasons for _ in range(8))
    assert service.check("acme", person.genuine(), 100).decision == "accept"


@pytest.mark.usefixtures("firm")
def test_changes_made_at_once_are_all_kept(service):
    changes = [{"name": name, mark: mark == "facsimile"} for name in people() for mark in ("may_sign", "facsimile")]
    with ThreadPoolExecutor(len(changes)) as pool:
        list(pool.map(lambda change: service.amend("firm").set_signer(**change), changes))
    assert [(each.may_sign, each.facsimile) for each in service.registry.signers("firm").values()] == [
        (False, True)
    ] * 3


@pytest.mark.usefixtures("firm")
def test_a_mandate_that_was_cut_short_shows_in_the_words_printed_back(cli, tmp_path):
    (tmp_path / "cut.toml").write_text("refer_above = 5_000_000\n")
    (tmp_path / "terms.csv").write_text("account,mandate\nfirm,cut.toml\n")
    words = ["Any amount: any one signer.", "A clerk sees every cheque above 50,000.00."]
    assert cli("accounts", "mandate", "firm", "cut.toml").stdout.splitlines()[-2:] == words
    assert cli("accounts", "mandate", "firm", "cut.toml", "--json").records[0]["in_words"] == words
    assert [each["mandate"] for each in cli("accounts", "mandate", "firm", "--json").records] == words
    assert " ".join(words) in cli("accounts", "load", "terms.csv").stderr


def test_a_mandate_that_cannot_be_read_is_an_outage(service, firm):
    version = service.amend("firm").set_mandate(parse_mandate(MANDATE)).change_id
    service.store.put(f"{account_prefix('firm')}changes/{version}", b"damaged")
    with pytest.raises(WaitTimeout):
        service.wait(job_id := service.submit("firm", firm["ann"].genuine(), 5000))
    assert service.ledger.status(job_id).state == "waiting"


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
