import shutil

import pytest
from msgspec.structs import replace

from paraph.client import Client
from paraph.errors import JobFailed, StoreUnavailable, WaitTimeout
from paraph.jobs.evidence import index
from paraph.jobs.evidence.archive import SEGMENTS
from paraph.jobs.ledger import OUTBOX
from paraph.jobs.wire import RESULTS, Result
from paraph.storage.folder import FolderStore
from tests.support.stepper import Stepper


@pytest.fixture
def verdict(service, references, person):
    service.enrol("acme", references)
    return service.check("acme", person.forged(), 1250, job_id="old", batch="monday")


def recorded(service):
    return service.archive.about("job", "old")[-1].read(Result)


def test_waiting_finds_a_trimmed_result_but_never_an_older_job_of_the_same_id(service, verdict):
    service.archiver.step()
    service.redis.delete(RESULTS)
    assert service.wait("old") == verdict
    service.lose_redis()
    with pytest.raises(WaitTimeout):
        Client(service.settings).wait(service.submit("acme", b"another cheque", job_id="old"), timeout=0)


def test_with_redis_empty_a_verdict_is_found_as_recorded_with_what_it_used(service, verdict, cli):
    service.lose_redis()
    (record,) = cli("results", "old", "--json").records
    evidence = record["evidence"]
    assert (record["score"], record["notes"], len(evidence["references"])) == (verdict.score, [], 5)
    assert evidence["image_sha256"] == verdict.job["image"].removeprefix("incoming/")
    assert evidence["model_sha256"].startswith(verdict.model.removeprefix("fused-"))
    assert 0 < evidence["thresholds"]["holder"]["reject_below"] < evidence["thresholds"]["holder"]["accept_from"]
    assert [each["job_id"] for each in cli("results", "--batch", "monday", "--json").records] == ["old"]


def test_explain_shows_the_recorded_verdict_and_says_what_has_changed_or_gone(service, verdict, cli, person):
    service.enrol("acme", [person.genuine()])
    service.lose_redis()
    assert "since" not in cli("explain", "old").stderr
    used = service.archive.about("job", "old")[0].read_inputs().references[0]
    service.registry.remove(
        "acme", [key for key in service.references("acme") if key.reference_id == used.reference_id]
    )
    service.store.put(verdict.job["image"], person.genuine())
    done = cli("explain", "old", "--json")
    assert done.records[0]["score"] == verdict.score
    assert f"{used.reference_id} has gone" in done.stderr
    assert "image has changed" in done.stderr


def test_dead_letters_and_drops_are_archived(service, cli):
    with pytest.raises(JobFailed):
        service.check("acme", b"junk", job_id="bad")
    cli("dead-letters", "drop", "bad", "--by", "night shift")
    service.lose_redis()
    dead, dropped = service.archive.about("job", "bad")
    assert (dead.kind, dropped.kind, bytes(dropped.basis)) == ("dead", "dropped", b'{"by": "night shift"}')
    assert "unreadable_image" in cli("results", "bad", status=1).stderr


@pytest.mark.usefixtures("verdict")
def test_evidence_stays_in_redis_until_the_store_has_it(service, monkeypatch):
    def fail(*_):
        raise StoreUnavailable

    with monkeypatch.context() as patch, pytest.raises(StoreUnavailable):  # noqa: PT012
        patch.setattr("paraph.jobs.evidence.archive.add_entries", fail)
        service.archiver.step()
    assert service.redis.xlen(OUTBOX) == 2
    service.archiver.step()
    assert (service.redis.xlen(OUTBOX), len(service.archive.about("job", "old"))) == (0, 1)


@pytest.mark.usefixtures("verdict")
def test_a_damaged_segment_is_said_and_not_taken_for_no_evidence(service):
    service.lose_redis()
    (segment,) = service.store.keys(SEGMENTS)
    service.store.put(segment, service.store.get(segment)[:-9])
    with pytest.raises(StoreUnavailable, match="damaged"):
        service.archive.about("job", "old")


def test_deleting_an_account_leaves_only_evidence_and_says_so(service, verdict, cli):
    assert "enrolled 1, verdict 1" in cli("accounts", "delete", "acme").stdout
    service.archiver.step()
    assert {key.split("/")[1] for key in service.store.keys("_paraph/")} == {"archive"}
    assert recorded(service) == verdict


def test_a_copy_of_the_store_alone_restores_accounts_history_and_evidence(service, verdict, person, tmp_path):
    service.check("acme", paid := person.genuine())
    service.lose_redis()
    shutil.move(service.store.root, tmp_path / "restored")
    restored = Stepper(replace(service.settings, store_url=str(tmp_path / "restored")))
    assert recorded(restored) == verdict
    assert [restored.check("acme", image).reasons for image in (person.genuine(), paid)] == [(), ("copied_signature",)]


def test_the_index_finds_every_key_through_merges_and_splits_in_few_files(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "MAX_FILES", 3)
    monkeypatch.setattr(index, "MAX_MERGED_KEYS", 12)
    store, everywhere = FolderStore(tmp_path), index.key_of("batch", "b")
    keys = {f"segment-{n}": [index.key_of("job", f"{n}-{job}") for job in range(4)] for n in range(30)}
    for segment, own in keys.items():
        index.add_entries(store, {segment: [*own, everywhere]})
    assert all(index.segments_with(store, key) == {segment} for segment, own in keys.items() for key in own)
    assert (index.segments_with(store, everywhere), index.segments_with(store, 7)) == (set(keys), set())
    assert len(list(store.keys(f"{index.ROOT}node-/"))) < 3
