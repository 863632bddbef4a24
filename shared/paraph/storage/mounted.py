"""The folder that holds Paraph's records. Unmounted, it would pass for the empty store of a bank with no history."""

from contextlib import suppress
from pathlib import Path

from redis import Redis, RedisError
from redis.exceptions import NoPermissionError

from paraph.errors import StoreUnavailable
from paraph.storage.folder import FolderStore
from paraph.storage.store import OWN_RECORDS

FOUNDED = "paraph:store:founded"  # In Redis: this installation has had a store, so an empty folder is not a new one.
HAS_ACCOUNTS = "paraph:changed"  # The list of changed accounts says the same of a Redis that release 0.1 has used.


class MountedFolder(FolderStore):
    def __init__(self, root: Path, redis: Redis) -> None:
        super().__init__(root)
        self._redis, self._seen = redis, False

    def check(self) -> None:
        """On a new installation, this makes the store."""
        records = self.root / OWN_RECORDS
        try:
            if not records.is_dir() and self._is_new_installation():
                records.mkdir(parents=True, exist_ok=True)
            present = records.is_dir()
        except OSError as error:
            raise StoreUnavailable(f"the store at {self.root} failed: {error.strerror}") from None
        if not present:
            raise StoreUnavailable(
                f"the store at {self.root} is gone: mount it again, or correct PARAPH_STORE_URL. "
                f"To begin a new, empty store there, make the folder {records}"
            )
        if not self._seen:
            self.vouch()

    def vouch(self) -> None:
        """Tell processes that start later that there is a store. A producer may not, and a full Redis cannot."""
        with suppress(RedisError):
            self._redis.set(FOUNDED, 1)
        self._seen = True

    def _is_new_installation(self) -> bool:
        try:
            return not self._seen and not self._redis.exists(FOUNDED, HAS_ACCOUNTS)
        except NoPermissionError:
            return False  # A producer cannot tell, so it leaves making the store to the service.
