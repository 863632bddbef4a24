"""A store in a folder, for one machine or a shared file system."""

import errno
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from paraph.engine.imaging.sources import check_size
from paraph.errors import ObjectUnavailable, StoreUnavailable

UNFINISHED = ".unfinished-"
NOT_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ELOOP)


class FolderStore:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()

    def get(self, key: str) -> bytes | None:
        with self._reachable():
            try:
                status = (self.root / key).stat()
                if not stat.S_ISREG(status.st_mode):
                    return None
                check_size(status.st_size)
                return (self.root / key).read_bytes()
            except OSError as error:
                if error.errno in NOT_THERE:
                    return None
                raise

    def put(self, key: str, data: bytes) -> None:
        path = self.root / key
        with self._reachable():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, prefix=UNFINISHED, delete=False) as file:
                # Closed to other users unless the folder's owner has opened it to them.
                os.fchmod(file.fileno(), self.root.stat().st_mode & 0o660)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(path)
            _sync_folder(path.parent)

    def delete(self, key: str) -> None:
        with self._reachable():
            if (path := self.root / key).is_file():
                path.unlink(missing_ok=True)
                _sync_folder(path.parent)

    def keys(self, prefix: str) -> Iterator[str]:
        def fail(error: OSError) -> None:
            # A folder that cannot be read must not pass for an empty one.
            if error.errno not in NOT_THERE:
                raise error

        with self._reachable():
            for folder, _, names in os.walk(self.root / prefix, onerror=fail):
                inside = Path(folder).relative_to(self.root)
                yield from ((inside / name).as_posix() for name in names if not name.startswith(UNFINISHED))

    def check(self) -> None:
        """A plain folder has nothing to tell it from an empty one."""

    def url(self, key: str) -> str:
        return key

    @contextmanager
    def _reachable(self) -> Iterator[None]:
        # Before, so that nothing is written to a bare mount point; and after, so that what was not found is not there.
        try:
            self.check()
            yield
            self.check()
        except OSError as error:
            failure = ObjectUnavailable if isinstance(error, PermissionError) else StoreUnavailable
            raise failure(f"the store at {self.root} failed: {error.strerror}") from None


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
