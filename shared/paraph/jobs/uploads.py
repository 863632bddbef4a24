"""Put a caller's images where the workers can read them."""

import hashlib
import uuid
from collections.abc import Sequence

from paraph.bank.accounts.layout import account_prefix
from paraph.engine.imaging.sources import ImageSource, name_of, naming, read_bytes
from paraph.storage.images import INCOMING, S3
from paraph.storage.store import Store


def uploads_prefix(account: str) -> str:
    return account_prefix(account) + "uploads/"


def own_upload(store: Store, account: str, url: str) -> str | None:
    """Its key. The client uploads references among the account's own records, where no producer can swap them."""
    name = url.removeprefix(store.url(prefix := uploads_prefix(account)))
    return prefix + name if name != url and name.isalnum() else None


def upload_cheque(store: Store, image: ImageSource) -> str:
    """Named by its content, so that the same cheque under the same id is the same job."""
    if isinstance(image, str) and image.startswith(S3):
        return image
    data = _read(image)
    return _put(store, INCOMING + hashlib.sha256(data).hexdigest(), data)


def upload_references(store: Store, account: str, images: Sequence[ImageSource]) -> list[str]:
    """All are read before any is stored, so that a wrong path leaves nothing behind."""
    contents = [image if isinstance(image, str) and image.startswith(S3) else _read(image) for image in images]
    prefix = uploads_prefix(account)
    return [each if isinstance(each, str) else _put(store, prefix + uuid.uuid4().hex, each) for each in contents]


def _read(image: ImageSource) -> bytes:
    with naming(name_of(image)):
        return read_bytes(image)


def _put(store: Store, key: str, data: bytes) -> str:
    store.put(key, data)
    return store.url(key)
