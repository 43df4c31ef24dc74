"""The repairs that cannot be wrong. They are pure: files in, changes out."""

from collections.abc import Container, Iterable
from functools import partial

from minne_git.formats.catalog import update_catalog
from minne_git.formats.entries import CATALOG
from minne_git.formats.index import EMPTY, HEADINGS, update_index
from minne_git.formats.overlay import Overlay
from minne_git.formats.pages import INDEX, Changes, Files, Resolver, is_hidden, read_page
from minne_git.lint import vault, wiki
from minne_git.lint.index import ENTRY, stale_lines
from minne_git.lint.layouts import Subject
from minne_git.lint.links import LinkRules
from minne_git.lint.note import text_of
from minne_git.lint.policy import Policy
from minne_git.lint.relinking import is_linkable, relinked, respelled
from minne_git.markdown.links import Placed, for_cell, stem
from minne_git.text.encoding import encode_edited
from minne_git.text.strings import one_line


def safe_repairs(files: Files) -> Changes:
    """Mend a wiki's links that have one clear match, its orphans and its stale index lines."""
    return repair("wiki", Subject(files))


def repair(layout: str, subject: Subject) -> Changes:
    if layout not in ("wiki", "vault"):
        return {}
    files, policy = Overlay(subject.files), subject.policy
    resolver = Resolver(subject.files, titles=layout == "wiki")
    links = LinkRules(resolver, subject.exists)
    is_checked = wiki.is_linked if layout == "wiki" else vault.is_note
    paths = [path for path in sorted(files) if is_checked(path) and not is_hidden(path)]
    for path in paths:
        if links.check(path, text_of(files[path])):
            files.put(path, relinked(files[path], partial(_mended, path, resolver, links, policy)))
    if layout == "wiki" and read_page(files.get(INDEX)):
        _mend_index(files, paths, links, policy)
        _list_orphans(files, paths, resolver, policy)
    if layout == "wiki" and CATALOG in files and policy.allows_repair(CATALOG, "catalog_stale"):
        update_catalog(files)
    return files.changes


def _mended(
    path: str, resolver: Resolver, links: LinkRules, policy: Policy, placed: Placed, written: str
) -> str:
    link, allows = placed.link, partial(policy.allows_repair, path)
    target, anchor = None, link.anchor
    if links.is_broken(placed, path):
        # A source may only have expired, whatever else has its name.
        if allows("broken_link") and not link.target.startswith("sources/"):
            target = links.guesser.sure(link.target, path)
    elif placed.form != "markdown" and not resolver.file(link.target, path):
        target = resolver.by_title(link) if allows("link_by_title") else None
        if target and not resolver.titled(link.target):
            whole = written[2:-2].partition("|")[0].removesuffix("\\")
            placed, anchor = placed._replace(link=link._replace(target=whole)), ""
    if target and is_linkable(target):
        return respelled(
            placed, written, origin=path, target=target, anchor=anchor, resolver=resolver
        )
    return for_cell(written) if placed.in_cell and allows("link_splits_cell") else written


def _mend_index(files: Overlay, paths: list[str], links: LinkRules, policy: Policy) -> None:
    if not policy.allows_repair(INDEX, "index_stale"):
        return
    scans = wiki.scan_pages(files, paths)
    lines, dropped = files.text(INDEX).split("\n"), {}
    for number, page, is_misfiled in stale_lines(scans, links):
        entry = ENTRY.fullmatch(lines[number - 1])
        assert entry
        if page and not is_misfiled:
            summary = one_line(scans[page].field("summary"))
            lines[number - 1] = entry[0][: entry.start(2)] + summary
        # A line with the owner's notes nested under it is theirs to move.
        elif not "".join(lines[number : number + 1]).startswith((" ", "\t")) and (
            page or _is_gone(entry[1], links, policy)
        ):
            dropped[number - 1] = page
    files.put(INDEX, encode_edited("\n".join(lines), files[INDEX]))
    files.put_text(INDEX, _without(lines, dropped))
    update_index(files, {}, filter(None, dropped.values()), None)


def _is_gone(target: str, links: LinkRules, policy: Policy) -> bool:
    is_page = not target.startswith("sources/") and not links.guesser.likely(target, INDEX)
    return is_page and policy.allows_repair(INDEX, "broken_link")


def _without(lines: list[str], dropped: Container[int]) -> str:
    kept: list[str] = []
    for number, line in enumerate(lines):
        if number not in dropped:
            kept.append(line)
        elif _nearest_is_heading(reversed(kept)) and _nearest_is_heading(lines[number + 1 :]):
            kept.append(EMPTY)
    return "\n".join(kept)


def _nearest_is_heading(lines: Iterable[str]) -> bool:
    return next((line for line in lines if line.strip()), "#").startswith("#")


def _list_orphans(files: Overlay, paths: list[str], resolver: Resolver, policy: Policy) -> None:
    scans = wiki.scan_pages(files, paths)
    listable = [
        path
        for path in wiki.orphans(scans, LinkRules(resolver))
        if policy.allows_repair(path, "orphan")
        and scans[path].field("type") in HEADINGS
        and is_linkable(path)
        and resolver.file(stem(path), INDEX) == path
    ]
    update_index(files, {}, listable, None)
