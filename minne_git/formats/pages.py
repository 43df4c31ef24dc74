"""Wiki pages and the files around them: what a page declares, and how a link finds it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from posixpath import normpath

from minne_git.errors import MinneError
from minne_git.markdown import frontmatter
from minne_git.markdown.links import Link, file_stem
from minne_git.text.encoding import decode, encode
from minne_git.text.folding import caseless

Files = Mapping[str, bytes]
Changes = dict[str, bytes | None]  # None removes the file.

INDEX, LOG, SCHEMA = "index.md", "log.md", "SCHEMA.md"
PROFILE, POLICY_FILE = "profile.md", "minne.yaml"
MAX_TITLE = 200
SUBJECT_TYPES = ("person", "project", "topic")
FOLDERS = {
    "person": "wiki",
    "project": "wiki",
    "topic": "wiki",
    "daily": "wiki/daily",
    "style": "wiki/style",
}


@dataclass(frozen=True)
class Page:
    title: str
    type: str
    summary: str
    sources: tuple[str, ...]
    aliases: tuple[str, ...]
    body: str
    marks: tuple[str, ...] | None = None  # Of its views, or None if it has none. See `views.py`.
    archive_of: str = ""  # A link to the page whose old claims it holds.


def is_page(path: str) -> bool:
    return path.startswith("wiki/") and path.endswith(".md")


@lru_cache(maxsize=16384)
def read_page(data: bytes | None) -> Page | None:
    """Return the page, or None if there is no file or its frontmatter is invalid."""
    try:
        text = decode(data or b"")
        fields = frontmatter.values(text)
    except MinneError:
        return None
    title, kind, summary = (fields.get(key) for key in ("title", "type", "summary"))
    return Page(
        title=title if isinstance(title, str) else "",
        type=kind if isinstance(kind, str) else "",
        summary=summary if isinstance(summary, str) else "",
        sources=tuple(frontmatter.as_list(fields.get("sources"))),
        aliases=tuple(frontmatter.as_list(fields.get("aliases"))),
        body=frontmatter.body(text),
        marks=tuple(frontmatter.as_list(fields["views"])) if "views" in fields else None,
        archive_of="".join(frontmatter.as_list(fields.get("archive_of"))),
    )


def pages_in(files: Files) -> dict[str, Page]:
    found = ((path, read_page(files[path])) for path in sorted(files) if is_page(path))
    return {path: page for path, page in found if page}


def is_titled(path: str) -> bool:
    return is_page(path) or path in (INDEX, LOG)


def is_hidden(path: str) -> bool:
    return path.startswith(".") or "/." in path


def folder_of(path: str) -> str:
    """Return the folder with its closing slash, or nothing at the top."""
    return path[: path.rfind("/") + 1]


def folders_in(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for folder in set(map(folder_of, paths)):
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder_of(folder[:-1])
    return folders


class Resolver:
    """Finds a link's file as Obsidian does, ignoring case. Failing that, it tries titles."""

    def __init__(self, files: Files, *, titles: bool = True) -> None:
        self.files = files
        self._by_path: dict[str, str] = {}
        self._by_ending: dict[str, list[str]] = {}
        self._added_titles: dict[str, str] = {}
        paths = [path for path in sorted(files) if not is_hidden(path)]
        self._may_be_titled = paths if titles else []
        for path in paths:
            self.add(path, "")

    def add(self, path: str, title: str) -> None:
        name = caseless(path)
        self._by_path.setdefault(name, path)
        while name := name.partition("/")[2]:
            self._by_ending.setdefault(name, []).append(path)
        if title:
            self._added_titles.setdefault(caseless(title), path)

    def including(self, path: str, title: str) -> "Resolver":
        """Return a copy that knows one more page."""
        other = Resolver({})
        other.files, other._by_title = self.files, self._by_title
        other._by_path, other._added_titles = dict(self._by_path), dict(self._added_titles)
        other._by_ending = {name: list(paths) for name, paths in self._by_ending.items()}
        other.add(path, title)
        return other

    def find(self, name: str) -> str | None:
        return self.file(name) or self.titled(name)

    def titled(self, title: str) -> str | None:
        return self._by_title.get(caseless(title)) or self._added_titles.get(caseless(title))

    def resolve(self, link: Link, origin: str) -> str | None:
        return self.file(link.target, origin) or self.by_title(link)

    def by_title(self, link: Link) -> str | None:
        found = self.titled(link.target)
        # The `#` of `Room #4` belongs to the title.
        return found or self.titled(f"{link.target} #{link.anchor}")

    def file(self, name: str, origin: str = "", *, nearest_first: bool = False) -> str | None:
        """Return the file that Obsidian opens. A markdown link tries its own folder first."""
        if not name:
            return origin or None
        matches = self.candidates(name, origin, nearest_first=nearest_first)
        if len(matches) < 2:
            return matches[0] if matches else None
        here = folder_of(origin)
        return min(matches, key=lambda path: (not path.startswith(here), len(path), path))

    def candidates(self, name: str, origin: str = "", *, nearest_first: bool = False) -> list[str]:
        name = caseless(name)
        for spelled in (name, name + ".md") if "." in name else (name + ".md",):
            is_relative = spelled.startswith(("./", "../"))
            if is_relative or nearest_first:
                beside = normpath(caseless(folder_of(origin)) + spelled)
                if spelled[0] != "/" and beside in self._by_path:
                    return [self._by_path[beside]]
            if exact := self._by_path.get(spelled.removeprefix("/")):
                return [exact]
            if spelled in self._by_ending:
                return self._by_ending[spelled]
        return []

    def shortest(self, path: str) -> str:
        """Return the shortest name that means this file from every folder."""
        for name in (file_stem(path), path.removesuffix(".md")):
            if self.candidates(name) == [path]:
                return name
        return path

    @cached_property
    def _by_title(self) -> dict[str, str]:
        paths = filter(is_page, reversed(self._may_be_titled))
        pages = ((path, read_page(self.files.get(path))) for path in paths)
        return {caseless(page.title): path for path, page in pages if page and page.title}

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and bool(self.candidates(name))


class Overlay(Mapping[str, bytes]):
    """A tree of files with some of them changed, held in memory."""

    def __init__(self, base: Files, changes: Changes | None = None) -> None:
        self.base = base
        self.changes: Changes = dict(changes or {})

    def put(self, path: str, data: bytes | None) -> None:
        if data == self.base.get(path):
            self.changes.pop(path, None)
        else:
            self.changes[path] = data

    def text(self, path: str) -> str:
        return decode(self[path])

    def put_text(self, path: str, text: str) -> None:
        """Store text with the encoding and line ends that the file already has."""
        if path not in self or text != self.text(path):
            self.put(path, encode(text, like=self.get(path)))

    def __getitem__(self, path: str) -> bytes:
        data = self.changes[path] if path in self.changes else self.base[path]
        if data is None:
            raise KeyError(path)
        return data

    def __contains__(self, path: object) -> bool:
        return self.changes[path] is not None if path in self.changes else path in self.base

    def __iter__(self) -> Iterator[str]:
        yield from (path for path in self.base if path not in self.changes)
        yield from (path for path, data in self.changes.items() if data is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def verb_for(path: str, before: Files, after: Files, verbs: tuple[str, str, str]) -> str:
    """Choose among the words for a file that was added, changed and removed."""
    added, changed, removed = verbs
    if path not in before:
        return added
    return changed if path in after else removed
