"""Writing a history without what was forgotten, and moving every ref to it.

git-filter-repo runs in a temporary repository that borrows the memory's objects. In the memory
itself, it would reset the owner's edits and remove their remotes. Each step can be run again.
"""

import json
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import pygit2
from pygit2.enums import ObjectType

from minne_git.errors import MinneError
from minne_git.formats.erasers.eraser import Eraser
from minne_git.repo.disk import remove
from minne_git.repo.git import raise_if_disk_full, run_git
from minne_git.repo.history import History, carried_refs, commit_of, erased_message
from minne_git.repo.main_branch import moving_main
from minne_git.repo.repository import Repository
from minne_git.repo.shared_files import edit_file
from minne_git.repo.sources import CAPTURES, INCOMING
from minne_git.repo.tree import Tree

# No commit is dropped and no id is translated, so that every machine arrives at the same ids.
_OPTIONS = (
    *("--force", "--quiet", "--prune-empty=never", "--prune-degenerate=never"),
    *("--preserve-commit-hashes", "--preserve-commit-encoding", "--replace-refs=delete-no-add"),
)

_SIGNATURE = re.compile(rb"(?ms)^-----BEGIN \w+ (?:SIGNATURE|MESSAGE)-----.*")
_PATHS_A_CALL = 200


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
    remove(copy)
    try:
        _make_borrowing_copy(repo, copy, tips)
        _run(copy, job, held)
        rows = (copy / "filter-repo/commit-map").read_text().splitlines()[1:]
        renamed = {row[:40]: row[41:] for row in rows if row[:40] in history.changing}
        wanted = "".join(f"{name}\n" for name in (*map(renamed.get, tips), *staying))
        options = ("--revs", "--local", "-q", str(repo.git_dir / "objects/pack/pack"))
        run_git(copy, "--git-dir=.", "pack-objects", *options, stdin=wanted.encode(), inherit=held)
    finally:
        remove(copy)
    return renamed


def _entries(repo: Repository, history: History, commit: str) -> list[list[str]]:
    """Return the entries at the top of the commit's new tree."""
    tree = repo.tree(commit)
    if commit in history.erased:
        tree = tree.with_changes(history.eraser.changes(tree, history.erased[commit]))
    top = repo.git[tree.id].peel(pygit2.Tree)
    return [[(e.raw_name or b"").hex(), str(e.id), f"{e.filemode:06o}"] for e in top]


def _make_borrowing_copy(repo: Repository, copy: Path, tips: set[str]) -> None:
    for folder in ("objects/info", "refs/heads"):
        (copy / folder).mkdir(parents=True)
    (copy / "HEAD").write_bytes(b"ref: refs/heads/main\n")
    (copy / "config").write_bytes(b"[core]\n\tbare = true\n")
    (copy / "objects/info/alternates").write_bytes(os.fsencode(repo.git_dir / "objects") + b"\n")
    for tip in tips:
        (copy / f"refs/heads/tip-{tip}").write_bytes(f"{tip}\n".encode())


def _run(copy: Path, job: dict[str, Any], held: tuple[int, ...]) -> None:
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_DIR": ".", "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": "/dev/null"}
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
        raise_if_disk_full(copy, reason)
        raise MinneError(
            f"git-filter-repo failed, and history is as it was: {reason}",
            hint="check that the disk has room, and run `git fsck` in the memory",
        )


def move_refs(repo: Repository, history: History, renamed: dict[str, str]) -> bool:
    """Move refs and reflogs to the new commits.

    Return False if the owner has built on the old history meanwhile, which takes another round.
    """
    eraser, now = history.eraser, dict(carried_refs(repo))
    for name, old in history.refs.items():
        new = _retagged(repo, old, renamed, eraser)
        if new != old and repo.ref(name) == old:
            is_emptied = name.startswith((CAPTURES, INCOMING)) and not repo.tree(new).names()
            with repo.appending():  # A capture may be restoring a file from the old commit.
                repo.set_ref(name, None if is_emptied else new)
    for log in [log for log in (repo.git_dir / "logs").rglob("*") if log.is_file()]:
        edit_file(log, partial(_erased_log, renamed, eraser))
    moved = (commit_of(repo, tip) for name, tip in now.items() if tip != history.refs.get(name))
    first = history.first_changed(history.changing)
    return not any(repo.contains(tip, old) for tip in filter(None, moved) for old in first)


def staged_tree(repo: Repository) -> Tree:
    index = repo.git.index
    index.read()
    if index.conflicts:
        raise MinneError(
            "git has a conflict open in the memory", hint="resolve it (`git status` shows where)"
        )
    return repo.trees.of(index.write_tree())


def erase_in_index(repo: Repository, eraser: Eraser) -> None:
    """Erase from git's index. What the owner has staged stays staged."""
    before = staged_tree(repo)
    changes = eraser.changes(before, eraser.erased_in(before))
    index, arguments = repo.git.index, list[tuple[str, ...]]()
    for path, data in changes.items():
        if data is None:
            arguments.append(("--force-remove", f"./{path}", "--no-force-remove"))
        else:
            mode = index[path].mode if path in index else 0o100644
            arguments.append(("--cacheinfo", f"{mode:o},{repo.git.create_blob(data)},{path}"))
    with moving_main(repo) as git:
        for start in range(0, len(arguments), _PATHS_A_CALL):
            chunk = arguments[start : start + _PATHS_A_CALL]
            git("update-index", "--add", *(word for words in chunk for word in words))
        git("update-index", "-q", "--clear-resolve-undo", "--refresh")
        git("write-tree")  # The index remembers trees too, with their names.


def _retagged(repo: Repository, name: str, renamed: dict[str, str], eraser: Eraser) -> str:
    tag = repo.git.get(name)
    if not isinstance(tag, pygit2.Tag):
        return renamed.get(name, name)
    header, gap, message = tag.read_raw().partition(b"\n\n")
    old, new = str(tag.target), _retagged(repo, str(tag.target), renamed, eraser)
    if (new, erased := erased_message(eraser, message)) == (old, message):
        return name
    data = header.replace(old.encode(), new.encode()) + gap + _SIGNATURE.sub(b"", erased)
    return str(repo.git.odb.write(ObjectType.TAG, data))


def _erased_log(renamed: dict[str, str], eraser: Eraser, log: bytes | None) -> bytes | None:
    return log and b"".join(_log_line(line, renamed, eraser) for line in log.splitlines(True))


def _log_line(line: bytes, renamed: dict[str, str], eraser: Eraser) -> bytes:
    was = line[:40].decode(errors="replace"), line[41:81].decode(errors="replace")
    old, new = (renamed.get(commit, commit) for commit in was)
    if old == new and was[0] != was[1]:  # The swap's own entry, which would be one stash more.
        return b""
    who, tab, message = line[81:].partition(b"\t")
    return f"{old} {new}".encode() + who + tab + erased_message(eraser, message)
