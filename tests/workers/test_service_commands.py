import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from paraph.lab.synthetic.samples import SampleSigner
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


def test_identify_asks_the_workers(cli, service, tmp_path):
    service.client.enrol("identified", [(other := SampleSigner(8)).genuine() for _ in range(5)], signer="eve")
    (tmp_path / "eve.tif").write_bytes(other.genuine())
    assert [(each["account"], each["name"]) for each in cli("identify", "eve.tif", "--json").records] == [
        ("identified", "eve")
    ]


def test_a_bank_is_enrolled_from_a_spreadsheet_and_the_odd_one_out_is_held(cli, service, tmp_path):
    (tmp_path / "stranger.tif").write_bytes(SampleSigner(3).genuine())
    rows = [f"007;Zoë;{name}" for name in ("0.tif", "1.tif", "2.tif", "stranger.tif", "blank.png")]
    lines = ["\ufeffCards;;", "", "Account;SIGNER;Image", *rows, ";;", "1.23E+11;Bob;3.tif"]
    (tmp_path / "cards.csv").write_text("\r\n".join(lines))
    report = cli("enrol", "--from", "cards.csv", "--json", status=1).records
    assert sorted((each["outcome"], each["source"]) for each in report) == [
        ("held", "cards.csv, line 7: stranger.tif"),
        ("refused", "cards.csv, line 10"),
        ("refused", "cards.csv, line 8: blank.png"),
    ]
    again = cli("enrol", "--from", "cards.csv", "--json", status=1)
    assert (again.records, "3 from an earlier run" in again.stderr) == (report, True)

    (held,) = cli("held", "list", "--save", "look", "--json").records
    assert (tmp_path / "look" / f"{held['held_id']}.png").read_bytes().startswith(b"\x89PNG")
    assert len(cli("accounts", "show", "007", "--json").records) == 3
    cli("held", "approve", "--all")
    assert len(cli("accounts", "show", "007", "--json").records) == 4


def test_health_passes_and_metrics_count_what_happened(cli, service):
    service.client.wait(service.client.submit(service.account, BLANK))
    assert cli("health").stdout == cli("health", "match", "intake").stdout == "healthy\n"
    families = text_string_to_metric_families(cli("metrics").stdout)
    values = {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}
    assert values["paraph_decisions_total", "review"] >= 1
    assert values["paraph_stage_seconds_count", "match"] >= 2
    assert values["paraph_queue_depth", "paraph:results"] == service.redis.xlen("paraph:results")
    assert sum(value for key, value in values.items() if key[0] == "paraph_dead_letters") == service.redis.xlen(
        "paraph:dead"
    )
