"""File names for pages and apps."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache
from itertools import count

from minne_git.text.folding import fold, without_accents

_ROOT_PAGES = ("index", "log", "schema", "profile")


def app_slug(app: str, bundle_id: str = "") -> str:
    return _hyphenate(app)[:48] or _hyphenate(bundle_id)[:48] or "app"


@lru_cache(maxsize=8192)
def name_key(name: str) -> str:
    """Return a key that the spellings of one name share.

    `Søren Åberg` and `soren-aberg` get the same key. `C` and `C++` do not.
    """
    return _hyphenate(_with_signs_spelled(fold(name)))


def page_slug(title: str) -> str:
    units = _hyphenate(_with_signs_spelled(title)).encode("utf-16-le")[:120]
    return units.decode("utf-16-le", "ignore").strip("-") or "page"


def free_slug(title: str, taken: Container[str]) -> str:
    """Return a slug that every file system accepts and that no other page has."""
    slug = page_slug(title)
    if slug in _ROOT_PAGES or not is_portable(slug):
        slug += "-page"
    if slug not in taken:
        return slug
    return next(name for number in count(2) if (name := f"{slug}-{number}") not in taken)


def _hyphenate(name: str) -> str:
    if name.isascii():
        return "-".join(re.findall("[a-z0-9]+", name.lower()))
    kept = (c if is_slug_character(c) else " " for c in without_accents(name).lower())
    return "-".join("".join(kept).split())


def _with_signs_spelled(name: str) -> str:
    name = re.sub(r"(?<=\w)#(?!\w)", " sharp ", name)
    return re.sub(r"(?<=\w)\+\+", " plus plus ", name)


def is_slug_character(character: str) -> bool:
    if character.isalnum():
        return True
    return unicodedata.category(character) in ("Mn", "Mc") and character < "\ufe00"


def is_portable(name: str) -> bool:
    """Say whether every common file system accepts this file or folder name."""
    device = re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", name.partition(".")[0].lower())
    forbidden = re.search(r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$', name)
    return 0 < len(name.encode(errors="replace")) <= 255 and not device and not forbidden
