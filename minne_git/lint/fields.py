"""Checking the YAML frontmatter of other tools' files."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from minne_git.lint.files import conflict_markers, impossible, is_real_time, not_text
from minne_git.lint.findings import Finding, finding
from minne_git.markdown.frontmatter import FrontmatterError, inner_lines, load_yaml, require_block
from minne_git.text.encoding import NotText, decode
from minne_git.text.strings import shorten


class Fields:
    """One file's frontmatter, with checks on its keys. A key may be dotted: `proposal.action`."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.content = path, text
        inside = "\n".join(inner_lines(require_block(text)))
        self._values, self._lines = load_yaml(inside, first_line=2)

    def get(self, key: str) -> object:
        value: object = self._values
        for part in key.split("."):
            value = value.get(part) if isinstance(value, dict) else None
        return None if value in ("", "null", "~") else value

    def text(self, key: str) -> str:
        value = self.get(key)
        return value.strip() if isinstance(value, str) else ""

    def report(self, code: str, key: str, message: str) -> Finding:
        return finding(code, self.path, self._lines.get(key.partition(".")[0], 1), message)

    def require(self, *keys: str) -> Iterator[Finding]:
        for key in keys:
            if isinstance(self.get(key), list | dict):
                yield self.report("field_invalid", key, f"`{key}` must be text; quote it")
            elif not self.text(key):
                yield self.report("field_missing", key, f"`{key}` is missing or empty")

    def one_of(
        self, key: str, choices: Sequence[str], code: str = "field_invalid"
    ) -> Iterator[Finding]:
        if self.get(key) is not None and self.text(key) not in choices:
            written = f"`{shorten(self.text(key), 60)}`" if self.text(key) else "a list or mapping"
            yield self.report(code, key, f"`{key}` cannot be {written}; use {', '.join(choices)}")

    def times(self, *keys: str) -> Iterator[Finding]:
        for key in keys:
            written = self.text(key).upper()
            if not written or is_real_time(written):
                continue
            if re.fullmatch(r"\d{4}-\d\d-\d\d(?:[T ][\d:.Z+-]{5,30})?", written):
                yield self.report("date_impossible", key, impossible(written))
            else:
                message = f"`{key}` must be a time such as 2026-08-17T14:31:07Z"
                yield self.report("field_invalid", key, message)


def check_file(
    path: str, data: bytes, rules: Callable[[Fields], Iterable[Finding]]
) -> Iterator[Finding]:
    try:
        yield from conflict_markers(path, text := decode(data))
        yield from rules(Fields(path, text))
    except NotText as error:
        yield not_text("frontmatter_invalid", path, error)
    except FrontmatterError as error:
        yield finding("frontmatter_invalid", path, error.line, str(error))
