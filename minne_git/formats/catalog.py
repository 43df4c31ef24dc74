"""entries/catalog.md, which is generated from the entries that are neither private nor retired."""

from collections.abc import Iterable, Iterator

from minne_git.formats.entries import CATALOG, TYPES, Entry, entries_in, is_entry
from minne_git.formats.overlay import Overlay
from minne_git.markdown.links import link_to
from minne_git.markdown.quoting import inert, without_private
from minne_git.text.strings import one_line

_GENERATED = "<!-- Generated from the entries in this folder. Edit those, and not this file. -->"


def update_catalog(files: Overlay) -> None:
    """Generate the catalog again. A file of the owner's own by that name is left alone."""
    if CATALOG not in files or is_generated(files[CATALOG]):
        listed = [entry for entry in entries_in(files) if not entry.retired and not entry.private]
        if listed:
            files.put_text(CATALOG, "\n".join(_catalog(listed)) + "\n")
        else:
            files.put(CATALOG, None)


def is_generated(catalog: bytes) -> bool:
    return _GENERATED.encode() in catalog


def follow_entries(files: Overlay, paths: Iterable[str]) -> None:
    """Generate the catalog again if an entry, or the catalog itself, is among the changed paths."""
    if any(path == CATALOG or is_entry(path) for path in paths):
        update_catalog(files)


def _catalog(entries: list[Entry]) -> Iterator[str]:
    yield f"# Entries\n\n{_GENERATED}"
    for type in TYPES:
        if of_type := [entry for entry in entries if entry.type == type]:
            yield f"\n## {type.capitalize()}\n"
        for entry in of_type:
            title, about = (one_line(without_private(t)) for t in (entry.title, entry.description))
            line = f"- {link_to(entry.path, title)}"
            yield line if about.rstrip(".") in title else f"{line} — {inert(about)}"
