import io

import pytest

from paraph.cash_letters.ingest import ingest
from paraph.cash_letters.reader import read_cheques
from paraph.clerks.batches import Batch
from paraph.errors import JobFailed
from paraph.jobs.wire import JOBS
from tests.support.firm import signed_by
from tests.support.letters import ROUTING, Item, encoded, letter

ACCOUNT, BATCH = f"{ROUTING}:12345678", "121042882-20270104-A1"
ITEMS = [Item(b"one"), Item(b"two"), Item(b"two"), Item(b"three")]


def send(service, items, *form):
    """The ids of the jobs that this adds."""
    before = service.ledger.redis.xlen(JOBS)
    ingest(read_cheques(io.BytesIO(encoded(letter(items), *form))), service)
    return [fields[b"job_id"].decode() for _, fields in service.ledger.redis.xrange(JOBS)[before:]]


def cause_of(service, job_id):
    with pytest.raises(JobFailed) as caught:
        service.wait(job_id)
    return caught.value.cause


def test_a_letter_sent_again_submits_only_what_is_new_or_changed_even_with_redis_empty(service, person, references):
    service.enrol(ACCOUNT, references)
    items = [Item(person.genuine(), on_us=f"12345678/{serial}") for serial in (101, 102, 103)]
    assert {service.wait(job_id).decision for job_id in send(service, items)} == {"accept"}
    service.lose_redis()
    assert send(service, items[::-1], "ascii", b"\n") == []
    items[2].amount += 1
    corrected, twice = map(service.wait, send(service, [*items, items[0]]))
    assert corrected.reasons == ()
    assert set(twice.reasons) == {"copied_signature", "duplicate_presentment"}


def test_cheques_that_redis_lost_unanswered_are_submitted_by_the_next_run(service):
    first = send(service, ITEMS)
    assert send(service, ITEMS) == []
    service.lose_redis()
    assert send(service, ITEMS) == first


def test_a_run_that_stopped_half_way_fails_its_batch_until_the_next_finishes_it(service, monkeypatch):
    monkeypatch.setattr("paraph.cash_letters.ingest.CHUNK", 2)

    def interrupted():
        yield from list(read_cheques(io.BytesIO(encoded(letter(ITEMS)))))[:2]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ingest(interrupted(), service)
    assert Batch(service, BATCH).standing().unfinished
    assert len(send(service, ITEMS)) == 2
    assert not Batch(service, BATCH).standing().unfinished


def test_a_letter_cut_short_fails_its_batch(service, cli):
    ingest(read_cheques(io.BytesIO(encoded(letter(ITEMS))[:-400])), service)
    assert "not read to the end" in cli("batch", BATCH, status=1).stderr


def test_each_bad_item_is_one_dead_letter_and_the_rest_are_checked(service, person, references):
    service.enrol(f"{ROUTING}:0012-345678", references)
    good = Item(signed_by(person))
    *bad, last = send(service, [Item(None), Item(on_us="12**5678/0101"), Item(b"junk"), good])
    assert [cause_of(service, each) for each in bad] == ["missing_image", "malformed_job", "unreadable_image"]
    result = service.wait(last)
    assert result.score > 0.5
    assert [result.job[name] for name in ("amount", "serial", "date")] == ["1250", "101", "2027-01-04"]


def test_the_banks_list_decides_between_two_readings_and_nothing_is_guessed(service, person, references):
    def job(amount):
        return send(service, [Item(person.genuine(), amount, on_us="1211 5678/")])[0]

    assert cause_of(service, job(1)) == "unknown_account"
    service.enrol(f"{ROUTING}:12115678", references)
    assert service.wait(job(2)).account == f"{ROUTING}:12115678"
    service.registry.declare(f"{ROUTING}:5678")
    assert cause_of(service, job(3)) == "ambiguous_account"


def test_the_command_lists_with_no_servers_and_fails_on_a_file_cut_short(cli, tmp_path):
    (tmp_path / "cut.x9").write_bytes(encoded(letter(ITEMS))[:-30])
    done = cli("ingest", "cut.x9", "--list", "--json", status=1)
    assert [(each["account"], each["amount"]) for each in done.records] == [(f"{ROUTING}:12345678", 1250)] * 4
    assert "cut.x9: record 26, at byte" in done.stderr


def test_the_command_submits_and_counts(cli, tmp_path, redis, redis_url, monkeypatch):
    monkeypatch.setenv("PARAPH_REDIS_URL", redis_url)
    (tmp_path / "in.x9").write_bytes(encoded(letter(ITEMS)))
    (tmp_path / "accounts.txt").write_bytes(f"\ufeff{ROUTING}:0042\r\n\r\n".encode())
    assert [cli("ingest", "in.x9", "--json").records[0]["submitted"] for _ in range(2)] == [4, 0]
    cli("accounts", "add", "--from", "accounts.txt")
    assert [each["account"] for each in cli("accounts", "list", "--json").records] == [f"{ROUTING}:42"]
