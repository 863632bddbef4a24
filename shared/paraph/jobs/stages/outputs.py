"""What one stage leaves in the ledger for the next."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from paraph.storage.packing import pack, unpack

OUTPUT_VERSION = 1
Content = TypeVar("Content")


class ModelChanged(Exception):
    """Another model or release did the earlier stages, so the job must start again."""


@dataclass(frozen=True)
class Stamp:
    model: str
    version: int


@dataclass(frozen=True)
class StageOutput(Stamp, Generic[Content]):
    content: Content


def pack_output(model: str, content: object) -> bytes:
    return pack(StageOutput(model, OUTPUT_VERSION, content))


def unpack_output(packed: bytes, model: str, kind: type[Content]) -> Content:
    if unpack(packed, Stamp) != Stamp(model, OUTPUT_VERSION):
        raise ModelChanged
    return unpack(packed, StageOutput[kind]).content  # type: ignore[valid-type]
