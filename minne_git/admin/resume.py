"""Finishing a prune, a forget or a pull that was cut short."""

from collections.abc import Iterator
from contextlib import contextmanager

from minne_git.errors import MinneError, with_hint
from minne_git.forget.erase import finish_forget
from minne_git.forget.prune import finish_prune
from minne_git.notices import Notify
from minne_git.remote.pull import finish_pull
from minne_git.repo.repository import Repository
from minne_git.repo.unfinished import Unfinished
from minne_git.search.index import Index
from minne_git.settings import Settings


def resume(repo: Repository, settings: Settings, index: Index, notify: Notify) -> None:
    """Finish interrupted work, or say why not. The caller holds the exchange lock."""
    try:
        finish_all(repo, settings, index)
    except MinneError as error:
        notify(f"Some work that was interrupted is still unfinished: {with_hint(error)}.")


def finish_all(repo: Repository, settings: Settings, index: Index) -> None:
    """Finish any pull, forget and prune. The caller holds the exchange lock."""
    with repo.writing():
        # First, since it needs objects that the other two would take for garbage.
        finish_pull(repo)
        if Unfinished(repo, "forget"):
            with repo.passing():
                finish_forget(repo, settings, index)
        finish_prune(repo, settings, index)


@contextmanager
def exclusive_work(repo: Repository, settings: Settings, index: Index) -> Iterator[None]:
    """Hold the exchange lock, and first finish any work that was cut short."""
    with repo.exchanging():
        finish_all(repo, settings, index)
        yield
