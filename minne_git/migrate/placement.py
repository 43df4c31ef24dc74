"""Finding each note its place in the memory, and writing it there with its links kept."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from posixpath import dirname, join, normpath

from minne_git import clock
from minne_git.errors import MinneError
from minne_git.formats.citations import INLINE
from minne_git.formats.entries import Entry, entries_in, name_in
from minne_git.formats.pages import PROFILE, Resolver, is_page
from minne_git.formats.slugs import free_slug
from minne_git.lint.links import LinkRules
from minne_git.lint.repairs import respell_link
from minne_git.markdown import frontmatter
from minne_git.markdown.frontmatter import as_list
from minne_git.markdown.links import PlacedLink, file_stem, place_links
from minne_git.markdown.scan import fenced
from minne_git.migrate.additions import joined_page, joined_profile
from minne_git.migrate.notes import ORIGIN
from minne_git.migrate.original import Note, PageContent, ToolFolder
from minne_git.pages.draft import Draft
from minne_git.search.sections import without_hidden_text
from minne_git.shipped import template
from minne_git.text.folding import caseless
from minne_git.text.strings import printable, shorten, spliced


class Destinations:
    """Where one folder's notes have gone, by every name that a link may have for them."""

    def __init__(self) -> None:
        self._by_file: dict[str, str] = {}
        self._by_ending: dict[str, str] = {}
        self._by_name: dict[str, str] = {}

    def add(self, file: str, names: tuple[str, ...], path: str) -> None:
        self._by_file[_bare(file)] = path
        while file := file.partition("/")[2]:
            self._by_ending.setdefault(_bare(file), path)
        for name in names:
            self._by_name.setdefault(_bare(name), path)

    def find(self, name: str, file: str) -> str | None:
        places = (normpath(join(dirname(file), name)), name.lstrip("/"))
        found = (self._by_file.get(_bare(place)) for place in places)
        named = (known.get(_bare(name)) for known in (self._by_ending, self._by_name))
        return next(filter(None, (*found, *named)), None)


def relinked(
    text: str,
    path: str,
    find: Callable[[str], str | None],
    resolver: Resolver,
    remark: Callable[[str], None],
) -> str:
    """Repoint a note's links to where their targets went. On a page, a broken one becomes text."""
    edits, rules = [], LinkRules(resolver)
    for placed in place_links(text):
        link, written = placed.link, text[placed.start : placed.end]
        if link.target and (target := find(link.target)):
            where = {"origin": path, "target": target, "anchor": link.anchor}
            edits.append(
                (
                    placed.start,
                    placed.end,
                    respell_link(placed, written, resolver=resolver, **where),
                )
            )
        elif is_page(path) and rules.is_broken(placed, path):
            remark(
                f"its link to `{shorten(link.target, 80)}` leads nowhere here, so it is text now"
            )
            edits.append(_as_text(placed, text))
    return spliced(text, edits)


def lintable(text: str, path: str, remark: Callable[[str], None]) -> str:
    def uncited(found: re.Match[str]) -> str:
        if found[1] and is_page(path):
            remark(f"`{found[1][:80]}` would read as a citation, so it starts with ./ now")
        return f"`./{found[1]}`" if is_page(path) else found[0]

    lines = (
        f" {line}" if line.startswith(("<" * 7, ">" * 7)) and not in_fence else line
        for line, in_fence in fenced(INLINE.sub(uncited, text).split("\n"))
    )
    return printable("\n".join(lines))


def _as_text(placed: PlacedLink, text: str) -> tuple[int, int, str]:
    if placed.form == "property":
        return placed.start, placed.end, text[placed.start + 2 : placed.end - 2]
    if placed.form != "markdown":
        return placed.start, placed.start + 2, "\\[\\["
    bracket = text.rfind("]", 0, placed.start)
    if text.startswith("]:", bracket):  # A definition, which only its opening bracket makes one.
        bracket = text.rfind("[", 0, bracket)
    return bracket, bracket, "\\"


def _bare(name: str) -> str:
    return caseless(name).removesuffix(".md")


@dataclass(frozen=True)
class _Place:
    path: str
    title: str = ""  # A page's, which has to be unique.
    was: Entry | None = None  # The entry that this one updates.


class Placement:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._files = draft, draft.files
        self._taken = {caseless(file_stem(path)) for path in draft.files} | {"catalog"}
        self._titles = {"index", "log", *(caseless(page.title) for page in draft.pages.values())}
        self._entries = {entry.name: entry for entry in entries_in(draft.files)}
        self._origins = {
            o: e.path for e in self._entries.values() for o in as_list(e.extra.get(ORIGIN))
        }
        for path in draft.pages:
            moved_from = as_list(frontmatter.values(draft.files.text(path)).get(ORIGIN))
            self._origins |= dict.fromkeys(moved_from, path)
        self._claimed = set(self._origins.values())

    def move(self, original: ToolFolder, notes: list[Note], new: set[str]) -> None:
        """Write the notes whose files are `new`. The others may still be linked to."""
        places, destinations, resolver = {}, Destinations(), Resolver(self._files)
        for note in notes:
            if place := self._place(original.origin(note.file), note, is_new=note.file in new):
                places[note.file] = place
                destinations.add(note.file, (*note.names, note.content.title), place.path)
                if not resolver.file(place.path) and not place.was:
                    resolver.add(place.path, place.title)
        for note in (note for note in notes if note.file in new):
            try:
                self._write(original, note, places[note.file], destinations, resolver)
            except MinneError as error:
                raise MinneError(
                    f"cannot move {note.file} into {places[note.file].path}: {error}",
                    hint=error.hint,
                ) from None

    def _place(self, origin: str, note: Note, *, is_new: bool) -> _Place | None:
        content, known = note.content, self._origins.get(origin)
        if isinstance(content, Entry):
            was = self._entries.get(file_stem(known or content.name))
            # Without a mark of its origin, it is the same entry only if it says the same.
            is_alike = (
                was and was.title == content.title and (content.block or was.body == content.body)
            )
            if was and (known or is_alike):
                return _Place(replace(was, retired=was.retired or content.retired).path, was=was)
            return _Place(replace(content, name=self._free(content.name)).path) if is_new else None
        if content.type == "profile":
            return _Place(PROFILE)
        path = known if known in self._draft.pages else self._namesake(content)
        if path:
            self._claimed.add(path)
            return _Place(path, self._draft.pages[path].title)
        if not is_new:
            return None
        title = next(t for t in _titles(content.title) if caseless(t) not in self._titles)
        self._titles.add(caseless(title))
        return _Place(f"wiki/{self._free(title)}.md", title)

    def _namesake(self, content: PageContent) -> str | None:
        """Return the page that has this title, unless another note has claimed it."""
        path = self._draft.find(content.title)
        page = self._draft.pages.get(path or "")
        is_subject = page and page.type not in ("daily", "style")
        return path if is_subject and path not in self._claimed else None

    def _free(self, title: str) -> str:
        self._taken.add(slug := free_slug(title, self._taken))
        return slug

    def _write(
        self,
        original: ToolFolder,
        note: Note,
        place: _Place,
        places: Destinations,
        resolver: Resolver,
    ) -> None:
        content, path = note.content, place.path
        remark, find = partial(original.remark, note.file), partial(places.find, file=note.file)

        def mended(text: str) -> str:
            return relinked(lintable(text, path, remark), path, find, resolver, remark)

        origin = original.origin(note.file)
        if isinstance(content, Entry):
            if is_page(page := self._origins.get(origin, "")):
                remark(
                    f"it is an entry now, and the page {page} that it became before is still there"
                )
            if entry := _updated(content, place.was, origin, find, remark):
                self._put_entry(place, mended(entry.render()))
        elif path == PROFILE:
            old = self._files.text(path) if path in self._files else template(PROFILE)
            self._files.put_text(path, joined_profile(old, mended(content.body)))
        else:
            self._put_page(path, mended(_page(content, place.title, origin)))

    def _put_entry(self, place: _Place, text: str) -> None:
        if place.was and place.was.path != place.path:
            self._files.put(place.was.path, None)
        if not place.was or Entry.parse(place.path, text) != place.was:
            self._files.put_text(place.path, text)

    def _put_page(self, path: str, text: str) -> None:
        self._files.put_text(
            path, joined_page(self._files.text(path), text) if path in self._files else text
        )


def _updated(
    entry: Entry,
    was: Entry | None,
    origin: str,
    find: Callable[[str], str | None],
    remark: Callable[[str], None],
) -> Entry | None:
    """Return the entry to store, or None if the one that is here should stay as it is."""
    is_exported = bool(entry.block)  # By Minne, and so without what is private.
    if was and is_exported:
        said = set(re.findall(r"\w+", f"{was.body} a private entry"))
        if said.issuperset(re.findall(r"\w+", entry.body)):
            return replace(was, visibility="private") if entry.private else was
        if without_hidden_text(text := was.render()) != text:
            remark(f"it differs from {was.path}, which has private parts and so is left as it is")
            return None
    found = ((name, find(name_in(name)) or find(name)) for name in entry.supersedes)
    return replace(
        entry,
        supersedes=tuple(file_stem(path) if path and not is_exported else n for n, path in found),
        visibility="private" if was and was.private else entry.visibility,
        extra=entry.extra if is_exported else {**entry.extra, ORIGIN: origin},
    )


def _page(content: PageContent, title: str, origin: str) -> str:
    fields: dict[str, frontmatter.Value] = {"title": title, "type": content.type}
    fields |= {"summary": content.summary, "sources": [], "last_updated": f"{clock.now():%Y-%m-%d}"}
    fields |= {**content.fields, ORIGIN: origin}
    lines = (line for key, value in fields.items() for line in frontmatter.render_field(key, value))
    return "\n".join(["---", *lines, "---", "", content.body.rstrip("\n"), ""])


def _titles(title: str) -> Iterator[str]:
    yield title
    yield from (f"{title} ({number})" for number in count(2))
