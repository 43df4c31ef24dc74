"""Telling plugins what became of proposals, at no cost when none is installed."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from minne_git.errors import MinneError
from minne_git.notices import notify

if TYPE_CHECKING:
    from minne_git.capture.hooks import Proposal

GROUP = "minne"


def any_installed() -> bool:
    """Say quickly whether any plugin may be installed. A wrong yes costs only time."""
    for place in sys.path:
        try:
            names = os.listdir(place or ".")  # noqa: PTH208 (pathlib takes several times as long)
        except NotADirectoryError:
            return True  # A zip file, which only importlib.metadata can look into.
        except OSError:
            continue
        for name in names:
            if name.lower().endswith((".dist-info", "egg-info")) and _declares(Path(place, name)):
                return True
    return False


def _declares(distribution: Path) -> bool:
    try:
        return f"[{GROUP}]".encode() in (distribution / "entry_points.txt").read_bytes()
    except OSError:
        return False


def announce(
    event: Literal["opened", "applied"], proposals: Iterable[Proposal], root: Path
) -> None:
    """Tell plugins of the proposals. Hold no lock, since a plugin may use the memory."""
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
