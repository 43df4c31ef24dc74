"""The rules that need one wiki page and nothing else."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from minne_git.formats import log
from minne_git.formats.pages import FOLDERS, INDEX, LOG
from minne_git.lint.files import conflict_markers, impossible, is_real_time, not_text
from minne_git.lint.findings import Finding, finding
from minne_git.markdown import frontmatter
from minne_git.markdown.frontmatter import Value
from minne_git.markdown.scan import fenced
from minne_git.text.encoding import NotText, decode

_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_NEEDED = "; it needs title, type, summary, sources and last_updated"
_ROOT_TYPES = {INDEX: ["index"], LOG: ["log"]}

_Problem = tuple[str, str, str]  # The code, the key that it is about, and the message.


class Scan(NamedTuple):
    """One file's own findings, and what the rules across files need from it."""

    findings: list[Finding]
    text: str
    values: Mapping[str, Value]

    def field(self, key: str) -> str:
        return _text(self.values, key)


@lru_cache(maxsize=16384)
def scan(path: str, data: bytes) -> Scan:
    try:
        text = decode(data)
    except NotText as error:
        return Scan([not_text("frontmatter_invalid", path, error)], "", {})
    findings = list(conflict_markers(path, text))
    try:
        values = frontmatter.values(text)
    except frontmatter.FrontmatterError as error:
        values = {}
        needs = "" if text.startswith("---") else _NEEDED
        findings.append(finding("frontmatter_invalid", path, error.line, f"{error}{needs}"))
    else:
        for code, key, message in _check_fields(path, values):
            findings.append(finding(code, path, key_line(text, key), message))
    if path == LOG:
        findings += _check_log(text)
    return Scan(findings, text, values)


def key_line(text: str, key: str) -> int:
    at = frontmatter.split(text)[0].find(f"\n{key}:")
    return text.count("\n", 0, at + 1) + 1


def _check_fields(path: str, values: Mapping[str, Value]) -> Iterator[_Problem]:
    allowed = _ROOT_TYPES.get(path, FOLDERS)
    kind = _text(values, "type")
    if kind not in allowed:
        problem = f"`{kind}` is not a type for this file" if kind else "the page has no type"
        code = "type_unknown" if kind else "type_missing"
        yield code, "type", f"{problem}; use {', '.join(allowed)}"
        return
    for key in ("title", "summary"):
        if not _text(values, key):
            yield "field_missing", key, f"`{key}` is missing or empty"
    if kind not in FOLDERS:
        return
    sources = values.get("sources")
    if not isinstance(sources, list):
        yield "field_missing", "sources", "`sources` must be a list; write [] for none"
    elif not sources and "moved_from" not in values:
        yield "no_sources", "sources", "the page cites nothing"
    yield from _check_date("last_updated", _text(values, "last_updated"), log.TIMESTAMP)
    if kind == "daily":
        yield from _check_date("date", _text(values, "date"), _DATE)


@lru_cache(maxsize=4096)
def _check_date(key: str, written: str, shape: str) -> tuple[_Problem, ...]:
    if not re.fullmatch(shape, written):
        return (("field_invalid", key, f"`{key}` must be a date such as 2026-08-17"),)
    return () if is_real_time(written) else (("date_impossible", key, impossible(written)),)


def _check_log(text: str) -> Iterator[Finding]:
    block, body = frontmatter.split(text)
    for number, (line, in_fence) in enumerate(fenced(body.split("\n")), block.count("\n") + 1):
        if in_fence or not line.startswith("## "):
            continue
        found = log.HEADING.fullmatch(line)
        if not found:
            message = f"`{line}` should look like `## 2026-08-17T14:31:07+02:00 — sync`"
            yield finding("log_entry_invalid", LOG, number, message)
        elif not is_real_time(found[1]):
            yield finding("date_impossible", LOG, number, impossible(found[1]))
        elif found[2] not in log.PASSES:
            message = f"`{found[2]}` is not a pass; use {', '.join(log.PASSES)}"
            yield finding("log_pass_unknown", LOG, number, message)


def _text(values: Mapping[str, Value], key: str) -> str:
    value = values.get(key)
    return value.strip() if isinstance(value, str) else ""
