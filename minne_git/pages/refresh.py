"""Bringing views up to date after a change, on just the pages that it can have reached."""

from collections.abc import Iterable

from minne_git.formats import views
from minne_git.formats.citations import cited_in
from minne_git.formats.claims import Claim, ticked, unticked
from minne_git.formats.pages import Files, Overlay, is_page, read_page
from minne_git.markdown import frontmatter
from minne_git.markdown.links import file_stem
from minne_git.pages.actions import has_lapsed
from minne_git.pages.views import with_views
from minne_git.pages.wiki import Subject, Wiki, archived_stem, daily_path, day_of_page, read_subject
from minne_git.text.encoding import decode


def update_views(files: Overlay, before: Files, changed: Iterable[str]) -> None:
    """Compute again the views that depend on the `changed` pages. Those of `before` were right."""
    paths = set(filter(is_page, changed))
    if not paths:
        return
    old, wiki = Wiki(before), Wiki(files)
    stale, names = set(paths), list[str]()
    for path in paths:
        was, now = old.subject(path), wiki.subject(path)
        _drop_unused_sources(files, was, now)
        stale |= _reached(wiki, was, now)
        names += _names_if_come_or_gone(was, now)
    stale |= {other.path for other in wiki.mentioning(*names, besides=stale)}
    if empty := [path for path in stale if _is_an_empty_day(wiki, path)]:
        for path in empty:
            files.put(path, None)
        wiki = Wiki(files)
    if old.latest_day != wiki.latest_day:
        stale |= _with_lapsing_actions(wiki, old.latest_day)
    for path in sorted(stale):
        if path in files:
            files.put(path, with_views(path, wiki))


def carry_ticks(files: Overlay, changed: Iterable[str]) -> None:
    """Tick each action whose copy the owner has ticked. The copy goes, unless they wrote on it."""
    for path in filter(is_page, changed):
        subject, page = read_subject(path, files.get(path)), read_page(files.get(path))
        if not subject or not page:
            continue
        carried, lines = set(), [*subject.page.body.split("\n"), ""]
        for copy in subject.claims:
            if copy.section == views.OPEN and copy.is_over and _tick_original(files, copy):
                was_derived = views.mark_of(unticked(lines[copy.line])) in (page.marks or ())
                if was_derived and not lines[copy.line + 1][:1].isspace():
                    carried.add(copy.line)
        if carried:
            files.put_text(path, _without(*_bare_lines(files, path), carried))


def _bare_lines(files: Files, path: str) -> tuple[str, list[str]]:
    block, body = frontmatter.split(decode(views.Bare(files)[path]))
    return block, body.split("\n")


def _reached(wiki: Wiki, old: Subject | None, new: Subject | None) -> set[str]:
    """Return the pages whose views repeat something that has changed on this one."""
    sides = [side for side in (old, new) if side]
    was, now = (set(side.claims if side else ()) for side in (old, new))
    is_same_page = old and new and _outside(old) == _outside(new)
    claims = was ^ now if is_same_page else was | now
    paths = {daily_path(claim.date) for claim in claims}
    paths |= {wiki.by_slug.get(claim.person, "") for claim in claims if claim.person}
    paths |= {wiki.by_stem.get(archived_stem(side.page) or "", "") for side in sides}
    return paths


def _names_if_come_or_gone(old: Subject | None, new: Subject | None) -> list[str]:
    """Return what other pages call a subject that has just got or lost its page."""
    subject = old or new
    if not subject or (old and new) or day_of_page(subject.path):
        return []
    return [subject.page.title, f"[[{file_stem(subject.path)}"]


def _outside(subject: Subject) -> tuple[str, str, str]:
    return subject.page.title, subject.page.type, subject.page.archive_of


def _drop_unused_sources(files: Overlay, old: Subject | None, new: Subject | None) -> None:
    """Take out of `sources` what only claims that have gone cited."""
    if not old or not new or new.page.marks is None:
        return
    unused = set(cited_in(old.page.body)) - set(cited_in(new.page.body))
    if unused.intersection(new.page.sources):
        kept = [citation for citation in new.page.sources if citation not in unused]
        text = decode(views.Bare(files)[new.path])
        files.put_text(new.path, frontmatter.update(text, {"sources": kept}))


def _is_an_empty_day(wiki: Wiki, path: str) -> bool:
    """Say whether a day's page has no line of its own, nothing to list, and no link to it."""
    day = day_of_page(path)
    if not day or not views.is_blank(wiki.files.get(path)):
        return False
    others = (other for other in wiki.mentioning(day) if other.path != path)
    return not any(
        f"[[{day}" in other.page.body
        or any(
            claim.date == day
            and claim.is_dated
            and claim.citations
            and claim.section not in views.SECTIONS
            for claim in other.claims
        )
        for other in others
    )


def _with_lapsing_actions(wiki: Wiki, earlier_day: str) -> set[str]:
    paths = set()
    for subject in wiki.mentioning("[ ] "):
        for claim in (claim for claim in subject.claims if claim.kind == "action"):
            if has_lapsed(claim, earlier_day) != has_lapsed(claim, wiki.latest_day):
                paths |= {subject.path, wiki.by_slug.get(claim.person, subject.path)}
    return paths


def reclaim_copies(files: Overlay, changed: Iterable[str]) -> None:
    """Where the owner changed a claim and its copy in a view alike, make the copy a view again."""
    wiki = Wiki(files)
    for subject in filter(None, map(wiki.subject, filter(is_page, changed))):
        block, lines = _bare_lines(files, subject.path)
        # A line that the owner has written under stays theirs.
        parents = {index - 1 for index, line in enumerate(lines) if line[:1].isspace()}
        copies = {c.line for c in subject.claims if c.section in views.SECTIONS} - parents
        if subject.page.marks is None or not (copies or subject.page.summary):
            continue
        trial = Overlay(files)
        trial.put_text(
            subject.path, _without(frontmatter.update(block, {"summary": ""}), lines, copies)
        )
        derived = decode(with_views(subject.path, Wiki(trial)))
        shown = set(map(views.line_key, derived.split("\n")))
        same = {index for index in copies if views.line_key(lines[index]) in shown}
        if frontmatter.values(derived)["summary"] == subject.page.summary:
            block = frontmatter.update(block, {"summary": ""})
        files.put_text(subject.path, _without(block, lines, same))


def _without(block: str, lines: list[str], indexes: set[int]) -> str:
    """Put a page together without these lines, or a view's heading that only they stood under."""
    body = "\n".join(line for index, line in enumerate(lines) if index not in indexes)
    for title in views.SECTIONS if indexes else ():
        body = views.without_empty_section(body, title)
    unused = set(cited_in("\n".join(lines[index] for index in indexes))) - set(cited_in(body))
    sources = frontmatter.list_at(block, "sources")
    if unused.intersection(sources[1:]):  # The first is where the subject was first seen.
        kept = [*sources[:1], *(citation for citation in sources[1:] if citation not in unused)]
        block = frontmatter.update(block, {"sources": kept})
    return block + body


def _tick_original(files: Overlay, copy: Claim) -> bool:
    """Tick the action that this is a copy of, wherever it stands. Say whether there is one."""
    wiki = Wiki(files)
    if not (found := wiki.original(copy)):
        return False
    for subject in wiki.mentioning(copy.citations[0]):
        for claim in (c for c in subject.claims if c.id == found[1].id and c.section != views.OPEN):
            block, lines = _bare_lines(files, subject.path)
            lines[claim.line] = ticked(lines[claim.line])
            files.put_text(subject.path, block + "\n".join(lines))
    return True
