"""Finding subjects in what was read, and noting where each was seen."""

from collections.abc import Sequence

from minne_git.formats.profile import owners_name
from minne_git.formats.slugs import name_key
from minne_git.writers.builtin import words
from minne_git.writers.builtin.people import Mention, Person, has_given_name, parse_person
from minne_git.writers.builtin.subjects import Subject, Subjects
from minne_git.writers.builtin.threads import TICKET, Thread
from minne_git.writers.builtin.turns import Reading, Sentence
from minne_git.writers.draft import Draft


def discover(draft: Draft, readings: Sequence[Reading]) -> Subjects:
    owner = parse_person(owners_name(draft.files))
    subjects = Subjects(draft.pages, owner.name if owner else None)
    for reading in readings:
        for person in reading.people:
            if " " in person.name or person.handle:
                _learn_listed(subjects, person, reading)
        for thread in reading.threads:
            _learn_thread(subjects, thread, reading)
    # Full names first, so that a bare first name can be told from a person known by it alone.
    for full in (True, False):
        for reading in readings:
            _learn_speakers(subjects, reading, full=full)
        for reading in readings:
            for sentence in (s for turn in reading.turns for s in turn.sentences):
                _learn_mentions(subjects, sentence, reading, full=full)
    return subjects


def type_for(title: str) -> str:
    """The type of a page that is known only by the name that the owner gave it."""
    if TICKET.search(title):
        return "project"
    return "person" if has_given_name(title) and title.count(" ") < 3 else "topic"


def _see(subject: Subject, name: str, evidence: str, reading: Reading) -> Subject:
    subject.sightings.setdefault(evidence, reading.document)
    if name_key(name) != name_key(subject.title) and " " in name:
        subject.aliases.append(name)
    return subject


def _learn_listed(subjects: Subjects, person: Person, reading: Reading) -> None:
    # Initials are no handle.
    handle = f"@{person.handle}" if person.handle and not person.handle.isupper() else ""
    by_handle = subjects.get(handle) if handle else None
    # Lists get copied and edited, so a handle counts only if part of the name agrees.
    if by_handle and set(person.key.split("-")) & set(name_key(by_handle.title).split("-")):
        subjects.call(by_handle, person.name)
    subject = _see(subjects.add("person", person.name), person.name, str(reading.document), reading)
    subject.takes_part = True
    if subject.type == "person":
        subjects.attends(subject, person, reading.document)
        if handle and not by_handle:
            subjects.call(subject, handle)
            subject.aliases.append(handle)


def _learn_thread(subjects: Subjects, thread: Thread, reading: Reading) -> None:
    subject = subjects.thread(thread)
    if not subject and thread.reference:
        # A word or two, such as `Revert`, could be the title of anything.
        is_telling = len(words.content_words(thread.title)) > 1
        subject = subjects.add("project", thread.title if is_telling else thread.full_title)
        subjects.call(subject, thread.reference)
        subject.aliases.append(thread.reference)
    is_named = thread is reading.own_thread
    type = type_for(thread.title) if is_named else "topic"
    subject = subject or subjects.add("project" if thread.is_project else type, thread.title)
    subject.sightings.setdefault(str(reading.document), reading.document)
    subject.named_by_owner |= is_named


def _learn_speakers(subjects: Subjects, reading: Reading, *, full: bool) -> None:
    names = [(person.name, str(reading.document)) for person in reading.people]
    if not reading.is_meeting:  # There, the list of attendees says who is a person.
        names += [(turn.speaker, turn.text) for turn in reading.turns if turn.speaker]
    for name, evidence in names:
        if (" " in name) != full or name.lower() in words.ROLES | words.SELF:
            continue
        found = subjects.candidates(name, reading, speaks=True)
        if len(found) < 2:
            subject = next(iter(found), None) or subjects.add("person", name[0].upper() + name[1:])
            _see(subject, name, evidence, reading).takes_part = True
            subjects.attends(subject, Person(name), reading.document)


def _ends_in_person(subjects: Subjects, mention: Mention, reading: Reading) -> bool:
    last = mention.name.split()[-1]
    return mention.leads and (has_given_name(last) or bool(subjects.candidates(last, reading)))


def _learn_mentions(
    subjects: Subjects, sentence: Sentence, reading: Reading, *, full: bool
) -> None:
    text = sentence.text
    for ticket in TICKET.findall(text) if full else ():
        subjects.add("project", ticket).sightings.setdefault(text, reading.document)
    if reading.is_meeting:
        return
    for mention in sentence.mentions:
        if (" " in mention.name) != full:
            continue
        found = subjects.candidates(mention.name, reading)
        is_addressed = sentence.turn.speaker and not full and not mention.acts
        if mention.is_person and not is_addressed and len(found) < 2:
            subject = next(iter(found), None) or subjects.add("person", mention.name)
            _see(subject, mention.name, text, reading)
            subject.named_by_owner |= mention.leads and full and reading.is_owners_note
        # `Blimey Ada` is two capitalised words, and no name.
        elif full and not (
            mention.is_person or found or _ends_in_person(subjects, mention, reading)
        ):
            _see(subjects.add("topic", mention.name), mention.name, text, reading)
