"""Making one proposal's own change on another tree. Apply, reject and revert all come to this."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from minne_git.formats.citations import cited_in
from minne_git.formats.claims import following_rewordings
from minne_git.formats.entries import follow_entries
from minne_git.formats.index import update_index
from minne_git.formats.merge import empty_page, merge_file
from minne_git.formats.merge_body import Clash
from minne_git.formats.pages import (
    INDEX,
    Files,
    Overlay,
    Resolver,
    is_page,
    pages_in,
    read_page,
)
from minne_git.formats.views import (
    Bare,
    bare,
    bare_text,
    has_views,
    is_blank,
    is_written_on,
    line_key,
    with_views_on,
)
from minne_git.markdown import frontmatter
from minne_git.markdown.links import Link, file_stem, find_links, rewrite_links
from minne_git.pages.wiki import daily_path, read_subject
from minne_git.proposals.changes import mechanical_index
from minne_git.proposals.moves import Moves
from minne_git.proposals.renames import find_renames, with_lines_as_in, with_renames
from minne_git.repo.tree import Tree
from minne_git.text.encoding import decode, decode_damaged, encode
from minne_git.text.folding import caseless
from minne_git.text.strings import shorten

WHOLE_PAGE = "(the whole page)"


class OwnersEdits(Protocol):
    """What the owner has done by hand on main, which a proposal must not undo."""

    def deleted(self, path: str) -> bool: ...

    def wrote_summary(self, path: str) -> bool: ...


@dataclass(frozen=True)
class Conflict:
    path: str
    clash: Clash

    def __str__(self) -> str:
        place = f"{self.path}:{self.clash.line}" if self.clash.line else self.path
        sides = {"was": self.clash.base, "is now": self.clash.ours, "would be": self.clash.theirs}
        rows = (
            f"  {label:>8}: {shorten(text or '(no line)', 200)}" for label, text in sides.items()
        )
        return "\n".join([place, *rows])


@dataclass(frozen=True)
class Replayed:
    tree: Tree  # Where there are conflicts, those lines are as they were.
    conflicts: tuple[Conflict, ...] = ()


def replay(
    before: Tree,
    after: Tree,
    onto: Tree,
    *,
    retired: Files | None = None,
    owner: OwnersEdits | None = None,
    kind: Literal["proposal", "revert", "pull"] = "proposal",
) -> Replayed:
    """Make on `onto` the change from `before` to `after`, and compute the views again.

    `retired` holds the pages that the owner has renamed, deleted or dropped since the change was
    made. With `owner`, no part of the change is passed over in silence: it lands, or conflicts.
    """
    if before.id == onto.id:
        return Replayed(after)
    from minne_git.pages.refresh import update_views

    retired = retired or {}
    paths = [path for path in before.differences(after) if is_written_on(path, before, after)]
    renames = find_renames(before, after, onto, retired)
    old, new = (Bare(with_renames(side, paths, renames, onto)) for side in (before, after))
    paths = list(dict.fromkeys(renames.get(path, path) for path in paths))
    result = Overlay(onto)
    pages, conflicts = [path for path in paths if path != INDEX], list[Conflict]()
    moves = Moves(old, new, Bare(onto), pages, before.differences(onto))
    base, theirs = moves.aligned(has_landed=kind != "proposal")
    may_be_ticked = moves.leaving if kind == "revert" else moves.moving
    for path in pages:
        conflicts += _merge(result, path, base, theirs, owner, may_be_ticked)
    left = moves.finish(result)
    # A person keeps their page when a quote of theirs moves on to its subject.
    kept = set() if kind == "revert" else left
    for path in filter(is_page, set(result.changes) - kept):
        if _has_lost_its_last_claim(Bare(onto).get(path), Bare(result).get(path)):
            result.put(path, None)
    mend_links(result, new)
    carry_days(result, new, retired)
    follow_entries(result, paths)
    update_views(result, onto, list(result.changes))
    stamp = max(_last_updated(new), _last_updated(onto)) or None
    update_index(result, onto, list(result.changes), stamp)
    # What is left of the index's change once its mechanical part is taken out was made by hand.
    expected = mechanical_index(before, after, _last_updated(after) or None)
    if expected != after.get(INDEX):
        sides = Overlay(after, {INDEX: expected}), after
        was, now = (with_renames(side, [INDEX], renames, onto) for side in sides)
        conflicts += _merge(result, INDEX, was, now, None)
    return Replayed(onto.with_changes(result.changes), tuple(conflicts))


def _merge(
    result: Overlay,
    path: str,
    old: Files,
    new: Files,
    owner: OwnersEdits | None,
    may_be_ticked: Container[str] = (),
) -> list[Conflict]:
    ours = Bare(result).get(path)
    if owner and ours is None and path in old and path in new and owner.deleted(path):
        return [Conflict(path, Clash(WHOLE_PAGE, None, WHOLE_PAGE))]
    base, theirs = with_lines_as_in(ours, old.get(path), new.get(path), may_be_ticked)
    merged, clashes = merge_file(path, base, ours, theirs)
    real = [clash for clash in clashes if clash.key != "summary"]
    if merged and len(real) < len(clashes) and owner:
        if owner.wrote_summary(path):
            real = clashes
        else:
            summary = frontmatter.values(decode(new[path]))["summary"] if path in new else ""
            merged = encode(frontmatter.update(decode(merged), {"summary": summary}), like=merged)
    if merged and has_views(merged) and (proposed := read_page(new.get(path))):
        block, body = frontmatter.split(decode(merged))
        merged = encode(block + following_rewordings(proposed.body, body), like=merged)
    if merged != ours:
        result.put(path, merged)
    return [Conflict(path, _placed(clash, result.base.get(path))) for clash in real]


def mend_links(result: Overlay, new: Files) -> None:
    """Unlink new links to pages that are not there. A page that others link to stays, empty."""
    removed = [path for path, data in result.changes.items() if data is None and is_page(path)]
    resolver, wanted = Resolver(result), Resolver(new)
    for path in _linked_from_others(result, removed, resolver):
        result.put_text(path, with_views_on(empty_page(bare_text(decode(result.base[path])))))
        resolver.add(path, "")

    def mend(link: Link) -> str | None:
        target = None if resolver.find(link.target) else wanted.find(link.target)
        return link.shown if target and is_page(target) else None

    for path, data in list(result.changes.items()):
        if is_page(path) and read_page(data):
            known = set(decode(Bare(result.base).get(path, b"")).split("\n"))
            lines = bare_text(result.text(path)).split("\n")
            mended = [line if line in known else rewrite_links(line, mend) for line in lines]
            if mended != lines:
                result.put_text(path, "\n".join(mended))


def _linked_from_others(result: Overlay, removed: list[str], resolver: Resolver) -> Iterator[str]:
    gone = pages_in({path: result.base[path] for path in removed})
    if gone:
        finder = Resolver({path: result.base[path] for path in gone})
        names = {
            caseless(name) for path, page in gone.items() for name in (file_stem(path), page.title)
        }
        pages = (path for path in result if is_page(path))
        naming = (p for p in pages if any(n in caseless(decode_damaged(result[p])) for n in names))
        bodies = (page.body for path in naming if (page := read_page(bare(result[path]))))
        targets = {link.target for body in bodies for link in find_links(body)}
        yield from {path for t in targets if not resolver.find(t) and (path := finder.find(t))}


def _last_updated(files: Files) -> str:
    if not read_page(files.get(INDEX)):
        return ""
    return str(frontmatter.values(decode(files[INDEX])).get("last_updated") or "")


def _has_lost_its_last_claim(ours: bytes | None, merged: bytes | None) -> bool:
    was, now = read_page(ours), read_page(merged)
    if not was or not now or now.type == "daily" or is_blank(ours) or not is_blank(merged):
        return False
    return set(now.sources) <= set(cited_in(was.body))


def _placed(clash: Clash, page: bytes | None) -> Clash:
    """Number a clash's line as it stands in the page with its views."""
    if not clash.ours or clash.key or not has_views(page):
        return clash
    keys = [line_key(line) for line in decode(page or b"").split("\n")]
    wanted = line_key(clash.ours.partition("\n")[0])
    return replace(clash, line=keys.index(wanted) + 1 if wanted in keys else None)


def carry_days(result: Overlay, new: Files, retired: Container[str]) -> None:
    """Give the days of the changed pages' claims the pages that they have in `new`.

    Only a page that is all views comes along. One with claims is created by taking them.
    """
    subjects = (read_subject(path, data) for path, data in result.changes.items() if is_page(path))
    days = {claim.date for subject in subjects if subject for claim in subject.claims}
    for path in map(daily_path, days):
        if path not in result and path not in retired and is_blank(new.get(path)):
            result.put(path, new[path])
