"""Deciding on proposals, and looking back at decisions."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from minne_git.memory.core import Core
from minne_git.notices import notify

if TYPE_CHECKING:
    from minne_git.review.deciding import Decided
    from minne_git.review.decisions import Applied
    from minne_git.review.inbox import PageReview
    from minne_git.review.proposal import Proposal, Record
    from minne_git.review.provenance import Event, Origin


class Reviewing(Core):
    def proposals(self, status: str = "open") -> list[Proposal]:
        """Oldest first. `status` is `open`, `all` or one state."""
        with self._stack() as stack:
            records = stack.open if status == "open" else stack.everything()
            return [self._view(r) for r in records if status in ("open", "all", r.status)]

    def diff(self, proposal_id: str) -> str:
        """The proposal's own change, as a unified diff. Later decisions bind to this version."""
        from minne_git.review.seen import Seen

        with self._stack() as stack:
            record = stack.find(proposal_id)
            Seen(self._repo).remember([record])
            return record.patch(self._repo)

    def inbox(self, proposal_id: str | None = None) -> list[PageReview]:
        """The claims of all open proposals, or of one, by page and with their evidence."""
        from minne_git.review.inbox import inbox

        with self._stack() as stack:
            return inbox(stack, proposal_id)

    def decide(
        self,
        *,
        take: Collection[str] = (),
        drop: Collection[str] = (),
        edits: Mapping[str, str] | None = None,
        shown: Sequence[PageReview] | None = None,
    ) -> Decided:
        """Apply, reject or reword claims by id, or whole pages by path. The rest stays open.

        `shown` is the inbox that was looked at. A page then means only its claims in there, and a
        proposal that has changed since is refused.
        """
        from minne_git.review.deciding import decide

        with self._deciding() as stack:
            were_open = list(stack.open)
            done = decide(stack, take, drop, edits or {}, shown)
        self._announce("applied", map(self.proposal, done.applied))
        for record in were_open:
            self._fold_decline(record, None)
        return done

    def approve(self, proposal_id: str) -> Proposal:
        """Mark a proposal for `apply_all(only_approved=True)`. Main does not move."""
        from minne_git.review.decisions import approve

        with self._stack() as stack:
            approve(stack, record := stack.find_open(proposal_id))
            return self._view(record)

    def apply(self, *proposal_ids: str) -> Applied:
        """Merge these proposals into main: all of them, or none."""
        from minne_git.review.decisions import apply_named

        with self._deciding(proposal_ids) as stack:
            done = apply_named(stack, proposal_ids)
        self._announce("applied", done.applied)
        return done

    def apply_all(self, *, only_approved: bool = False) -> Applied:
        """Merge every open proposal that can be, except any that removes the owner's lines."""
        from minne_git.review.decisions import apply_all

        with self._deciding() as stack:
            done = apply_all(stack, only_approved=only_approved)
        self._announce("applied", done.applied)
        return done

    def reject(self, proposal_id: str, *, reason: str | None = None) -> Proposal:
        """Turn a proposal down. Its snapshots stay read, so its claims do not come back."""
        from minne_git.review.deciding import reject
        from minne_git.review.declined import Reasons

        with self._stack() as stack:
            reject(stack, record := stack.find_open(proposal_id))
            if reason:
                Reasons(self._settings.state_folder()).put(record.id, reason)
        self._fold_decline(record, reason)
        return self._view(record)

    def edit(self, proposal_id: str, editor: Callable[[str], str], *pages: str) -> Proposal:
        """Give `editor` the proposal's pages as one text, and keep what it returns."""
        from minne_git.review.editing import editable, save_edited

        with self._deciding([proposal_id]) as stack:
            text = editable(stack, stack.find_open(proposal_id), pages)
        edited = editor(text)
        with self._stack() as stack:
            save_edited(stack, record := stack.find_open(proposal_id), edited)
            return self._view(record)

    def revert(self, proposal_id: str) -> Proposal:
        """Undo an applied proposal with a new commit, and keep what came after it."""
        from minne_git.review.merging import revert

        with self._deciding([proposal_id]) as stack:
            record = stack.find(proposal_id)
            revert(stack, record)
            return record.view(self._repo)

    def reopen(self, *proposal_ids: str) -> list[Proposal]:
        """Undo decisions: revert what was applied, and propose it all again under new ids."""
        from minne_git.review.reopening import reopen

        with self._deciding(proposal_ids) as stack:
            reopened = [self._view(record) for record in reopen(stack, proposal_ids)]
        self._announce("opened", reopened)
        return reopened

    def why(self, page: str, line: int | range | None = None) -> list[Origin]:
        """Who wrote a line, who approved it and what its source says. Without `line`, all lines."""
        from minne_git.review.provenance import why

        with self._stack():
            return why(self._repo, page, line)

    def log(self, page: str | None = None, *, limit: int = 50) -> list[Event]:
        """What has happened on main, or to one page, newest first."""
        from minne_git.review.provenance import story

        return story(self._repo, page, limit)

    def _fold_decline(self, record: Record, reason: str | None) -> None:
        if not (record.requested and record.status == "rejected"):
            return
        from minne_git.writers.remembering import fold_decline

        if opened := fold_decline(self._repo, record, reason):
            notify(f"Proposal {opened} notes in the entry's Why line that you declined this.")
            self._announce("opened", [self.proposal(opened)])
