"""Opening a draft, with the snapshots as a writer may see them."""

from dataclasses import replace
from itertools import islice

from minne_git.formats.citations import Citation
from minne_git.formats.entries import ARCHIVE, FOLDER, is_entry, is_private
from minne_git.formats.pages import Files
from minne_git.formats.secrets import mask
from minne_git.formats.snapshots import Snapshot
from minne_git.markdown.quoting import without_private
from minne_git.repo.disk import source_files
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.review.declined import recently_declined
from minne_git.search.files import entry_files
from minne_git.writers.draft import Draft

_EARLIER_SNAPSHOTS = 100


def open_draft(
    repo: Repository,
    base: str | Files,
    batch: list[Citation],
    already_read: list[Citation] | None = None,
) -> Draft:
    """`base` is a commit, or files that are not committed yet."""
    sources = Sources(repo)

    def fetch(citation: Citation) -> Snapshot | None:
        snapshot = sources.snapshot(citation)
        return _for_writers(snapshot) if snapshot else None

    def earlier() -> list[Snapshot]:
        latest_first = Ledger(repo).read() if already_read is None else reversed(already_read)
        return list(filter(None, map(fetch, sorted(islice(latest_first, _EARLIER_SNAPSHOTS)))))

    files = repo.tree(base) if isinstance(base, str) else base
    # The folder counts too: an entry is private from the moment that the owner saves it so.
    places = (files, entry_files(repo.root))
    private = {p for place in places for p in place if is_entry(p) and is_private(place[p])}
    return Draft(
        files,
        list(filter(None, map(fetch, batch))),
        has_source=source_files(repo.root),
        fetch=fetch,
        earlier=earlier,
        declined=lambda: recently_declined(repo, {*private, *map(_unarchived, private)}),
        private=private,
    )


def _unarchived(path: str) -> str:
    return path.replace(ARCHIVE, FOLDER)


def _for_writers(snapshot: Snapshot) -> Snapshot:
    # Masked again because other programs write source files too, and mask less.
    text = mask(without_private(snapshot.text))[0]
    return replace(snapshot, text=text, window=mask(without_private(snapshot.window))[0])
