import json

import pytest
from PIL import Image

from tests.support.images import BLANK, saved


@pytest.fixture(autouse=True)
def _files(service, tmp_path):
    files = {"genuine.tif": service.genuine, "forged.tif": service.forged, "blank.png": saved(BLANK), "text.tif": b"hi"}
    for name, data in (files | {f"{n}.tif": each for n, each in enumerate(service.references)}).items():
        (tmp_path / name).write_bytes(data)


def test_submit_answers_the_good_files_and_names_each_bad_one(cli, service):
    done = cli(
        "submit", service.account, "absent.tif", "genuine.tif", "text.tif", "--wait", "--batch", "b", "--json", status=1
    )
    assert [(each["image"], each["decision"]) for each in done.records] == [("genuine.tif", "accept")]
    absent, text = done.stderr.splitlines()
    assert absent == "paraph: absent.tif: no such file"
    assert text.startswith("paraph: text.tif")
    assert "unreadable_image" in text
    assert [each["job_id"] for each in cli("results", "--batch", "b", "--json").records] == [done.records[0]["job_id"]]


def test_a_dead_letter_gives_its_verdict_once_the_cause_is_fixed(cli, service):
    account = "Zoë & Co/../[red]"
    job_id = cli("submit", account, "genuine.tif", "--json").records[0]["job_id"]
    with pytest.raises(Exception, match="unknown_account"):
        service.client.wait(job_id)
    assert job_id in cli("dead-letters", "list", "--cause", "unknown_account").stdout
    assert json.loads(cli("dead-letters", "show", job_id).stdout)["job"]["account"] == account
    assert cli("enrol", account, "0.tif", "1.tif", "2.tif", "0.tif", "--json").records[0]["references"] == 3
    cli("dead-letters", "retry", "--cause", "unknown_account")
    assert service.client.wait(job_id).generation == 2
    assert cli("results", job_id, "--json").records[0]["score"] > 0.5
    assert cli("dead-letters", "list", "--cause", "unknown_account", "--json").records == []


def test_dropping_needs_a_choice_and_a_dry_run_changes_nothing(cli, service):
    assert "blank.png" in cli("enrol", "blank", "blank.png", status=1).stderr
    cli("dead-letters", "drop", status=2)
    assert "typo" in cli("dead-letters", "drop", "typo", status=1).stderr
    chosen = cli("dead-letters", "drop", "--all", "--dry-run", "--json").records
    assert chosen == cli("dead-letters", "drop", "--all", "--json").records != []
    assert {each["name"]: each["depth"] for each in cli("status", "--json").records}["paraph:dead"] == 0


def test_accounts_are_listed_shown_trimmed_and_deleted(cli):
    first, _ = cli("enrol", "firm", "0.tif", "1.tif", "--signer", "treasurer", "--json").records[0]["reference_ids"]
    assert {"account": "firm", "signers": ["treasurer"], "references": 2} in cli("accounts", "list", "--json").records
    cli("accounts", "remove", "firm", "--reference", first)
    assert [each["reference_id"] != first for each in cli("accounts", "show", "firm", "--json").records] == [True]
    cli("accounts", "delete", "firm")
    cli("accounts", "show", "firm", status=1)


def test_explain_draws_a_finished_job_and_says_when_its_references_have_changed(cli, service, tmp_path):
    service.client.enrol("explained", service.references[:2])
    verdict = service.client.wait(job_id := service.client.submit("explained", service.forged))
    done = cli("explain", job_id, "--json")
    assert (done.records[0]["score"], "changed" in done.stderr) == (verdict.score, False)
    assert Image.open(tmp_path / "explanation.png").width > 500
    service.client.enrol("explained", service.references[2:])
    done = cli("explain", job_id, "--json")
    assert (done.records[0]["score"], "references have changed" in done.stderr) == (verdict.score, True)
