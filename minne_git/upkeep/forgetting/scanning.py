"""Looking for what was forgotten in every file and every git object, trusting nothing."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from minne_git.formats.erasing.eraser import Eraser
from minne_git.formats.erasing.phrase import squeezed
from minne_git.formats.pages import Files
from minne_git.markdown.document import unwrapped
from minne_git.repo.garbage import all_objects, reachable, read_stored
from minne_git.repo.ledger import REF
from minne_git.repo.repository import Repository
from minne_git.search.query import MAX_TERMS, Term
from minne_git.text.encoding import decode_damaged
from minne_git.text.sentences import sentences_in
from minne_git.text.strings import count
from minne_git.text.words import searchable, words_in
from minne_git.upkeep.forgetting.files import in_memory, walk

_CHUNK, _OVERLAP = 16_000_000, 500_000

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
    left += (f"the name of {ref}" for ref in repo.refs("") if _names(ref, eraser))
    # The ledger is numbers and hashes, in which a short number would turn up by chance.
    objects = all_objects(repo) - reachable(repo, REF)
    stored = ((name, read_stored(repo, name)) for name in objects)
    if kept := sorted(name for name, found in stored if found and eraser.holds(found.words)):
        left.append(
            f"{count(len(kept), 'git object')} that a file above, another worktree or an author's "
            f"name keeps; `git log --all --find-object={kept[0][:12]}` shows one"
        )
    return Scan(len(files), len(objects), tuple(left))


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
