"""Secrets that are known by their label: in prose, settings, code, XML and tables."""

import re
from collections.abc import Iterator

from minne_git.formats.secrets.rules import Rule, Span, matching
from minne_git.formats.secrets.values import (
    VALUE,
    is_generated,
    is_literal,
    is_placeholder,
    is_random,
)

_PASSWORD = r"""(?:
      pass(?:word|wd|phrase|code|wort|ord)(?:et)? | (?<![a-z])(?:pass|pwd?|psk) | requirepass
    | l[öo]senord(?:et)? | adgangskoden? | kodeord(?:et)? | salasana | kennwort | wachtwoord
    | mot[ ]de[ ]passe | contrase[ñn]a | senha | has[łl]o | heslo | jelsz[óo] | parola | şifre
    | пароль | κωδικός | 密[码碼] | パスワード | 비밀번호
)"""
_TOKEN = r"""(?:
      token | secret | credentials? | key-data | key_base
    | (?:api|access|secret|private|auth|signing|encryption|account|licen[sc]e|master)[_ -]?key
)"""
# Most things that are called a key open nothing.
_KEY = r"""(?:
    (?<=[_.-])(?<!cache.)(?<!public.)(?<!pub.)(?<!primary.)(?<!foreign.)(?<!partition.)(?<!sort.)
    (?<!idempotency.)(?<!object.)(?<!row.)key | (?<![a-z])auth
)"""
# Such as `for the router`, `(staging)` or `_PROD`.
_QUALIFIER = r"""(?:
      [ ](?:for|to|on|of|till|för|für|til|voor|pour|para|d[eu]|от)(?:[ ][\w.@'-]{1,40}+){1,4}?
    | [ ]\([^()\n]{1,40}\) | _(?:prod|production|staging|dev|test|old|new|\d)
)??"""
_SIGN = r"""(?:\*\*|`|\\?["']\]?)?[ \t]{0,30}+(?P<sign>
      => | := | =(?!=) | [:：](?!:) | (?<=["']),(?=[ ]?["'])
    | (?<=[ ])(?:(?:is|was)(?:[ ]now)?|(?:changed|set|reset)[ ]to|är|er|ist|lautet|est|es|é|è)\b:?
    | (?:(?<=["'][ ])value=|\n[ ]*+value:)
)(?:\*\*)?[ \t]{0,30}+"""
_BARE_TOKEN = VALUE.replace(r"""[^\s"'`]++""", r"""[^\s"'`&<>,;]*[^\s"'`&<>,;.)\]}]""")

_ASSIGNED_PASSWORD = rf"(?ix)(?P<name>{_PASSWORD}){_QUALIFIER}{_SIGN}{VALUE}"
_ASSIGNED_TOKEN = rf"(?ix)(?P<name>{_TOKEN}){_QUALIFIER}{_SIGN}{_BARE_TOKEN}"
_ASSIGNED_KEY = rf"(?ix){_KEY}{_SIGN}{_BARE_TOKEN}"
_UNSIGNED_PASSWORD = rf"(?ix){_PASSWORD}[ \t]++(?:[-–—][ ])?{VALUE}"
_UNSIGNED_TOKEN = rf"(?ix){_TOKEN}[ \t]++(?:[-–—][ ])?{_BARE_TOKEN}"
_ON_THE_NEXT_LINE = rf"""(?imx)
    (?:(?P<password>{_PASSWORD})|{_TOKEN}){_QUALIFIER}(?:[ ]is)?[*"':：]{{0,4}}(?:[ ][|>]-?)?[ \t\r]*+
    \n(?:[ \t\r]*+\n)?(?:```\w*+\n)?[ \t>]*+(?:-[ ])?{VALUE}(?=["'`]?,?[ \t\r]*+$)"""
_ELEMENT = rf"""(?ix)(?:{_PASSWORD}|{_TOKEN})(?:[ ][^<>\n]{{0,100}})?>\s*+(?:<!\[CDATA\[)?
    (?P<secret>[^<>\s\]]{{4,}}+)(?:\]\]>)?\s*+</[\w:.-]{{0,40}}?(?:{_PASSWORD}|{_TOKEN})>"""
_PIN = r"(?:\bPIN|_PIN|\b[Pp]in(?=[ -]?[ck]od))(?:[ -]?[ck]ode?)?(?: is|:| ?=)? ?(?P<secret>\d{4,8})\b"
_LABEL_CELL = (
    rf"""(?ix)[\w *`"-]{{0,30}}?(?:(?P<password>{_PASSWORD})|{_TOKEN}){_QUALIFIER}[ *`":]*"""
)


def _is_assigned_password(found: re.Match[str]) -> bool:
    value, sign = found["secret"], found["sign"]
    if len(value.rstrip(".,;)")) < 4 or not is_literal(found):
        return False
    if sign == "," or found["name"].lower() == "pass":  # Also a list of names, or a test's result.
        return _is_mixed(value) or (found["name"].isupper() and _follows_a_name(found))
    if is_generated(value) or found["quote"]:
        return True
    if sign == "=":
        return value[-1] not in ",)"  # Otherwise it is a variable, passed to a function.
    ends_the_line = found.string[found.end() : found.end() + 1] in "\r\n"
    is_one_word = re.fullmatch(r"[\w-]{6,}(?<!ed)", value)
    return sign == ":" and ends_the_line and bool(is_one_word)


def _follows_a_name(found: re.Match[str]) -> bool:
    return found.string.endswith("_", 0, found.start())


def _is_assigned_token(found: re.Match[str]) -> bool:
    """Tell an assigned secret from prose such as `the token: a small coin`."""
    value = found["secret"]
    if not is_literal(found):
        return False
    if found["sign"] == ",":
        return is_random(value)
    is_deliberate = found["quote"] or found["sign"] == "="
    if found["name"].isupper() and is_deliberate:
        return len(value) >= 6
    return len(value) >= (8 if is_deliberate else 12) and " " not in value and is_generated(value)


def _is_key(found: re.Match[str]) -> bool:
    return is_literal(found) and is_random(found["secret"])


def _is_mixed(value: str) -> bool:
    """Say whether a value is one word of both letters and digits, which prose seldom has."""
    has_both = re.search(r"[^\W\d_]", value) and re.search(r"\d", value)
    is_a_word = re.fullmatch(r"[\d.,]+-?[a-z-]+\W*|(?i:sha|aes|argon|pbkdf|base|utf)-?\d.*", value)
    return len(value) >= 7 and " " not in value and bool(has_both) and not is_a_word


def _is_unsigned_password(found: re.Match[str]) -> bool:
    value = found["secret"]
    return is_literal(found) and _is_mixed(value) and not re.search(r"[=\[(/]", value)


def _fits_label(label: re.Match[str], value: str) -> bool:
    """Say whether a value that stands apart from its label is a secret of that kind."""
    if is_placeholder(value) or " " in value:
        return False
    if label["password"]:
        return _is_mixed(value) or bool(re.fullmatch(r"\d{6,}|\w+[!@#$%^&*]\S+", value))
    return is_random(value)


def _is_next_lines_value(found: re.Match[str]) -> bool:
    value = found["secret"]
    is_a_setting_or_row = re.match(r"\w+=[^=]", value) or "," in value[:-1]
    return is_literal(found) and not is_a_setting_or_row and _fits_label(found, value)


def _cells(text: str) -> Iterator[Span]:
    """Find the values to the right of a label, or below it, in markdown tables, CSV and TSV."""
    for separator in "|\t,":
        for table in re.finditer(rf"(?m)(?:^[^\n{separator}]*+[{separator}].*+\n?)++", text):
            if re.search(rf"(?ix){_PASSWORD}|{_TOKEN}", table[0]):
                yield from _cells_of_table(table, separator)


def _cells_of_table(table: re.Match[str], separator: str) -> Iterator[Span]:
    head: dict[int, re.Match[str] | None] = {}
    position = table.start()
    for number, row in enumerate(table[0].split("\n")):
        left = None
        for column, cell in enumerate(row.split(separator)):
            value = cell.strip(' \r`"')
            labels = filter(None, (left, head.get(column)))
            if any(_fits_label(label, value) for label in labels):
                start = position + cell.index(value)
                yield start, start + len(value)
            label = re.fullmatch(_LABEL_CELL, value) if len(value) < 80 else None
            if number == 0:
                head[column] = label
            left = label if separator != "," else None  # A comma also parts the words of a list.
            position += len(cell) + 1


_PASSWORD_CLUES = (
    *(rb"p(?:ass|w|sk|arola)", rb"sen(?:ord|ha)", rb"kode", rb"salasana", rb"wo(?:rt|ord)"),
    *(rb"contrase", rb"h(?:as[l?]o|eslo)", rb"jelsz", rb"\?(?:\?|ifre)"),
)
_TOKEN_CLUES = (rb"ke(?:y|(?<=toke)n)", rb"cre(?:t|dential)")
_CLUES = _PASSWORD_CLUES + _TOKEN_CLUES


def _labelled(text: str) -> Iterator[Span]:
    for find in (
        matching(_ASSIGNED_PASSWORD, check=_is_assigned_password),
        matching(_ASSIGNED_TOKEN, check=_is_assigned_token),
        matching(_ASSIGNED_KEY, _UNSIGNED_TOKEN, check=_is_key),
        matching(_UNSIGNED_PASSWORD, check=_is_unsigned_password),
        matching(_ON_THE_NEXT_LINE, check=_is_next_lines_value),
        matching(_ELEMENT, check=lambda found: not is_placeholder(found["secret"])),
    ):
        yield from find(text)


RULES = (
    Rule("password or token", _labelled, (*_CLUES, rb"auth\b"), margin=3),
    Rule("password or token", _cells, _CLUES, margin=None),
    Rule("PIN", matching(_PIN), (rb"pin.{0,10}0000",)),
)
