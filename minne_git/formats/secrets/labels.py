"""Secrets that are known by their label: in prose, settings, code, XML and tables."""

import re
from collections.abc import Callable, Iterator

from minne_git.formats.secrets.rules import Rule, Span, compiled, matching
from minne_git.formats.secrets.values import (
    TOKEN_VALUE,
    VALUE,
    is_generated,
    is_literal,
    is_mixed,
    is_placeholder,
    is_random,
)

_LABEL = r"""(?ix)
    (?P<password>
        pass(?:word|wd|phrase|code|wort|ord)(?:et)? | (?<![a-z$])(?:pass|pwd?|psk|mdp) | requirepass
      | l[öo]senord(?:et)? | lösen\b | adgangskoden? | kodeord(?:et)? | salasana
      | kenn(?:wort|code) | wachtwoord | mot[ ]de[ ]passe | contrase[ñn]a | senha | parola
      | has[łl]o | heslo | jelsz[óo] | şifre | пароль | 密[码碼] | パスワード | 비밀번호
    ) | (?P<token>
        token | secret(?![_ -]?key) | credentials? | key-data | (?:php|j)sess(?:ion)?id
      | (?:api|access|secret|private|auth|signing|encryption|account|licen[sc]e|master|shared
        |unseal)[_ -]?key(?:_base)?
    ) | (?P<key>
        # Most things that are called a key open nothing.
        key(?<![a-z]key)(?<!cache.key)(?<!public.key)(?<!pub.key)(?<!primary.key)(?<!foreign.key)
        (?<!partition.key)(?<!sort.key)(?<!idempotency.key)(?<!object.key)(?<!row.key)
      | auth\b(?<![a-z]auth)
    )"""
_CLUES = (
    rb"p(?:ass|w|sk|arola)",
    rb"s(?:en(?:ord|ha|(?<=\?sen))|alasana|ecret|ess(?:ion)?id)",
    rb"k(?:ey|en(?<=token)|enn[wc]o|ode)",
    rb"c(?:redential|ontrase|htwoord)",
    rb"h(?:as[l?]o|eslo|\b(?<=auth))",
    rb"jelsz",
    rb"mdp",
    rb"\?(?:\?|ifre)",
)

# Such as `for the router`, `(staging)` or `_PROD`.
_QUALIFIER = r"""(?:
      [ ](?:for|to|on|of|till|för|für|til|voor|pour|para|del?|du|от)(?:[ ][\w.@'-]{1,40}+){1,4}?
    | [ ]\([^()\n]{1,40}\) | _(?:prod|production|staging|dev|test|old|new) | [ _]\d
)??"""
_SIGN = r"""(?:\*\*|`|\\?["']\]?)?[ \t]{0,30}+(?P<sign>
      [=-]> | := | =(?!=) | [:：](?!:) | ::(?=[ ]) | [は是为] | (?<=["']),(?=[ ]?["'])
    | (?<=[ ])(?:(?:is|was)(?:[ ]now)?|(?:changed|set|reset)[ ]to|to(?=[ ]\S{0,40}\d)
        |är|er|ist|lautet|est|es|é|è)\b:?
    | (?<=["'][ ])value= | \n[ ]*+value:
)(?:\*\*)?[ \t]{0,30}+"""

# What may follow a label, with `<value>` in the place of the value.
_ASSIGNED = rf"(?ix){_QUALIFIER}{_SIGN}<value>"
_ENDING_THE_SENTENCE = r"(?mx)[ ,][^\n.]{0,40}?(?:\bis|'s|\bnow|\bto|:|[ ]/)[ ]<value>(?=\W?$)"
_UNSIGNED = r"(?x)[ \t]++(?:[-–—][ ])?<value>"
_ON_THE_NEXT_LINE = rf"""(?imx)
    {_QUALIFIER}(?:[ ]is)?[*"':：]{{0,4}}(?:[ ][|>]-?)?[ \t\r]*+\n
    (?:[ \t\r]*+\n)?(?:[ ]*+```\w*+\n)?[ \t>]*+(?:-[ ])?<value>(?=["'`]?[ \t\r]*+$)"""
_ELEMENT = r"""(?ix)(?:[ ][^<>\n]{0,100})?>\s*+(?:<!\[CDATA\[)?(?P<secret>[^<>\s\]]{4,}+)
    (?:\]\]>)?\s*+</[\w:.-]{0,40}(?:pass|pwd|token|secret|key)"""

_PIN = (
    r"(?:\bPIN|_PIN|\b[Pp]in(?=[ -]?[ck]od|:))(?:[ -]?[ck]ode?)?"
    r"(?:(?: (?:for|to|on|of)(?: [\w'-]+){1,4})?(?: is|:)| ?=)? ?(?P<secret>\d{4,8})\b(?!, [A-Z])"
)
_DOOR_CODE = (
    r"(?i)\b(?:door|gate|alarm|safe|lock|lockbox|keybox|garage|entry|unlock) ?(?:code|combination)"
    r"(?: (?:for|to)(?: [\w'-]+){1,4})?(?: is(?: now)?|:| ?=) ?(?P<secret>[#*]?\d{4,8}[#*]?)(?!\w)"
)
# Several words are one secret only where they fill the line, and are not a sentence.
_IN_WORDS = (
    r"(?im)(?:password|passphrase|(?:seed|recovery|secret) (?:phrase|words)|mnemonic)\**:\**\s{1,4}"
    r"(?P<secret>(?-i:[a-z]{3,12}(?:[ ][a-z]{3,12}){3,23}))[ \r]*$"
)
_SENTENCE_WORDS = """
    the and for with from your our not are was has have see ask same use this that must should will
    can none only stored sent set
"""
_CODE = (
    r"(?=[a-z -]{0,30}\d)"
    r"(?:[a-z\d]{4,6}(?:-[a-z\d]{4,6}){1,7}|\d{4} \d{4}|[a-z\d]{8,16})(?![\w-])"
)
_RECOVERY_CODES = (
    r"(?i)(?:recovery|backup) (?:codes?|keys?)\b[^\n:]{0,40}:\**[ \r\n]++(?:[-*] |\d+\. )?"
    rf"(?P<secret>{_CODE}(?:[ ,\r\n]++(?:[-*] |\d+\. )?{_CODE}){{0,19}})"
)

_Match = re.Match[str]


def _labelled(text: str, first: int, last: int) -> Iterator[Span]:
    for line in compiled(".+").finditer(text, first, last):
        if labels := list(compiled(_LABEL).finditer(text, *line.span())):
            yield from _values_after(labels, text)
            for separator in "|\t,":
                if separator in line[0]:
                    yield from _cells(line, separator)


def _values_after(labels: list[_Match], text: str) -> Iterator[Span]:
    # Each value is read once for each kind of label, which keeps the search linear.
    read_to: dict[tuple[str | None, str], int] = {}
    for label in labels:
        for follower, is_secret in _FOLLOWERS.items():
            if label.start() < read_to.get((label.lastgroup, follower), 0):
                continue
            pattern = follower.replace("<value>", VALUE if label["password"] else TOKEN_VALUE)
            if not (found := compiled(pattern).match(text, label.end())):
                continue
            if " " not in found["secret"]:  # A quoted phrase may hold a label of its own.
                read_to[label.lastgroup, follower] = found.end()
            if is_secret(label, found):
                yield found.span("secret")


def _is_assigned(label: _Match, found: _Match) -> bool:
    """Tell an assigned secret from prose such as `the token: a small coin`."""
    value = found["secret"]
    is_a_date = re.fullmatch(r"\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?\W?", value)
    if len(value.rstrip(".,;)")) < 4 or is_a_date or not is_literal(found):
        return False
    if found["sign"] == ",":  # As in `define('DB_PASSWORD', '…')`, but also in any list.
        return label[0].isupper() and _fits(label, value)
    if label["password"]:
        return _is_assigned_password(label, found)
    if label["key"]:
        return _is_assigned_key(label, value)
    is_deliberate = found["quote"] or found["sign"] == "="
    if label[0].isupper() and is_deliberate:
        return len(value) >= 6
    return len(value) >= (8 if is_deliberate else 12) and " " not in value and is_generated(value)


def _is_assigned_password(label: _Match, found: _Match) -> bool:
    text, value, sign = found.string, found["secret"], found["sign"]
    if label[0].lower() == "pass" and not _ends_a_name(label):
        return is_mixed(value)  # It may be a test's result.
    if is_generated(value) or found["quote"]:
        return True
    if sign == "=":
        return value[-1] not in ",)"  # Otherwise it is a variable, passed to a function.
    ends_the_line = text[found.end() : found.end() + 1] in "\r\n"
    is_one_word = re.fullmatch(r"[\w-]{6,}(?<!ed)", value)
    return sign == ":" and ends_the_line and bool(is_one_word)


def _is_assigned_key(label: _Match, value: str) -> bool:
    if _ends_a_name(label):
        return is_random(value) or (value.isalnum() and is_mixed(value) and not value.isupper())
    return is_random(value) and not re.fullmatch(r"[\da-f-]+", value)  # Not a hash or a UUID.


def _ends_a_name(label: _Match) -> bool:
    return label.string.endswith(("_", "-", "."), 0, label.start())


def _is_unsigned(label: _Match, found: _Match) -> bool:
    """Judge a value that has only a space or a line break between it and its label."""
    value = found["secret"]
    is_something_else = re.search(r"^\w+=[^=]|,.|://", value)  # A setting, a row or an address.
    if label["key"] or label[0].lower() == "pass" or is_something_else:
        return False
    return is_literal(found) and _fits(label, value)


def _is_mentioned_password(label: _Match, found: _Match) -> bool:
    """Judge the last word of a sentence such as `I reset your password, it's now …`."""
    is_like_a_password = re.fullmatch(r"(?=.*[a-z])(?=.*[A-Z!@#$%&*])[^\d/][^/]*", found["secret"])
    return bool(label["password"] and is_like_a_password) and _is_unsigned(label, found)


def _is_content(label: _Match, found: _Match) -> bool:
    value = found["secret"]
    return not is_placeholder(value) and bool(label["password"] or is_mixed(value))


def _fits(label: _Match, value: str) -> bool:
    """Say whether a value that stands apart from its label is a secret of that kind."""
    if is_placeholder(value):
        return False
    if label["password"]:
        return is_mixed(value) or bool(re.fullmatch(r"\d{6,}|\w+[!#$%^&*]\S+", value))
    return is_random(value)


def _cells(line: _Match, separator: str) -> Iterator[Span]:
    """Find the values to the right of a label, or below it, in markdown tables, CSV and TSV."""
    if separator == "," and not re.fullmatch(r'[\w"](?:(?!, )[^()=])*', line[0]):
        return  # This is prose or code.
    text = line.string
    cells = _split(line, separator)
    labels = {column: label for column, cell in enumerate(cells) if (label := _label(text, cell))}
    if not labels:
        return
    yield from _fitting(text, labels, cells[1:])
    # Only a table's first row heads its columns.
    above = text[text.rfind("\n", 0, max(line.start() - 1, 0)) + 1 : line.start()]
    row: _Match | None = line if separator not in above else None
    while row and (row := compiled(rf"\n.*[{separator}].*").match(text, row.end())):
        yield from _fitting(text, labels, _split(row, separator))


def _split(row: _Match, separator: str) -> list[Span]:
    """Return the span of each cell's content."""
    spans, position = [], row.start()
    for cell in row[0].split(separator):
        content = cell.strip(' \r\n`"*')
        start = position + cell.index(content)
        spans.append((start, start + len(content)))
        position += len(cell) + 1
    return spans


def _label(text: str, cell: Span) -> _Match | None:
    """Return the label that a short cell ends with."""
    start, end = cell
    if end - start > 40:
        return None
    labels = compiled(_LABEL).finditer(text, start, end)
    ending = compiled(rf"(?ix){_QUALIFIER}:?")
    return next((label for label in labels if ending.fullmatch(text, label.end(), end)), None)


def _fitting(text: str, labels: dict[int, _Match], cells: list[Span]) -> Iterator[Span]:
    for column, (start, end) in enumerate(cells):
        is_a_path = "/" in text[start:end] and "." in text[start:end]  # As a bucket's keys are.
        if column in labels and _fits(labels[column], text[start:end]) and not is_a_path:
            yield start, end


def _is_no_sentence(found: _Match) -> bool:
    return set(_SENTENCE_WORDS.split()).isdisjoint(found["secret"].split())


_FOLLOWERS: dict[str, Callable[[_Match, _Match], bool]] = {
    _ASSIGNED: _is_assigned,
    _ENDING_THE_SENTENCE: _is_mentioned_password,
    _UNSIGNED: _is_unsigned,
    _ON_THE_NEXT_LINE: _is_unsigned,
    _ELEMENT: _is_content,
}
RULES = (
    Rule("password or token", _labelled, _CLUES),
    Rule(
        "PIN", matching(_PIN, _DOOR_CODE), (rb"pin.{0,50}0000", rb"co(?:de|mbination).{0,50}0000")
    ),
    Rule(
        "password",
        matching(_IN_WORDS, check=_is_no_sentence),
        (rb"p(?:assword|hrase)\**:", b"words:", b"mnemonic"),
        margin=2,
    ),
    Rule("recovery code", matching(_RECOVERY_CODES), (b"recovery ", b"backup "), margin=20),
)
