"""Telling a store that has failed from an object that has."""

import shutil

import boto3
import pytest
from msgspec.structs import replace

from paraph.client import Client
from paraph.errors import JobFailed, StoreUnavailable, UnreadableImage
from paraph.jobs.ledger import OUTBOX
from paraph.jobs.wire import Stage
from paraph.storage.images import Images
from paraph.storage.store import open_store
from tests.support.servers import refusing_s3
from tests.support.stepper import Stepper


@pytest.mark.parametrize("mount_point_stays", [True, False])
@pytest.mark.parametrize("stage", [Stage.PREPROCESS, Stage.MATCH])
def test_an_unmounted_folder_is_an_outage(service, person, references, cli, tmp_path, mount_point_stays, stage):
    service.enrol("acme", references)
    service.check("acme", person.genuine(), 500, serial="101")
    service.archiver.step()
    service.check("acme", person.genuine())
    service.run(again := service.submit("acme", person.genuine(), 500, serial="101"), until=stage)
    service.new_worker()  # One that has the account cached rightly needs no store.
    root = service.store.root
    root.rename(tmp_path / "unmounted")
    if mount_point_stays:
        root.mkdir()

    for process in (service, Stepper(service.settings)):
        process.run(again)
        process.end_pause(again)
        for attempt in (process.archiver.step, lambda process=process: process.submit("acme", person.genuine())):
            with pytest.raises(StoreUnavailable, match="mount it again"):
                attempt()
    assert "mount it again" in cli("health", status=1).stderr
    assert (root.exists(), list(root.glob("*")), service.redis.xlen(OUTBOX)) == (mount_point_stays, [], 1)

    shutil.rmtree(root, ignore_errors=True)
    (tmp_path / "unmounted").rename(root)
    assert service.wait(again).reasons == ("duplicate_presentment",)


def test_a_running_sweeper_tells_an_emptied_redis_that_there_is_a_store(service, references):
    service.enrol("acme", references)
    service.lose_redis()
    service.archiver.step()
    shutil.rmtree(service.store.root)
    with pytest.raises(StoreUnavailable):
        Client(service.settings).backend.store.check()


def test_an_image_in_cold_storage_is_that_jobs_dead_letter_at_once(service, bucket, person):
    boto3.client("s3").put_object(Bucket=bucket, Key="cold.tif", Body=person.genuine(), StorageClass="GLACIER")
    on_s3 = Stepper(replace(service.settings, store_url=f"s3://{bucket}"))
    with pytest.raises(JobFailed, match="InvalidObjectState") as caught:
        on_s3.check("acme", f"s3://{bucket}/cold.tif")
    assert (caught.value.cause, service.ledger.in_flight()) == ("unreadable_image", 0)


@pytest.mark.parametrize(
    ("refused", "status", "code", "expected"),
    [
        ("/cheques/scan", 403, "AccessDenied", UnreadableImage),
        ("/cheques/scan", 400, "KMS.DisabledException", UnreadableImage),
        ("/cheques/scan", 400, "RequestTimeout", StoreUnavailable),
        ("/cheques/scan", 501, "NotImplemented", StoreUnavailable),
        ("/", 403, "AccessDenied", StoreUnavailable),
        ("/", 400, "ExpiredToken", StoreUnavailable),
    ],
)
def test_a_refusal_is_the_images_fault_only_if_it_is_lasting_and_the_store_is_sound(
    monkeypatch, refused, status, code, expected
):
    with refusing_s3(refused, status, code) as endpoint:
        monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
        with pytest.raises(expected, match=code):
            Images(open_store("s3://cheques")).fetch("s3://cheques/scan.tif")


def test_a_redis_that_an_earlier_release_used_knows_of_its_store_too(service, references):
    service.enrol("acme", references)
    service.redis.delete("paraph:store:founded")
    shutil.rmtree(service.store.root)
    with pytest.raises(StoreUnavailable):
        Client(service.settings).backend.store.check()
