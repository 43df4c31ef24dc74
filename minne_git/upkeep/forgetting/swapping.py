"""Moving everything that names an old commit to its new one. Each step can be run again."""

import re

import pygit2
from pygit2.enums import ObjectType

from minne_git.errors import MinneError
from minne_git.formats.erasing.eraser import Eraser
from minne_git.repo.disk import replace_file
from minne_git.repo.moving import moving_main
from minne_git.repo.repository import Repository
from minne_git.repo.sources import CAPTURES, INCOMING
from minne_git.repo.tree import Tree
from minne_git.upkeep.forgetting.history import History, carried_refs, commit_of, erased_message

_SIGNATURE = re.compile(rb"(?ms)^-----BEGIN \w+ (?:SIGNATURE|MESSAGE)-----.*")
_PATHS_A_CALL = 200


def swap_refs(repo: Repository, history: History, renamed: dict[str, str]) -> bool:
    """False if the owner has built on the old history meanwhile, which takes another round."""
    eraser, now = history.eraser, dict(carried_refs(repo))
    for name, old in history.refs.items():
        new = _retagged(repo, old, renamed, eraser)
        if new != old and repo.ref(name) == old:
            is_emptied = name.startswith((CAPTURES, INCOMING)) and not repo.tree(new).names()
            repo.set_ref(name, None if is_emptied else new)
    for log in [log for log in (repo.git_dir / "logs").rglob("*") if log.is_file()]:
        written = log.read_bytes()
        kept = b"".join(_log_line(line, renamed, eraser) for line in written.splitlines(True))
        if kept != written:
            replace_file(log, kept)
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


def swap_staged(repo: Repository, eraser: Eraser) -> None:
    """What the owner has staged stays staged."""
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


def _log_line(line: bytes, renamed: dict[str, str], eraser: Eraser) -> bytes:
    was = line[:40].decode(errors="replace"), line[41:81].decode(errors="replace")
    old, new = (renamed.get(commit, commit) for commit in was)
    if old == new and was[0] != was[1]:  # The swap's own entry, which would be one stash more.
        return b""
    who, tab, message = line[81:].partition(b"\t")
    return f"{old} {new}".encode() + who + tab + erased_message(eraser, message)
