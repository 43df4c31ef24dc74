"""Long lists, a screen at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Screen(Generic[_Item]):
    items: Sequence[_Item]
    number: int
    last: int


def screen_of(items: Sequence[_Item], number: int, size: int) -> Screen[_Item]:
    """A number out of range gives the nearest screen, since lists shrink under a reader."""
    last = max(-(-len(items) // size), 1)
    number = min(max(number, 1), last)
    return Screen(items[(number - 1) * size : number * size], number, last)
