"""index.md: one line a page, kept mechanically. Every other line is the owner's."""

import re
from collections.abc import Iterable
from functools import lru_cache

from minne_git.formats.pages import INDEX, Files, Overlay, Page, is_page, read_page
from minne_git.markdown import frontmatter
from minne_git.markdown.document import Block, insert, parse_lines, render
from minne_git.markdown.links import file_stem, find_links, link_to, target_of
from minne_git.text.encoding import NotText, decode
from minne_git.text.folding import caseless
from minne_git.text.strings import one_line

HEADINGS = {
    "person": "People",
    "project": "Projects",
    "topic": "Topics",
    "daily": "Daily logs",
    "style": "Writing style",
}
EMPTY = "_(none yet)_"
_ENTRY = re.compile(r"(\[\[[^\[\]]+\]\])(?: +[—–-] +(.*))?")
_DESTINATION = re.compile(r"- \[\[([^\[\]|]+)")


def update_index(files: Overlay, before: Files, paths: Iterable[str], today: str | None) -> None:
    """Bring the entries for `paths` in line with `files`, given what the pages were `before`."""
    pages = [path for path in paths if is_page(path)]
    if not pages or read_page(files.get(INDEX)) is None:
        return
    block, body = frontmatter.split(files.text(INDEX))
    index = _Index(body)
    # Removals go first, or a renamed page would take its old line for its own, and then lose it.
    for path in sorted(pages, key=files.__contains__):
        old, new = read_page(before.get(path)), read_page(files.get(path))
        if path not in files:
            index.remove(path, old)
        elif new and new.type in HEADINGS:
            index.put(path, old or new, new)
    text = block + render(index.root)
    files.put_text(INDEX, frontmatter.update(text, {"last_updated": today}) if today else text)


def indexes_about(paths: list[str], before: Files, after: Files) -> tuple[bytes, bytes]:
    """Return both versions of the index, with the unchanged lines of other pages blanked.

    That saves parsing a line for every page.
    """
    stored = before.get(INDEX, b""), after.get(INDEX, b"")
    try:
        old, new = (decode(data).split("\n") for data in stored)
    except NotText:
        return stored
    pages = (read_page(files.get(path)) for path in paths for files in (before, after))
    spellings = (
        name for path in paths for name in (file_stem(path), path, path.removesuffix(".md"))
    )
    names = set(map(caseless, [*spellings, *(page.title for page in pages if page)]))
    shared = set(old).intersection(new)
    others = {line for line in shared if (name := _listed_name(line)) and name not in names}
    was, now = ("\n".join("" if line in others else line for line in side) for side in (old, new))
    return was.encode(), now.encode()


@lru_cache(maxsize=32768)
def _listed_name(line: str) -> str:
    found = _DESTINATION.match(line)
    return caseless(target_of(found[1])) if found else ""


def index_line(path: str, page: Page) -> str:
    return f"- {link_to(path, page.title)} — {one_line(page.summary)}"


def is_listing(line: str | None) -> bool:
    return bool(line and _ENTRY.fullmatch(line.removeprefix("- ")))


def without_repeats(merged: str, ours: str) -> str:
    """Where both sides of a merge listed one page, keep our line."""
    own = set(ours.split("\n"))
    listed = {line.partition("]]")[0] for line in own & set(merged.split("\n")) if is_listing(line)}
    lines = merged.split("\n")
    return "\n".join(line for line in lines if line in own or line.partition("]]")[0] not in listed)


class _Index:
    def __init__(self, body: str) -> None:
        self.root = parse_lines(body)
        self._entries: dict[str, list[tuple[Block, Block]]] = {}
        for parent in (self.root, *self.root.walk()):
            for node in parent.children:
                if node.kind == "item" and (name := _entry_name(node.content)):
                    self._entries.setdefault(name, []).append((parent, node))

    def put(self, path: str, old: Page, new: Page) -> None:
        listed = self._listed(path, old)
        if listed and old.type == new.type:
            for _, node in listed:
                self._reword(node, path, old, new)
            return
        self.remove(path, old)
        section = self._section(HEADINGS[new.type])
        section.children = [node for node in section.children if node.text.strip() != EMPTY]
        insert(section, Block("item", index_line(path, new)))

    def remove(self, path: str, old: Page | None) -> None:
        for parent, node in self._listed(path, old):
            self._entries[_entry_name(node.content)].remove((parent, node))
            if node in parent.children:
                at = parent.children.index(node)
                parent.children[at : at + 1] = node.children
            if not parent.children and parent.content in HEADINGS.values():
                parent.children.append(Block("paragraph", EMPTY))

    def _listed(self, path: str, page: Page | None) -> list[tuple[Block, Block]]:
        names = {file_stem(path), path, path.removesuffix(".md")}
        listed = [pair for name in names for pair in self._entries.get(caseless(name), [])]
        if listed or not page:
            return listed
        # A line with a label names a file, which may be another page's: `c` and the title `C`.
        return [
            pair for pair in self._entries.get(caseless(page.title), []) if _by_title(pair[1], page)
        ]

    @staticmethod
    def _reword(node: Block, path: str, old: Page, new: Page) -> None:
        found = _ENTRY.fullmatch(node.content)
        if not found:
            return
        listed = one_line(found[2] or "")
        is_a_view = new.marks is not None and listed.startswith("“")
        if listed != one_line(old.summary) and not is_a_view:
            return  # The owner has put it in their own words.
        if (old.title, listed) != (new.title, one_line(new.summary)):
            link = found[1] if old.title == new.title else link_to(path, new.title)
            node.text = node.text.replace(node.content, f"{link} — {one_line(new.summary)}")

    def _section(self, title: str) -> Block:
        for node in self.root.walk():
            if node.level == 2 and node.content.casefold() == title.casefold():
                return node
        section = Block("heading", f"## {title}")
        self.root.children.append(section)
        return section


def _by_title(node: Block, page: Page) -> bool:
    link = next(find_links(node.content))
    return not link.label or caseless(link.label) == caseless(page.title)


@lru_cache(maxsize=32768)
def _entry_name(content: str) -> str:
    return _listed_name(f"- {content}") if _ENTRY.fullmatch(content) else ""
