"""Getting text out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from minne_git.callbacks import Progress, silent
from minne_git.memory.core import Core

if TYPE_CHECKING:
    from minne_git.recall.asking import Answer
    from minne_git.review.proposal import Proposal
    from minne_git.search.graph import Graph
    from minne_git.search.hits import Hits
    from minne_git.search.index import Rebuilt
    from minne_git.search.showing import Shown
    from minne_git.search.stores import Stores


class Searching(Core):
    def search(
        self,
        query: str,
        *,
        scope: str = "all",
        limit: int = 10,
        keyword: bool = False,
        stores: Sequence[str] | None = None,
        **filters: Any,
    ) -> Hits:
        """The best passage of each page and snapshot that fits, here and in linked stores.

        The filters are `type`, `app`, `since`, `until`, `domains`, `entities`, `knowledge_type`
        and `min_confidence`.
        """
        from minne_git.search.filters import Filters

        return self._library.search(query, Filters(scope=scope, **filters), limit, keyword, stores)

    def show(
        self, name: str, *, lines: tuple[int, int] | None = None, store: str | None = None
    ) -> Shown:
        """A page by any of its names, or a snapshot by its citation, less what is private."""
        return self._library.show(name, lines, store)

    def graph(self, *, store: str | None = None) -> Graph:
        """The pages and entries as they are now, and the links between them."""
        return self._library.graph(store)

    def rebuild(
        self, *, resume: bool = False, keyword: bool = False, progress: Progress | None = None
    ) -> Rebuilt:
        """Index everything again, or with `resume` only what is missing, vectors included."""
        own = self._library.own
        return own.rebuild(resume=resume, keyword=keyword, progress=progress or silent)

    @staticmethod
    def stores() -> Stores:
        """This machine's named memories."""
        from minne_git.search.stores import Stores

        return Stores()

    def ask(
        self,
        question: str,
        *,
        after: Answer | None = None,
        writer: str | None = None,
        on_text: Callable[[str], None] | None = None,
    ) -> Answer:
        """Answer from the best passages. `after` is the answer that this question follows up."""
        from minne_git.recall.asking import ask
        from minne_git.writers.choosing import make_model

        return ask(
            question,
            root=self.root,
            search=lambda query, limit: self.search(query, limit=limit),
            model=make_model(writer or self._settings.text("writer"), self._settings),
            after=after,
            on_text=on_text or (lambda _: None),
        )

    def save_answer(self, answer: Answer) -> Proposal:
        """Propose the answer's cited statements as a page."""
        from minne_git.recall.saving import save_answer

        proposal = self._view(save_answer(self._repo, answer))
        self._announce("opened", [proposal])
        return proposal
