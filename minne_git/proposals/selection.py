"""Part of a proposal as a change of its own. Citations, summaries, index and log follow."""

from collections.abc import Mapping
from datetime import datetime

from minne_git.evidence.terms import terms
from minne_git.formats import log
from minne_git.formats.citations import cited_in
from minne_git.formats.edits import rebuild
from minne_git.formats.entries import archived, follow_entries, retired_by
from minne_git.formats.index import update_index
from minne_git.formats.merge import merge_file
from minne_git.formats.pages import INDEX, LOG, Files, Overlay, Resolver, read_page
from minne_git.formats.summaries import (
    has_latest_quote,
    plain_summary,
    with_latest_quote,
    without_latest_quote,
)
from minne_git.markdown import frontmatter
from minne_git.markdown.links import find_links
from minne_git.proposals.claims import Change, changes_in, mechanical_index
from minne_git.proposals.record import Record, cached_by_trees
from minne_git.proposals.replay import mend_links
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
) -> Tree:
    """Return `before` with only the changes in `kept`, each with the text given there."""
    result = Overlay(before)
    by_page: dict[str, list[Change]] = {}
    for change in changes:
        by_page.setdefault(change.path, []).append(change)
    for path, on_page in by_page.items():
        if path != INDEX and any(change.key in kept for change in on_page):
            result.put(path, _page(before.get(path), after.get(path), on_page, kept))
    for path in retired_by(before, after, list(result.changes)):
        result.put(archived(path), before[path])
    mend_links(result, after, dropped_pages)
    if any(change.key in kept for change in by_page.get(INDEX, ())):
        indexes = mechanical_index(before, after), before.get(INDEX), after.get(INDEX)
        result.put(INDEX, merge_file(INDEX, *indexes)[0])
    return with_root_pages(record, before, result)


def with_root_pages(record: Record, before: Tree, result: Overlay) -> Tree:
    """Write the index, catalog and log for the pages that `result` changes."""
    paths = [path for path in result.changes if path not in (INDEX, LOG)]
    if paths:
        update_index(result, before, paths, record.opened[:10])
        follow_entries(result, paths)
    if paths and read_page(result.get(LOG)):
        read = f"Read {count(len(record.reads), 'snapshot')}. " if record.reads else ""
        time = datetime.fromisoformat(record.opened)
        message = read + log.describe(before, result, paths)
        result.put_text(LOG, log.append_entry(result.text(LOG), time, record.kind, message))
    return before.with_changes(result.changes)


@cached_by_trees
def followers(before: Tree, after: Tree) -> dict[str, list[Change]]:
    """Map each line that only links to a page to the claims on that page."""
    changes = changes_in(before, after)
    links = [change for change in changes if change.kind == "link"]
    resolver = Resolver(after) if links else None
    found = {}
    for change in links:
        targets = {resolver and resolver.find(link.target) for link in find_links(change.text)}
        if leaders := [c for c in changes if c.path in targets and c.kind != "link"]:
            found[change.key] = leaders
    return found


def with_sources(old: str | None, new: str, proposed: str) -> str:
    """Update `sources:` to what `new` cites, dropping what only left-out lines cited."""
    inline = cited_in(frontmatter.body(new))
    had = frontmatter.list_at(old, "sources") if old else []
    unused = set(cited_in(frontmatter.body(proposed))) - {*inline, *had}
    listed = frontmatter.list_at(new, "sources")
    restored = [citation for citation in had if citation in inline]
    sources = dict.fromkeys(c for c in (*listed, *restored, *inline) if c not in unused)
    text = frontmatter.update(new, {"sources": list(sources)})
    return (
        with_latest_quote(text)
        if has_latest_quote(str(frontmatter.values(text).get("summary")))
        else text
    )


def _page(
    old: bytes | None, new: bytes | None, changes: list[Change], kept: Mapping[str, str | None]
) -> bytes | None:
    if changes[0].kind == "file" or all(kept.get(c.key, "") == c.edit.new for c in changes):
        return new
    was, proposed = decode(old) if old else None, decode(new or b"")
    block, body = frontmatter.split(proposed)
    chosen = {change.edit: kept.get(change.key, change.edit.old) for change in changes}
    body = rebuild(frontmatter.body(was or ""), body, chosen.__getitem__)
    for change in changes:
        if change.kind == "field" and change.key not in kept:
            key = change.edit.section[0]
            value = frontmatter.values(was or "").get(key)
            block = (
                frontmatter.update(block, {key: value})
                if value
                else frontmatter.update(block, {}, remove=(key,))
            )
    left_out = " ".join(c.edit.new or "" for c in changes if kept.get(c.key) != c.edit.new)
    text = _without_echo(was, block + body, left_out)
    return encode(with_sources(was, text, proposed), like=new)


def _without_echo(was: str | None, text: str, left_out: str) -> str:
    """Take out of the summary and aliases whatever repeats a claim that was left out."""
    fields, old = frontmatter.values(text), frontmatter.values(was) if was else {}
    title, summary = str(fields.get("title")), str(fields.get("summary"))
    allowed = terms(f"{title} {was or ''} {frontmatter.body(text)}")
    echoes = terms(left_out).keys() - allowed.keys()
    if terms(without_latest_quote(summary)).keys() & echoes:
        earlier = without_latest_quote(str(old.get("summary") or plain_summary(title)))
        text = frontmatter.update(
            text, {"summary": earlier + summary[len(without_latest_quote(summary)) :]}
        )
    aliases = frontmatter.as_list(fields.get("aliases"))
    safe = [alias for alias in aliases if not terms(alias).keys() & echoes]
    return text if safe == aliases else frontmatter.update(text, {"aliases": safe})
