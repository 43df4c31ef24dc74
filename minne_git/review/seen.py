"""What the owner was last shown of each proposal, so that a decision is about exactly that."""

from contextlib import suppress

from minne_git.errors import MinneError
from minne_git.repo.repository import Repository
from minne_git.repo.state import load_state, save_state
from minne_git.review.claims import digest
from minne_git.review.proposal import BRANCHES, Record


def changed_since_shown(record: Record) -> MinneError:
    return MinneError(
        f"proposal {record.id} has changed since it was shown to you",
        hint=f"look again with `minne proposals show {record.id}`",
    )


class Seen:
    """The caller holds the write lock."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._file = repo.private / "seen.json"
        self._digests = load_state(self._file, str)

    def remember(self, records: list[Record]) -> None:
        self._digests.update((r.id, digest(*r.trees(self._repo))) for r in records if r.is_open)
        self._save()

    def forget(self, record: Record) -> None:
        if self._digests.pop(record.id, None):
            self._save()

    def require_unchanged(self, record: Record) -> None:
        shown = self._digests.get(record.id)
        if shown is not None and shown != digest(*record.trees(self._repo)):
            raise changed_since_shown(record)

    def _save(self) -> None:
        still_open = {
            i: value for i, value in self._digests.items() if self._repo.ref(BRANCHES + i)
        }
        # A proposal can be shown on a full or read-only disk, where none can be decided.
        with suppress(OSError):
            save_state(self._file, still_open)
