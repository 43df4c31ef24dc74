"""Findings as text, JSON or GitHub annotations. The hook prints them too, without click."""

from pathlib import Path
from posixpath import normpath

from minne_git.admin.lint import prefix_of, repository_top
from minne_git.lint.findings import Finding
from minne_git.text.strings import count, printable

FORMATS = ("text", "json", "github")


def report(findings: list[Finding], style: str, folder: Path) -> list[str]:
    if style == "json":
        import json

        return [json.dumps([vars(found) for found in findings])]
    if style == "github":
        # GitHub wants paths from the top of the repository.
        top = repository_top(folder)
        return [_annotation(found, prefix_of(folder, top) if top else "") for found in findings]
    # A file's name can hold a line break, which would pass for a finding of its own.
    return [printable(str(found).replace("\n", "\ufffd")) for found in findings]


def totals(findings: list[Finding]) -> str:
    errors = sum(found.severity == "error" for found in findings)
    counted = f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}."
    return counted if findings else "No problems found."


def has_errors(findings: list[Finding]) -> bool:
    return any(found.severity == "error" for found in findings)


def _annotation(found: Finding, prefix: str) -> str:
    file = _escaped(normpath(prefix + found.path)).replace(":", "%3A").replace(",", "%2C")
    line = f",line={found.line}" if found.line else ""
    return f"::{found.severity} file={file}{line},title={found.code}::{_escaped(found.message)}"


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
