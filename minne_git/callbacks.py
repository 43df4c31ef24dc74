"""How long work tells whoever is waiting for it."""

from collections.abc import Callable

Notify = Callable[[str], None]  # A sentence for the owner.
Progress = Callable[[int, int], None]  # How much is done, out of how much.


def silent(done: int, total: int) -> None:
    pass
