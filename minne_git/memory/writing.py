"""Passes, which turn snapshots into proposals."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from minne_git.callbacks import Progress
from minne_git.memory.core import Core
from minne_git.settings import OPTIONS

if TYPE_CHECKING:
    from minne_git.writers.agent import AgentWriter
    from minne_git.writers.passes import Run, Synced


class Writing(Core):
    def sync(
        self,
        *,
        drain: bool = False,
        lint: bool = False,
        replay: bool = False,
        writer: str | None = None,
        approval: str | None = None,
        progress: Progress | None = None,
    ) -> Synced:
        """Run one pass over unread snapshots, or with `drain` as many as it takes.

        With `lint` the pass tidies the wiki instead, and with `replay` it writes the pages again.
        """
        self._reseed()
        run = self._run(writer, approval, progress)
        if lint:
            from minne_git.writers.tidying import lint_pass

            return self._opened(lint_pass(run))
        if replay:
            from minne_git.writers.rebuilding import replay_sources

            return self._opened(replay_sources(run))
        return self._read(run, drain=drain)

    def dry_run(self, *, writer: str | None = None) -> list[dict[str, Any]]:
        """The request that would open each batch of the next pass. Nothing is sent."""
        from minne_git.writers.passes import preview

        return preview(self._run(writer))

    def agent_writer(self) -> AgentWriter:
        """For an agent that is itself the writer: `fetch` a batch, then `propose` pages."""
        from minne_git.writers.agent import AgentWriter

        return AgentWriter(self._repo, lambda name: self._announce("opened", [self.proposal(name)]))

    def redo(self, proposal_id: str, *, writer: str | None = None) -> Synced:
        """Replace a proposal by reading its snapshots again, on the wiki as it is now."""
        from minne_git.writers.passes import redo

        own = self.proposal(proposal_id).writer.partition(" ")[0]
        chosen = writer or (own if own in OPTIONS["writer"].choices else None)
        return self._opened(redo(self._run(chosen), proposal_id))

    def _read(self, run: Run, *, drain: bool) -> Synced:
        from minne_git.writers.passes import sync
        from minne_git.writers.style.proposing import propose_style

        synced = self._opened(sync(run, drain=drain))
        styled = propose_style(run)
        self._announce("opened", map(self.proposal, styled))
        synced.proposals += styled
        return synced
