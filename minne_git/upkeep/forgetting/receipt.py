"""What a forget is about to do, or has done."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from minne_git.formats.citations import Citation, is_source
from minne_git.formats.erasing.eraser import Eraser, exact_text
from minne_git.formats.overlay import Overlay
from minne_git.formats.pages import INDEX, LOG, Changes, Files
from minne_git.formats.snapshots import Snapshot, parse_source
from minne_git.markdown import frontmatter
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.sources import CAPTURES
from minne_git.repo.tombstones import Tombstone
from minne_git.review.proposal import BRANCHES
from minne_git.text.strings import count, listing
from minne_git.upkeep.forgetting.files import WholeFolder, walk
from minne_git.upkeep.forgetting.history import History, commit_of
from minne_git.upkeep.forgetting.scanning import echoes, other_forms

_OWNERS_REFS = ("refs/heads/", "refs/tags/", "refs/stash")


@dataclass(frozen=True)
class Line:
    path: str
    old: str
    new: str | None  # None if the line goes.


@dataclass(frozen=True)
class Receipt:
    """Only a preview has `lines`, and the names that files had, since they show the text."""

    erased: bool
    snapshots: tuple[str, ...]
    files: tuple[str, ...]  # Other than sources, and than those that go altogether.
    removed_pages: int
    lines: tuple[Line, ...]
    commits: int  # How many of main's get a new id.
    proposals: tuple[str, ...]
    carried: tuple[str, ...]  # The owner's branches, tags and stash, which are rewritten too.
    elsewhere: int  # Other commits, such as captures and rejected proposals.
    out_of_reach: tuple[str, ...]
    deleted_objects: int = 0
    scanned_files: int = 0
    scanned_objects: int = 0
    left: tuple[str, ...] = ()  # Where the scan still found it on this machine.


def preview(repo: Repository, tombstone: Tombstone, history: History, text: str | None) -> Receipt:
    eraser, folder = history.eraser, WholeFolder(repo.root)
    erased = eraser.erased_in(folder)
    notes = {path: data for path, data in erased.items() if not is_source(path)}
    snapshots = list(_snapshots(folder, erased))
    on_main = history.changing_below(repo.main)
    moving = [
        name for name, tip in history.refs.items() if commit_of(repo, tip) in history.changing
    ]
    remaining = Overlay(folder, eraser.changes(folder, erased))
    if text:
        copies = other_forms(text, remaining)
    else:
        copies = echoes([snapshot.text for snapshot in snapshots], remaining)
    return Receipt(
        erased=False,
        snapshots=tuple(
            sorted({*(str(s.citation) for s in snapshots), *tombstone.snapshots}, key=_order)
        ),
        files=tuple(path for path, data in notes.items() if data is not None),
        removed_pages=sum(data is None for data in notes.values()),
        lines=tuple(line for path in notes for line in _lines(path, folder[path], notes[path])),
        commits=len(on_main),
        proposals=tuple(n.removeprefix(BRANCHES) for n in moving if n.startswith(BRANCHES)),
        carried=tuple(name.split("/", 2)[-1] for name in moving if _is_the_owners(repo, name)),
        elsewhere=len(history.changing - on_main),
        out_of_reach=tuple(_out_of_reach(repo, eraser, history, copies)),
    )


def _order(citation: str) -> Citation:
    return Citation.parse(citation) or Citation(citation, 0)


def _is_the_owners(repo: Repository, name: str) -> bool:
    is_ours = name.startswith(BRANCHES) or name == f"refs/heads/{repo.branch}"
    return name.startswith(_OWNERS_REFS) and not is_ours


def _snapshots(folder: Files, erased: Changes) -> Iterator[Snapshot]:
    for path in filter(is_source, erased):
        now = parse_source(path, erased[path] or b"").snapshots
        for number, was in parse_source(path, folder[path]).snapshots.items():
            if number not in now or _content(now[number]) != _content(was):
                yield was


def _content(snapshot: Snapshot) -> tuple[str | None, ...]:
    return snapshot.app, snapshot.window, snapshot.url, snapshot.page, snapshot.text


def _lines(path: str, old: bytes, new: bytes | None) -> Iterator[Line]:
    """Those of the body. The index, the log and the frontmatter only follow them."""
    was, now = ((exact_text(data) or "").splitlines() for data in (old, new or b""))
    start = frontmatter.split("\n".join(was))[0].count("\n")
    opcodes = SequenceMatcher(None, was, now).get_opcodes() if path not in (INDEX, LOG) else []
    for tag, first, end, new_first, new_end in opcodes:
        is_reworded = end - first == new_end - new_first
        for at in range(max(first, start), end) if tag != "equal" else ():
            if was[at].strip():
                yield Line(path, was[at], now[new_first + at - first] if is_reworded else None)


def _out_of_reach(
    repo: Repository, eraser: Eraser, history: History, copies: list[str]
) -> Iterator[str]:
    for name, url in repo.remotes().items():
        address = re.sub(r"://[^/@]*@", "://", url)
        yield (
            f"The remote {name} ({address}) has whatever was pushed to it. `minne push` "
            "replaces what Minne pushed, but no branch or tag of your own, and its host may keep "
            "old objects, forks and backups."
        )
    if others := [name for name in Ledger(repo).devices() if name != repo.device]:
        yield f"Other machines ({listing(others, 8)}) erase it when they next pull."
    for folder in repo.worktrees():
        yield f"The worktree {folder} is left as it is."
    if links := [str(f.relative_to(repo.root)) for f in walk(repo.root) if f.is_symlink()]:
        yield f"Links are not followed: {listing(links)}."
    trees = (repo.tree(tip) for name, tip in history.refs.items() if name.startswith(CAPTURES))
    apps = {path.rpartition("/")[2][5:-3] for tree in trees for path in tree}
    if any(eraser.holds(app.encode()) for app in apps):
        yield "It is also an app's name, which stays in the names of source files and in citations."
    if copies:
        yield (
            f"Some of the same words are in {count(len(copies), 'other file')}: "
            f"{listing(copies)}. `minne forget --text` erases words wherever they are."
        )
    yield (
        "The originals that you imported, your backups and exports, and whatever a hosted model "
        "was sent."
    )
