"""What follows from two trees alone is worked out once: an inbox asks for it many times over."""

from collections.abc import Callable
from copy import copy
from functools import lru_cache, wraps
from typing import TypeVar

from minne_git.repo.tree import Tree

_Result = TypeVar("_Result")
_PAIRS = 512


def by_trees(work: Callable[[Tree, Tree], _Result]) -> Callable[[Tree, Tree], _Result]:
    # Keyed by id, since a tree would keep its repository open.
    @lru_cache(maxsize=_PAIRS)
    def slot(*ids: object) -> list[_Result]:
        return []

    @wraps(work)
    def cached(before: Tree, after: Tree) -> _Result:
        held = slot(before.id, after.id)
        if not held:
            held.append(work(before, after))
        return copy(held[0])

    return cached
