"""The interface that both stores keep."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from paraph.errors import BadSetting
from paraph.settings import Settings

if TYPE_CHECKING:
    from redis import Redis

OWN_RECORDS = "_paraph"


class Store(Protocol):
    """Objects under keys with `/` between their parts. Any method may raise StoreUnavailable."""

    def get(self, key: str) -> bytes | None:
        """None when there is no such object. One over the limit on images raises ImageTooLarge, unread."""

    def put(self, key: str, data: bytes) -> None:
        """Whole or not at all, and durable on return."""

    def delete(self, key: str) -> None:
        """Deleting what is not there is no error."""

    def keys(self, prefix: str) -> Iterator[str]:
        """Every key under a prefix that ends in `/`."""

    def check(self) -> None:
        """Raises StoreUnavailable unless Paraph's own records can be reached."""

    def url(self, key: str) -> str:
        """How a job names the object."""


def open_own_store(settings: Settings, redis: "Redis") -> Store:
    """The store that holds Paraph's records."""
    if "://" in settings.store_address():
        return open_store(settings.store_address())
    from paraph.storage.mounted import MountedFolder

    return MountedFolder(Path(settings.store_address()), redis)


def open_store(address: str) -> Store:
    if address.startswith("s3://"):
        from paraph.storage.s3 import S3Store

        bucket, _, prefix = address.removeprefix("s3://").partition("/")
        return S3Store(bucket, prefix)
    if "://" in address:
        raise BadSetting("PARAPH_STORE_URL must be s3://bucket/prefix or a folder")
    from paraph.storage.folder import FolderStore

    return FolderStore(Path(address))
