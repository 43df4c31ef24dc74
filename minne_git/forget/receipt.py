"""What a forget is about to do, and what it cannot reach."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from minne_git.forget.files import WholeFolder, in_memory
from minne_git.formats.citations import Citation, is_source
from minne_git.formats.claims import parse_claim
from minne_git.formats.erasers.eraser import Eraser, exact_text
from minne_git.formats.erasers.phrases import TELLING, letters_of, plain_letters, telling_sentences
from minne_git.formats.pages import INDEX, LOG, Changes, Files, Overlay
from minne_git.formats.secrets import MASK
from minne_git.formats.snapshots import Snapshot, parse_source
from minne_git.markdown import frontmatter
from minne_git.markdown.document import unwrapped
from minne_git.proposals.record import BRANCHES
from minne_git.repo.history import History, commit_of
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.sources import CAPTURES
from minne_git.repo.tombstones import Tombstone
from minne_git.search.query import MAX_TERMS, Term
from minne_git.text.encoding import decode_damaged
from minne_git.text.strings import count, listing
from minne_git.text.words import searchable, stem, words_in

_OWNERS_REFS = ("refs/heads/", "refs/tags/", "refs/stash")


_PARTLY_MASKED = re.compile(rf"\b[^\W_]{{1,20}}{MASK}\w{{0,20}}|{MASK}[^\W_]{{1,20}}\b")


@dataclass(frozen=True)
class Line:
    path: str
    old: str
    new: str | None  # None if the line goes.


@dataclass(frozen=True)
class Receipt:
    """What a forget does. Only a preview has `lines` and old file names, which show the text."""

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
    choices: int = 0  # Choices in a review that are cleared, because they hold it.
    similar: tuple[str, ...] = ()  # Files with some of the same words, which stay.
    unread: tuple[str, ...] = ()  # Where the scan cannot tell, as in a PDF or a picture.
    longer_words: tuple[str, ...] = ()  # In a preview: those that it is only a part of.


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
    texts = [text] if text else [snapshot.text for snapshot in snapshots]
    lines = tuple(line for path in notes for line in _lines(path, folder[path], notes[path]))
    similar = {*_similar_files(texts, text or "", remaining), *_paraphrasing(lines)}
    copies = sorted(map(eraser.path, similar))
    return Receipt(
        erased=False,
        snapshots=tuple(
            sorted({*(str(s.citation) for s in snapshots), *tombstone.snapshots}, key=_order)
        ),
        files=tuple(path for path, data in notes.items() if data is not None),
        removed_pages=sum(data is None for data in notes.values()),
        lines=lines,
        commits=len(on_main),
        proposals=tuple(n.removeprefix(BRANCHES) for n in moving if n.startswith(BRANCHES)),
        carried=tuple(name.split("/", 2)[-1] for name in moving if _is_the_owners(repo, name)),
        elsewhere=len(history.changing - on_main),
        out_of_reach=tuple(_out_of_reach(repo, eraser, history, copies)),
        similar=tuple(copies),
        longer_words=tuple(
            sorted(set(_longer_words(map(folder.__getitem__, erased), erased.values())))
        ),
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
    """Yield the lines of a page's body that change or go."""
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
    if links := [os.path.relpath(f, repo.root) for f in in_memory(repo.root) if f.is_symlink()]:
        yield f"Links are not followed: {listing(links)}."
    trees = (repo.tree(tip) for name, tip in history.refs.items() if name.startswith(CAPTURES))
    apps = {path.rpartition("/")[2][5:-3] for tree in trees for path in tree}
    if any(eraser.holds(app.encode()) for app in apps):
        yield "It is also an app's name, which stays in the names of source files and in citations."
    if copies:
        yield (
            f"Some of the same words, or a paraphrase, are in {count(len(copies), 'other file')}: "
            f"{listing(copies)}. Give `minne forget --text` the words as they stand there."
        )
    yield (
        "The originals that you imported, your backups and exports, and whatever a hosted model "
        "was sent."
    )


def _similar_files(texts: Iterable[str], phrase: str, files: Files) -> Iterator[str]:
    """Yield the files with a sentence of these texts, or with much of the phrase.

    That is its start, its end, or a form that search finds too, such as a plural.
    """
    sentences = {sentence for text in texts for sentence in telling_sentences(unwrapped(text))}
    sentences -= {letters := letters_of(phrase)}  # That is erased, and looking for it is slow.
    ends = (letters[:TELLING], letters[-TELLING:]) if len(letters) > TELLING else ()
    term = Term(tuple(words_in(phrase)[:MAX_TERMS]), required=True)
    # Every form of a word begins with its stem, but for the stem's last letter.
    signs = (*ends, letters_of(max(map(stem, term.words), key=len, default="")[:-1]))
    for path in (path for path in files if path.endswith(".md") and (sentences or term.words)):
        plain = None if sentences else plain_letters(files[path])
        if plain is not None and not any(sign in plain for sign in signs):
            continue
        text = decode_damaged(files[path])
        has_a_sentence = sentences and not sentences.isdisjoint(telling_sentences(text))
        has_an_end = ends and any(map(letters_of(text).__contains__, ends))
        if has_a_sentence or has_an_end or (term.words and term.spans(" " + searchable(text))):
            yield path


def _longer_words(old: Iterable[bytes], new: Iterable[bytes | None]) -> Iterator[str]:
    """Yield the words that lose only a part, such as `▮▮▮i` for martini."""
    for was, now in zip(old, new, strict=True):
        words = [set(_PARTLY_MASKED.findall(decode_damaged(data or b""))) for data in (was, now)]
        yield from words[1] - words[0]


def _paraphrasing(lines: Iterable[Line]) -> Iterator[str]:
    """Yield the pages on which a model's sentence stays, and its supporting words are masked."""
    for line in lines:
        old, new = parse_claim(line.old), parse_claim(line.new or "")
        if old and new and old.words != new.words and old.text == new.text:
            yield line.path
