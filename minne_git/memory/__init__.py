"""The public API, a module to a task. It only delegates, and imports each part on first use."""

from minne_git.callbacks import Progress
from minne_git.memory.browsing import Browsing
from minne_git.memory.capturing import Capturing
from minne_git.memory.drafting import Drafting
from minne_git.memory.mending import Mending
from minne_git.memory.remembering import Remembering
from minne_git.memory.reviewing import Reviewing
from minne_git.memory.searching import Searching
from minne_git.memory.tending import Tending
from minne_git.memory.watching import Watch

__all__ = ["Memory", "Progress"]


class Memory(
    Browsing,
    Capturing,
    Drafting,
    Mending,
    Remembering,
    Reviewing,
    Searching,
    Tending,
    Watch,
):
    """One memory. Get it from `open` or `create`; its methods raise `MinneError` to refuse."""
