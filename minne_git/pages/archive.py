"""Moving a busy page's old months to archive pages, one a year, so that it stays short."""

from collections import defaultdict
from datetime import timedelta

from minne_git.formats.citations import cited_in
from minne_git.formats.claims import TIMELINE
from minne_git.formats.pages import Overlay
from minne_git.formats.views import KEY, bare_text
from minne_git.markdown import frontmatter
from minne_git.markdown.anchors import BLOCK_ID
from minne_git.markdown.document import Block, insert, parse_lines, render, section_of
from minne_git.markdown.links import file_stem, link_to
from minne_git.markdown.quoting import as_plain_text
from minne_git.pages.views import now, open_actions
from minne_git.pages.wiki import ARCHIVE, Subject, Wiki, archived_stem, enders_of
from minne_git.text.dates import first_time
from minne_git.text.folding import caseless

BUSY_FROM = 150  # Claims.
_FEWEST_MOVED = 30
_RECENT = timedelta(days=183)


def archive_old_months(files: Overlay, wiki: Wiki, subject: Subject) -> None:
    """Move the days of old months that nothing still depends on. No line is changed."""
    if len(subject.claims) < BUSY_FROM or subject.page.archive_of or subject.page.marks is None:
        return
    block, body = frontmatter.split(bare_text(files.text(subject.path)))
    outline = parse_lines(body)
    timeline = section_of(outline, [TIMELINE])
    days = _movable_days(subject, wiki, timeline)
    if sum(len(day.children) for day in days) < _FEWEST_MOVED:
        return
    by_year = defaultdict(list)
    for day in days:
        by_year[day.content[:4]].append(day)
    for year, moving in by_year.items():
        if _add_to_archive(files, wiki, subject, year, moving):
            timeline.children = [day for day in timeline.children if day not in moving]
    files.put_text(subject.path, block + render(outline))


def _movable_days(subject: Subject, wiki: Wiki, timeline: Block) -> list[Block]:
    newest = first_time(max(claim.date for claim in subject.claims))
    first_kept_month = f"{newest - _RECENT:%Y-%m}" if newest else ""
    in_views = {claim.date for claim in (*now(subject), *open_actions(subject, wiki))}
    anchor = f"{file_stem(subject.path)}#"
    linking = "\n".join(other.page.body for other in (subject, *wiki.mentioning(anchor)))
    days = {
        day.content: day
        for day in timeline.children
        if day.level and day.content == day.date and day.content < first_kept_month
        if day.content not in in_views and f"#{day.content}" not in linking
        if all(map(_is_a_plain_claim, day.walk()))
    }
    # A claim stays on one page with the claim that ends it, or it would stand again.
    dates = {claim.id: claim.date for claim in subject.claims}
    ended = enders_of(subject.claims).items()
    pairs = [(later.date, dates[earlier]) for earlier, later in ended if earlier in dates]
    while parted := [p for p in pairs if len({day[:4] if day in days else "" for day in p}) > 1]:
        for date in {date for pair in parted for date in pair}:
            days.pop(date, None)
    return list(days.values())


def _is_a_plain_claim(block: Block) -> bool:
    """Say whether it is cited, and neither is nor has a place in the page that a link names."""
    has_anchor = BLOCK_ID.search(block.text) or "[[#" in block.text or "[^" in block.text
    return (
        block.kind == "item"
        and bool(cited_in(block.text))
        and not has_anchor
        and "](." not in block.text
    )


def _add_to_archive(
    files: Overlay, wiki: Wiki, subject: Subject, year: str, days: list[Block]
) -> bool:
    path = f"{ARCHIVE}{file_stem(subject.path)}-{year}.md"
    title, existing = f"{subject.page.title}, {year}", wiki.subject(path)
    if existing and archived_stem(existing.page) == subject.stem:
        text = bare_text(files.text(path))
    elif caseless(file_stem(path)) in wiki.by_stem:
        return False
    else:
        fields: dict[str, frontmatter.Value] = {
            "title": title,
            "type": "topic",
            "summary": "",
            "archive_of": link_to(subject.path, subject.page.title),
            "sources": [],
            "last_updated": max(day.content for day in days),
            KEY: [],
        }
        text = frontmatter.update(f"---\n---\n\n# {as_plain_text(title)}\n", fields)
    block, body = frontmatter.split(text)
    outline = parse_lines(body)
    for day in days:
        insert(section_of(outline, [TIMELINE]), day)
    files.put_text(path, block + render(outline))
    return True
