import pytest

from paraph.errors import ImageNotAllowed, MissingImage
from paraph.storage.images import Images
from paraph.storage.store import open_store


@pytest.fixture
def folder(tmp_path):
    store = open_store(str(tmp_path / "store"))
    for key in ("in/a.tif", "in-old/a.tif", "_paraph/record"):
        store.put(key, key.encode())
    (tmp_path / "outside.tif").write_bytes(b"outside")
    (store.root / "in/escape.tif").symlink_to(tmp_path / "outside.tif")
    (store.root / "in/records").symlink_to(store.root / "_paraph")
    return store


def test_a_key_inside_the_folder_is_fetched(folder):
    assert Images(folder).fetch("in/a.tif") == b"in/a.tif"
    with pytest.raises(MissingImage):
        Images(folder).fetch("in/b.tif")


@pytest.mark.parametrize(
    "url",
    [
        "../outside.tif",
        "{parent}/outside.tif",
        "in/escape.tif",
        "_paraph/record",
        "in/records/record",
        "in/a\0",
        "s3://other/a.tif",
        "file://{parent}/store/in/a.tif",
    ],
)
def test_nothing_outside_the_folder_or_among_our_records_is_fetched(folder, url):
    with pytest.raises(ImageNotAllowed):
        Images(folder).fetch(url.format(parent=folder.root.parent))


def test_a_prefix_admits_no_look_alike(folder):
    images = Images(folder, "elsewhere, in")
    assert images.fetch("in/a.tif")
    with pytest.raises(ImageNotAllowed):
        images.fetch("in-old/a.tif")


def test_on_s3_the_whole_bucket_is_allowed_but_for_our_records(bucket):
    open_store(f"s3://{bucket}").put("2027/a.tif", b"cheque")
    images = Images(open_store(f"s3://{bucket}/paraph"))
    assert images.fetch(f"s3://{bucket}/2027/a.tif") == b"cheque"
    for url in (f"s3://{bucket}2/a.tif", f"s3://{bucket}/paraph/_paraph/x", f"s3://{bucket}/a/../b", "a.tif", "/a.tif"):
        with pytest.raises(ImageNotAllowed):
            images.fetch(url)
