"""Writing in the owner's voice."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from minne_git.memory.core import Core

if TYPE_CHECKING:
    from minne_git.recall.composing import Drafted


class Drafting(Core):
    def draft(
        self,
        text: str = "",
        *,
        instruction: str = "",
        rewrite: bool = False,
        app: str = "",
        to: str = "",
        window: str = "",
        url: str = "",
        steers: Sequence[str] = (),
        editor: Callable[[str], str] | None = None,
        dry_run: bool = False,
        writer: str | None = None,
    ) -> Drafted:
        """Reply to `text`, follow an instruction, or with `rewrite` say `text` better.

        Steers, and what `editor` does to the draft, count towards the style page's guidance.
        """
        from minne_git.recall.composing import Wanted, compose
        from minne_git.writers.choosing import make_model

        steers = [steers] if isinstance(steers, str) else steers
        wanted = Wanted(text, instruction, rewrite, app, to, window, url, steers)
        model = make_model(writer or self._settings.text("writer"), self._settings)
        return compose(
            self._repo, self._settings, wanted, model=model, editor=editor, dry_run=dry_run
        )
