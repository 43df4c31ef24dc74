"""Finding and mending what is wrong with the memory's set-up."""

from __future__ import annotations

from typing import TYPE_CHECKING

from minne_git.memory.core import Core
from minne_git.notices import notify

if TYPE_CHECKING:
    from minne_git.upkeep.doctor.diagnosis import Diagnosis


class Mending(Core):
    def doctor(self, *, fix: bool = False) -> list[Diagnosis]:
        """What is wrong, and what to do about it. `fix` never deletes a file of the owner's."""
        from minne_git.upkeep.doctor.examining import examine

        return examine(self.root, notify, fix=fix)
