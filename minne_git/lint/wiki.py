"""The rules that look across a wiki's files."""

from collections.abc import Iterable, Iterator, Mapping

from minne_git.formats.pages import (
    INDEX,
    LOG,
    POLICY_FILE,
    PROFILE,
    SCHEMA,
    Files,
    Resolver,
    is_hidden,
    is_page,
    is_titled,
)
from minne_git.lint.citations import CitationRules, HasSource
from minne_git.lint.files import check_names, conflict_markers, text_of
from minne_git.lint.findings import Finding, finding
from minne_git.lint.links import Exists, LinkRules, exists_above
from minne_git.lint.page import Scan, scan
from minne_git.lint.policy import read_policy
from minne_git.text.folding import caseless

_ROOT_PAGES = {INDEX: "index_missing", LOG: "log_missing", SCHEMA: "schema_missing"}
_FREE_FORM = (SCHEMA, PROFILE)


def lint_page(path: str, data: bytes, resolver: Resolver, has_source: HasSource) -> list[Finding]:
    """Return one page's findings, among the resolver's files and by their policy."""
    links, citations = _link_rules(resolver, has_source, exists_above), CitationRules(has_source)
    findings = _check_page(path, scan(path, data), links, citations)
    return read_policy(resolver.files.get(POLICY_FILE)).apply(findings)


def check_wiki(
    files: Files, has_source: HasSource, exists: Exists, only: Iterable[str] | None = None
) -> list[Finding]:
    """Return a wiki's findings. With `only`, other files are judged by their names alone."""
    paths = [p for p in sorted(files if only is None else only) if not is_hidden(p)]
    links = _link_rules(Resolver(files), has_source, exists)
    citations, scans = CitationRules(has_source), scan_pages(files, paths)
    findings = []
    for path, page in scans.items():
        findings += _check_page(path, page, links, citations)
    for path in (name for name in _FREE_FORM if name in paths):
        findings += conflict_markers(path, text_of(files[path]))
    if entries := [path for path in paths if path.startswith("entries/")]:
        from minne_git.lint.entries import check_entries

        findings += check_entries(files, entries)
    findings += check_names(path for path in files if not path.startswith("sources/"))
    findings += _duplicate_titles(scans)
    if only is None:
        findings += _check_whole(files, scans, links)
    return findings


def _link_rules(resolver: Resolver, has_source: HasSource, exists: Exists) -> LinkRules:
    def exists_or_is_source(path: str) -> bool:
        return bool(has_source(path)) if path.startswith("sources/") else exists(path)

    return LinkRules(resolver, exists_or_is_source)


def scan_pages(files: Files, paths: Iterable[str]) -> dict[str, Scan]:
    return {path: scan(path, files[path]) for path in paths if is_titled(path)}


def is_linked(path: str) -> bool:
    """Say whether the file's links count. The log's neither break nor rescue an orphan."""
    return is_page(path) or path == INDEX


def orphans(scans: Mapping[str, Scan], links: LinkRules) -> list[str]:
    return links.unreachable(INDEX, {p: page.text for p, page in scans.items() if p != LOG})


def _check_page(path: str, page: Scan, links: LinkRules, citations: CitationRules) -> list[Finding]:
    linked = links.check(path, page.text) if path != LOG else []
    return page.findings + linked + citations.check(path, page)


def _check_whole(files: Files, scans: Mapping[str, Scan], links: LinkRules) -> Iterator[Finding]:
    from minne_git.lint.index import check_index

    for path, code in _ROOT_PAGES.items():
        if path not in files:
            yield finding(code, path, None, "the file is missing; `minne init` seeds it again")
    if "entries/catalog.md" in files:
        from minne_git.lint.entries import check_catalog

        yield from check_catalog(files)
    if INDEX in scans:
        yield from check_index(scans, links)
        message = f"no chain of links leads here from {INDEX}"
        yield from (finding("orphan", path, None, message) for path in orphans(scans, links))


def _duplicate_titles(scans: Mapping[str, Scan]) -> Iterator[Finding]:
    by_title: dict[str, list[str]] = {}
    for path, page in scans.items():
        if title := page.field("title"):
            by_title.setdefault(caseless(title), []).append(path)
    for paths in by_title.values():
        for path in paths if len(paths) > 1 else ():
            message = f"another page also has the title `{scans[path].field('title')}`"
            yield finding("duplicate_title", path, None, message)
