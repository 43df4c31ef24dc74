"""Making a change fit pages that the owner has renamed or merged since it was made."""

from collections.abc import Callable, Container
from operator import attrgetter

from minne_git.formats.claims import unticked, with_plain_names, without_ends
from minne_git.formats.page_merge import join_pages, retitled
from minne_git.formats.pages import (
    Files,
    Overlay,
    Page,
    Resolver,
    is_page,
    pages_in,
    read_page,
)
from minne_git.formats.views import identity_of
from minne_git.markdown import frontmatter
from minne_git.markdown.document import text_lines
from minne_git.markdown.links import Link, link_to, rewrite_links
from minne_git.repo.tree import Tree
from minne_git.text.encoding import decode, encode
from minne_git.text.folding import caseless


def find_renames(before: Tree, after: Tree, onto: Tree, retired: Files) -> dict[str, str]:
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


def with_renames(files: Files, touched: list[str], renames: dict[str, str], onto: Tree) -> Files:
    """Return the files as if the pages had always been where `renames` says."""
    if not renames:
        return files
    moved = Overlay(files)
    _repoint_links(moved, touched, renames, onto)
    titles = {page.title for page in map(read_page, map(files.get, renames)) if page}
    for path, target in renames.items():
        if read_page(files.get(path)) and read_page(moved.get(target)):
            moved.put_text(target, join_pages(moved.text(path), moved.text(target))[0])
        elif path in files:
            moved.put(target, moved[path])
        moved.put(path, None)
    for target in set(renames.values()):
        page, current = read_page(moved.get(target)), read_page(onto.get(target))
        if page and current:
            moved.put_text(target, _with_owners_title(moved.text(target), page, current, titles))
    return moved


def _repoint_links(files: Overlay, touched: list[str], renames: dict[str, str], onto: Tree) -> None:
    resolver = Resolver(files.base)

    def repointed(path: str, label_of: Callable[[Link], str]) -> list[str]:
        def repoint(link: Link) -> str | None:
            target = renames.get(resolver.find(link.target) or "")
            return link_to(target, label_of(link), link.anchor) if target else None

        return rewrite_links(files.text(path), repoint).split("\n")

    for path in (path for path in touched if read_page(files.get(path))):
        # `minne mv` keeps a link's wording, whereas Obsidian lets a bare link show the new name.
        ours, obsidians = (repointed(path, attrgetter(name)) for name in ("shown", "label"))
        page = read_page(onto.get(renames.get(path, path)))
        present = set(page.body.split("\n")) if page else set()
        lines = zip(ours, obsidians, strict=True)
        files.put_text(path, "\n".join(bare if bare in present else kept for kept, bare in lines))


def _with_owners_title(text: str, page: Page, current: Page, old_titles: set[str]) -> str:
    """Give the page its current title, and leave out the aliases that the move gave it.

    Both are the owner's doing, so the change must neither make them nor undo them.
    """
    if _is_alias(page, current):
        text = retitled(text, current.title)
    aliases = [name for name in page.aliases if name not in old_titles]
    if aliases == frontmatter.list_at(text, "aliases"):
        return text
    return frontmatter.update(text, {"aliases": aliases})


def with_lines_as_in(
    ours: bytes | None, old: bytes | None, new: bytes | None, may_be_ticked: Container[str]
) -> tuple[bytes | None, bytes | None]:
    """Return both sides of a change to a page, with its claims written as ours now are.

    A name may have become a link since, and what a claim ends may have been reworded.
    A ticked box is no difference either, on the claims whose identity is in `may_be_ticked`.
    """
    was, current = read_page(old), read_page(ours)
    if not was or not current or current.marks is None:
        return old, new

    def key(line: str) -> str:
        if unticked(line) != line and identity_of(line) in may_be_ticked:
            line = unticked(line)
        return without_ends(with_plain_names(line))

    earlier, present = set(was.body.split("\n")), set(current.body.split("\n"))
    now = {key(line): line for line in present - earlier}
    respelled = {line: now[key(line)] for line in earlier - present if key(line) in now}

    def respell(page: bytes | None) -> bytes | None:
        if not page or not respelled or not read_page(page):
            return page
        lines = (respelled.get(line, line) for line in decode(page).split("\n"))
        return encode("\n".join(lines), like=page)

    return respell(old), respell(new)
