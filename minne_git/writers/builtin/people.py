"""Recognising people's names, without a model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from minne_git.formats.cues import CALENDAR
from minne_git.formats.slugs import name_key
from minne_git.writers.builtin import words

_WORD = re.compile(r"[^\W\d_][\w'’-]*")
_ALSO_NAMES = ("will", "may", "hope")
_ORDINARY = words.FUNCTION_WORDS | words.SMALL_TALK | CALENDAR | words.LABELS
_NEVER_IN_A_NAME = words.FUNCTION_WORDS | words.SMALL_TALK | words.LABELS | words.ORGANISATIONS
_TITLE = re.compile(r"^(?:Mrs?|Ms|Mx|Dr|Prof|Cllr|Councillor|Rev)\.? +")
_MACHINE = re.compile(r"(?i)no-?reply|notif|newsletter|mailer|bot\b|^(?:info|news|hello|billing)@")
_BEFORE_A_PERSON = ("met with ", "spoke with ", "spoke to ", "talked to ", "lunch with ", "told ")
# Verbs that take a person, and rarely a firm, as their subject.
_PERSON_VERB = re.compile(
    r" +(?:(?:now|also|just|still|has|had|will|is|was) )?(?:says|said|asked|asks|told|thinks|wants"
    r"|wrote|lives|lived|moved to|chairs|chaired|runs the|leads|manages|teaches|prefers|likes"
    r"|works (?:at|for|as|on)|promised|agreed|called|met|married|joined|retired|allergic|born"
    r"|decided|suggested|mentioned|phoned|emailed|on leave)\b"
)


@dataclass(frozen=True)
class Person:
    name: str
    handle: str = ""
    role: str = ""
    address: str = ""

    @property
    def key(self) -> str:
        return person_key(self.name)


@dataclass(frozen=True)
class Mention:
    name: str
    is_person: bool
    leads: bool  # The sentence starts with it.
    acts: bool  # `Tuva moved to Alta` is about Tuva; `Thanks, Tuva!` is not.


def person_key(name: str) -> str:
    """Middle names and initials come and go, so the first and last name identify a person."""
    parts = name.split()
    return name_key(" ".join([parts[0], parts[-1]] if len(parts) > 2 else parts))


def looks_like_name(text: str) -> bool:
    parts = text.split()
    lowered = [part.lower().rstrip(".") for part in parts]
    if not 1 <= len(parts) <= 5 or " ".join(lowered) in words.LABELS:
        return False
    if not all(_WORD.fullmatch(part.rstrip(".")) for part in parts) or text.isupper():
        return False
    if lowered[0] in words.NAME_PARTICLES and parts[0].islower():
        return False
    proper = [low for part, low in zip(parts, lowered, strict=True) if not part[0].islower()]
    unusual = [low for low in proper if len(low) > 1 and low in _NEVER_IN_A_NAME]
    # Will, May and Hope are names when a surname follows.
    if unusual and (unusual != lowered[:1] or len(parts) == 1 or unusual[0] not in _ALSO_NAMES):
        return False
    return all(low in proper or low in words.NAME_PARTICLES for low in lowered)


def has_given_name(text: str) -> bool:
    return looks_like_name(text) and name_key(text.split()[0]) in words.GIVEN_NAMES


def parse_person(entry: str) -> Person | None:
    """One entry of an attendee list or address: `Ada Berg @ada (chair)`, `Ada <ada@x.org>`."""
    entry = words.as_shown(entry[:300])
    address = found[1] if (found := re.search(r"<([^<>\s]+@[^<>\s]+)>", entry)) else ""
    entry = _TITLE.sub("", re.sub(r"^\[[ xX]\] |[*\"]|@?<[^<>]*>", "", entry).strip())
    name, *rest = (part.strip() for part in re.split(r"[@(,:/]| [-–—] ", entry.rstrip(".")))
    if not looks_like_name(name) or (_MACHINE.search(address) and not has_given_name(name)):
        return None
    if address and rest and entry == f"{name}, {rest[0]}" and " " not in name:
        name = f"{rest[0]} {name}"  # As some mail programs write it: `Berg, Ada`.
    found = re.search(r"\(([^()@]{2,60})\)\s*$| [-–—] ([^()@]{2,60})$", entry)
    handle = re.search(r"(?<!\w)@([\w-]+)(?![\w.-])", entry)
    role = (found[1] or found[2]).strip() if found else ""
    return Person(name, handle[1] if handle else "", role, address)


def parse_people(line: str) -> list[Person]:
    entries = re.findall(r'(?:"[^"]*"|\([^()]*\)|(?! and | & )[^,;])+', line[:2000])
    found = (parse_person(re.sub(r"^ ?(?:and|&) ", "", entry)) for entry in entries)
    return list(filter(None, found))


def mentions(sentence: str) -> Iterator[Mention]:
    """Runs of capitalised words, and whether each reads as a person."""
    text = words.URL.sub(" ", sentence)
    for start, end in _capitalised_runs(text):
        name = _TITLE.sub("", re.sub(r"['’]s$", "", text[start:end]))
        leads = not _WORD.search(text, 0, start)
        acts = bool(_PERSON_VERB.match(text, end))
        is_met = " " in name and text.endswith(_BEFORE_A_PERSON, 0, start)
        is_name = looks_like_name(name) if acts or is_met else has_given_name(name)
        is_person = is_name and name.count(" ") < 3
        if is_person or not leads or " " in name:
            yield Mention(name, is_person, leads, acts)


def _capitalised_runs(text: str) -> Iterator[tuple[int, int]]:
    start = end = 0
    for word in _WORD.finditer(text):
        if not word[0][0].isupper():
            continue
        between = text[end : word.start()]
        joined = end > start and between == " "
        if word[0].lower().replace("’", "'") in _ORDINARY and not (joined and word[0] == "AS"):
            continue
        if end > start and (joined or between.strip(" ") in words.NAME_PARTICLES):
            end = word.end()
            continue
        if end > start:
            yield start, end
        start, end = word.span()
    if end > start:
        yield start, end
