import io

import pytest

from paraph.errors import JobFailed, Refused
from paraph.formats.x9.reader import read_cheques
from paraph.jobs.ingest import ingest, job_fields
from paraph.jobs.reconciling import Batch
from paraph.jobs.rulings import NewReference, resolve
from paraph.jobs.wire import JOBS
from paraph.lab.synthetic.samples import SampleSigner
from tests.support.firm import signed_by
from tests.support.letters import ROUTING, Item, encoded, letter

ACCOUNT, BATCH = f"{ROUTING}:12345678", "121042882-20270104-A1"
ITEMS = [Item(b"one"), Item(b"two"), Item(b"two"), Item(b"three")]


def send(service, items, *form, **heading):
    """The ids of the jobs that this adds."""
    before = service.ledger.redis.xlen(JOBS)
    ingest(read_cheques(io.BytesIO(encoded(letter(items, **heading), *form))), service)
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
    monkeypatch.setattr("paraph.jobs.ingest.CHUNK", 2)

    def interrupted():
        yield from list(read_cheques(io.BytesIO(encoded(letter(ITEMS)))))[:2]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ingest(interrupted(), service)
    assert Batch(service, BATCH).reconcile().unfinished
    assert len(send(service, ITEMS)) == 2
    assert not Batch(service, BATCH).reconcile().unfinished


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


def test_the_serial_belongs_to_the_reading_that_was_chosen(service, person, references):
    service.enrol(f"{ROUTING}:12115678", references)
    service.enrol(f"{ROUTING}:4321", references)
    lines = ["1211 5678/", "1211 5678/", "0101 004321/", "0101 004321/"]
    results = map(service.wait, send(service, [Item(person.genuine(), on_us=line) for line in lines]))
    assert ["duplicate_presentment" in each.reasons for each in results] == [False, False, False, True]
    assert [item.job["serial"] for item in Batch(service, BATCH).reconcile().items] == ["", "", "101", "101"]


def test_a_canadian_account_is_one_account_however_it_is_spelt(service, person, references, cli, tmp_path):
    service.enrol("12345-003:123-456-7", references)
    (job_id,) = send(service, [Item(person.genuine(), on_us="001234 567/101", routing="12345-003")])
    assert (service.wait(job_id).decision, service.wait(job_id).account) == ("accept", "12345-003:1234567")
    (tmp_path / "accounts.txt").write_text("12345-003:123-456-7\n12345-003:1234567\n")
    cli("accounts", "add", "--from", "accounts.txt")
    assert list(service.registry.accounts()) == ["12345-003:1234567"]


@pytest.mark.parametrize(
    ("heading", "suffix"),
    [({"use": "T"}, "-test"), ({"collection": "00"}, "-preliminary"), ({"bundle": "00"}, "-preliminary")],
)
def test_cheques_that_are_not_for_payment_are_scored_and_leave_no_trace(service, person, references, heading, suffix):
    service.enrol(ACCOUNT, references)
    items = [Item(person.genuine()), Item(SampleSigner(2).genuine(), on_us="12345678/102")]
    own, strangers = map(service.wait, send(service, items, **heading))
    assert (own.decision, own.reasons, own.job["batch"]) == ("review", ("test_item",), BATCH + suffix)
    assert (strangers.decision, strangers.reasons) == ("review", ("signature_mismatch", "test_item"))
    with pytest.raises(Refused, match="test item"):
        resolve(service, own.job_id, True, "tester", learn=NewReference())
    real = service.wait(send(service, items)[0])
    assert (real.decision, real.score) == ("accept", own.score)


@pytest.mark.parametrize("later", [{}, {"letter_id": "B2", "day": "20270106"}])
def test_the_letter_with_the_images_settles_each_cheque_once(service, person, references, cli, tmp_path, later):
    service.enrol(ACCOUNT, references)
    lines = [f"12345678/{serial}" for serial in (101, 102, 103)]
    (tmp_path / "e.x9").write_bytes(encoded(letter([Item(None, on_us=line) for line in lines], contents="E")))
    assert "images are to follow for 3" in cli("ingest", "e.x9").stderr
    assert "3 missing until their images follow" in cli("batch", BATCH, "--resubmit", status=1).stderr

    items = [Item(person.genuine(), on_us=line) for line in lines]
    jobs = send(service, items[:2], contents="F", **later)
    assert [item.job["serial"] for item in Batch(service, BATCH).reconcile().in_state("missing")] == ["103"]
    jobs += send(service, items, contents="F", **later)
    assert [service.wait(job_id).decision for job_id in jobs] == ["accept"] * 3
    cli("ingest", "e.x9")
    done = cli("batch", BATCH, "--json")
    assert (done.records[0]["items"], "121042882-20270106-B2" in done.stderr) == ((0, True) if later else (3, False))
    assert (list(service.ledger.dead_letters()), service.redis.xlen(JOBS)) == ([], 0)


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


def test_ids_are_those_that_release_0_1_gave():
    items = [Item(), Item(on_us="111/203 10"), Item(on_us="123-456-7/5", routing="12345-003"), Item(on_us="1211 5678/")]
    jobs = [fields for _, fields in job_fields(read_cheques(io.BytesIO(encoded(letter(items)))))]
    assert [(job["job_id"][-18:], job["item"][-18:]) for job in jobs] == [
        ("ea841f6fb6991e21-1", "b44724932d0ad1ab-1"),
        ("7eeca4457587e067-1", "d3d683d433874794-1"),
        ("67d5aa0a5ed7b488-1", "0b1ba281a800fa23-1"),
        ("b989dfa20beb0d46-1", "693a16bb3c5cb70d-1"),
    ]


def test_a_serial_that_was_once_read_with_its_code_is_still_a_duplicate(service, person, references):
    service.enrol(ACCOUNT, references)
    service.check(ACCOUNT, person.genuine(), 1250, serial="20310")
    (job_id,) = send(service, [Item(person.genuine(), on_us="12345678/203 10")])
    assert (service.wait(job_id).job["serial"], service.wait(job_id).reasons) == ("203", ("duplicate_presentment",))
