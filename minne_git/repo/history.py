"""Which commits hold what is to be forgotten, and what each is to hold instead."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from functools import cache

import pygit2

from minne_git.formats.erasers.eraser import Eraser
from minne_git.formats.pages import Changes
from minne_git.repo.git import run_git
from minne_git.repo.repository import Repository

_ID = re.compile(rb"(?m)^([0-9a-f]{40}) ([0-9a-f]{40}) ")
_SUBMODULE = "160000"


@dataclass
class History:
    """What a forget changes in every branch, tag, stash and reflog, the owner's too."""

    eraser: Eraser
    refs: dict[str, str]  # What each points at, which for a tag may be a tag object.
    clean: Set[str]
    parents: dict[str, list[str]] = field(default_factory=dict)  # Parents come first.
    erased: dict[str, Changes] = field(default_factory=dict)  # By commit, where there is any.
    messages: dict[str, bytes] = field(default_factory=dict)
    changing: set[str] = field(default_factory=set)  # Those, and all that descend from them.

    def first_changed(self, among: set[str]) -> list[str]:
        return sorted(c for c in among if self.changing.isdisjoint(self.parents[c]))

    def changing_below(self, tip: str) -> set[str]:
        found, waiting = set[str](), [tip]
        while waiting:
            if (commit := waiting.pop()) in self.changing and commit not in found:
                found.add(commit)
                waiting += self.parents[commit]
        return found


def read_history(repo: Repository, eraser: Eraser, clean: Set[str] = frozenset()) -> History:
    """Work out which commits change, and how. Nothing is written.

    `clean` are objects that are known to hold nothing to erase.
    """
    history = History(eraser, dict(carried_refs(repo)), clean)
    tips = {commit_of(repo, name) for name in (*history.refs.values(), *_logged(repo))} - {None}
    asked = "".join(f"{tip}\n" for tip in tips).encode()
    options = ("--topo-order", "--reverse", "--parents", "--stdin")
    rows = run_git(repo.root, "--no-replace-objects", "rev-list", *options, stdin=asked)
    for row in rows.split("\n"):
        history.parents[row[:40]] = row.split()[1:]
    _erase_files(repo, history)
    for commit, parents in history.parents.items():
        written = repo.commit(commit).raw_message
        if (message := erased_message(eraser, written)) != written:
            history.messages[commit] = message
        is_changed = commit in history.erased or commit in history.messages
        if is_changed or not history.changing.isdisjoint(parents):
            history.changing.add(commit)
    return history


def erased_message(eraser: Eraser, written: bytes) -> bytes:
    return eraser.message(written.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def commit_of(repo: Repository, name: str) -> str | None:
    found = repo.git.get(name)
    while isinstance(found, pygit2.Tag):
        found = repo.git.get(found.target)
    return str(found.id) if isinstance(found, pygit2.Commit) else None


def carried_refs(repo: Repository) -> Iterator[tuple[str, str]]:
    for name in ("HEAD", *repo.git.references):
        target = repo.git.references[name].target
        is_ledger = name.startswith("refs/minne/") and name.endswith("/ledger")
        if not (isinstance(target, str) or is_ledger or _is_another_worktrees(repo, name)):
            yield name, str(target)


def _is_another_worktrees(repo: Repository, name: str) -> bool:
    """Say whether another worktree is on this branch, which must then not move."""
    short = name.removeprefix("refs/heads/")
    if short in (name, repo.branch, repo.checked_out) or not (repo.git_dir / "worktrees").exists():
        return False
    return bool(repo.git.branches.local[short].is_checked_out())


def _logged(repo: Repository) -> set[str]:
    logs = (log for log in (repo.git_dir / "logs").rglob("*") if log.is_file())
    return {
        name.decode() for log in logs for pair in _ID.findall(log.read_bytes()) for name in pair
    }


def _erase_files(repo: Repository, history: History) -> None:
    """Work out each commit's erased files from its first parent's, reading each blob once."""
    known: dict[tuple[str, str], Changes] = {}
    erased_path = cache(history.eraser.path)

    def erased(path: str, blob: str) -> Changes:
        if blob in history.clean and erased_path(path) == path:
            return {}
        if (path, blob) not in known:
            known[path, blob] = history.eraser.erased(path, repo.git[blob].read_raw())
        return known[path, blob]

    differences = _differences(repo, history.parents)
    by_commit: dict[str, Changes] = {}
    for commit, parents in history.parents.items():
        files = by_commit[parents[0]] if parents else {}
        for path, blob in differences.get(commit, ()):
            now = erased(path, blob) if blob else {}
            if now or path in files:
                files = {p: data for p, data in files.items() if p != path} | now
        by_commit[commit] = files
        if files and history.eraser.without_spared(repo.tree(commit), files):
            history.erased[commit] = files


def _differences(
    repo: Repository, parents: dict[str, list[str]]
) -> dict[str, list[tuple[str, str | None]]]:
    asked = "".join(" ".join([commit, *own[:1]]) + "\n" for commit, own in parents.items())
    options = ("--stdin", "-r", "-z", "--root", "--no-renames", "--no-abbrev")
    output = run_git(repo.root, "--no-replace-objects", "diff-tree", *options, stdin=asked.encode())
    fields, commit = iter(output.split("\0")), ""
    found: dict[str, list[tuple[str, str | None]]] = {}
    for row in fields:
        if row.startswith(":"):
            _, mode, _, blob, status = row.split()
            is_a_file = status != "D" and mode != _SUBMODULE
            found.setdefault(commit, []).append((next(fields), blob if is_a_file else None))
        else:
            commit = row.strip()
    return found
