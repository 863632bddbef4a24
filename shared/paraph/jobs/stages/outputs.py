"""What one stage leaves in the ledger for the next."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from paraph.storage.packing import pack, unpack

HANDOVER_VERSION = 1
Content = TypeVar("Content")


class ModelChanged(Exception):
    """Another model or release did the earlier stages, so the job must start again."""


@dataclass(frozen=True)
class Stamp:
    model: str
    version: int


@dataclass(frozen=True)
class Handover(Stamp, Generic[Content]):
    content: Content


def hand_on(model: str, content: object) -> bytes:
    return pack(Handover(model, HANDOVER_VERSION, content))


def receive(packed: bytes, model: str, kind: type[Content]) -> Content:
    if unpack(packed, Stamp) != Stamp(model, HANDOVER_VERSION):
        raise ModelChanged
    return unpack(packed, Handover[kind]).content  # type: ignore[valid-type]
