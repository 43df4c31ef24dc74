"""Clearing up after a command that was killed, or ran out of disk, while it held the write lock.

Refs and the ledger need none of this: `Sources.catch_up` and `settle` read them as they are.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.repo.abandoned import remove_abandoned
from minne_git.repo.disk import DRAFT_PREFIX
from minne_git.repo.moving import finish_move
from minne_git.repo.repository import Repository

_OWN_REFS = ("refs/minne", "refs/captures", "refs/decided", "refs/heads/proposal")


def recover(repo: Repository) -> None:
    """Safe to run at any time, and again if it is cut short. The caller holds the write lock."""
    for stage in repo.private.glob("stage*"):
        shutil.rmtree(stage, ignore_errors=True)
    for file in (*_drafts(repo), repo.private / "paths", repo.private / "message"):
        file.unlink(missing_ok=True)
    finish_move(repo)
    locks = [lock for refs in _OWN_REFS for lock in (repo.git_dir / refs).rglob("*.lock")]
    locks += [repo.git_dir / name for name in ("packed-refs.lock", "packed-refs.new")]
    # Half-written objects hold text, where no expiry would look for it.
    objects = repo.git_dir / "objects"
    unfinished = [*objects.glob("tmp_obj*"), *objects.glob("??/tmp_obj*")]
    with suppress(MinneError):  # They are in nobody's way yet, and the owner's git may own them.
        remove_abandoned(repo.root, [*locks, *unfinished])


def _drafts(repo: Repository) -> Iterator[Path]:
    """What `replace_file` had not yet put in place."""
    for top in (repo.root, repo.private, repo.git_dir / "hooks"):
        for folder, inner, names in os.walk(top):
            inner[:] = [name for name in inner if name[0] != "." and name != "node_modules"]
            drafts = (name for name in names if name.startswith(DRAFT_PREFIX))
            yield from (Path(folder, name) for name in drafts)
