"""Typed records to MessagePack and back, arrays included. Nothing is pickled."""

from typing import Any, TypeVar

import msgspec
import numpy as np

Packed = TypeVar("Packed")


def pack(record: object) -> bytes:
    return msgspec.msgpack.encode(record, enc_hook=_from_array)


def unpack(packed: bytes, kind: type[Packed]) -> Packed:
    return msgspec.msgpack.decode(packed, type=kind, dec_hook=_to_array)


def _from_array(array: np.ndarray | np.generic) -> Any:
    return array.item() if isinstance(array, np.generic) else (array.dtype.str, array.shape, array.tobytes())


def _to_array(_kind: type, packed: Any) -> np.ndarray:
    dtype, shape, data = packed
    return np.frombuffer(data, dtype).reshape(shape)
