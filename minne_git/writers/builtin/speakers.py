"""Telling a speaker's name from the words that follow it."""

import re
from collections import Counter

from minne_git.formats.slugs import name_key
from minne_git.formats.snapshots import Snapshot
from minne_git.writers.builtin import words
from minne_git.writers.builtin.people import Person, is_name, looks_like_name
from minne_git.writers.builtin.turns import is_file

_LABELLED_SHARE = 0.3  # Of the lines, below which labels are taken for part of a document.
_STAMP = r"(?:\[[\d/.:, APMapm-]{4,24}\] +|(?:[\d/.-]{6,10},? )?\d\d?:\d\d(?::\d\d)?(?: -)? +)?"
_ASIDE = r"(?: \([^()]{1,30}\))?"
LABEL = re.compile(rf"{_STAMP}[*_]*@?([^:*()\n]{{1,40}}?){_ASIDE}[*_]*:[*_]*(?: +|$)")
_LEAD = re.compile(rf"@?([^,–—()]{{2,30}}?){_ASIDE}(?:,| ?[-–—]) +")
_DASH = re.compile(r"^[-–—] +")
_BRACKETED = re.compile(rf"{_STAMP}[\[<(]([^\[\]<>()]{{2,30}})[\]>)]:? +")
_HANDLE = re.compile(r"\[@?([a-z][\w-]{2,30})\]:? +(?=\S+ \S+ )")
_UNMARKED = re.compile(r"([A-Z]\w+) (?=(?:we|I|the|this|that|it|there|if|my|our)\b)")
_TAGGED = re.compile(r"\[name=([^\[\]]{2,40})\]:? *")  # As HackMD signs a line.
_INITIALS = r"[A-Z][a-z]?[A-Z]{1,2}"
_BY_INITIALS = re.compile(rf"\(?({_INITIALS})(?: ?[/,+&] ?{_INITIALS})*(?:\):?|:) +")
# As a shared journal heads its entries: `AB on the kiln`, `AB - Kiln`, or `AB` alone.
_SIGNED = re.compile(rf"({_INITIALS})(?P<others> ?[+&/] ?{_INITIALS})*(?: on | ?[-–—:] |$)")


class Speakers:
    def __init__(self, text: str, snapshot: Snapshot) -> None:
        self._window = "" if is_file(snapshot) else snapshot.window
        self._is_chat = not words.CHAT_APPS.isdisjoint(words.tokens(snapshot.app))
        self._present: set[str] = set()
        found = (LABEL.match(line.lstrip("-* ")) for line in text.split("\n") if ":" in line)
        labels = list(filter(None, found))
        self._labels = Counter(label[1] for label in labels)
        lines = sum(bool(line.strip()) for line in text.split("\n"))
        self._is_transcript = len(labels) >= _LABELLED_SHARE * lines
        is_talk = (label for label in labels if label.string[label.end() :].count(" ") > 2)
        self._talkers = {label[1] for label in is_talk}
        signed = (
            _BY_INITIALS.match(re.sub(r"^[\s*-]*(?:\[.\] )?", "", line))
            for line in text.split("\n")
        )
        self._initials = {s[1] for s in signed if s and not words.is_general(s[1].lower())}

    def expect(self, people: list[Person]) -> None:
        for name in (name for person in people for name in short_names(person)):
            # Initials count in capitals only, or `So, …` would be said by Sara Olsen.
            self._present |= {name} if name.isupper() else {name, name_key(name)}

    def is_present(self, name: str) -> bool:
        return name in self._present or name_key(name) in self._present

    def alone(self, line: str) -> str | None:
        """The name, if the line is nothing but a handle or the name of somebody who is present."""
        name = line.strip("*_: ")
        is_handle = re.fullmatch(r"@[\w-]+", name)
        return name.removeprefix("@") if is_handle or self.is_present(name) else None

    def split(self, line: str) -> tuple[str | None, str]:
        """The speaker, if the line names one, and what they said."""
        if tagged := _TAGGED.match(line):
            return tagged[1], line[tagged.end() :]
        if (label := LABEL.match(line)) and self._is_speaker(label[1]):
            return label[1], _DASH.sub("", line[label.end() :])
        if (found := _BY_INITIALS.match(line)) and self._are_initials(found[1]):
            return found[1], line[found.end() :]
        if self._present and (handle := _HANDLE.match(line)):
            return handle[1], line[handle.end() :]
        if (unmarked := _UNMARKED.match(line)) and self.is_present(unmarked[1]):
            return unmarked[1], line[unmarked.end() :]
        lead = (_BRACKETED.match(line) or _LEAD.match(line)) if self._present else None
        # A guest may be missing from the list. `Ada, …` would as likely be said to her.
        is_guest = lead and "," not in lead[0] and "(" not in lead[0] and is_name(lead[1])
        if lead and (self.is_present(lead[1]) or is_guest):
            said = _DASH.sub("", line[lead.end() :])
            # `Ada, Bo and Cy will go` lists people, and none of them speaks.
            if not self.is_present(re.split(r",| and ", said)[0]):
                return lead[1], said
        return None, line

    def split_heading(self, heading: str) -> tuple[str | None, str]:
        """The one person who signs a heading, if any does, and the rest of it."""
        found = _SIGNED.match(heading)
        if found and not words.is_general(found[1].lower()):
            return None if found["others"] else found[1], heading[found.end() :]
        label = LABEL.match(heading)
        return self.split(heading) if label and self.is_present(label[1]) else (None, heading)

    def _are_initials(self, letters: str) -> bool:
        """`CI: it fails` has the same shape, so a guest counts only among others."""
        is_usual = len(self._initials) > 1 or bool(self._initials and self._present)
        return self.is_present(letters) or (is_usual and letters in self._initials)

    def _is_speaker(self, label: str) -> bool:
        if self.is_present(label) or label.lower() in words.ROLES | words.SELF:
            return True
        if label in self._talkers and is_name(label) and (" " in label or self._present):
            return True
        if re.fullmatch(r"(?=.*\d)[0-9a-f]{7,40}", label.strip()):
            return False  # A commit, as a bot reports it.
        if label.islower() and " " not in label:
            # Elsewhere this opens a setting, a log line or the title of a change.
            return self._is_chat and label in self._talkers - words.LABELS
        # `Deposit: 400` has the same shape, so an unknown name needs a conversation around it.
        is_dialogue = len(self._labels) > 1 and self._labels[label] > 1 and self._is_transcript
        is_message = (self._is_chat or label in self._window) and label in self._talkers
        return looks_like_name(label) and (is_dialogue or is_message)


def short_names(person: Person) -> set[str]:
    """What minutes may call an attendee: `Ada Berg`, `Ada`, `Ada B`, `AB` or a handle."""
    parts = person.name.split()
    names = {person.name, parts[0], person.handle, person.initials}
    if len(parts) > 1:
        names |= {f"{parts[0]} {parts[-1][0]}", f"{parts[0]} {parts[-1]}"}
        names.add("".join(part[0] for part in parts))
    return names - {""}
