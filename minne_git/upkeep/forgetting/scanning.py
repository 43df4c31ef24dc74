"""Looking for what was forgotten in every file and every git object, trusting nothing."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pygit2

from minne_git.formats.erasing.eraser import Eraser
from minne_git.formats.erasing.phrase import squeezed
from minne_git.formats.pages import Files
from minne_git.markdown.document import unwrapped
from minne_git.repo.garbage import all_objects, reachable
from minne_git.repo.ledger import REF
from minne_git.repo.repository import Repository
from minne_git.search.query import MAX_TERMS, Term
from minne_git.text.encoding import decode_damaged
from minne_git.text.sentences import sentences_in
from minne_git.text.strings import count
from minne_git.text.words import searchable, words_in
from minne_git.upkeep.forgetting.files import in_memory, walk

_CHUNK, _OVERLAP = 16_000_000, 500_000
_A_SOURCES_NAME = re.compile(r"\d{4}-\d\d-\d\d|\d{4}-[^/]+\.md")

_TELLING = 24  # Letters. A shorter sentence is as likely to be a coincidence as a copy.


@dataclass(frozen=True)
class Scan:
    files: int
    objects: int
    left: tuple[str, ...]  # Where it still is.


def scan(repo: Repository, state_folder: Path, eraser: Eraser) -> Scan:
    in_git = (f for f in walk(repo.git_dir, skipped="objects") if f.suffix != ".sample")
    places = {*in_memory(repo.root), *in_git, *walk(state_folder)}
    files = sorted(file for file in places if file.is_file() and not file.is_symlink())
    left = [f"{_shown(repo, file)}: {why}" for file in files if (why := _verdict(file, eraser))]
    left += (f"the name of {ref}" for ref in repo.git.references if _names(ref, eraser))
    # The ledger is numbers and hashes, in which a short number would turn up by chance.
    objects = all_objects(repo) - reachable(repo, REF)
    holding = (found for name in objects if (found := repo.git.get(name)) is not None)
    if kept := sorted(str(found.id) for found in holding if object_holds(found, eraser)):
        left.append(
            f"{count(len(kept), 'git object')} that a file above, another worktree or an author's "
            f"name keeps; `git log --all --find-object={kept[0][:12]}` shows one"
        )
    return Scan(len(files), len(objects), tuple(left))


def object_holds(found: pygit2.Object, eraser: Eraser) -> bool:
    if isinstance(found, pygit2.Tree):
        names = (str(entry.name) for entry in found)
        text = "\n\n".join(name for name in names if not _A_SOURCES_NAME.fullmatch(name))
        return eraser.holds(text.encode(errors="surrogateescape"))
    if isinstance(found, pygit2.Commit):
        people = (
            part for p in (found.author, found.committer) for part in (p.raw_name, p.raw_email)
        )
        return eraser.holds(b"\n\n".join([found.raw_message, *people]))
    return eraser.holds(found.read_raw())


def echoes(texts: Iterable[str], files: Files) -> list[str]:
    """Files that have a sentence of one of these texts, word for word."""
    wanted = {sentence for text in texts for sentence in _sentences(unwrapped(text))}
    notes = (path for path in files if wanted and path.endswith(".md"))
    return [p for p in notes if not wanted.isdisjoint(_sentences(decode_damaged(files[p])))]


def _sentences(text: str) -> Iterator[bytes]:
    """Yield the letters of each long sentence. A quote on a page counts as a sentence."""
    for sentence in sentences_in(re.sub("[“”]", "\n", text)):
        if len(letters := squeezed(sentence)) >= _TELLING:
            yield letters


def _verdict(file: Path, eraser: Eraser) -> str | None:
    try:
        with suppress(FileNotFoundError), file.open("rb") as opened:
            data = b""
            while more := opened.read(_CHUNK):
                if eraser.holds(data := data[-_OVERLAP:] + more):
                    return "Minne does not edit such a file, so edit or delete it yourself"
    except OSError as error:
        return f"it could not be read ({error.strerror})"
    return None


def _names(ref: str, eraser: Eraser) -> bool:
    is_ours = (
        ref.startswith(("refs/captures/", "refs/minne/", "refs/decided/")) or "/proposal/" in ref
    )
    return not is_ours and eraser.holds(ref.split("/", 2)[-1].encode(errors="replace"))


def _shown(repo: Repository, file: Path) -> Path:
    return file.relative_to(repo.root) if file.is_relative_to(repo.root) else file


def other_forms(phrase: str, files: Files) -> list[str]:
    """Return the files in which search finds the phrase in another form, such as a plural."""
    term = Term(tuple(words_in(phrase)[:MAX_TERMS]), required=True)
    notes = (path for path in files if term.words and path.endswith(".md"))
    return [path for path in notes if term.spans(" " + searchable(decode_damaged(files[path])))]
