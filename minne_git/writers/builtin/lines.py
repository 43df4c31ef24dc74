"""The wording of a page's lines. Whatever a line shows stands in the snapshot that it cites."""

import re

from minne_git.markdown.links import link_to
from minne_git.markdown.quoting import inert
from minne_git.text.strings import listing
from minne_git.writers.builtin import words
from minne_git.writers.builtin.filing import Quote
from minne_git.writers.builtin.people import Person
from minne_git.writers.builtin.subjects import Subject
from minne_git.writers.builtin.threads import Thread
from minne_git.writers.builtin.turns import Reading

_MOST_LINKS = 3
_SPELLED_OUT = re.compile(r"((?:[A-Z]\w+ )+)\(([A-Z]{2,6})\)")


def quoted(quote: Quote, page: Subject | None) -> str:
    """The quote as it stands on a page, or with None among the day's unassigned."""
    turn = quote.sentence.turn
    line = f"“{inert(quote.sentence.text)}”"
    if turn.speaker and (page is None or quote.speaker is not page):
        line = f"{link(quote.speaker, turn.speaker)}: {line}"
    if page and page is not quote.home and (about := _subject_of(quote)):
        return f"{line} (on {about})"
    is_aside = page and turn.thread and not _is_title_of(turn.thread, page)
    if is_aside and (about := _heading(quote)):
        return f"{line} (on {about})"
    others = {
        named.subject: link(named.subject, named.written)
        for named in quote.mentioned
        if named.subject.path and named.subject not in (page, quote.speaker)
        if not _is_addressed(named.written, quote)
    }
    return f"{line} (see {', '.join([*others.values()][:_MOST_LINKS])})" if others else line


def discussion(quote: Quote, daily: str) -> list[str]:
    """A link to where the quote stands, if that is under some subject."""
    if quote.home and quote.home.path:
        return [link_home(quote.home, quote)]
    thread = quote.sentence.turn.thread
    return [link_to(daily, _straight(thread.title))] if thread and _heading(quote) else []


def _subject_of(quote: Quote) -> str:
    """A link to the quote's page, or else the heading that it stood under."""
    if quote.home and quote.home.path:
        return link_home(quote.home, quote)
    return _heading(quote)


def _heading(quote: Quote) -> str:
    """Empty if it stands in an earlier part of the document."""
    thread = quote.sentence.turn.thread
    return label(thread.title) if thread and quote.reading.shows(thread.title) else ""


def link_home(home: Subject, quote: Quote) -> str:
    """A link to a page that got the quote, labelled as the snapshot calls that subject."""
    snapshot, turn = quote.reading.snapshot, quote.sentence.turn
    if home.title in snapshot.text or home.title in snapshot.window:
        return link(home, home.title)
    names = [named.written for named in quote.mentioned if named.subject is home]
    if turn.speaker and quote.speaker is home:
        names.append(turn.speaker)
    names += [thread.title for thread in turn.threads if _is_title_of(thread, home)]
    return link(home, next(filter(quote.reading.shows, names), ""))


def spoke_on(subjects: list[str], reading: Reading) -> str:
    return f"{'Wrote' if reading.author else 'Spoke'} on {listing(subjects, len(subjects))}"


def present_at(reading: Reading, person: Person) -> str:
    return f"Present at {occasion(reading)}" + (f" ({label(person.role)})" if person.role else "")


def all_present(reading: Reading, people: list[tuple[str, Subject | None]]) -> str:
    names = ", ".join(link(subject, name) for name, subject in people)
    return f"Present at {occasion(reading)}: {names}"


def occasion(reading: Reading) -> str:
    """The snapshot's title, with `Parent Teacher Association (PTA)` cut to `PTA`."""

    def abbreviate(found: re.Match[str]) -> str:
        spelled, short = found[1].split(), found[2]
        is_same = "".join(word[0] for word in spelled[-len(short) :]) == short
        return " ".join([*spelled[: -len(short)], short]) if is_same else found[0]

    return label(_SPELLED_OUT.sub(abbreviate, reading.title)) or "a meeting"


def link(subject: Subject | None, text: str) -> str:
    return link_to(subject.path, _straight(text)) if subject and subject.path else label(text)


def label(text: str) -> str:
    return inert(_straight(text))


def _straight(text: str) -> str:
    """Curly quotation marks are kept for the quote itself."""
    return text.replace("“", '"').replace("”", '"')


def _is_title_of(thread: Thread, page: Subject) -> bool:
    is_numbered = bool(thread.reference) and page.type == "project"
    return is_numbered or {*words.tokens(thread.title)} <= {*words.tokens(page.title)}


def _is_addressed(name: str, quote: Quote) -> bool:
    """`Thanks, Ada!` says nothing about Ada."""
    pattern = rf"(?:^|, |(?:Hi|Hey|Thanks) ){re.escape(name)}[,.!]"
    return bool(quote.sentence.turn.speaker and re.search(pattern, quote.sentence.text))
