"""A proposal's own change as claims: the smallest things that can be decided."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from minne_git.formats import views
from minne_git.formats.citations import cited_in, without_citations
from minne_git.formats.claims import original_of, parse_claim
from minne_git.formats.edits import Edit, edits_between, only_links
from minne_git.formats.entries import archived, read_entry, retired_by
from minne_git.formats.index import EMPTY, indexes_about, update_index
from minne_git.formats.merge import empty_page
from minne_git.formats.pages import INDEX, Overlay, is_page, read_page
from minne_git.formats.views import (
    bare,
    comparable_body,
    identity_of,
    own_summary,
    without_old_quote,
)
from minne_git.markdown import frontmatter
from minne_git.markdown.links import unlinked
from minne_git.markdown.quoting import as_plain_text
from minne_git.pages.moved import archive_moves
from minne_git.proposals.record import cached_by_trees, changed_pages
from minne_git.repo.tree import Tree
from minne_git.text.encoding import NotText, decode
from minne_git.text.hashes import short_hash
from minne_git.text.strings import listing, one_line

MECHANICAL_KEYS = ("sources", "last_updated", views.KEY)
GAINS_VIEWS = "Add Now, Open and a summary that follow this page's claims"
RETIRED = ("Moved to the archive",)  # The section of a claim that retires an entry.

# `link` is a line that only points at another page.
Kind = Literal["text", "link", "field", "file"]


@dataclass(frozen=True)
class Change:
    path: str
    kind: Kind
    edit: Edit  # For a field, its section is the key.
    # Stays the same through a restack, and differs as soon as the words do.
    key: str
    origin: "Change | None" = None  # If the claim moves here, its removal from another page.

    @property
    def text(self) -> str:
        return self.edit.new or self.edit.old or ""

    @property
    def fingerprint(self) -> str | None:
        return fingerprint(self.edit.new or "") if self.kind == "text" else None


@lru_cache(maxsize=16384)
def fingerprint(claim: str) -> str | None:
    """Hash a cited claim so that its copies on different pages get the same value."""
    cited, quoted = cited_in(claim), re.search("“.+”", claim)
    words = quoted[0] if quoted else without_citations(unlinked(claim))
    return short_hash(words, *cited) if cited else None


@cached_by_trees
def changes_in(before: Tree, after: Tree) -> list[Change]:
    paths = changed_pages(before, after)
    retired = retired_by(before, after, paths)
    # Both ends of such a move are one claim, or taking half of it would delete the entry.
    moved = set(map(archived, retired))
    to_archives = archive_moves(before, after, paths)
    moved.update(to_archives, *to_archives.values())
    changes = [
        replace(change, edit=replace(change.edit, section=RETIRED)) if path in retired else change
        for path in paths
        if path not in moved
        for change in changes_to(path, before.get(path), after.get(path))
    ]
    for path, archives in to_archives.items():
        text = f"Move old months, unchanged, to {listing(archives, 8)}"
        changes.append(Change(path, "file", Edit((), None, text, 1), short_hash(path, text)))
    return _with_moves_joined(changes) + list(_index_change(before, after))


def _with_moves_joined(changes: list[Change]) -> list[Change]:
    """Make one change of a claim's removal from one page and its addition to another."""
    lines = [change for change in changes if change.kind == "text" and "\n" not in change.text]
    removals = {identity_of(c.text): c for c in lines if not c.edit.new and cited_in(c.text)}
    additions = [change for change in lines if not change.edit.old] if removals else []
    origins = {}
    for change in additions:
        removal = removals.get(identity_of(change.text))
        if removal and removal.path != change.path:
            origins[change.key] = removals.pop(identity_of(change.text))
    for removal in removals.values():  # The owner may have reworded it on its way.
        others = (c for c in additions if c.key not in origins and c.path != removal.path)
        if reworded := _rewording_of(removal, others):
            origins[reworded.key] = removal
    joined = {origin.key for origin in origins.values()}
    return [
        replace(change, origin=origins[change.key]) if change.key in origins else change
        for change in changes
        if change.key not in joined
    ]


def _rewording_of(removal: Change, additions: Iterable[Change]) -> Change | None:
    cited, old = cited_in(removal.text), parse_claim(removal.text)
    alike = (change for change in additions if cited_in(change.text) == cited)
    candidates = {claim: change for change in alike if (claim := parse_claim(change.text))}
    found = old and original_of(old, candidates)
    return candidates[found] if found else None


def with_origins(changes: Iterable[Change]) -> list[Change]:
    """Return the changes with both halves of each move."""
    return [half for change in changes for half in (change, change.origin) if half]


def mechanical_index(before: Tree, after: Tree, today: str | None = None) -> bytes | None:
    """Return index.md as it would be if it only followed the pages."""
    expected = Overlay(after, {INDEX: before.get(INDEX)})
    update_index(expected, before, before.differences(after), today)
    return expected.get(INDEX)


@cached_by_trees
def index_versions(before: Tree, after: Tree) -> tuple[bytes, bytes, bytes]:
    """Return index.md before, as if it only followed the pages, and after."""
    paths = [path for path in before.differences(after) if is_page(path)]
    old, new = indexes_about(paths, before, after)
    expected = Overlay(after, {INDEX: old})
    update_index(expected, before, paths, None)
    return old, expected.get(INDEX, b""), new


@lru_cache(maxsize=2048)
def changes_to(path: str, old: bytes | None, new: bytes | None) -> tuple[Change, ...]:
    changes = []
    seen: Counter[str] = Counter()
    sides = (bare(old), bare(new)) if is_page(path) else (old, new)
    for kind, edit in _edits(path, *sides):
        words = short_hash(path, *(unlinked(text or "") for text in (edit.old, edit.new)))
        seen[words] += 1
        changes.append(Change(path, kind, edit, short_hash(words, str(seen[words]))))
    return tuple(changes)


@cached_by_trees
def digest(before: Tree, after: Tree) -> str:
    """Hash what a proposal says. The value is the same whichever commit it sits on."""
    changes = with_origins(changes_in(before, after))
    parts = [part for c in changes for part in (c.key, *c.edit.section)]
    for path in changed_pages(before, after):
        page = read_page(after.get(path))
        # A new page without views comes with its summary, which is no claim of its own.
        if page and path not in before and page.marks is None:
            summary = without_old_quote(page.summary)
            parts += [summary] if summary != f"Notes on {as_plain_text(page.title)}." else []
    return short_hash(*sorted(parts))


def _index_change(before: Tree, after: Tree) -> Iterator[Change]:
    """Yield one claim for whatever else a proposal does to the index, such as a repair."""
    was, now = map(read_page, index_versions(before, after)[1:])
    old, new = (page.body.split("\n") if page else [] for page in (was, now))
    lost, added = (
        "\n".join(line for line in one if line not in known)
        for one, known in ((old, {*new, "", EMPTY}), (new, {*old, "", EMPTY}))
    )
    if lost or added:
        edit = Edit((), lost or None, added or None, 1)
        yield Change(INDEX, "file", edit, short_hash(INDEX, unlinked(lost), unlinked(added)))


def _edits(path: str, old: bytes | None, new: bytes | None) -> Iterator[tuple[Kind, Edit]]:
    if read_entry(path, new or old):
        yield "file", Edit((), _whole_entry(path, old), _whole_entry(path, new), 1)
        return
    was, now = read_page(old), read_page(new)
    if old and now and not was and (_whole_file(old) or "").strip() == now.body.strip():
        yield "file", Edit((), None, _gains_properties(decode(new or b"")), 1)
        return
    if not new or not now or (old and not was):
        yield "file", Edit((), _whole_file(old), _whole_file(new), 1)
        return
    text, edits = decode(new), list[tuple[Kind, Edit]]()
    for edit in edits_between(comparable_body(old, new), now.body):
        edits.append(("link" if edit.old is None and only_links(edit.new or "") else "text", edit))
    if old:
        edits[:0] = (("field", edit) for edit in _field_edits(decode(old), text))
    elif now.marks is not None:
        edits += (("field", edit) for edit in _field_edits(empty_page(text), text))
    if not edits and not was and now.type != "daily":
        edits.append(("file", Edit((), None, now.summary or f"A page for {now.title}", 1)))
    elif not edits and was and was.marks is None and now.marks is not None:
        edits.append(("file", Edit((), None, GAINS_VIEWS, 1)))
    yield from edits


def _gains_properties(page: str) -> str:
    fields = (
        f"{key}: {', '.join(frontmatter.as_list(value))}"
        for key, value in frontmatter.values(page).items()
        if key not in MECHANICAL_KEYS
    )
    return f"Give this note the properties of a page ({'; '.join(fields)})"


def _field_edits(old: str, new: str) -> Iterator[Edit]:
    before, after = frontmatter.values(old), frontmatter.parse(new)
    for key in dict.fromkeys([*after, *before]):
        values = (before.get(key), after[key].value if key in after else None)
        was, now = (without_old_quote(", ".join(frontmatter.as_list(value))) for value in values)
        if key == "summary" and views.KEY in after:
            was = own_summary(str(before.get(key) or ""))
        if key not in MECHANICAL_KEYS and was != now:
            line = after[key].line if key in after else 1
            yield Edit(
                (key,), f"{key}: {was}" if was else None, f"{key}: {now}" if now else None, line
            )


def _whole_entry(path: str, data: bytes | None) -> str | None:
    """Show an entry as one claim: its body, and the fields that the body does not repeat."""
    if not (entry := read_entry(path, data)):
        return _whole_file(data)
    repeated = {"title": entry.title, "description": entry.description}
    known = [key for key, text in repeated.items() if text.rstrip("…") in one_line(entry.body)]
    lines = entry.block.strip().split("\n")[1:-1]
    fields = [
        line for line in lines if line.partition(":")[0] not in (*known, "category", "sources")
    ]
    about = f"({'; '.join(map(str.strip, fields))})" if fields else ""
    return "\n".join(filter(None, [entry.body, about, *(f"`{c}`" for c in entry.sources)]))


def _whole_file(data: bytes | None) -> str | None:
    try:
        return None if data is None else decode(data)
    except NotText:
        return f"(a binary file, {hashlib.sha256(data or b'').hexdigest()[:12]})"
