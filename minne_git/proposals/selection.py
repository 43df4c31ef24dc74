"""Part of a proposal as a change of its own. Views, the index and the log follow."""

from collections.abc import Container, Mapping
from datetime import datetime

from minne_git.formats import log
from minne_git.formats.citations import cited_in
from minne_git.formats.claims import following_rewordings
from minne_git.formats.edits import rebuild
from minne_git.formats.entries import archived, follow_entries, retired_by
from minne_git.formats.index import update_index
from minne_git.formats.merge import empty_page, merge_file, with_a_summary
from minne_git.formats.pages import INDEX, LOG, Changes, Files, Overlay, read_page
from minne_git.formats.views import Bare, comparable_body, has_views
from minne_git.markdown import frontmatter
from minne_git.pages.moved import archive_moves
from minne_git.proposals.changes import Change, mechanical_index, with_origins
from minne_git.proposals.record import Record, changed_pages
from minne_git.proposals.replay import carry_days, mend_links
from minne_git.repo.tree import Tree
from minne_git.text.encoding import decode, encode
from minne_git.text.strings import count


def select(
    record: Record,
    before: Tree,
    after: Tree,
    changes: list[Change],
    kept: Mapping[str, str | None],
    *,
    dropped_pages: Files,
    turned_down: Container[str],
) -> Tree:
    """Return `before` with only the changes in `kept`, each with the text given there."""
    result, old, new = Overlay(before), Bare(before), Bare(after)
    by_page: dict[str, list[Change]] = {}
    moved = (change.origin for change in changes if change.key in kept)
    kept = {**kept, **{origin.key: None for origin in moved if origin}}
    for change in with_origins(changes):
        by_page.setdefault(change.path, []).append(change)
    for path, on_page in by_page.items():
        if path != INDEX and any(change.key in kept for change in on_page):
            result.put(path, _page(old.get(path), new.get(path), on_page, kept, turned_down))
    for path, archives in archive_moves(before, after, changed_pages(before, after)).items():
        for archive in archives if path in result.changes else ():
            result.put(archive, new[archive])
    for path in retired_by(before, after, list(result.changes)):
        result.put(archived(path), before[path])
    mend_links(result, new)
    carry_days(result, new, dropped_pages)
    if any(change.key in kept for change in by_page.get(INDEX, ())):
        indexes = mechanical_index(before, after), before.get(INDEX), after.get(INDEX)
        result.put(INDEX, merge_file(INDEX, *indexes)[0])
    return before.with_changes(with_root_pages(record, before, result))


def with_root_pages(record: Record, before: Tree, result: Overlay) -> Changes:
    """Return the changes in `result`, with those that follow in views, index, catalog and log."""
    from minne_git.pages.refresh import update_views

    paths = [path for path in result.changes if path not in (INDEX, LOG)]
    if paths:
        update_views(result, before, paths)
        update_index(result, before, list(result.changes), record.opened[:10])
        follow_entries(result, paths)
    if paths and read_page(result.get(LOG)):
        read = f"Read {count(len(record.reads), 'snapshot')}. " if record.reads else ""
        time = datetime.fromisoformat(record.opened)
        message = read + log.describe(before, result, paths)
        result.put_text(LOG, log.append_entry(result.text(LOG), time, record.kind, message))
    return result.changes


def with_sources(old: str | None, new: str, proposed: str) -> str:
    """Update `sources:` to what `new` cites, dropping what only left-out lines cited."""
    inline = cited_in(frontmatter.body(new))
    had = frontmatter.list_at(old, "sources") if old else []
    unused = set(cited_in(frontmatter.body(proposed))) - {*inline, *had}
    listed = frontmatter.list_at(new, "sources")
    restored = [citation for citation in had if citation in inline]
    sources = dict.fromkeys(c for c in (*listed, *restored, *inline) if c not in unused)
    return frontmatter.update(new, {"sources": list(sources)})


def _page(
    old: bytes | None,
    new: bytes | None,
    changes: list[Change],
    kept: Mapping[str, str | None],
    turned_down: Container[str],
) -> bytes | None:
    if changes[0].kind == "file" or all(kept.get(c.key, "") == c.edit.new for c in changes):
        return new
    was, proposed = decode(old) if old else None, decode(new or b"")
    block, body = frontmatter.split(proposed)
    chosen = {change.edit: kept.get(change.key, change.edit.old) for change in changes}
    earlier_body = comparable_body(old, new)
    body = following_rewordings(body, rebuild(earlier_body, body, chosen.__getitem__))
    earlier = frontmatter.values(was or empty_page(proposed))
    left_out = [c.edit.section[0] for c in changes if c.kind == "field" and c.key not in kept]
    if not was and not has_views(new) and any(change.key in turned_down for change in changes):
        left_out += ["summary", "aliases"]  # They were no claims, and may repeat what is dropped.
    for key in left_out:
        restored = {key: earlier[key]} if key in earlier else {}
        block = frontmatter.update(block, restored, remove=() if restored else (key,))
    return encode(with_a_summary(with_sources(was, block + body, proposed)), like=new)
