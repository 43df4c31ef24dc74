"""profile.md: the `- Name: …` lines that say who the owner is."""

import re
from dataclasses import dataclass

from minne_git.formats.pages import PROFILE, Files
from minne_git.formats.slugs import name_key
from minne_git.markdown.links import unlinked
from minne_git.text.encoding import NotText, decode

FIELD = re.compile(r"(?m)^(?:[-*+] +)?[*_]*([^\W\d][\w -]{0,30}?)[*_]*:[*_]*[ \t]*(.*)$")
ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_NAMES = ("name", "full-name", "other-names", "also-known-as", "aliases", "handle", "handles")
_ADDRESSES = ("email", "emails", "e-mail", "mail", "email-address", "address", "addresses")


@dataclass(frozen=True)
class Owner:
    names: tuple[str, ...] = ()  # As `name_key` spells them.
    addresses: tuple[str, ...] = ()

    def is_called(self, name: str) -> bool:
        surname, _, given = name.partition(", ")
        return name_key(name) in self.names or name_key(f"{given} {surname}") in self.names


def owners_name(files: Files) -> str:
    """Return the name on the profile's first `Name:` line."""
    return next((value for key, value in _fields(files) if name_key(key) == "name" and value), "")


def read_owner(files: Files) -> Owner:
    names: list[str] = []
    addresses: list[str] = []
    for key, value in _fields(files):
        if name_key(key) in (*_NAMES, *_ADDRESSES):
            addresses += ADDRESS.findall(value.lower())
        if name_key(key) in _NAMES:
            bare = re.sub(r"\([^()]*\)", "", ADDRESS.sub("", unlinked(value[:500])))
            names += filter(None, map(name_key, re.split("[,;]", bare)))
    return Owner(tuple(dict.fromkeys(names)), tuple(dict.fromkeys(addresses)))


def _fields(files: Files) -> list[tuple[str, str]]:
    try:
        return FIELD.findall(decode(files[PROFILE]))
    except (KeyError, NotText):
        return []
