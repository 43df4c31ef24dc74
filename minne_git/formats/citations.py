"""The one way to point at a snapshot: `sources/2026-08-17/1400-mail.md#3`."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from minne_git.errors import MinneError
from minne_git.formats.slugs import is_slug_character

_PATH = re.compile(r"sources/[0-9]{4}-[0-9]{2}-[0-9]{2}/[0-9]{4}-([^/#\s]+)\.md")
_NUMBER = re.compile(r"[0-9]{1,9}")
INLINE = re.compile(r"`(sources/[^`\s]*)`")


class Citation(NamedTuple):
    path: str
    number: int

    @classmethod
    def parse(cls, text: str) -> Self | None:
        path, _, number = text.partition("#")
        return cls(path, int(number)) if is_source(path) and _NUMBER.fullmatch(number) else None

    @classmethod
    def given(cls, text: str) -> Self:
        """Parse a citation that somebody typed. Raise MinneError if it is none."""
        if citation := cls.parse(text):
            return citation
        hint = "one looks like sources/2026-08-17/1400-mail.md#3"
        raise MinneError(f"`{text[:200]}` is not a citation", hint=hint)

    @property
    def day(self) -> str:
        return day_of(self.path)

    def __str__(self) -> str:
        return f"{self.path}#{self.number}"


def is_source(path: str) -> bool:
    found = _PATH.fullmatch(path)
    if not found:
        return False
    slug = found[1].replace("-", "")
    return slug.isalnum() or all(map(is_slug_character, slug))


def day_of(source_path: str) -> str:
    return source_path.split("/")[1]


def cited_in(text: str) -> list[str]:
    """Return everything written as an inline citation, well-formed or not, once each."""
    return list(dict.fromkeys(INLINE.findall(text)))


def without_citations(text: str) -> str:
    return " ".join(INLINE.sub("", text).replace("()", "").split())


def parse_citations(texts: Iterable[str]) -> list[Citation]:
    """Return those of the texts that are well-formed citations."""
    return list(filter(None, map(Citation.parse, texts)))
