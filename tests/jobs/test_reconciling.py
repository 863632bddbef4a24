import csv
import datetime
from contextlib import suppress

import pytest

from paraph.errors import JobFailed
from paraph.formats.worklist import as_text
from paraph.jobs.reconciling import Batch
from paraph.jobs.uploads import upload_cheque
from paraph.jobs.wire import JOBS, Stage
from paraph.lab.synthetic.samples import SampleSigner
from tests.support.images import BLANK

ACCOUNT = "=cmd|acme"


@pytest.fixture
def monday(service, person, references):
    """A job in every state, each named for it."""
    service.enrol(ACCOUNT, references)
    images = {"accepted": person.genuine(), "review": BLANK, "rejected": SampleSigner(3).genuine(), "dead": b"x"}
    images |= {"dropped": b"y", "missing": person.genuine(), "in flight": person.genuine(), "waiting": person.genuine()}
    jobs = {
        name: {"job_id": name, "account": ACCOUNT, "image": upload_cheque(service.store, image), "batch": "monday"}
        | {"amount": str(100 * place), "serial": f"00{place}"}
        for place, (name, image) in enumerate(images.items(), 1)
    }
    service.declare("monday", jobs.values())
    for name in list(jobs)[:5]:
        service.add(JOBS, jobs[name])
        with suppress(JobFailed):
            service.wait(name)
    service.ledger.drop(list(service.ledger.dead_letters())[1], "tester")
    service.add(JOBS, jobs["in flight"])
    service.run("in flight", until=Stage.MATCH)
    service.add(JOBS, jobs["waiting"])
    return jobs


def states(service, name="monday"):
    return {item.job_id: item.state for item in Batch(service, name).reconcile().items}


def test_every_item_has_its_state_before_and_after_archiving(service, monday):
    expected = {name: name for name in monday} | {"in flight": "pending", "waiting": "pending"}
    assert states(service) == expected
    service.archiver.step()
    assert states(service) == expected
    service.lose_redis()
    assert states(service) == expected | dict.fromkeys(["dead", "in flight", "waiting"], "missing")


@pytest.mark.usefixtures("monday")
def test_missing_items_fail_the_command_until_they_are_submitted_again(service, cli):
    assert cli("batch", "monday", "--json", status=1).records[0]["missing"] == 1
    assert cli("batch", "monday", "--resubmit", "--json").records[0]["pending"] == 3
    assert "deadline" in cli("batch", "monday", "--until", datetime.datetime.now().isoformat(), status=1).stderr
    list(map(service.wait, ["missing", "in flight", "waiting"]))
    assert cli("batch", "monday", "--wait", "--json").records[0]["pending"] == 0
    cli("batch", "mondy", status=1)


@pytest.mark.usefixtures("monday")
def test_the_clerks_list_has_all_that_is_not_accepted_largest_first(cli, tmp_path):
    cli("batch", "monday", "--csv", "list.csv", status=1)
    rows = list(csv.DictReader((tmp_path / "list.csv").read_text("utf-8-sig").splitlines()))
    causes = [
        "pending",
        "pending",
        "missing",
        "unreadable_image",
        "unreadable_image",
        "signature_mismatch",
        "no_signature",
    ]
    assert [(row["amount"], row["cause"]) for row in rows] == list(
        zip(map(str, range(800, 100, -100)), causes, strict=True)
    )
    assert (rows[0]["account"], rows[0]["serial"]) == (f"'{ACCOUNT}", "'008")


@pytest.mark.usefixtures("monday")
def test_a_retried_letter_is_pending_and_letters_are_counted_and_filtered(service, cli):
    (row,) = cli("dead-letters", "count", "--batch", "monday", "--json").records
    assert row == {
        "cause": "unreadable_image",
        "stage": "preprocess",
        "batch": "monday",
        "age": "under an hour",
        "count": 1,
    }
    for narrower in (["--older-than", "1"], ["--stage", "match"], ["--batch", "other"]):
        assert cli("dead-letters", "list", *narrower, "--json").records == []
    cli("dead-letters", "retry", "--batch", "monday")
    assert states(service)["dead"] == "pending"


def test_a_producer_can_declare_ids_alone_and_a_taken_id_is_one_dead_item(service, cli, tmp_path):
    (tmp_path / "jobs.csv").write_text("job_id\nsent\nunsent\n")
    for batch in ("sunday", "monday"):
        service.run(service.submit("acme", BLANK, job_id="sent", batch=batch), until=Stage.PREPROCESS)
    (counts,) = cli("batch", "monday", "--declare", "jobs.csv", "--json", status=1).records
    assert (counts["items"], counts["dead"], counts["missing"]) == (2, 1, 1)


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@x", " =1", "\t1", "007", "123456789012", "1e5", "3/4", "1-2", "TRUE"]
)
def test_what_a_spreadsheet_would_run_or_convert_stays_text(text):
    assert as_text(text) == f"'{text}"


def test_plain_text_is_left_alone_but_no_formula_follows_a_semicolon():
    assert list(map(as_text, ["acme", "101", "021000021:42", "", "a;=1"])) == [
        "acme",
        "101",
        "021000021:42",
        "",
        "a;'=1",
    ]
