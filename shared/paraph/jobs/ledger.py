"""The truth about every job. Celery's messages are only wake-up calls; ledger.lua decides what they may do."""

import json
import random
import secrets
from collections.abc import Iterator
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
    Result,
    Stage,
    is_job_id,
)
from paraph.settings import Settings

DUE = "paraph:due"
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
    input: bytes


class Standing(NamedTuple):
    state: str | None  # None until intake has admitted the job, and again once its record has expired
    stage: str | None
    outcome: str | None  # the JSON of its result or dead letter


class Ledger:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self.redis = redis
        self._settings = settings
        self._keep_ms = round(settings.keep_jobs_days * 86_400_000)
        self._script = redis.register_script(files(__package__).joinpath("ledger.lua").read_text())

    def admit(self, stream: str, entry_id: str, fields: Fields) -> Wake | None:
        job_id = fields.get("job_id", "")
        if not is_job_id(job_id):
            job_id = f"{stream}/{entry_id}"
        return _wake(self._run("admit", stream, entry_id, job_id, json.dumps(fields, sort_keys=True)))

    def claim(self, job_id: str, stage: Stage) -> Claim | None:
        """None when the message is a repeat, or the job has moved on."""
        token = secrets.token_hex(8)
        reply = self._run("claim", job_id, stage, token, round(self._settings.stage_limit_s * LEASE_OVER_LIMIT * 1000))
        if not reply:
            return None
        job, stream, generation, stage_input = reply
        return Claim(job_id, stage, token, json.loads(job), stream.decode(), int(generation), stage_input or b"")

    def advance(self, claim: Claim, stage: Stage, stage_input: bytes) -> Wake | None:
        return _wake(self._run("advance", claim.job_id, claim.token, stage, stage_input))

    def go_back(self, claim: Claim, stage: Stage) -> Wake | None:
        return _wake(self._run("advance", claim.job_id, claim.token, stage))

    def finish(self, claim: Claim, outcome: Result | Enrolled) -> bool:
        stream = RESULTS if isinstance(outcome, Result) else ENROLLED
        return bool(self._run("finish", claim.job_id, claim.token, stream, msgspec.json.encode(outcome), self._keep_ms))

    def refuse(self, claim: Claim, error: BadInput) -> None:
        self._run("refuse", claim.job_id, claim.token, error.cause, str(error))

    def crash(self, claim: Claim, message: str) -> None:
        self._run("crash", claim.job_id, claim.token, self._settings.max_attempts, message)

    def postpone(self, claim: Claim, stage: Stage, cause: Cause, message: str) -> None:
        """Try again later from `stage`. Past the limit on an outage, the job is a dead letter with this cause."""
        limit_ms = self._settings.outage_limit_s * 1000
        self._run("postpone", claim.job_id, claim.token, stage, limit_ms, random.uniform(0.5, 1), cause, message)

    def sweep(self) -> list[Wake]:
        replies = self._run("sweep", self._settings.max_attempts, SWEEP_BATCH)
        return [wake for reply in replies if (wake := _wake(reply))]

    def retry(self, letter: DeadLetter) -> bool:
        """Start the job's next generation, which the sweeper then wakes. False if it cannot be retried."""
        return bool(self._run("retry", letter.letter_id, letter.generation))

    def drop(self, letter: DeadLetter) -> bool:
        return bool(self._run("drop", letter.letter_id, letter.generation, self._keep_ms))

    def in_flight(self) -> int:
        return self.redis.zcard(DUE)

    def standing(self, job_id: str) -> Standing:
        values = cast(list[bytes | None], self.redis.hmget(record_key(job_id), ["state", "stage", "outcome"]))
        return Standing(*(value.decode() if value else None for value in values))

    def dead_letters(self) -> Iterator[DeadLetter]:
        return (msgspec.json.decode(letter, type=DeadLetter) for letter in read_stream(self.redis, DEAD))

    def _run(self, *arguments: str | bytes | float) -> Any:
        return self._script(args=arguments)


def record_key(job_id: str) -> str:
    return f"paraph:job:{job_id}"


def _wake(reply: list[bytes] | None) -> Wake | None:
    if not reply:
        return None
    job_id, stage, stream = (value.decode() for value in reply)
    return Wake(job_id, Stage(stage), stream == URGENT_JOBS)
