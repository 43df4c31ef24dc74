"""Text on standard input."""

import sys

from minne_git.errors import MinneError
from minne_git.text.encoding import NotText, decode

_MAX_BYTES = 20_000_000  # What a command does with the text may have a lower limit.


def piped_text() -> str:
    data = sys.stdin.buffer.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        hint = "give a part of it; `minne import` reads large files"
        raise MinneError("the input is larger than 20 MB", hint=hint)
    try:
        return decode(data)
    except NotText as error:
        raise MinneError(f"cannot read the input: {error}", hint=error.hint) from None
