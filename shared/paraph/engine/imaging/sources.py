"""The forms in which a caller may give an image, and the limits on its size."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from paraph.errors import BadInput, ImageTooLarge, MissingImage, UnreadableImage

if TYPE_CHECKING:
    import numpy as np

ImageSource: TypeAlias = "str | os.PathLike[str] | bytes | bytearray | memoryview | np.ndarray"

# A colour A4 page at 600 dpi has 35 million pixels, and takes 105 MB uncompressed.
MAX_IMAGE_BYTES = 200_000_000
MAX_IMAGE_PIXELS = 70_000_000


def check_size(byte_count: int) -> None:
    if byte_count > MAX_IMAGE_BYTES:
        raise ImageTooLarge(f"{byte_count:,} bytes is over the limit of {MAX_IMAGE_BYTES:,}")


def read_bytes(source: ImageSource) -> bytes:
    """The image as a file's bytes; an array becomes a PNG."""
    if isinstance(source, bytes | bytearray | memoryview):
        check_size(len(source))
        return bytes(source)
    if not isinstance(source, str | os.PathLike):
        from paraph.engine.imaging.decoding import encode_png

        return encode_png(source)
    try:
        check_size(Path(source).stat().st_size)
        return Path(source).read_bytes()
    except FileNotFoundError:
        raise MissingImage("no such file") from None
    except (OSError, ValueError) as error:
        raise UnreadableImage(f"cannot be read: {getattr(error, 'strerror', error)}") from None


def name_of(source: ImageSource, otherwise: str = "the image") -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else otherwise


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say which image a complaint is about."""
    try:
        yield
    except BadInput as error:
        raise type(error)(f"{name}: {error}") from None


def as_list(sources: "ImageSource | Iterable[ImageSource]") -> "list[ImageSource]":
    """One image where a list is expected would otherwise be taken apart into letters, bytes or rows."""
    single = isinstance(sources, str | os.PathLike | bytes | bytearray | memoryview) or hasattr(sources, "ndim")
    return [sources] if single else list(sources)  # type: ignore[arg-type, list-item]
