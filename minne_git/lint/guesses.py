"""What a broken link may have meant."""

from collections.abc import Iterator
from functools import cached_property

from minne_git.formats.pages import Files, is_hidden, read_page
from minne_git.formats.slugs import name_key
from minne_git.markdown.links import stem

_LONGEST = 80  # Longer names get no search for typos, whose cost is the square of the length.


class Guesser:
    def __init__(self, files: Files) -> None:
        self._files = files

    def sure(self, target: str, origin: str) -> str | None:
        """The one file with this name, title or alias, spelled or filed differently."""
        key = _key(target)
        found = self._by_key.get(key) or self._by_key.get(_key(stem(target)), set())
        # What is left of `Q&A?` or `$5` says too little once the signs are gone.
        is_clear = len(found) == 1 and origin not in found and len(key) > 2
        return min(found) if is_clear else None

    def likely(self, target: str, origin: str) -> str | None:
        """A file that is at most a typo away. It is only a hint: Jon and Joan are two people."""
        key = _key(stem(target))
        typos = {near for short in _shortened(key) for near in self._by_typo.get(short, ())}
        # The next day's page is no guess for a missing day.
        near = (other for other in sorted(typos) if _letters(other) != _letters(key))
        paths = (path for name in (key, *near) for path in sorted(self._by_key.get(name, ())))
        return self.sure(target, origin) or next((p for p in paths if p != origin), None)

    @cached_property
    def _by_key(self) -> dict[str, set[str]]:
        table: dict[str, set[str]] = {}
        for path in self._files:
            page = read_page(self._files[path]) if path.endswith(".md") else None
            for name in (stem(path), *((page.title, *page.aliases) if page else ())):
                if not is_hidden(path) and (key := _key(name)):
                    table.setdefault(key, set()).add(path)
        return table

    @cached_property
    def _by_typo(self) -> dict[str, list[str]]:
        """Two names are a typo apart if dropping a letter from each makes them equal."""
        table: dict[str, list[str]] = {}
        for key in self._by_key:
            for short in set(_shortened(key)):
                table.setdefault(short, []).append(key)
        return table


def _key(name: str) -> str:
    return name_key(name.removesuffix(".md")[:1000])


def _shortened(key: str) -> Iterator[str]:
    yield key
    if 4 <= len(key) <= _LONGEST:
        yield from (key[:at] + key[at + 1 :] for at in range(len(key)))


def _letters(key: str) -> str:
    return "".join(filter(str.isalpha, key))
