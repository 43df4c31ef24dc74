"""Frontmatter that other tools write too, so that a key may be nested or span several lines."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from textwrap import dedent

from minne_git.formats import frontmatter
from minne_git.formats.frontmatter import FrontmatterError, Value

_MAX_YAML = 100_000


def read_keys(block: str) -> dict[str, Value]:
    """A value that is neither text nor a list of texts is given as it is written."""
    return {key: _value(lines) for key, lines in lines_by_key(block) if key}


def with_keys(block: str, changes: Mapping[str, Value], *, remove: Collection[str] = ()) -> str:
    """Every other key keeps its lines."""
    parts, new = [], dict(changes)
    for key, lines in lines_by_key(block):
        if key in new:
            parts += frontmatter.render_field(key, new.pop(key))
        elif key not in changes and key not in remove:
            parts.append(lines)
    parts += (line for key, value in new.items() for line in frontmatter.render_field(key, value))
    return "\n".join(["---", *parts, "---\n"])


def lines_by_key(block: str) -> list[tuple[str, str]]:
    """Each top-level key with its lines. A comment has no key."""
    inside = "\n".join(frontmatter.lines_in(block))
    parts = re.split(r"\n(?=[^\s\]-])", inside) if inside else []
    keys = (re.match(r"""["']?([^\s#:"'][^\n:"']*)["']?:""", part) for part in parts)
    return [(key[1].strip() if key else "", part) for key, part in zip(keys, parts, strict=True)]


def _value(lines: str) -> Value:
    with suppress(FrontmatterError):
        return next(iter(frontmatter.values(f"---\n{lines}\n---\n").values()))
    import yaml

    with suppress(yaml.YAMLError, RecursionError):
        loaded = yaml.load(lines, yaml.BaseLoader) if len(lines) <= _MAX_YAML else None
        value = next(iter(loaded.values()), None) if isinstance(loaded, dict) else None
        if isinstance(value, str):
            return value.strip()
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return value
    return dedent(lines.partition(":")[2]).strip()
