"""Both stores keep the same promises."""

import pytest

from paraph.engine.imaging import sources
from paraph.errors import ImageTooLarge, StoreUnavailable
from paraph.storage.store import open_store


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    return open_store(str(tmp_path) if request.param == "folder" else f"s3://{request.getfixturevalue('bucket')}/a/b")


@pytest.mark.parametrize("key", ["plain", "deep/er/key.tif", "Zoë & co/100% #1?+.tif"])
def test_an_object_is_replaced_read_and_deleted(store, key):
    store.put(key, b"old")
    store.put(key, b"\0new")
    assert store.get(key) == b"\0new"
    store.delete(key)
    store.delete(key)
    assert store.get(key) is None


def test_a_prefix_or_a_key_under_an_object_is_not_an_object(store):
    store.put("a/b", b"")
    assert [store.get(key) for key in ("a", "a/b", "a/b/c", "x" * 300)] == [None, b"", None, None]


def test_keys_lists_everything_under_a_prefix_and_nothing_beside_it(store):
    for key in ("a/1", "a/b/2", "ab/3"):
        store.put(key, b"")
    assert sorted(store.keys("a/")) == ["a/1", "a/b/2"]
    assert list(store.keys("none/")) == []


def test_an_object_over_the_limit_is_refused(store, monkeypatch):
    store.put("big", b"12345")
    monkeypatch.setattr(sources, "MAX_IMAGE_BYTES", 4)
    with pytest.raises(ImageTooLarge):
        store.get("big")


def test_a_missing_bucket_is_an_outage_and_not_a_missing_object(bucket):
    with pytest.raises(StoreUnavailable, match="NoSuchBucket"):
        open_store(f"s3://{bucket}-typo").get("key")


def test_an_endpoint_that_refuses_is_an_outage_that_names_no_key():
    with pytest.raises(StoreUnavailable) as caught:
        open_store("s3://cheques").get("account-12345678.tif")
    assert "12345678" not in str(caught.value)


def test_a_folder_that_cannot_be_written_is_an_outage(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreUnavailable):
        open_store(str(tmp_path / "file")).put("key", b"")
