"""What one client has sent under ids of its caller's choosing, so that it never takes another job's verdict."""

import threading

from paraph.jobs.ledger import JobStatus, Ledger, conflict_id, digest_of
from paraph.jobs.wire import Fields

TIDY_AT = 10_000


class Submissions:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._lock = ledger, threading.Lock()
        self._digests: dict[str, str] = {}
        self._tidy_at = TIDY_AT

    def remember(self, job: Fields) -> None:
        with self._lock:
            if len(self._digests) >= self._tidy_at:
                self._forget_the_admitted()
            self._digests[job["job_id"]] = digest_of(job)

    def status(self, job_id: str) -> JobStatus:
        """Of the job that was last sent from here under this id, which is a dead letter if the id was taken."""
        status, ours = self._ledger.status(job_id), self._digests.get(job_id)
        if ours is None or status.digest == ours:
            return status
        return self._ledger.status(conflict_id(job_id, ours))

    def _forget_the_admitted(self) -> None:
        """A job that holds its own id needs no remembering, so a client that runs for years does not grow."""
        holders = self._ledger.fields_of(list(self._digests), "digest")
        self._digests = {
            job_id: ours
            for (job_id, ours), (holder,) in zip(self._digests.items(), holders, strict=True)
            if holder != ours.encode()
        }
        self._tidy_at = max(TIDY_AT, 2 * len(self._digests))
