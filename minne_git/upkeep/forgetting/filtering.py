"""Writing the new history with git-filter-repo, in a temporary repository.

Run in the memory itself, it would reset the owner's edits and remove their remotes. The temporary
one borrows the memory's objects, so the text is not copied. git-filter-repo keeps global state
and exits on errors, so it gets a process of its own.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import pygit2

from minne_git.errors import MinneError
from minne_git.repo.git import blame_full_disk, run_git
from minne_git.repo.repository import Repository
from minne_git.upkeep.forgetting.history import History

# No commit is dropped and no id is translated, so that every machine arrives at the same ids.
_OPTIONS = (
    *("--force", "--quiet", "--prune-empty=never", "--prune-degenerate=never"),
    *("--preserve-commit-hashes", "--preserve-commit-encoding", "--replace-refs=delete-no-add"),
)


def write_history(repo: Repository, history: History) -> dict[str, str]:
    """Add the new commits to the repository, and return them by old id. No ref moves."""
    parents = {parent for commit in history.changing for parent in history.parents[commit]}
    tips, staying = history.changing - parents, [f"^{c}" for c in parents - history.changing]
    job = {
        "revisions": [*(f"tip-{tip}" for tip in tips), *staying],
        "trees": {commit: _entries(repo, history, commit) for commit in history.changing},
        "messages": {commit: message.hex() for commit, message in history.messages.items()},
    }
    copy, held = repo.private / "stage-history", repo.writing.descriptors
    shutil.rmtree(copy, ignore_errors=True)
    try:
        _borrow(repo, copy, tips)
        _run(copy, job, held)
        rows = (copy / "filter-repo/commit-map").read_text().splitlines()[1:]
        renamed = {row[:40]: row[41:] for row in rows if row[:40] in history.changing}
        wanted = "".join(f"{name}\n" for name in (*map(renamed.get, tips), *staying))
        options = ("--revs", "--local", "-q", str(repo.git_dir / "objects/pack/pack"))
        run_git(copy, "--git-dir=.", "pack-objects", *options, stdin=wanted.encode(), inherit=held)
    finally:
        shutil.rmtree(copy, ignore_errors=True)
    return renamed


def _entries(repo: Repository, history: History, commit: str) -> list[list[str]]:
    """The top folder of the commit's new tree."""
    tree = repo.tree(commit)
    if commit in history.erased:
        tree = tree.with_changes(history.eraser.changes(tree, history.erased[commit]))
    top = repo.git[tree.id].peel(pygit2.Tree)
    return [[(e.raw_name or b"").hex(), str(e.id), f"{e.filemode:06o}"] for e in top]


def _borrow(repo: Repository, copy: Path, tips: set[str]) -> None:
    for folder in ("objects/info", "refs/heads"):
        (copy / folder).mkdir(parents=True)
    (copy / "HEAD").write_text("ref: refs/heads/main\n")
    (copy / "config").write_text("[core]\n\tbare = true\n")
    (copy / "objects/info/alternates").write_bytes(os.fsencode(repo.git_dir / "objects") + b"\n")
    for tip in tips:
        (copy / f"refs/heads/tip-{tip}").write_text(f"{tip}\n")


def _run(copy: Path, job: dict[str, Any], held: tuple[int, ...]) -> None:
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_DIR": ".", "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
    done = subprocess.run(
        [sys.executable, "-P", str(Path(__file__).with_name("filter_process.py")), *_OPTIONS],
        input=json.dumps(job).encode(),
        capture_output=True,
        cwd=copy,
        env=env,
        pass_fds=() if sys.platform == "win32" else held,
    )
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip()[-500:]
        blame_full_disk(copy, reason)
        raise MinneError(
            f"git-filter-repo failed, and history is as it was: {reason}",
            hint="check that the disk has room, and run `git fsck` in the memory",
        )
