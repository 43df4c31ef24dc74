"""One memory on several machines."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Self

from minne_git.memory.core import Core
from minne_git.notices import notify
from minne_git.settings import chosen_root

if TYPE_CHECKING:
    from minne_git.upkeep.remote.pulling import Exchanged


class Machines(Core):
    """With `prompt`, git may ask for a password, and has no time limit."""

    @classmethod
    def clone(cls, address: str, path: str | Path | None = None, *, prompt: bool = False) -> Self:
        """Set up here the memory that another machine has pushed."""
        from minne_git.upkeep.remote.cloning import clone

        memory = cls(clone(address, chosen_root(path), notify, may_prompt=prompt))
        memory.pull(prompt=prompt)
        return memory

    def pull(self, remote: str | None = None, *, prompt: bool = False) -> Exchanged:
        """Take in what other machines have pushed. `remote` is a git remote's name or address."""
        return self._exchange(remote, push=False, prompt=prompt)

    def push(self, remote: str | None = None, *, prompt: bool = False) -> Exchanged:
        """Pull, then send main, the ledger, and whatever the setting `share` adds."""
        return self._exchange(remote, push=True, prompt=prompt)

    def _exchange(self, remote: str | None, *, push: bool, prompt: bool) -> Exchanged:
        from minne_git.upkeep.remote.exchange import Exchange

        exchange = Exchange(self._repo, self._settings, self._library.own, notify)
        done = exchange.run(remote, push=push, may_prompt=prompt)
        self._announce("opened", map(self.proposal, done.conflicts))
        return done
