"""The flat `key: value` block that opens a page.

It is a subset of YAML in which every scalar is a string. We parse it ourselves, because YAML
libraries retype `0700` and `No` and cannot change one key while leaving the other bytes alone.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from minne_git.errors import MinneError
from minne_git.formats.text import lazy_pattern

Value = str | list[str] | None

_KEY = lazy_pattern(r"([^\W\d][\w -]*):(?:[ \t]+(.*))?")
_ITEM = lazy_pattern(r"([ \t]*)-(?:[ \t]+(.*))?")
_DOUBLE = r'"(?:[^"\\]|\\.)*+"'
_SINGLE = r"'(?:[^']|'')*+'"
_QUOTED = lazy_pattern(rf"({_DOUBLE}|{_SINGLE})(?:\s+#.*)?")
_LIST_ITEM = lazy_pattern(rf"\s*+(?:({_DOUBLE}|{_SINGLE})\s*+|([^,]*+))(?:,|$)")
_ESCAPES = {'"': '"', "\\": "\\", "n": "\n", "t": "\t"}
_MISREAD_IF_BARE = lazy_pattern(
    r"""(?ix)^$|^\s|\s$|^[-?:,\[\]{}\#&*!|>'"%@`]|:$|:\s|\s\#|[\n\t]
    |^(?:null|true|false|yes|no|on|off|~|=|<<|\+?\.(?:inf|nan))$
    |^[+.]?\d[\d_.:a-fxotz+\ -]*$"""
)
_BLOCK = re.compile(r"---[ \t]*+\n(?:.*+\n)*?---[ \t]*+(?:\n|\Z)")
# A line that needs no unescaping: bare text, quoted text, or a list of bare words.
_SIMPLE = re.compile(r"""\n([a-z_]++): (?:([^\s"'\[~].*+)(?<!\s)|"([^"\\\n]++)"|(\[.*+))(?=\n)""")
_SIMPLE_LIST = re.compile(r"""\[(?:[^\s"',\]~]++(?:, (?!\])|(?=\])))*+\]""")
_DATE_KEYS = ("date", "last_updated")


class FrontmatterError(MinneError):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message, hint="write flat `key: value` lines between two `---` lines")
        self.line = line


@dataclass(frozen=True)
class Field:
    value: Value
    line: int
    last_line: int
    item_indent: str | None = None  # Set for a list written one item a line.


def split(text: str) -> tuple[str, str]:
    """Return the block, with its delimiters, and the body. The block is empty if there is none."""
    found = _BLOCK.match(text)
    return (found[0], text[found.end() :]) if found else ("", text)


def require_block(text: str) -> str:
    block, _ = split(text)
    if not block:
        opened = text.partition("\n")[0].rstrip() == "---"
        raise FrontmatterError(
            "the frontmatter is never closed" if opened else "the page has no frontmatter", 1
        )
    return block


def lines_in(block: str) -> list[str]:
    """Those between the delimiters."""
    return block.rstrip("\n").split("\n")[1:-1]


def parse(text: str) -> dict[str, Field]:
    fields: dict[str, Field] = {}
    open_key = None
    for number, raw in enumerate(lines_in(require_block(text)), start=2):
        line = raw.rstrip()
        if not line or line.lstrip().startswith("#"):
            continue
        if open_key and (item := _ITEM().fullmatch(line)):
            fields[open_key] = _with_item(fields[open_key], item, number)
            continue
        found = _KEY().fullmatch(line)
        if not found:
            reason = "is indented; nesting is not allowed" if line[0].isspace() else "has no key"
            raise FrontmatterError(f"this frontmatter line {reason}", number)
        key, written = found[1], found[2] or ""
        if key in fields:
            raise FrontmatterError(f"the key `{key}` appears twice", number)
        fields[key] = Field(_value(written, number), number, number)
        open_key = None if written else key
    return fields


def values(text: str) -> dict[str, Value]:
    return _simple_values(text) or {key: field.value for key, field in parse(text).items()}


def update(text: str, changes: Mapping[str, Value], *, remove: tuple[str, ...] = ()) -> str:
    """Set keys. A key whose value stays the same keeps its spelling, as does every other line."""
    for key in (*changes, *remove):
        old = parse(text).get(key)
        if old and key in changes and old.value == changes[key]:
            continue
        block, body = split(text)
        lines = block.removesuffix("\n").split("\n")
        where = slice(old.line - 1, old.last_line) if old else slice(-1, -1)
        indent = old.item_indent if old else None
        lines[where] = render_field(key, changes[key], indent) if key in changes else []
        text = "\n".join(lines) + "\n" + body
    return text


def as_list(value: Value) -> list[str]:
    return [value] if isinstance(value, str) else list(value or [])


def quote(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + escaped.replace("\n", "\\n").replace("\t", "\\t") + '"'


def unquote(written: str) -> str:
    if written.startswith("'"):
        return written[1:-1].replace("''", "'")
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), written[1:-1])


def _simple_values(text: str) -> dict[str, Value] | None:
    """A shortcut for the usual block, several times quicker than `parse`. None for any other."""
    found = _BLOCK.match(text)
    if not found or "null" in (block := found[0]):
        return None
    simple: dict[str, Value] = {}
    for key, bare, quoted, listed in _SIMPLE.findall(block):
        if not listed:
            simple[key] = bare or quoted
        elif _SIMPLE_LIST.fullmatch(listed):
            simple[key] = listed[1:-1].split(", ") if listed != "[]" else []
    return simple if len(simple) == block.count("\n", 0, -1) - 1 else None


def _with_item(field: Field, item: re.Match[str], number: int) -> Field:
    items = field.value if isinstance(field.value, list) else []
    if text := _scalar(item[2] or "", number):
        items.append(text)
    return Field(items, field.line, number, item[1])


def _value(written: str, number: int) -> Value:
    if not written.startswith("["):
        return _scalar(written, number)
    if not written.endswith("]"):
        raise FrontmatterError("this list is never closed; quote the value if it is text", number)
    found = _LIST_ITEM().findall(written[1:-1])
    return [item for quoted, bare in found if (item := _scalar(quoted or bare.strip(), number))]


def _scalar(written: str, number: int) -> str | None:
    if not written.startswith(('"', "'")):
        return None if written in ("", "null", "~") else written
    found = _QUOTED().fullmatch(written)
    if not found:
        raise FrontmatterError("this quote is never closed, or text follows it", number)
    return unquote(found[1])


def render_field(key: str, value: Value, item_indent: str | None = None) -> list[str]:
    if value is None:
        return [f"{key}: null"]
    if isinstance(value, str):
        return [f"{key}: {value if key in _DATE_KEYS else _spell(value)}"]
    if value and item_indent is not None:
        return [f"{key}:", *(f"{item_indent}- {_spell(item)}" for item in value)]
    items = (quote(item) if re.search(r"[,\[\]{}?]", item) else _spell(item) for item in value)
    return [f"{key}: [{', '.join(items)}]"]


def _spell(text: str) -> str:
    return quote(text) if _MISREAD_IF_BARE().search(text) else text
