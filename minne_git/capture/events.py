"""Telling plugins what became of proposals."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from minne_git.capture.discovery import any_installed
from minne_git.errors import MinneError
from minne_git.notices import notify

if TYPE_CHECKING:
    from minne_git.capture.hooks import Proposal


def announce(
    event: Literal["opened", "applied"], proposals: Iterable[Proposal], root: Path
) -> None:
    """Call this with no lock held, since a plugin may use the memory. It never raises."""
    proposals = list(proposals) if any_installed() else []
    if not proposals:
        return
    from minne_git.capture.plugins import load_plugins

    hook, plugins = f"minne_proposal_{event}", load_plugins(builtin=False)
    plugins.warn_of_failures()
    for plugin in plugins.having(hook):
        for proposal in proposals:
            try:
                plugin.call(hook, proposal=proposal, root=root)
            except MinneError as error:
                notify(f"Proposal {proposal.id} was {event}, but {error}")
