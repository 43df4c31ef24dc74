"""Finding what must never be stored: account numbers, identity numbers, keys and passwords."""

from typing import NamedTuple

from minne_git.formats.secrets import commands, labels, numbers, tokens
from minne_git.formats.secrets.rules import MASK, shape_of

__all__ = ["MASK", "Secret", "find_secrets", "mask"]

_RULES = (*tokens.RULES, *numbers.RULES, *commands.RULES, *labels.RULES)
_MAX_PASSES = 5


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """Return the secrets in the text, in order and without overlaps."""
    shape = shape_of(text)
    found = [Secret(rule.kind, *span) for rule in _RULES for span in rule.spans(text, shape)]
    found.sort(key=lambda secret: secret.start)
    joined: list[Secret] = []
    for secret in found:
        if joined and secret.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, secret.end))
        else:
            joined.append(secret)
    return joined


def mask(text: str) -> tuple[str, int]:
    """Return the text without its secrets, and how many it held."""
    count = 0
    # A mask changes the context of its neighbours, so one of them may then be a secret too.
    for _ in range(_MAX_PASSES):
        kept, position = [], 0
        for secret in find_secrets(text):
            kept.append(text[position : secret.start])
            position = secret.end
        if not kept:
            break
        text = MASK.join([*kept, text[position:]])
        count += len(kept)
    return text, count
