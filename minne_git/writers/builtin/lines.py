"""The wording of the built-in writer's claims."""

import re

from minne_git.formats.claims import Claim, name_or_link
from minne_git.markdown.quoting import as_plain_text
from minne_git.writers.builtin import words
from minne_git.writers.builtin.cues import kind_of_sentence
from minne_git.writers.builtin.filing import Quote
from minne_git.writers.builtin.people import Person
from minne_git.writers.builtin.subjects import Subject, Subjects
from minne_git.writers.builtin.turns import Reading, Thread

_MOST_LINKS = 3
_SPELLED_OUT = re.compile(r"((?:[A-Z]\w+ )+)\(([A-Z]{2,6})\)")


def _heading(quote: Quote) -> str:
    """Empty if it stands in an earlier part of the document."""
    thread = quote.sentence.turn.thread
    return label(thread.title) if thread and quote.reading.shows(thread.title) else ""


def occasion(reading: Reading) -> str:
    """The snapshot's title, with `Parent Teacher Association (PTA)` cut to `PTA`."""

    def abbreviate(found: re.Match[str]) -> str:
        spelled, short = found[1].split(), found[2]
        is_same = "".join(word[0] for word in spelled[-len(short) :]) == short
        return " ".join([*spelled[: -len(short)], short]) if is_same else found[0]

    return label(_SPELLED_OUT.sub(abbreviate, reading.title)) or "a meeting"


def label(text: str) -> str:
    return as_plain_text(_straight(text))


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


def claim_of(quote: Quote, page: Subject | None) -> Claim:
    """Make a claim of a quote, for a page or with None for the day's unassigned."""
    turn = quote.sentence.turn
    kind = kind_of_sentence(quote.sentence.plain, is_promise=quote.is_promise)
    person = quote.person if kind == "action" else quote.speaker
    speaker = "" if page and person is page else _name(person, turn.speaker or "")
    text = f"“{as_plain_text(quote.sentence.text)}”"
    is_aside = page and turn.thread and not _is_title_of(turn.thread, page)
    others = {
        _name(named.subject, named.written): None
        for named in quote.mentioned
        if named.subject.path and named.subject not in (page, person)
        if not _is_addressed(named.written, quote)
    }
    if is_aside and (about := _heading(quote)):
        text, others = f"{text} (on {about})", {}
    return Claim(
        kind=kind,
        text=text,
        citations=(str(quote.reading.snapshot.citation),),
        date=quote.reading.day,
        speaker=speaker,
        see=tuple(others)[:_MOST_LINKS],
        section=label(turn.thread.full_title) if turn.thread and not page else "",
    )


def who_it_is(reading: Reading, person: Person) -> Claim | None:
    """Make a claim of the role, handle and address that a list or a mail gives for a person."""
    handle = f"@{person.handle}" if person.handle and not person.handle.isupper() else ""
    met = (
        f"present at {occasion(reading)}" if person in reading.attendees and not person.role else ""
    )
    about = ", ".join(filter(None, [label(person.role), met, label(handle), label(person.address)]))
    return _undated(f"{label(person.name)} — {about}", reading) if about else None


def who_was_there(reading: Reading, subjects: Subjects) -> Claim:
    names = (_name(subjects.person(one.name, reading), one.name) for one in reading.attendees)
    return _undated(f"Present at {occasion(reading)}: {', '.join(names)}", reading)


def _undated(text: str, reading: Reading) -> Claim:
    return Claim("fact", text, (str(reading.snapshot.citation),))


def _name(subject: Subject | None, written: str) -> str:
    if subject and subject.path:
        return name_or_link(subject.path, _straight(subject.title))
    return label(written)
