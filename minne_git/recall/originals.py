"""Pages and snapshots as they are stored, private spans included. Never for a model or a client."""

from minne_git.errors import MinneError
from minne_git.formats.citations import Citation
from minne_git.formats.pages import is_hidden
from minne_git.formats.snapshots import Snapshot
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.search.files import MAX_FILE_BYTES, is_inside, read_file
from minne_git.text.encoding import decode


def page_text(repo: Repository, path: str) -> str:
    is_named = path.lower().endswith(".md") and not path.startswith(("/", "sources/"))
    if not (is_named and not is_hidden(path) and _size(repo, path) is not None):
        raise MinneError(
            f"there is no page `{path[:200]}`", hint="it may have been renamed, so search for it"
        )
    try:
        return decode(read_file(repo.root / path))
    except MinneError as error:
        raise MinneError(f"cannot show {path}: {error}", hint=error.hint) from None


def snapshot(repo: Repository, name: str) -> Snapshot:
    citation = Citation.given(name)
    found = Sources(repo).snapshot(citation) if is_readable(repo, citation.path) else None
    if found is None:
        raise MinneError(
            f"the snapshot `{citation}` is not here",
            hint="it may have expired or been forgotten, or be on another machine",
        )
    return found


def is_readable(repo: Repository, path: str) -> bool:
    """A source that is not in the folder may still be in git."""
    try:
        return is_inside(repo.root, path) and (_size(repo, path) or 0) <= MAX_FILE_BYTES
    except ValueError:
        return False


def _size(repo: Repository, path: str) -> int | None:
    file = repo.root / path
    try:
        return file.stat().st_size if is_inside(repo.root, path) and file.is_file() else None
    except (OSError, ValueError):
        return None
