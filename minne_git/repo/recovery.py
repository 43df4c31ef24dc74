"""Clearing up after a command that was killed, or ran out of disk, while it held a lock.

Refs and the ledger need none of this: `Sources.catch_up` and `proposals.reconcile` mend them.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.repo.disk import DRAFT_PREFIX, remove
from minne_git.repo.locks import remove_abandoned
from minne_git.repo.main_branch import finish_move
from minne_git.repo.repository import Repository

_LOCKS = ("refs/**/*.lock", "packed-refs.lock", "packed-refs.new", "config.lock")
# Half-written objects and packs hold text, where no expiry would look for it.
_OBJECTS = ("objects/tmp_obj*", "objects/??/tmp_obj*")
_PACKS = ("objects/pack/tmp_*", "objects/pack/.tmp-*")


def recover(repo: Repository) -> None:
    """Clear up after a killed writer. It can be run again. The caller holds the write lock."""
    for left in (*repo.private.glob("stage*"), repo.private / "paths", repo.private / "message"):
        with suppress(OSError):  # The git of a killed pass may still be at work in its stage.
            remove(left)
    drafts = list(_drafts(repo))
    with repo.appending():  # A capture that restores a file has a draft too.
        for draft in drafts:
            remove(draft)
    finish_move(repo)
    _remove(repo, *_LOCKS, *_OBJECTS)


def recover_exchange(repo: Repository) -> None:
    """Clear up after a killed fetch. The caller holds the exchange lock."""
    _remove(repo, *_LOCKS, *_OBJECTS, *_PACKS)


def _remove(repo: Repository, *patterns: str) -> None:
    left = [file for pattern in patterns for file in repo.git_dir.glob(pattern) if file.is_file()]
    with suppress(MinneError):  # They are in nobody's way yet, and the owner's git may own them.
        remove_abandoned(repo.root, left)


def _drafts(repo: Repository) -> Iterator[Path]:
    """Yield the files that had not yet been put in place."""
    for top in (repo.root, repo.private, repo.git_dir / "hooks", repo.git_dir / "logs"):
        for folder, inner, names in os.walk(top):
            inner[:] = [name for name in inner if name[0] != "." and name != "node_modules"]
            drafts = (name for name in names if name.startswith(DRAFT_PREFIX))
            yield from (Path(folder, name) for name in drafts)
