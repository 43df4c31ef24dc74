"""Recognising claims that have moved to an archive, so that they are still decided as one."""

from collections.abc import Iterable

from minne_git.formats.pages import Files, read_page
from minne_git.formats.views import bare, line_key
from minne_git.markdown.document import text_lines
from minne_git.markdown.links import file_stem
from minne_git.pages.wiki import ARCHIVE, archived_stem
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
