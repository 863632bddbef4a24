"""Many small requests at once, since each spends most of its time waiting."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

THREADS = 8  # boto3 keeps ten connections.
CHUNK = 64

Item = TypeVar("Item")
Reply = TypeVar("Reply")


def in_parallel(request: Callable[[Item], Reply], items: Iterable[Item]) -> Iterator[Reply]:
    """In order, and a chunk at a time, so that a long stream takes little memory."""
    remaining = iter(items)
    with ThreadPoolExecutor(THREADS) as pool:
        while chunk := list(islice(remaining, CHUNK)):
            yield from pool.map(request, chunk)
