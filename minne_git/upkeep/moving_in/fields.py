"""Other tools' nested frontmatter as the flat fields that Minne reads."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice

from minne_git.errors import MinneError
from minne_git.markdown import frontmatter
from minne_git.markdown.frontmatter import Value, as_list, load_yaml
from minne_git.text.dates import UnclearDate, parse_time
from minne_git.text.strings import one_line

Fields = dict[str, Value]

_MAX_PARTS = 2000  # Of one key. YAML's aliases can make millions out of a few lines.


def read_fields(text: str) -> tuple[Fields, str]:
    """The fields and the body. `source: {origin: x}` becomes `source_origin: x`."""
    block, body = frontmatter.split(text)
    written = frontmatter.read(block)
    if not written:
        return {}, text  # What stands between two rules is then text.
    fields: Fields = {}
    for key, value in written.items():
        # YAML would cut `fixes issue #3` short, so it is asked only about what is nested.
        for name, flat in _nested(key, value, block) or [(_key(key), value)]:
            while name in fields:
                name += "_"
            fields[name] = flat
    return {key: value for key, value in fields.items() if value}, body.strip("\n")


def take(fields: Fields, *keys: str) -> str:
    """Remove the first of these keys that is there, and return its value as one line."""
    key = next((key for key in keys if key in fields), "")
    return one_line(", ".join(as_list(fields.pop(key, None))))


def take_time(fields: Fields, *keys: str) -> str:
    """As `take`, but a value that is no date is left where it is."""
    with suppress(UnclearDate):
        parse_time(take(dict(fields), *keys))
        return take(fields, *keys)
    return ""


def word(fields: Mapping[str, Value], *keys: str) -> str:
    """For a value out of a fixed list, which may have a comment after it."""
    found = re.search(r"\w[\w-]*", " ".join(v for k in keys for v in as_list(fields.get(k))))
    return found[0].lower() if found else ""


def set_aside(fields: Fields, reserved: Collection[str]) -> Fields:
    """A key that means something else here keeps its value under another name."""
    return {f"original_{key}" if key in reserved else key: value for key, value in fields.items()}


def _nested(key: str, written: Value, block: str) -> list[tuple[str, Value]]:
    """Nothing for a value that is flat already, or too odd to be more than text."""
    if ":" not in "".join(as_list(written)):
        return []
    own = frontmatter.lines_by_key(block)[key]
    with suppress(MinneError):
        # By itself, so that another key's bad line does not matter.
        value = load_yaml(own)[0].get(key)
        parts = list(islice(_parts(value), _MAX_PARTS))
        if len(parts) < _MAX_PARTS and any(isinstance(part, dict) for part in parts):
            return list(_flattened(_key(key), value))
    return []


def _parts(value: object) -> Iterator[object]:
    yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _parts(child)


def _flattened(name: str, value: object) -> Iterator[tuple[str, Value]]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _flattened(f"{name}_{_key(key)}", child)
    elif isinstance(value, list):
        yield name, [_item(name, child) for child in value]
    else:
        yield name, None if value in ("null", "~") else str(value).strip()


def _item(name: str, value: object) -> str:
    if name == "links" and isinstance(value, dict) and "target" in value:
        rest = {key: child for key, child in value.items() if key not in ("relation", "target")}
        layer = " ".join(filter(None, [str(rest.pop("layer", "")), _item("", rest)]))
        relation = str(value.get("relation") or "links").replace(":", " ")
        return ":".join(filter(None, [relation, str(value["target"]), layer]))
    if isinstance(value, dict):
        return ", ".join(f"{key}={_item(key, child)}" for key, child in value.items())
    return (
        ", ".join(_item(name, child) for child in value) if isinstance(value, list) else str(value)
    )


def _key(written: object) -> str:
    key = re.sub(r"\W+", "_", str(written).strip().lower())
    return key if re.match(r"[^\W\d]", key) else f"_{key}"
