"""A mail or a commit as a snapshot holds it: headers, a blank line and the text."""

import re

_HEADER = re.compile(r"([A-Za-z][\w-]{0,30}):(?!//)(.*)")
_FORWARD = re.compile(r"(?i)\s*(?:fwd?|wg|tr|vs|vb|rv)\s*:")


def read_mail(text: str) -> tuple[dict[str, str], str]:
    """The headers by their lower-case names, and the body. No headers if it is no mail."""
    head, _, body = text.lstrip().partition("\n\n")
    rows = [_HEADER.fullmatch(line) for line in re.sub(r"\n[ \t]+", " ", head).split("\n")]
    return ({row[1].lower(): row[2].strip() for row in rows if row} if all(rows) else {}), body


def is_forward(subject: str) -> bool:
    return bool(_FORWARD.match(subject))
