"""What each view shows. A view repeats or links approved words, and adds none."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace

from minne_git.formats import views
from minne_git.formats.citations import cited_in
from minne_git.formats.claims import Claim, original_of, quote_in, with_ending, with_names_linked
from minne_git.formats.slugs import page_slug
from minne_git.markdown import frontmatter
from minne_git.markdown.links import file_stem, find_links, unlinked
from minne_git.markdown.quoting import (
    as_plain_text,
    unescaped,
    with_open_spans_closed,
    without_private,
)
from minne_git.pages.actions import has_lapsed
from minne_git.pages.wiki import Subject, Wiki, day_of_page, newest_first
from minne_git.text.dates import first_time
from minne_git.text.encoding import decode, encode
from minne_git.text.folding import caseless
from minne_git.text.sentences import sentences_in
from minne_git.text.strings import listing, one_line, shorten

NOW_LINES = 5
_NEWS_LINES = 3  # Of those, for the last day.
_MOST_SUBJECTS = 50
_LONGEST_SUMMARY = 160
# Only its host is short enough for a summary.
_ADDRESS = re.compile(r"<?https?://(?:www\.)?([\w.-]*\w)(?:[^\s”>]*[^\s”>.,;:)])?>?")
_LINK_TO_A_FILE = re.compile(r"(?<!\\)\[([^\[\]]*)\]\((?!https?://|mailto:)[^()]*\)")


@dataclass
class Elsewhere:
    """What other pages say of a person or a day. Each claim comes with its page."""

    owed: list[tuple[Subject, Claim]] = field(default_factory=list)
    latest: list[tuple[Subject, Claim]] = field(default_factory=list)  # One for each subject.


def with_views(path: str, wiki: Wiki, stems: Container[str] | None = None) -> bytes:
    """Return a page with its views computed afresh. `stems` are the pages that names link to."""
    data, subject = wiki.files[path], wiki.subject(path)
    if not subject or subject.page.marks is None:
        return data
    page, stems = subject.page, wiki.by_stem if stems is None else stems
    elsewhere = elsewhere_of(subject, wiki)
    sections = _sections(subject, wiki, elsewhere)
    if with_open_spans_closed(page.body) != page.body:
        sections = {}  # They might land inside the code or the private span.
    lines, marked = page.body.split("\n"), []
    for claim in subject.claims:
        lines[claim.line] = with_names_linked(lines[claim.line], stems)
        if claim.ended:
            lines[claim.line] = with_ending(
                lines[claim.line], claim.ended, is_replaced=claim.is_replaced
            )
            marked.append(lines[claim.line])
    linked = {
        title: [with_names_linked(line, stems) for line in items]
        for title, items in sections.items()
    }
    body, added = views.with_sections("\n".join(lines), linked)
    summary = page.summary or _summary(subject, elsewhere)
    derived = [*([] if page.summary else [summary]), *added, *marked]
    own_sources = sorted({*page.sources, *cited_in(page.body)})
    fields: dict[str, frontmatter.Value] = {
        "summary": summary,
        "sources": list(dict.fromkeys([*own_sources, *sorted(cited_in("\n".join(added)))])),
        views.KEY: list(dict.fromkeys(map(views.mark_of, derived))),
    }
    return encode(frontmatter.update(frontmatter.split(decode(data))[0], fields) + body, like=data)


def with_own_views(path: str, data: bytes, links_in: str = "") -> bytes:
    """Return a page with the views that need no other page. It links names that `links_in` does."""
    stems = {caseless(link.target) for link in find_links(links_in)}
    return with_views(path, Wiki({path: data}), stems)


def now(subject: Subject) -> list[Claim]:
    """Choose the last day's news, then the latest status, then the latest decisions that stand."""
    standing = newest_first(
        claim
        for claim in subject.claims
        if not claim.is_over and claim.kind != "action" and claim.section != views.NOW
        if (claim.is_dated or claim.kind != "fact") and not claim.text.startswith("Present at ")
    )
    decisions = [claim for claim in standing if claim.kind == "decision"]
    statuses = [claim for claim in standing if claim.kind == "status"]
    facts = [claim for claim in standing if claim.kind == "fact"]
    last_day = max((claim.date for claim in standing), default="")
    news = [claim for claim in (*decisions, *statuses, *facts) if claim.date == last_day]
    ranked = [*news[:_NEWS_LINES], *statuses[:1], *decisions]
    chosen = list(dict.fromkeys(ranked))[:NOW_LINES]
    return sorted(chosen, key=lambda claim: (claim.date, claim.kind == "decision"), reverse=True)


def open_actions(subject: Subject, wiki: Wiki) -> list[Claim]:
    actions = (c for c in subject.claims if c.kind == "action" and c.citations and not c.is_over)
    return [claim for claim in newest_first(actions) if not has_lapsed(claim, wiki.latest_day)]


def elsewhere_of(subject: Subject, wiki: Wiki) -> Elsewhere:
    found, day = Elsewhere(), day_of_page(subject.path)
    if not day and subject.page.type != "person":
        return found
    slug, filed = page_slug(subject.stem), set[str]()
    words = [day] if day else [subject.page.title, f"[[{file_stem(subject.path)}"]
    for other in wiki.mentioning(*words):
        if other.path == subject.path:
            continue
        cited = [c for c in other.claims if c.citations and c.section not in views.SECTIONS]
        own = [c for c in cited if (c.date == day and c.is_dated if day else c.person == slug)]
        if not day:
            found.owed += ((other, c) for c in _owed_on(other, wiki) if c.person == slug)
            if other.page.type != "daily":
                filed.update(claim.id for claim in own)
        is_a_subject = other.page.type != "daily" and (day or not other.page.archive_of)
        if own and is_a_subject:
            found.latest.append((other, newest_first(own)[0]))
    # An action that stands on a day's page and on its subject's is owed once.
    found.owed = [(o, c) for o, c in found.owed if o.page.type != "daily" or c.id not in filed]
    found.latest.sort(key=lambda pair: pair[1].date, reverse=True)
    found.owed.sort(key=lambda pair: pair[1].date, reverse=True)
    return found


def _sections(subject: Subject, wiki: Wiki, elsewhere: Elsewhere) -> Mapping[str, Sequence[str]]:
    if subject.page.archive_of:
        return {}
    if subject.page.type == "daily":
        listed = {caseless(link.target) for link in find_links(subject.page.body)}
        others = (pair for pair in elsewhere.latest if pair[0].stem not in listed)
        return {views.SUBJECTS: [f"- {other.link} {claim.cited}" for other, claim in others]}
    own = (claim for claim in open_actions(subject, wiki) if claim.section != views.OPEN)
    owed = [
        *((claim.speaker, claim) for claim in own),
        *((o.link, c) for o, c in elsewhere.owed),
    ]
    latest = now(subject)
    # A copy that the owner has reworded stands for its claim.
    shown = [*latest, *(claim for _, claim in owed)]
    repeated = {
        original_of(c, shown) for c in subject.claims if c.section in (views.NOW, views.OPEN)
    }
    return {
        views.NOW: [_now_line(claim) for claim in latest if claim not in repeated],
        views.OPEN: [_open_line(label, claim) for label, claim in owed if claim not in repeated],
        views.TAKES_PART: [
            f"- {other.link} ({claim.date}) {claim.cited}"
            for other, claim in elsewhere.latest[:_MOST_SUBJECTS]
        ],
        views.EARLIER: [f"- {archive.link}" for archive in reversed(wiki.archives_of(subject))],
    }


def _owed_on(subject: Subject, wiki: Wiki) -> list[Claim]:
    """Return a page's open actions, in the owner's words if they have reworded one under Open."""
    actions = open_actions(subject, wiki)
    originals = {copy: wiki.original(copy) for copy in actions if copy.section == views.OPEN}
    reworded = {found[1]: copy.text for copy, found in originals.items() if found}
    return [replace(c, text=reworded.get(c, c.text)) for c in actions if not originals.get(c)]


def _now_line(claim: Claim) -> str:
    label = "**Decided:** " if claim.kind == "decision" else ""
    speaker = f"{claim.speaker}: " if claim.speaker else ""
    return f"- {claim.date} {label}{speaker}{_text(claim)} {claim.cited}"


def _open_line(label: str, claim: Claim) -> str:
    return f"- [ ] {f'{label}: ' if label else ''}{_text(claim)} ({claim.date}) {claim.cited}"


def _text(claim: Claim) -> str:
    """Return a claim's text without links into the wiki, so that no broken one is repeated."""
    return _LINK_TO_A_FILE.sub(r"\1", unlinked(claim.text))


def _summary(subject: Subject, elsewhere: Elsewhere) -> str:
    page = subject.page
    titles = [as_plain_text(other.page.title) for other, _ in elsewhere.latest]
    if day := first_time(day_of_page(subject.path) or ""):
        headings = [as_plain_text(title) for title in _headings(subject)]
        about = listing(list(dict.fromkeys([*titles, *headings])))
        return f"{day:%A} {day.day} {day:%B %Y}{f': {about}' if about else ''}."
    if page.archive_of and (days := [claim.date for claim in subject.claims]):
        return f"What was said of {unlinked(page.archive_of)} from {min(days)} to {max(days)}."
    parts: list[str] = []
    if page.type == "person":
        parts += (_who(claim) for claim in subject.claims if _says_who(claim))
        parts += [f"Takes part in {listing(titles, 2)}."] if titles else []
    leading = [*now(subject), *newest_first(c for c in subject.claims if not c.is_over)]
    if not parts and leading:
        parts.append(_opening(leading[0]))
    return (
        shorten(" ".join(dict.fromkeys(parts)), _LONGEST_SUMMARY + 20)
        or f"A {page.type}; nothing more is known yet."
    )


def _headings(subject: Subject) -> list[str]:
    return re.findall(r"(?m)^### (.+)", unescaped(without_private(subject.page.body)))


def _says_who(claim: Claim) -> bool:
    return claim.kind == "fact" and not claim.section and not claim.is_dated


def _opening(claim: Claim) -> str:
    """Return as many of a claim's sentences as fit in a summary, or else as many words."""
    text = re.sub(r"\[([^\[\]]*)\]\((?:http|mailto:)\S*\)|\*\*", r"\1", _text(claim))
    text = _ADDRESS.sub(r"\1", text)
    quote = quote_in(text)
    sentences = sentences_in(one_line(text if quote is None else quote))
    while len(sentences) > 1 and len(" ".join(sentences)) > _LONGEST_SUMMARY:
        sentences.pop()
    words = shorten(" ".join(sentences), _LONGEST_SUMMARY)
    return words if quote is None else f"“{words}”"


def _who(claim: Claim) -> str:
    """Make a sentence of `Ada Berg — chair`, without the name."""
    about = _text(claim).rpartition(" — ")[2].rstrip(".")
    is_a_word = about.partition(" ")[0].rstrip(",").isalpha()
    return f"{about[:1].upper() if is_a_word else about[:1]}{about[1:]}."
