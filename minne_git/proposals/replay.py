"""Making one proposal's own change on another tree. Apply, reject and revert all come to this."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter

from minne_git.formats.entries import follow_entries
from minne_git.formats.index import update_index
from minne_git.formats.merge import empty_page, merge_file
from minne_git.formats.merge_body import Clash
from minne_git.formats.page_merge import join_pages
from minne_git.formats.pages import (
    INDEX,
    Files,
    Overlay,
    Page,
    Resolver,
    is_page,
    pages_in,
    read_page,
)
from minne_git.markdown import frontmatter
from minne_git.markdown.document import text_lines
from minne_git.markdown.links import Link, file_stem, find_links, link_to, rewrite_links
from minne_git.repo.tree import Tree
from minne_git.text.encoding import decode
from minne_git.text.folding import caseless
from minne_git.text.strings import shorten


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


def replay(before: Tree, after: Tree, onto: Tree, *, retired: Files | None = None) -> Replayed:
    """Make on `onto` the change from `before` to `after`.

    `retired` holds the pages that the owner has renamed or deleted since the change was made.
    """
    if before.id == onto.id:
        return Replayed(after)
    paths = list(before.differences(after))
    moves = _moves(before, after, onto, retired or {})
    old, new = (_with_moves(side, paths, moves, onto) for side in (before, after))
    paths = list(dict.fromkeys(moves.get(path, path) for path in paths))
    result = Overlay(onto)
    conflicts = [c for path in paths if path != INDEX for c in _merge(result, path, old, new)]
    mend_links(result, new, retired or {})
    follow_entries(result, paths)
    stamp = max(_last_updated(new), _last_updated(onto)) or None
    update_index(result, onto, list(result.changes), stamp)
    # What is left of the index's change once its mechanical part is taken out was made by hand.
    expected = Overlay(new, {INDEX: old.get(INDEX)})
    update_index(expected, old, paths, _last_updated(new) or None)
    conflicts += _merge(result, INDEX, expected, new)
    return Replayed(onto.with_changes(result.changes), tuple(conflicts))


def _merge(result: Overlay, path: str, old: Files, new: Files) -> list[Conflict]:
    merged, clashes = merge_file(path, old.get(path), result.get(path), new.get(path))
    result.put(path, merged)
    return [Conflict(path, clash) for clash in clashes]


def _moves(before: Tree, after: Tree, onto: Tree, retired: Files) -> dict[str, str]:
    """Map each page of the change to where it is now, if the owner has renamed or merged it."""
    differing = [path for path in after.differences(onto) if is_page(path)]
    arrived = pages_in(
        {p: onto[p] for p in differing if p in onto and p not in after and p not in before}
    )
    absent = pages_in(
        {p: retired.get(p) or after[p] for p in differing if p in after and p not in onto}
        | {p: data for p, data in retired.items() if p in before and p not in onto}
    )
    changed = pages_in({p: onto[p] for p in differing if p in onto}) if retired else {}
    merged = {
        path: other
        for path, page in absent.items()
        for other, candidate in changed.items()
        if path in retired and _is_alias(page, candidate)
        if not _is_alias(page, read_page(before.get(other)))
    }
    return merged | {
        path: other
        for path, page in absent.items()
        for other, candidate in arrived.items()
        if caseless(path) == caseless(other)
        or caseless(page.title) in map(caseless, (candidate.title, *candidate.aliases))
        or (path in retired and _holds_most_of(candidate, page))
    }


def _is_alias(page: Page, of: Page | None) -> bool:
    return of is not None and caseless(page.title) in map(caseless, of.aliases)


def _holds_most_of(candidate: Page, page: Page) -> bool:
    lines = set(text_lines(page.body))
    return 2 * len(lines & set(candidate.body.split("\n"))) > len(lines)


def _with_moves(files: Tree, touched: list[str], moves: dict[str, str], onto: Tree) -> Files:
    if not moves:
        return files
    resolver, moved = Resolver(files), Overlay(files)

    def repointed(path: str, label_of: Callable[[Link], str]) -> list[str]:
        def repoint(link: Link) -> str | None:
            target = moves.get(resolver.find(link.target) or "")
            return link_to(target, label_of(link), link.anchor) if target else None

        return rewrite_links(moved.text(path), repoint).split("\n")

    for path in (path for path in touched if read_page(files.get(path))):
        # `minne mv` keeps a link's wording, whereas Obsidian lets a bare link show the new name.
        ours, obsidians = (repointed(path, attrgetter(name)) for name in ("shown", "label"))
        page = read_page(onto.get(moves.get(path, path)))
        present = set(page.body.split("\n")) if page else set()
        lines = zip(ours, obsidians, strict=True)
        moved.put_text(path, "\n".join(bare if bare in present else kept for kept, bare in lines))
    for path, target in moves.items():
        if read_page(files.get(path)) and read_page(moved.get(target)):
            moved.put_text(target, join_pages(moved.text(path), moved.text(target))[0])
        elif path in files:
            moved.put(target, moved[path])
        moved.put(path, None)
    return moved


def mend_links(result: Overlay, new: Files, retired: Files) -> None:
    """Keep an empty page for a link that needs one; unlink a page that the owner deleted."""
    removed = [path for path, data in result.changes.items() if data is None and is_page(path)]
    resolver, wanted = Resolver(result), Resolver(new)
    for path in _linked_from_others(result, removed, resolver):
        result.put_text(path, empty_page(decode(result.base[path])))
        resolver.add(path, "")

    def mend(link: Link) -> str | None:
        target = None if resolver.find(link.target) else wanted.find(link.target)
        if target in retired:
            return link.shown
        if target and target not in result and is_page(target) and read_page(new[target]):
            result.put_text(target, empty_page(decode(new[target])))
        return None

    for path, data in list(result.changes.items()):
        if is_page(path) and read_page(data):
            known = set(decode(result.base.get(path, b"")).split("\n"))
            text = result.text(path)
            lines = (
                line if line in known else rewrite_links(line, mend) for line in text.split("\n")
            )
            result.put_text(path, "\n".join(lines))


def _linked_from_others(result: Overlay, removed: list[str], resolver: Resolver) -> Iterator[str]:
    gone = pages_in({path: result.base[path] for path in removed})
    if gone:
        finder = Resolver({path: result.base[path] for path in gone})
        names = {
            caseless(name) for path, page in gone.items() for name in (file_stem(path), page.title)
        }
        bodies = (page.body for page in pages_in(result).values())
        suspects = (body for body in bodies if any(name in caseless(body) for name in names))
        targets = {link.target for body in suspects for link in find_links(body)}
        yield from {path for t in targets if not resolver.find(t) and (path := finder.find(t))}


def _last_updated(files: Files) -> str:
    if not read_page(files.get(INDEX)):
        return ""
    return str(frontmatter.values(decode(files[INDEX])).get("last_updated") or "")
