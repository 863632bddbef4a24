"""The truth about every job. Celery's messages are only wake-up calls; ledger.lua decides what they may do."""

import hashlib
import json
import random
import secrets
import socket
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, NamedTuple, cast

import msgspec
from redis import Redis

from paraph.errors import BadInput, Cause
from paraph.jobs.connection import read_stream
from paraph.jobs.wire import (
    DEAD,
    ENROLLED,
    RESULTS,
    URGENT_JOBS,
    DeadLetter,
    Enrolled,
    Fields,
    Outcome,
    Result,
    Stage,
    is_job_id,
)
from paraph.settings import Settings

SCRIPT = files(__package__).joinpath("ledger.lua").read_text()
DUE, OUTBOX, COUNTS = "paraph:due", "paraph:outbox", "paraph:counts"
ASIDE = "paraph:aside"
MAX_ASIDE = 10  # Times the jobs in flight. Each holds its signatures in Redis's memory.
HOST = socket.gethostname()
LEASE_OVER_LIMIT = 1.2  # A stage is killed before its lease ends, so a live worker never loses its job.
SWEEP_BATCH = 500


class Wake(NamedTuple):
    """A message that must now be sent to a stage's queue."""

    job_id: str
    stage: Stage
    urgent: bool


@dataclass(frozen=True)
class Claim:
    job_id: str
    stage: Stage
    token: str
    fields: Fields
    stream: str
    generation: int
    accepted_ms: int
    input: bytes


class JobStatus(NamedTuple):
    state: str | None  # None until intake has admitted the job, and again once its record has expired
    stage: str | None
    letter: str | None  # its JSON, if it is dead or dropped
    ended_in: str | None  # the stream and the entry of its outcome, if it is done
    entry: str | None
    digest: str | None  # of the job that has this id

    @property
    def in_flight(self) -> bool:
        return self.state in ("queued", "running", "waiting")

    @property
    def whereabouts(self) -> str:
        return f"is at {self.stage}" if self.stage else "has not been taken in, or is unknown"


class Ledger:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self.redis = redis
        self.settings = settings
        self._script = redis.register_script(SCRIPT)

    def admit(self, stream: str, entry_id: str, fields: Fields) -> Wake | None:
        job_id = fields.get("job_id", "")
        if not is_job_id(job_id):
            job_id = f"{stream}/{entry_id}"
        return _wake(self._run("admit", stream, entry_id, job_id, _as_json(fields)))

    def claim(self, job_id: str, stage: Stage) -> Claim | None:
        """None when the message is a repeat, or the job has moved on."""
        token, lease_ms = secrets.token_hex(8), round(self.settings.stage_limit_s * LEASE_OVER_LIMIT * 1000)
        if not (reply := self._run("claim", job_id, stage, token, lease_ms, HOST)):
            return None
        given, job, stream, generation, accepted = reply
        return Claim(
            job_id, stage, token, json.loads(job), stream.decode(), int(generation), int(accepted), given or b""
        )

    def advance(self, claim: Claim, stage: Stage, stage_input: bytes) -> Wake | None:
        return _wake(self._run("advance", claim.job_id, claim.token, stage, stage_input))

    def go_back(self, claim: Claim, stage: Stage) -> Wake | None:
        return _wake(self._run("advance", claim.job_id, claim.token, stage))

    def finish(self, claim: Claim, outcome: Outcome, inputs: object = None) -> bool:
        """`inputs` goes into the archive beside the outcome."""
        stream = ENROLLED if isinstance(outcome, Enrolled) else RESULTS
        label = outcome.decision if isinstance(outcome, Result) else outcome.KIND
        encoded = map(msgspec.json.encode, (outcome, inputs))
        return bool(self._run("finish", claim.job_id, claim.token, stream, outcome.KIND, label, *encoded))

    def refuse(self, claim: Claim, error: BadInput) -> None:
        self._run("refuse", claim.job_id, claim.token, error.cause, str(error))

    def crash(self, claim: Claim, message: str) -> None:
        self._run("crash", claim.job_id, claim.token, self.settings.max_attempts, message)

    def postpone(self, claim: Claim, stage: Stage, cause: Cause, message: str, aside: bool = False) -> None:
        """Try again later from `stage`. Past the limit on an outage, the job is a dead letter with this cause.

        A job that is set `aside` gives up its place among those in flight, so that other accounts' work goes on.
        """
        limit_ms, jitter = self.settings.outage_limit_s * 1000, random.uniform(0.5, 1)
        self._run("postpone", claim.job_id, claim.token, stage, limit_ms, jitter, cause, message, int(aside))

    def sweep(self) -> list[Wake]:
        replies = self._run("sweep", self.settings.max_attempts, SWEEP_BATCH)
        return [wake for reply in replies if (wake := _wake(reply))]

    def retry(self, letter: DeadLetter) -> bool:
        """Start the job's next generation, which the sweeper then wakes. False if it cannot be retried."""
        return bool(self._run("retry", letter.letter_id, letter.generation))

    def drop(self, letter: DeadLetter, by: str) -> bool:
        return bool(self._run("drop", letter.letter_id, letter.generation, json.dumps({"by": by})))

    def archived(self, entry_ids: Sequence[str]) -> None:
        self._run("archived", round(self.settings.keep_jobs_days * 86_400_000), *entry_ids)

    def lock(self, name: str, token: str, seconds: float) -> bool:
        """Take or keep a lock, even on a full Redis. For 0 seconds, give it up."""
        return bool(self._run("lock", f"paraph:lock:{name}", token, round(seconds * 1000)))

    def beat(self, part: str) -> None:
        self._run("beat", part)
        self._run("beat", f"{part}@{HOST}")

    def in_flight(self) -> int:
        return self.redis.zcard(DUE)

    def room(self) -> int:
        """How many more ordinary jobs may be admitted."""
        most = self.settings.max_in_flight
        if (room := most - self.in_flight()) > 0:
            return room
        return room + min(self.redis.scard(ASIDE), MAX_ASIDE * most)

    def status(self, job_id: str) -> JobStatus:
        values = cast(list[bytes | None], self.redis.hmget(record_key(job_id), JobStatus._fields))
        return JobStatus(*(value.decode() if value else None for value in values))

    def fields_of(self, job_ids: Sequence[str], *names: str) -> list[list[bytes | None]]:
        reads = self.redis.pipeline(transaction=False)
        for job_id in job_ids:
            reads.hmget(record_key(job_id), names)
        return reads.execute()

    def unfinished(self) -> list[str]:
        return [job_id.decode() for job_id in cast(list[bytes], self.redis.zrange(DUE, 0, -1))]

    def dead_letters(self) -> Iterator[DeadLetter]:
        return (msgspec.json.decode(letter, type=DeadLetter) for letter in read_stream(self.redis, DEAD))

    def _run(self, *arguments: str | bytes | float) -> Any:
        return self._script(args=arguments)


def record_key(job_id: str) -> str:
    return f"paraph:job:{job_id}"


def digest_of(fields: Fields) -> str:
    """As ledger.lua computes it, to tell a job that is sent again from another with the same id."""
    return hashlib.sha1(_as_json(fields).encode(), usedforsecurity=False).hexdigest()[:20]


def conflict_id(job_id: str, digest: str) -> str:
    """The dead letter of a job whose id was taken."""
    return f"{job_id}~{digest[:12]}"


def _as_json(fields: Fields) -> str:
    return json.dumps(fields, sort_keys=True)


def _wake(reply: list[bytes] | None) -> Wake | None:
    if not reply:
        return None
    job_id, stage, stream = (value.decode() for value in reply)
    return Wake(job_id, Stage(stage), stream == URGENT_JOBS)
