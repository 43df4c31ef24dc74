"""An entry as an OKF record, as Memzoi reads them, and such a record as an entry again."""

import hashlib
import re
from contextlib import suppress

import yaml

from minne_git.errors import MinneError
from minne_git.formats.entries import Entry, is_entry, kind_of, name_in
from minne_git.markdown import frontmatter
from minne_git.text.dates import first_time, stamp

_ORIGINAL = "minne_frontmatter"


def record_id(name: str) -> str:
    """Spell an entry's name as an OKF id. A hash stands in for what OKF does not allow."""
    plain = "-".join(re.findall("[a-z0-9]+", name))
    return plain if plain == name else f"{plain}-{_hash(name)[:8]}".lstrip("-")


def render_record(entry: Entry, changed: str | None) -> str:
    """Write an entry as a record. Its frontmatter goes along, since OKF lacks some fields."""
    kind = kind_of(entry)
    fields = {
        "id": record_id(entry.name),
        "kind": "memory",
        "type": kind,
        "lane": "procedural" if kind == "procedure" else "semantic",
        "title": entry.title,
        "description": entry.description or entry.title,
        "status": "active",
        "scope": "project" if entry.project else "repo",
        "visibility": entry.visibility or "repo",
        "confidence": "confirmed",
        "timestamp": changed,
        "expires": _instant(entry.expires),
        "applies_to": _folders(entry.applies_to),
        "supersedes": [record_id(name_in(name)) for name in entry.supersedes],
        "source": "minne",
        "source_ref": entry.path,
        "content_hash": f"sha256:{_hash(entry.body)}",
        _ORIGINAL: frontmatter.inner_lines(frontmatter.require_block(entry.render())),
    }
    given = {key: value for key, value in fields.items() if value}
    block = yaml.safe_dump(given, sort_keys=False, allow_unicode=True, width=2**30)
    return f"---\n{block}---\n\n# {entry.title}\n\n{entry.body}\n"


def exported_entry(text: str) -> Entry | None:
    """Return the entry behind a record that `render_record` wrote, with its current body."""
    block, body = frontmatter.split(text)
    with suppress(MinneError):
        keys = frontmatter.load_yaml(block.rstrip()[3:-3])[0] if _ORIGINAL in block else {}
        if isinstance(lines := keys.get(_ORIGINAL), list):
            path, original = str(keys.get("source_ref")), "\n".join(map(str, lines))
            body = re.sub(r"\A\n*# .*\n", "", body)
            return Entry.parse(path, f"---\n{original}\n---\n{body}") if is_entry(path) else None
    return None


def _folders(patterns: tuple[str, ...]) -> list[str]:
    """Widen each pattern to its folder, since OKF's only pattern is a closing `/**`."""
    wide = [re.sub(r"[^/]*[*?].*", "**", pattern) for pattern in patterns]
    return [] if "**" in wide else list(dict.fromkeys(wide))


def _instant(written: str) -> str | None:
    """Spell a time for OKF. No offset is added, so that every machine exports the same."""
    if not (time := first_time(written)):
        return None
    has_offset = re.search(r":\d\d(?:\.\d+)? ?(?:Z|UTC|GMT|[+-]\d\d:?\d\d)$", written)
    return stamp(time if has_offset else time.replace(tzinfo=None))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
