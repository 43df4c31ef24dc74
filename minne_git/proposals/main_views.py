"""Bringing main's views up to date after the owner, or plain git, has changed its pages."""

from contextlib import suppress

from minne_git.formats.entries import CATALOG, follow_entries
from minne_git.formats.index import update_index
from minne_git.formats.pages import Overlay, is_page
from minne_git.formats.views import has_views
from minne_git.lint.layouts import LintTarget, new_errors
from minne_git.notices import Notify
from minne_git.proposals.messages import APPLIED, REVERTED, VIEWS, trailers
from minne_git.repo.disk import source_files
from minne_git.repo.hand_edits import MainDidNotMove, advance_main, save_hand_edits
from minne_git.repo.repository import Repository

_COMMITS_SEARCHED = 200


def save_edits_and_views(repo: Repository, notify: Notify) -> None:
    """Commit the owner's edits, and then the views that follow from them."""
    save_hand_edits(repo, notify)
    update_mains_views(repo)


def update_mains_views(repo: Repository, *, everywhere: bool = False) -> None:
    """Commit the views that are out of date. That adds no words, so it needs no approval.

    The caller holds the write lock.
    """
    main = repo.tree(repo.main)
    known = repo.tree(None if everywhere else _last_with_fresh_views(repo))
    edited = [path for path in known.differences(main) if is_page(path)]
    if not edited and not everywhere:
        return
    from minne_git.pages.refresh import carry_ticks, reclaim_copies, update_views

    files = Overlay(main)
    if known:
        update_index(
            files, known, [p for p in edited if has_views(main.get(p) or known.get(p))], None
        )
    carry_ticks(files, edited)
    reclaim_copies(files, edited)
    update_views(files, known, [*edited, *files.changes])
    update_index(files, main, list(files.changes), None)
    follow_entries(files, [CATALOG] if everywhere and CATALOG in main else [])
    if not files.changes:
        return
    after, sources = main.with_changes(files.changes), source_files(repo.root)
    if not new_errors(
        "wiki", LintTarget(main, sources), LintTarget(after, sources), list(files.changes)
    ):
        message = f"Update the views\n\n{VIEWS}: updated\n"
        commit = repo.write_commit(after, [repo.main], message, repo.owner(), repo.minne())
        with suppress(MainDidNotMove):  # An edit that could not be committed is in the way.
            advance_main(repo, commit)


def _last_with_fresh_views(repo: Repository) -> str | None:
    commit: str | None = repo.main
    for _ in range(_COMMITS_SEARCHED):
        if not commit or any(
            trailers(repo.commit(commit).message, key) for key in (APPLIED, REVERTED, VIEWS)
        ):
            return commit
        commit = repo.parent(commit)
    return None
