"""Word documents (.docx), as they read with tracked changes accepted."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from zipfile import ZipFile

from minne_git.capture.backends._files import document, open_archive, refuse_bomb, unpack
from minne_git.capture.hooks import hookimpl
from minne_git.capture.item import Item
from minne_git.errors import MinneError
from minne_git.text.dates import first_time
from minne_git.text.strings import one_line

# Word wraps an encrypted document in the same container as an old .doc.
_OLE = b"\xd0\xcf\x11\xe0"
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_TEXT = ("del", "moveFrom", "Fallback", "pPr")


@hookimpl
def minne_read_file(path: Path) -> Iterator[Item] | None:
    return _read(path) if path.suffix.lower() == ".docx" else None


def _read(path: Path) -> Iterator[Item]:
    with path.open("rb") as file:
        if file.read(4) == _OLE:
            hint = "save a copy as .docx, without a password"
            raise MinneError("it is encrypted, or an old .doc file", hint=hint)
    with open_archive(path) as archive:
        refuse_bomb(archive.infolist(), path)
        main = next(
            (n for n in archive.namelist() if re.fullmatch(r"word/document\d*\.xml", n)), ""
        )
        if not main:
            raise MinneError("it is not a Word document", hint="save it again as .docx")
        parts = [_xml(archive, n) for n in (main, "word/footnotes.xml", "word/endnotes.xml")]
        about = {_name(field): field.text or "" for field in _xml(archive, "docProps/core.xml")}
        levels = _heading_levels(_xml(archive, "word/styles.xml"))
    try:
        text = "\n\n".join(block for part in parts for block in _blocks(part, levels))
    except RecursionError:
        raise MinneError("it is nested too deeply", hint="save it again in Word") from None
    created = first_time(about.get("created", ""))
    time = created.astimezone() if created else None
    author = about.get("creator", "") if text else ""
    yield document(path, "Word", text, title=about.get("title", ""), author=author, time=time)


class _WithoutEntities(TreeBuilder):
    def doctype(self, name: str, pubid: str, system: str) -> None:
        raise ParseError  # Word never writes one, and its entities can expand without end.


def _xml(archive: ZipFile, name: str) -> Element:
    if name not in archive.namelist():
        return Element("absent")
    parser = XMLParser(target=_WithoutEntities())
    try:
        parser.feed(unpack(archive, name))
        return parser.close()
    except ParseError:
        raise MinneError(f"its {name} is corrupt", hint="save it again in Word") from None


def _heading_levels(styles: Element) -> dict[str, int]:
    """Map style ids to heading levels by their names, which are always English."""
    levels = {}
    for style in styles:
        name = _attribute(style.find("{*}name"), "val").lower()
        if found := re.fullmatch(r"heading ([1-6])|title", name):
            levels[_attribute(style, "styleId")] = int(found[1] or 1)
    return levels


def _blocks(parent: Element, levels: dict[str, int]) -> Iterator[str]:
    for element in parent:
        if _name(element) == "tbl":
            rows = (row.findall("{*}tc") for row in element.findall("{*}tr"))
            cells = ([one_line(" ".join(_blocks(cell, {}))) for cell in row] for row in rows)
            yield "\n".join(f"| {' | '.join(row)} |" for row in cells)
        elif _name(element) != "p":
            if _name(element) not in _NOT_TEXT:
                yield from _blocks(element, levels)
        elif text := _text(element).strip():
            style = _attribute(element.find("{*}pPr/{*}pStyle"), "val")
            is_listed = element.find("{*}pPr/{*}numPr") is not None or style.startswith("List")
            marker = "#" * levels.get(style, 0) or ("-" if is_listed else "")
            yield f"{marker} {text}".lstrip()


def _text(element: Element) -> str:
    name = _name(element)
    if name in _NOT_TEXT:
        return ""
    if name == "t":
        return element.text or ""
    return _CHARACTERS.get(name, "") + "".join(map(_text, element)) + ("\n" if name == "p" else "")


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: Element | None, name: str) -> str:
    pairs = element.attrib.items() if element is not None else ()
    return next((value for key, value in pairs if key.endswith("}" + name)), "")
