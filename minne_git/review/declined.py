"""What the owner turned down, and why."""

from collections.abc import Collection, Container, Iterable
from itertools import islice
from pathlib import Path

from minne_git.formats.citations import without_citations
from minne_git.formats.entries import is_entry, is_private
from minne_git.formats.pages import Files
from minne_git.markdown.quoting import without_private
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.state import load_state, save_state
from minne_git.review.claims import changes_in
from minne_git.review.proposal import Record
from minne_git.text.strings import one_line, shorten

_RECENT_PROPOSALS, _RECENT_CLAIMS = 100, 30


def recently_declined(repo: Repository, private: Container[str] = ()) -> list[str]:
    """The latest rejected and reverted claims, for a writer to learn from.

    Reasons are left out, and so are entries that were private then or are now among `private`.
    """
    ledger = Ledger(repo)
    records = filter(
        None, (Record.load(ledger, i) for i in ledger.decided_ids()[-_RECENT_PROPOSALS:])
    )
    declined = [r for r in records if r.status in ("rejected", "reverted") and not r.redone]
    declined.sort(key=lambda record: (record.decided or "", record.order), reverse=True)
    claims = (
        f"{change.path}: {_gist(change.edit.new)}"
        for record in declined
        if record.exists(repo)
        for change in changes_in(*record.trees(repo))
        if change.kind != "link" and change.edit.new and change.path not in private
        if not (is_entry(change.path) and _was_private(change.path, record.trees(repo)))
    )
    return list(islice(claims, _RECENT_CLAIMS))


def _gist(claim: str) -> str:
    return shorten(one_line(without_citations(without_private(claim))), 200)


def _was_private(path: str, trees: Iterable[Files]) -> bool:
    return any(is_private(tree.get(path)) for tree in trees)


class Reasons:
    """Reasons for rejections. Kept in the state folder, they never leave the machine."""

    def __init__(self, state_folder: Path) -> None:
        self._file = state_folder / "reasons.json"

    def get(self, proposal_id: str) -> str | None:
        return load_state(self._file, str).get(proposal_id)

    def put(self, proposal_id: str, reason: str) -> None:
        save_state(self._file, load_state(self._file, str) | {proposal_id: reason})

    def drop(self, proposal_ids: Collection[str]) -> None:
        known = load_state(self._file, str)
        kept = {name: text for name, text in known.items() if name not in proposal_ids}
        if kept != known:
            save_state(self._file, kept)
