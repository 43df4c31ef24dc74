"""Telling a line that was wrapped from one that was ended on purpose.

Markdown joins every line of a paragraph. But captured text also holds chats, logs and jotted
lines, and those must stay apart.
"""

import re
from collections.abc import Sequence
from itertools import pairwise, starmap

from minne_git.text.sentences import LINK_OR_CODE, is_inside_sentence
from minne_git.text.words import STOP_WORDS

_NARROWEST, _WIDEST, _NEVER_WRAPPED = 24, 80, 130  # Columns.
_JOTTED = 56  # Shorter lines that end in no full stop were seldom wrapped.
_RAGGED = 0.75  # Prose that was wrapped by hand leaves some of each line unused.
_LINK_OR_CODE = re.compile(LINK_OR_CODE)
_SENTENCE_END = re.compile(r"""[.!?:。！？]["'”’)*_]{0,4}\Z""")
# No statement ends in one of these words.
_UNFINISHED = re.compile(
    r"(?<![\w'’])(?:an?|the|of|and|or|but|than|with|from|by|our|their|my|not)\Z"
)
_NOT_PROSE = re.compile(
    r"[-*+•] |[a-z]\) |[$%❯] [a-z.]|\||!\[|</?[A-Za-z][\w-]*[ >]|#[^\W\d]\w* |[-=_*]{3}|\[!"
)
_NAME = r"[^\sa-z:][^\s:]{0,40}"
# A speaker, a field's name or a time: `Ada Berg (chair):`, `Next steps:`, `Ada - `, `[14:02]`.
_LABEL = re.compile(
    rf"{_NAME}(?:(?: [^\s:]{{1,20}}){{0,2}}|(?: [^\s:]{{1,20}}){{0,3}} {_NAME})(?: \([^()]*\))?"
    r":[*_]*(?: |\Z)"
    r"|[A-Z]\w+ [-–—] |[\[<][^\[\]<>]{2,30}[\]>]:? |(?:[\d/.-]{6,10},?[ T])?\d\d?:\d\d\S* [-A-Z]"
)
_HANDLE = re.compile(r"[a-z][\w.-]{1,30}: ")


def wrapped_lines(lines: Sequence[str], *, is_item: bool = False) -> set[int]:
    """Return the indexes of the lines that go on from the line above.

    `lines` are those of one paragraph or list item, without indents and markers.
    """
    # As in `These people get keys:`, with the rest of the sentence on the last line.
    has_lead_in = len(lines) > 1 and lines[-2].endswith(":") and lines[-2].count(" ") > 2
    is_a_sentence_a_line = all(map(ends_sentence, lines)) and not has_lead_in
    if is_a_sentence_a_line and not any(starmap(_only_seems_to_end, pairwise(lines))):
        return set()
    is_prose = is_item or ends_sentence(lines[-1])
    is_chat = bool(_HANDLE.match(lines[0]) or _LABEL.match(lines[0]))
    # An address cannot be wrapped, so its line says nothing about the width.
    longest = max((len(line) for line in lines if "://" not in line), default=_WIDEST)
    width = max(min(longest, _WIDEST) * (_RAGGED if is_prose else 1), _NARROWEST)
    wrapped = _lines_inside_links(lines)
    is_uneven = not all(_is_full(above, line, width) for above, line in pairwise(lines))
    is_jotted = not is_prose and longest < _JOTTED
    if lines[0][:1].islower() and (is_uneven or is_jotted) and not is_prose and not is_chat:
        return wrapped  # Jotted lines, or a program's output.
    for index, (above, line) in enumerate(pairwise(lines), 1):
        is_full = _is_full(above, line, width)
        is_after_other = index - 1 not in wrapped and _NOT_PROSE.match(above)
        if _NOT_PROSE.match(line) or is_after_other or " | " in line:
            goes_on = is_wrapped_dash(above, line, lines[-1])
        elif _UNFINISHED.search(above[-8:]) or _is_inside_brackets(above, line):
            goes_on = True
        elif _LABEL.match(line) or (is_chat and _HANDLE.match(line)):
            # In the middle of a wrapped sentence, it only looks like a label.
            is_mid_sentence = index - 1 in wrapped and is_full and not ends_sentence(above)
            goes_on = is_mid_sentence and not is_chat
        elif ends_sentence(above):
            follows_lead_in = has_lead_in and index == len(lines) - 1
            goes_on = is_full or follows_lead_in or _only_seems_to_end(above, line)
        elif line[:1].islower() or line[:1] == "(":
            goes_on = is_full or is_prose or above.endswith(",")
        else:
            goes_on = is_full and not is_jotted and not _opens_sentence(line)
        if goes_on:
            wrapped.add(index)
    return wrapped


def is_wrapped_dash(above: str, line: str, last: str) -> bool:
    """Say whether a line that looks like a list item goes on with the sentence above it.

    `last` is the paragraph's last line.
    """
    is_cut_off = len(above) >= _NARROWEST and above[-1].isalnum()
    has_no_room = len(above) + 2 >= min(len(line), _WIDEST) * _RAGGED
    goes_on = line.startswith("- ") and line[2:3].islower()
    return goes_on and is_cut_off and has_no_room and ends_sentence(last)


def _is_full(above: str, line: str, width: float) -> bool:
    """Say whether the line above had no room left for this line's first word."""
    if len(above) >= _NEVER_WRAPPED and "://" not in above:
        return False
    return len(above) + 1 + len(line.partition(" ")[0]) > width


def ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-5:]))


def _opens_sentence(line: str) -> bool:
    """Say whether it starts with a word such as `We`, which has a capital nowhere else."""
    word = line.partition(" ")[0]
    return word.istitle() and word.lower() in STOP_WORDS and word not in ("I", "A", "Will")


def _lines_inside_links(lines: Sequence[str]) -> set[int]:
    text, inside = "\n".join(lines), set[int]()
    line = position = 0
    for link in _LINK_OR_CODE.finditer(text):
        line += text.count("\n", position, link.start())
        position = link.start()
        inside.update(range(line + 1, line + 1 + link[0].count("\n")))
    return inside


def _only_seems_to_end(above: str, line: str) -> bool:
    """Say whether the full stop above marks an abbreviation, or ends words in brackets."""
    if _is_inside_brackets(above, line) or (above[-1] in ')"”' and line[:1].islower()):
        return True
    return is_inside_sentence(f"{above} {line}", len(above) - 1, len(above))


def _is_inside_brackets(above: str, line: str) -> bool:
    return above.count("(") > above.count(")") and line.count(")") > line.count("(")
