"""Recognising claims that have moved to another page, so that each is still decided as one."""

from collections.abc import Iterable

from minne_git.formats.citations import cited_in
from minne_git.formats.claims import identity_of, ticked, unticked
from minne_git.formats.edits import without_lines
from minne_git.formats.pages import Files, Overlay, is_page, read_page
from minne_git.formats.views import Bare, bare, line_key
from minne_git.markdown import frontmatter
from minne_git.markdown.document import text_lines
from minne_git.markdown.links import file_stem
from minne_git.pages.wiki import ARCHIVE, Wiki, archived_stem
from minne_git.text.encoding import decode
from minne_git.text.folding import caseless


def archive_moves(before: Files, after: Files, paths: Iterable[str]) -> dict[str, list[str]]:
    """Map each page that only moves lines to its archives, to those archives."""
    changed, moves = list(paths), {}
    archives = {path: read_page(after.get(path)) for path in changed if path.startswith(ARCHIVE)}
    for path in changed if archives else ():
        stem = caseless(file_stem(path))
        own = [name for name, page in archives.items() if page and archived_stem(page) == stem]
        if own and _lines(before, [path, *own]) == _lines(after, [path, *own]):
            moves[path] = own
    return moves


def _lines(files: Files, paths: list[str]) -> list[str]:
    pages = filter(None, (read_page(bare(files.get(path))) for path in paths))
    return sorted(line_key(line) for page in pages for line in text_lines(page.body))


def pages_left(old: Files, new: Files, paths: list[str]) -> set[str]:
    """Return the pages from which a change moves a claim to another."""
    gone = {path: _only_in(old, new, path) for path in paths}
    if not any(gone.values()):
        return set()
    added = {claim for path in paths for claim in _only_in(new, old, path)}
    return {path for path in paths if gone[path] & added}


def follow_moved_claims(
    result: Overlay, old: Files, new: Files, paths: list[str], *, is_undoing: bool
) -> list[str]:
    """Where a change removes claims that have moved since, remove them where they are now.

    Undoing a move does not bring back a claim that has gone since. Return the pages that changed.
    """
    current, missing = Bare(result.base), set[str]()
    for path in paths:
        if gone := _only_in(old, new, path):
            missing |= gone - _claims(current, path).keys()
    if not missing:
        return []
    moving = {claim for path in paths for claim in _only_in(new, old, path)}
    changed = []
    for subject in Wiki(result).mentioning(*cited_in(" ".join(missing))):
        path, standing = subject.path, _claims(Bare(result), subject.path)
        unwanted = missing - moving - _claims(old, path).keys()
        if is_undoing:
            unwanted |= (missing & moving) - _claims(current, path).keys()
        if lines := {line_key(standing[claim]) for claim in unwanted & standing.keys()}:
            block, body = frontmatter.split(decode(Bare(result)[path]))
            result.put_text(path, block + without_lines(body, lines))
            changed.append(path)
    return changed


def keep_ticks(result: Overlay, paths: list[str]) -> None:
    """Where an action that was ticked has moved to another of these pages, tick it there."""
    before = (line for path in paths for line in _cited_lines(Bare(result.base), path))
    done = {identity_of(line) for line in before if unticked(line) != line}
    for path in paths if done else ():
        arrived = _cited_lines(Bare(result), path) - _cited_lines(Bare(result.base), path)
        for line in (line for line in arrived if identity_of(line) in done):
            result.put_text(path, decode(Bare(result)[path]).replace(line, ticked(line)))


def _claims(files: Files, path: str) -> dict[str, str]:
    """Return the cited lines of a bare page, by their identity."""
    return {identity_of(line): line for line in _cited_lines(files, path)}


def _only_in(files: Files, others: Files, path: str) -> set[str]:
    lines, other_lines = _cited_lines(files, path), _cited_lines(others, path)
    if lines <= other_lines:
        return set()
    return set(map(identity_of, lines - other_lines)) - set(map(identity_of, other_lines - lines))


def _cited_lines(files: Files, path: str) -> set[str]:
    page = read_page(files.get(path)) if is_page(path) else None
    return {line for line in page.body.split("\n") if "`sources/" in line} if page else set()
