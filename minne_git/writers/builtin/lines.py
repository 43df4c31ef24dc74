"""The wording of a page's lines and of its summary."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from minne_git.formats.slugs import name_key
from minne_git.formats.summaries import plain_summary
from minne_git.markdown.links import link_to
from minne_git.markdown.quoting import as_plain_text
from minne_git.text.strings import listing, shorten
from minne_git.writers.builtin import words
from minne_git.writers.builtin.filing import Quote
from minne_git.writers.builtin.people import Person
from minne_git.writers.builtin.subjects import Subject, Subjects
from minne_git.writers.builtin.turns import Reading, Thread, is_file

_MOST_LINKS = 3
_SPELLED_OUT = re.compile(r"((?:[A-Z]\w+ )+)\(([A-Z]{2,6})\)")

_LONGEST_NAME = 50
_SHORT_TITLE = 35


def quoted(quote: Quote, page: Subject | None) -> str:
    """The quote as it stands on a page, or with None among the day's unassigned."""
    turn = quote.sentence.turn
    line = f"“{as_plain_text(quote.sentence.text)}”"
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


def describe_day(readings: Sequence[Reading]) -> str:
    time = readings[0].snapshot.time
    places = _commonest(_place(reading) for reading in readings)
    return f"{time:%A} {time.day} {time:%B %Y}: {listing(places)}."


def describe(
    subject: Subject, subjects: Subjects, readings: Sequence[Reading], quotes: Sequence[Quote]
) -> str:
    if subject.type == "person":
        return _describe_person(subject, subjects, readings, quotes)
    own = [quote for quote in quotes if quote.home is subject]
    if not own or all(quote.reading.snapshot.page for quote in own):
        return plain_summary(subject.title)
    names = (q.speaker.title if q.speaker else None for q in own)
    speakers, place = _commonest(map(label, filter(None, names))), _place(own[0].reading, subject)
    threads = (thread for quote in own for thread in quote.sentence.turn.threads)
    numbered = (t.reference for t in threads if t.reference and subjects.thread(t) is subject)
    reference = next((r for r in numbered if r not in subject.title), None)
    if own[0].reading.own_thread:
        return f"A note by {speakers[0]}." if speakers else "From your notes."
    by = f" by {listing(speakers)}" if speakers else ""
    if reference:
        return f"{label(reference)}, discussed{by or f' in {place}'}."
    return f"{'Discussed' if speakers or own[0].reading.is_meeting else 'Noted'}{by} in {place}."


def _describe_person(
    subject: Subject, subjects: Subjects, readings: Sequence[Reading], quotes: Sequence[Quote]
) -> str:
    threads = (q.sentence.turn.thread for q in quotes if q.speaker is subject and q.home)
    titles = _commonest(label(t.title) for t in threads if t and len(t.title) <= _SHORT_TITLE)
    on = f" Has spoken on {listing(titles[:2])}." if titles else ""
    if subject is subjects.owner:
        return f"The owner of this memory.{on}"
    listed = [
        (reading, person)
        for reading in readings
        for person in reading.people
        if subjects.person(person.name, reading, speaks=True) is subject
    ]
    if meetings := [(reading, person) for reading, person in listed if person in reading.attendees]:
        place, roles = occasion(meetings[0][0]), _commonest(p.role for _, p in meetings)
        role = f" ({label(roles[0])})" if roles and roles[0] not in place else ""
        handles = [alias for alias in subject.aliases if alias.startswith("@")]
        return f"Attends {place}{f' as {label(handles[0])}' if handles else ''}{role}.{on}"
    if addresses := _commonest(person.address for _, person in listed):
        return f"Writes from {label(addresses[0])}.{on.replace('spoken', 'written', 1)}"
    if spoken := [quote.reading for quote in quotes if quote.speaker is subject]:
        speakers = (turn.speaker for reading in spoken for turn in reading.turns)
        own = (subject.title.lower(), *subject.title.lower().split())
        others = [n for n in _commonest(speakers) if n.lower() not in (*own, *words.SELF)]
        company = f" with {listing(list(map(label, others)))}" if others else ""
        return f"{'Talks' if others else 'Writes'}{company} in {label(spoken[0].snapshot.app)}.{on}"
    places = _commonest(_place(q.reading, subject) for q in quotes if q.home is subject)
    return f"Mentioned in {listing(places, 2)}." if places else plain_summary(subject.title)


def _place(reading: Reading, subject: Subject | None = None) -> str:
    """Where something was said: the meeting or document, or else the app."""
    if reading.is_owners_note:
        return "your notes"
    is_same = subject and name_key(subject.title) in name_key(reading.title)
    if is_same or not reading.title:
        return label(reading.snapshot.app)
    if reading.is_meeting or is_file(reading.snapshot):
        return occasion(reading)
    title = label(shorten(reading.title, _LONGEST_NAME))
    return f"{label(reading.snapshot.app)} ({title})"


def _commonest(names: Iterable[str | None]) -> list[str]:
    return [name for name, _ in Counter(filter(None, names)).most_common()]
