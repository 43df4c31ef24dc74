"""Small helpers for shaping strings."""

import re
from collections.abc import Callable, Iterable
from functools import cache


def lazy_pattern(source: str) -> Callable[[], re.Pattern[str]]:
    """Return a function that compiles the pattern on first use, to keep start-up quick."""
    return cache(lambda: re.compile(source))


_CONTROL = lazy_pattern("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace characters that could steer a terminal or disguise a line."""
    return _CONTROL().sub("\ufffd", text)


_TERMINAL_CODES = lazy_pattern(
    r"\x1b(?:\[[0-?]{0,40}[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\(B)"
)


def without_terminal_codes(text: str) -> str:
    return _TERMINAL_CODES().sub("", text) if "\x1b" in text else text


def one_line(text: str) -> str:
    return " ".join(text.split())


def with_blank_line(text: str) -> str:
    """End the text with a blank line, so that a new paragraph can follow."""
    if text.endswith("\n\n"):
        return text
    return text + ("\n" if text.endswith("\n") else "\n\n")


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return text[: limit - 1].rsplit(" ", 1)[0].rstrip(" ,;:") + "…"


def shorten_middle(text: str, limit: int) -> str:
    """Keep a text's start and its end."""
    if len(text) <= limit:
        return text
    end = text[-(limit // 2) + 1 :].partition(" ")[2]
    return f"{shorten(text, limit // 2)} {end}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: list[str], limit: int = 3) -> str:
    """Join names as `a, b and c`, or as `a, b, c and 4 more`."""
    shown = [*names[:limit], f"{len(names) - limit} more"] if len(names) > limit else names
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def spliced(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Replace each `(start, end)` span of the text. The spans must not overlap."""
    parts, position = [], 0
    for start, end, written in sorted(edits):
        parts += [text[position:start], written]
        position = end
    return "".join([*parts, text[position:]]) if parts else text
