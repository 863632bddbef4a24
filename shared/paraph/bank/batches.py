"""A batch of cheques: where each stands, and what a clerk has ruled on it."""

import datetime
import re
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

AMOUNT = re.compile(r"\d{1,18}", re.ASCII)  # in minor units


class State(StrEnum):
    ACCEPTED = "accepted"
    REVIEW = "review"
    REJECTED = "rejected"
    DEAD = "dead"
    DROPPED = "dropped"
    PENDING = "pending"
    MISSING = "missing"


@dataclass(frozen=True)
class Ruling:
    job_id: str
    genuine: bool
    by: str
    at: datetime.datetime
    note: str
    learnt: str | None  # the id of the reference that it added
    job: dict[str, str]


@dataclass(frozen=True)
class Item:
    job_id: str
    job: dict[str, str]
    state: State
    cause: str = ""
    score: float | None = None
    ruling: Ruling | None = None


@dataclass(frozen=True)
class Reconciliation:
    items: list[Item]
    declared: int
    unfinished: bool  # Its cash letter has not been read to the end.
    moved: Counter[str]  # How many of its cheques have their jobs in each other batch, which brought their images.

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(item.state for item in self.items)
        return {state.value: found[state] for state in State}

    def in_state(self, state: State) -> list[Item]:
        return [item for item in self.items if item.state == state]
