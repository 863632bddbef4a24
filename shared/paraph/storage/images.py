"""Fetch the image that a job names, if it may name it."""

import os
from functools import cache
from pathlib import Path

from paraph.errors import ImageNotAllowed, MissingImage, ObjectUnavailable, UnreadableImage
from paraph.storage.folder import FolderStore
from paraph.storage.store import OWN_RECORDS, Store, open_store

INCOMING = "incoming/"  # Where the client and the command line upload cheques.
S3 = "s3://"


class Images:
    def __init__(self, store: Store, allowed_urls: str = "") -> None:
        """`allowed_urls` has commas between prefixes. With none, the store's whole bucket or folder is allowed."""
        self._store = store
        self._folder = store.root if isinstance(store, FolderStore) else None
        whole_store = str(self._folder or S3 + store.url("").split("/")[2])
        prefixes = [prefix.strip() for prefix in allowed_urls.split(",") if prefix.strip()] or [whole_store]
        # A prefix ends at a slash, so that `cheques` does not admit `cheques-old`.
        self._allowed = tuple(self._locate(prefix).rstrip("/") + "/" for prefix in [*prefixes, store.url(INCOMING)])
        self._open = cache(open_store)

    def fetch(self, url: str) -> bytes:
        if "\0" in url or {".", ".."} & set(url.replace("\\", "/").split("/")):
            raise ImageNotAllowed("has a dot segment or a NUL character")
        location = self._locate(url)
        if OWN_RECORDS in location.casefold().replace("\\", "/").split("/"):
            raise ImageNotAllowed("is one of Paraph's own records")
        if not location.startswith(self._allowed):
            raise ImageNotAllowed("is outside the prefixes in PARAPH_IMAGE_URLS")
        scheme = S3 if location.startswith(S3) else ""
        root, _, key = location.removeprefix(scheme).partition("/")
        # The fault is this image's only if the store is otherwise sound. If not, the check raises, and the job waits.
        try:
            data = self._open(scheme + root or "/").get(key) if key else None
        except ObjectUnavailable as error:
            self._store.check()
            raise UnreadableImage(f"is refused by the store: {error}") from None
        if data is None:
            self._store.check()
            raise MissingImage("is not in the store")
        return data

    def _locate(self, url: str) -> str:
        """An S3 URL as it is; a key in a folder as an absolute path, with symbolic links followed."""
        if url.startswith(S3):
            return url
        if "://" in url or not (self._folder or Path(url).is_absolute()):
            raise ImageNotAllowed("is neither an s3:// URL nor a key in the store's folder")
        return os.path.realpath((self._folder or Path()) / url)
