"""What Minne tells the owner on the side, and how long work reports its progress."""

import logging
from collections.abc import Callable

logger = logging.getLogger("minne_git")

Notify = Callable[[str], None]  # A sentence for the owner.
Progress = Callable[[int, int], None]  # How much is done, out of how much.


def notify(sentence: str) -> None:
    logger.warning("%s", sentence)


def silent(done: int, total: int) -> None:
    pass
