import pytest

from paraph.bank.references.held import all_held, approve
from paraph.errors import BadTable, Notice
from paraph.formats.mandate_files import parse_mandate
from paraph.jobs.onboarding import sources
from paraph.jobs.onboarding.references import enrol_all
from paraph.jobs.onboarding.terms import load_terms
from paraph.lab.synthetic.samples import SampleSigner
from tests.support.firm import people, signed_by
from tests.support.letters import ROUTING, Item, encoded, letter

ACCOUNT = f"{ROUTING}:12345678"


@pytest.fixture
def from_tree(service, tmp_path):
    def enrol(files):
        for name, data in files.items():
            (path := tmp_path / "tree" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        report = enrol_all(sources.from_folder(tmp_path / "tree"), service, "tester", 0)
        return {each.source.partition("tree/")[2]: each.outcome for each in report.findings}

    return enrol


@pytest.fixture
def from_paid(service, tmp_path):
    def enrol(images, returned=None, **heading):
        items = [Item(image, on_us=f"12345678/{serial}") for serial, image in enumerate(images, 101)]
        (path := tmp_path / "paid.x9").write_bytes(encoded(letter(items, **heading)))
        found = sources.from_letter(path, returned or {}, service.registry, tmp_path)
        enrol.report = enrol_all(found, service, "tester", 0)
        return [each.outcome for each in enrol.report.findings]

    return enrol


def sizes(service, account):
    return sorted(len(service.references(account, name)) for name in service.registry.signers(account))


def test_a_tree_is_enrolled_and_all_that_is_left_out_is_reported(service, from_tree, references):
    stranger = SampleSigner(3).genuine()
    files = {f"007/{n}.tif": each for n, each in enumerate(references[:3])} | {
        "007/odd.tif": stranger,
        "007/.DS_Store": b"",
    }
    files |= {"007/notes.txt": b"hi", "007/forged/1.tif": stranger, "loose.tif": stranger, "firm/eve/1.tif": stranger}
    expected = {
        "007/odd.tif": "held",
        "007/notes.txt": "refused",
        "007/forged/1.tif": "skipped",
        "loose.tif": "refused",
    }
    assert from_tree(files) == expected
    assert (sizes(service, "007"), list(service.registry.signers("firm"))) == ([3], ["eve"])
    # The stranger's is neither a reference, when this would be a copy, nor a known forgery.
    assert service.check("007", stranger).reasons == ("signature_mismatch",)


def test_with_no_majority_all_are_held_and_an_image_cannot_vouch_for_itself(service, from_tree, person):
    stranger = SampleSigner(3).genuine()
    assert set(from_tree({"a/1.tif": person.genuine(), "a/2.tif": stranger, "a/3.tif": stranger}).values()) == {"held"}
    assert sizes(service, "a") == []


def test_newcomers_are_vetted_against_the_signer_however_well_they_agree(service, from_tree, references):
    service.enrol("a", references[:2])
    other = SampleSigner(3)
    assert list(from_tree({f"a/{n}.tif": other.genuine() for n in range(4)}).values()) == ["held"] * 4
    approve(service.registry, next(all_held(service.store)), "tester")
    assert (sizes(service, "a"), len(list(all_held(service.store)))) == ([3], 3)


def test_more_images_than_one_job_holds_are_vetted_against_the_first_lot(service, from_tree, references, monkeypatch):
    monkeypatch.setattr("paraph.jobs.onboarding.references.MAX_VETTED", 5)
    files = {f"a/{n}.tif": each for n, each in enumerate([*references, SampleSigner(3).genuine()])}
    assert (from_tree(files), sizes(service, "a")) == ({"a/5.tif": "held"}, [5])


def test_paid_cheques_are_grouped_by_writer_and_a_lone_hand_is_held(service, from_paid):
    ann, bob, cy = people().values()
    assert from_paid([each.genuine() for each in (ann, bob, ann, cy, bob, ann, ann, bob)]) == ["held"]
    assert sizes(service, ACCOUNT) == [3, 4]
    verdict = service.check(ACCOUNT, ann.genuine())
    assert verdict.decision == "accept"
    assert (from_paid([ann.genuine()]), sizes(service, ACCOUNT)) == ([], [3, 5])

    service.amend(ACCOUNT).rename(verdict.signers[0].name, "ann")
    service.amend(ACCOUNT).set_mandate(parse_mandate("limits = { ann = 100 }"))
    assert ["mandate_not_met" in service.check(ACCOUNT, each.genuine(), 50).reasons for each in (ann, bob)] == [
        False,
        True,
    ]


def test_an_account_of_two_signatures_goes_to_review_until_it_has_a_mandate(service, from_paid):
    ann, bob, _ = people().values()
    assert (from_paid([signed_by(ann, bob) for _ in range(4)]), sizes(service, ACCOUNT)) == ([], [4, 4])
    assert "mandate_needed" in service.check(ACCOUNT, signed_by(ann, bob)).reasons
    service.amend(ACCOUNT).set_mandate(parse_mandate('[[rule]]\nsigned_by = ["anyone", "anyone"]'))
    assert "mandate_needed" not in service.check(ACCOUNT, signed_by(ann, bob)).reasons


def test_returned_cheques_are_left_out_and_a_doubtful_list_stops_everything(service, from_paid, references, tmp_path):
    (path := tmp_path / "returned.csv").write_text(f"Account;Serial\n{ROUTING}:0012-345678;0102\n")
    assert (from_paid(references, sources.read_returned(path)), sizes(service, ACCOUNT)) == (["skipped"], [4])
    path.write_text("account,serial\n12345678,102\n")
    with pytest.raises(BadTable, match="line 2"):
        sources.read_returned(path)


def test_a_returned_row_that_matches_no_cheque_is_named(from_paid, references, tmp_path):
    rows = [f"{ACCOUNT},101", f"{ACCOUNT},1020", f"{ROUTING}:1234567,103"]
    (path := tmp_path / "returned.csv").write_text("\n".join(["account,serial", *rows]))
    with pytest.warns(Notice) as said:
        assert from_paid(references, sources.read_returned(path)) == ["skipped"]
    assert [str(each.message).partition(" matches no cheque")[0] for each in said] == [
        "returned.csv, line 3 (serial 1020)",
        "returned.csv, line 4 (serial 103)",
    ]


def test_an_account_of_one_hand_is_not_listed(from_paid, references):
    from_paid(references[:3])
    assert not from_paid.report.warnings


def test_a_thief_with_two_paid_cheques_is_listed_for_a_person_on_every_run(from_paid, references):
    thief = people()["bob"]
    images = [*references, thief.genuine(), thief.genuine()]
    for _ in range(2):
        from_paid(images)
        (warning,) = from_paid.report.warnings
        assert warning.startswith(f"{ACCOUNT}: its paid cheques show a second hand")


def test_a_corrected_list_of_returns_takes_out_what_the_first_run_enrolled(service, from_paid, references):
    thief = people()["bob"]
    images = [*references, thief.genuine(), thief.genuine(), SampleSigner(3).genuine()]
    assert (from_paid(images), service.check(ACCOUNT, thief.genuine()).score > 0.5) == (["held"], True)
    assert from_paid(images, {ACCOUNT: dict.fromkeys(["106", "107", "108"], "listed")}) == ["skipped"] * 3
    assert (service.check(ACCOUNT, thief.genuine()).decision, list(all_held(service.store))) == ("reject", [])


def test_the_cheques_of_a_test_file_become_no_references(service, from_paid, references):
    assert (from_paid(references, use="T"), sizes(service, ACCOUNT)) == (["skipped"] * 5, [])


def test_accounts_that_no_letter_will_find_are_enrolled_with_a_warning(service, from_tree, person):
    with pytest.warns(Notice) as said:
        from_tree({f"{account}/1.tif": person.genuine() for account in ("555", "21000021:555", f"{ROUTING}:555")})
    unrouted, short = (str(each.message) for each in said)
    assert ("no routing number" in unrouted, unrouted.endswith(": 555")) == (True, True)
    assert ("eight digits" in short, short.endswith(": 21000021:555")) == (True, True)
    assert sizes(service, "555") == [1]


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Effective Date", "2027-06-01"),
        ("Valid from", "46539"),
        ("Gültig ab", "1.6.2027"),
        ("When", "01-Jun-27"),
        ("When", "June 1, 2027"),
        ("", "6/1/2027 0:00"),
    ],
)
def test_a_column_that_looks_like_a_date_stops_a_load_of_terms(service, references, tmp_path, heading, cell):
    service.enrol(ACCOUNT, references)
    (tmp_path / "m.toml").write_text("always_refer = true")
    (path := tmp_path / "terms.csv").write_text(
        f'Account,Mandate,{heading}\n{ACCOUNT},m.toml,\n{ACCOUNT},m.toml,"{cell}"'
    )
    with pytest.raises(BadTable, match="looks like a date"):
        list(load_terms(path, service.registry, "tester"))
    assert not any(each.mandate for each in service.registry.changes(ACCOUNT))


def test_other_columns_are_named_and_a_first_day_with_nothing_to_date_is_refused(service, cli, tmp_path):
    (tmp_path / "terms.csv").write_text(f"account,Branch,first_day\n{ACCOUNT},Mayfair 2,\n{ROUTING}:7,,2027-06-01")
    done = cli("accounts", "load", "terms.csv", "--json", status=1)
    assert "ignored: 'Branch'" in done.stderr
    assert [(each["source"], "first_day" in each["why"]) for each in done.records] == [("terms.csv, line 3", True)]
    assert list(service.registry.accounts()) == [ACCOUNT]
