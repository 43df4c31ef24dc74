"""Card, account and identity numbers.

One number in ten passes a checksum by chance. So a number is masked if the words before it say what
it is, or if it is written as only such a number is and nothing calls it something else.
"""

import re
from collections.abc import Iterator

from minne_git.formats.secrets.rules import Rule, Span, compiled, matching

# The guards on both sides keep a match from being a slice of a hash, a decimal or a longer run.
_START, _END = r"(?<![A-Za-z0-9])(?<!\d\.)", r"(?![A-Za-z0-9]|\.\d)"
_GAP = "[ \u00a0\u202f-]"
_IBAN = (
    rf"(?ai){_START}"
    rf"(?=([A-Z]{{2}}\d\d(?:[A-Z\d]{{11,30}}|(?:{_GAP}[A-Z\d]{{1,4}}){{3,8}})){_END})"
)
_CARD = (
    rf"(?a){_START}(?=(\d{{13,19}}|\d{{4,6}}(?:{_GAP}\d{{4,6}}){{2,4}}(?:{_GAP}\d{{3}})?){_END})"
)
_SWEDISH = (
    rf"(?a){_START}(?P<secret>(?:19|20)?"
    r"(?P<day>\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]|6[1-9]|[78]\d|9[01]))"
    rf"[-+]?(?P<serial>\d{{4}})){_END}"
)
_SOCIAL_SECURITY = (
    rf"(?a){_START}(?<!\d-)(?P<secret>(?!000|666|9)\d{{3}}(?P<gap>[ -]?)(?!00)\d\d(?P=gap)"
    rf"(?!0000)\d{{4}}){_END}(?!-\d)"
)
_SECURITY_CODE = (
    r"(?i)\b(?:cvv2?|cvc2?|cid|csc|security code|card verification)\b"
    r"[^\d▮]{0,8}(?P<secret>\d{3,4})(?!\w)"
)

_ISSUED = r"""(?x)
      (?:4\d|5[1-5]|2[2-7]|35|6[0245])\d{14}  # Visa, Mastercard, JCB, Discover, UnionPay
    | 3[47]\d{13} | 3[068]\d{12}              # American Express, Diners Club
"""
_USUAL_GROUPS = ([4, 4, 4, 4], [4, 6, 5], [4, 6, 4], [16], [15])
# Milliseconds since 1970, or a date and a time. No card has such a number.
_TIME = r"1\d{12}|20\d{12}"
# An invoice number often starts with a recent day, and ten bare digits may be anything.
_ADULTS_NUMBER = r"(?:19\d{6}[-+]?|200\d{5}[-+]|[03-9]\d{5}[-+])\d{4}"

_CARD_WORDS = (
    r"(?:credit|debit|master)?card|visa|amex|maestro|cc|pan|kortet|(?:bank|kredit{1,2})?kort"
    r"|kortn(?:umme)?r|(?:kredit)?karte|kartennummer|carte|tarjeta|cartão|cardnumber"
)
_PERSON_WORDS = r"person(?:nummer|nr|al|number)|pnr|samordningsnummer|identity|born|född|ssn"
_SOCIAL_SECURITY_WORDS = r"ssn|social|tin|taxpayer"
_OTHER_WORDS = (
    r"invoice|inv|faktura|order|ref|reference|ticket|part|serial|sku|isbn|ean|imei|tracking"
    r"|parcel|build|phone|mobile?|tel|fax|sales|revenue|costs?|profit|budget|totals?|units"
    r"|visitors|views|counts?|scores?|readings?|figures|prices?|ports?|years?|row|q[1-4]"
)


def _is_called(words: str, text: str, start: int) -> bool:
    """Say whether one of the words stands shortly before a number, with no other figure between."""
    before = text[max(start - 50, 0) : start]
    return bool(re.search(rf"(?i)(?<![a-z])(?:{words})s?(?![a-z])(?:(?!\d{{4}})[^▮])*\Z", before))


def _is_something_else(text: str, start: int) -> bool:
    """Say whether a number directly follows a word such as `invoice`."""
    before = text[max(start - 30, 0) : start]
    label = rf"(?i)(?<![a-z])(?:{_OTHER_WORDS})(?:[ _]?(?:no|nr|number|nummer))?[ \t.:#=\"'|-]*\Z"
    return bool(re.search(label, before))


def _ibans(text: str, first: int, last: int) -> Iterator[Span]:
    for found in compiled(_IBAN).finditer(text, first, last):
        for end, groups in _prefixes(found):
            compact = "".join(groups)
            if 15 <= len(compact) <= 34 and _is_iban(compact, text, found.start()):
                yield found.start(), end
                break


def _is_iban(compact: str, text: str, start: int) -> bool:
    from stdnum.iso7064 import mod_97_10

    if not mod_97_10.is_valid(compact[4:] + compact[:4]):
        return False
    from stdnum import iban

    return _is_called("iban", text, start) or iban.is_valid(compact, check_country=False)


def _cards(text: str, first: int, last: int) -> Iterator[Span]:
    covered = 0
    for found in compiled(_CARD).finditer(text, first, last):
        if found.start() < covered:
            continue
        for end, groups in _prefixes(found):
            if _is_card(groups, text, found.start(), end):
                yield found.start(), end
                covered = end
                break


def _is_card(groups: list[str], text: str, start: int, end: int) -> bool:
    digits = "".join(groups)
    if not 13 <= len(digits) <= 19 or re.fullmatch(_TIME, digits) or not _passes_luhn(digits):
        return False
    is_issued = re.fullmatch(_ISSUED, digits) and list(map(len, groups)) in _USUAL_GROUPS
    has_expiry = re.match(r"(?i)[ ,]+(?:exp|valid|cv[vc]|[01]\d/\d\d\b)", text[end : end + 10])
    if is_issued and has_expiry:
        return True
    if _is_called(_CARD_WORDS, text, start):
        return bool(is_issued) or not _is_something_else(text, start)
    if not is_issued or _is_something_else(text, start):
        return False
    return not _is_a_row(groups, text, start, end)


def _is_a_row(groups: list[str], text: str, start: int, end: int) -> bool:
    """Say whether what reads as a card number is part of a row or a table of figures."""
    if len(groups) != 4:
        return False
    before, after = text[max(start - 80, 0) : start], text[end : end + 80]
    gap, figure = text[start + 4], r"(?!20[2-4]\d\b)\d{4,}"
    if re.search(rf"\b{figure}{gap}\Z", before) or re.match(gap + figure, after):
        return True
    # A row's figures are often of one size, which a card's groups seldom are.
    sizes = sorted(map(int, groups))
    if len(set(sizes)) == 4 and sizes[-1] < sizes[0] * 1.5:
        return True
    row = r"[^\d\n]*((?:\d{4} ){3}\d{4})"
    neighbours = (re.search(rf"(?m)^{row}\n.*\Z", before), re.match(rf"(?m)\n{row}$", after))
    return any(near and not _passes_luhn(near[1].replace(" ", "")) for near in neighbours)


def _is_swedish_identity(found: re.Match[str]) -> bool:
    text, start = found.string, found.start()
    if not _passes_luhn(found["day"] + found["serial"]):
        return False
    if _is_called(_PERSON_WORDS, text, start):
        return True
    return bool(re.fullmatch(_ADULTS_NUMBER, found[0])) and not _is_something_else(text, start)


def _is_social_security_number(found: re.Match[str]) -> bool:
    text, start = found.string, found.start()
    if _is_called(_SOCIAL_SECURITY_WORDS, text, start):
        return True
    return found["gap"] == "-" and not _is_something_else(text, start)


def _prefixes(found: re.Match[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield the match's end and groups, then ever fewer, since a year may follow the number."""
    groups = re.split(_GAP, found[1])
    for size in range(len(groups), 0, -1):
        yield found.start() + len(" ".join(groups[:size])), groups[:size]


def _passes_luhn(digits: str) -> bool:
    from stdnum import luhn

    return bool(luhn.is_valid(digits))


RULES = (
    Rule("IBAN", _ibans, (b"00(?<=[a-z]{2}00)",)),
    Rule("card number", _cards, (b"0000.?0000",)),
    Rule(
        "personal identity number",
        matching(_SWEDISH, check=_is_swedish_identity),
        (b"000000",),
    ),
    Rule(
        "social security number",
        matching(_SOCIAL_SECURITY, check=_is_social_security_number),
        (b"000.?00.?0000",),
    ),
    Rule(
        "card security code",
        matching(_SECURITY_CODE),
        (rb"c(?:v[vc]|id\b|sc|urity code|ard verification)",),
        margin=8,
    ),
)
