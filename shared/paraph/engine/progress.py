"""How long work reports its progress, without knowing who shows it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

Progress: TypeAlias = Callable[[Sequence[Any], str], Iterable[Any]]


def silently(items: Sequence[Any], _description: str) -> Iterable[Any]:
    return items
