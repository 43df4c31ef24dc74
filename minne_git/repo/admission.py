"""The filter on every way into a memory but capture: no secret, and nothing that was forgotten.

It comes before any object or state file is written. Capture uses the same rules in its pipeline.
"""

from collections.abc import Callable

from minne_git.formats.pages import Changes
from minne_git.formats.secrets import mask
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.tree import Tree


def text_filter(repo: Repository) -> Callable[[str], str]:
    """Return a function that masks secrets and forgotten phrases in what somebody has typed."""
    forgotten = Ledger(repo).forgotten()

    def admitted(text: str) -> str:
        text = mask(text)[0]
        return forgotten.text(text) if forgotten else text

    return admitted


def admitted_changes(repo: Repository, before: Tree, changes: Changes) -> Changes:
    """Mask forgotten phrases in files and their names. Their writer has dealt with secrets."""
    forgotten = Ledger(repo).forgotten()
    return forgotten.changes(before, changes) if forgotten else changes


def admitted_tree(repo: Repository, before: Tree, changes: Changes) -> Tree:
    return before.with_changes(admitted_changes(repo, before, changes))
