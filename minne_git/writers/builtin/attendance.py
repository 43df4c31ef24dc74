"""Attendee lists: under a heading, after a label, or in a table."""

import re
import textwrap
from itertools import takewhile

from minne_git.markdown.document import Block, parse_document
from minne_git.text.strings import one_line
from minne_git.writers.builtin import words
from minne_git.writers.builtin.people import Person, parse_people, parse_person

_HEADING = re.compile(
    r"(?:\d+ )?(?:(?:\w+ ){0,2}(?:attendees|participants)|(?:\w+ ){0,2}present|attending|attended"
    r"|(?:in )?attendance|roll call|guests|observers)(?: \d+)?"
)
_LONGEST_LIST = 500
_AWAY = re.compile(r"(?i)\b(?:absent|regrets|apologies|excused|not present)\b|^\[ \]")


def announces_attendees(label: str) -> bool:
    is_heading = len(label) < 40 and _HEADING.fullmatch(words.gist(label))
    return bool(is_heading) and not _AWAY.search(label)


def take_attendance(nodes: list[Block]) -> tuple[list[Person], list[Block]]:
    """The people after `Present:`, on its line or below, and the nodes that are left."""
    people: list[Person] = []
    rest: list[Block] = []
    nodes, at = list(nodes), 0
    while at < len(nodes):
        node, at = nodes[at], at + 1
        first, _, below_label = node.content.partition("\n")
        label, colon, names = first.partition(":")
        is_label = not node.level and (colon or " " not in label)
        if not is_label or not (announces_attendees(label) or _is_absence(label)):
            rest.append(node)
            continue
        if below_label and names.rstrip().endswith((",", " and", "&", ":")):
            names, below_label = f"{names} {one_line(below_label)}", ""
        nodes[at:at] = parse_document(textwrap.dedent(below_label)).children
        is_open = not names.strip("* ") and not node.children
        below = leading_list(nodes[at : at + _LONGEST_LIST]) if is_open else []
        at += len(below)
        if not _is_absence(label):
            people += parse_people(names) + attendees_in(node.children or below)
    return people, rest


def leading_list(nodes: list[Block]) -> list[Block]:
    """The nodes up to a heading, or up to a paragraph that lists nobody."""

    def is_entry(node: Block) -> bool:
        line = node.content.partition("\n")[0]
        names_people = line.startswith("|") or _entries(line.partition(": ")[0], is_item=False)
        return not node.level and bool(not node.gap or names_people or _is_group(line))

    return list(takewhile(is_entry, nodes))


def _is_group(line: str) -> bool:
    label = line.partition(":")[0]
    return (
        announces_attendees(label) or _is_absence(label) or words.gist(label) in ("chair", "scribe")
    )


def attendees_in(nodes: list[Block]) -> list[Person]:
    people: list[Person] = []
    for node in (inner for outer in nodes for inner in (outer, *outer.walk())):
        # Names on lines of one length look like a wrapped paragraph.
        for line in map(str.strip, node.content.split("\n")):
            label, _, names = line.partition(":")
            if _is_absence(label) and not names.strip("* "):
                return people
            if not _AWAY.search(line):
                is_label = announces_attendees(label) or words.gist(label) in words.LABELS
                people += _entries(names if is_label else line, node.kind == "item")
    return people


def _is_absence(label: str) -> bool:
    return bool(_AWAY.match(label.strip("* "))) and label.count(" ") < 3 and label[:1] != "["


def _entries(line: str, is_item: bool) -> list[Person]:
    if line.startswith("|"):
        name, *others = (cell.strip() for cell in line.strip("|").split("|"))
        short = next((cell for cell in others if re.fullmatch(r"[A-Z]{2,4}|@[\w-]+", cell)), "")
        person = parse_person(name) if " " in name else None
        return [Person(person.name, short.lstrip("@"))] if person else []
    several = parse_people(line)
    # In a list, `Ada Berg, Kust Pay` is one person and her firm.
    return several[:1] if is_item and len(several) < 3 else several
