"""The `lint` section of minne.yaml: severities and ignores."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from minne_git.errors import MinneError, with_hint
from minne_git.formats.pages import POLICY_FILE
from minne_git.lint.findings import SEVERITIES, Finding, finding
from minne_git.text.encoding import decode

_LEVELS = ("error", "warning", "off")


class Policy(NamedTuple):
    severities: Mapping[str, str] = {}
    # A path pattern and the codes that it silences; none stands for all.
    ignores: tuple[tuple[str, tuple[str, ...]], ...] = ()
    problems: tuple[Finding, ...] = ()
    prefix: str = ""  # From the policy's folder to the linted one.

    def is_error(self, code: str) -> bool:
        return self.severities.get(code, SEVERITIES[code]) == "error"

    def apply(self, findings: Iterable[Finding]) -> list[Finding]:
        kept = []
        for found in findings:
            level = self.severities.get(found.code, found.severity)
            if level == "off" or self.ignores_in(found.path, found.code):
                continue
            if level != found.severity:
                found = replace(found, severity="error" if level == "error" else "warning")
            kept.append(found)
        return sorted(kept, key=lambda found: (found.path, found.line or 0, found.code))

    def ignores_in(self, path: str, code: str) -> bool:
        return any(
            (not codes or code in codes) and _compiled(pattern).match(self.prefix + path)
            for pattern, codes in self.ignores
        )

    def allows_repair(self, path: str, code: str) -> bool:
        return self.severities.get(code) != "off" and not self.ignores_in(path, code)


@lru_cache(maxsize=8)
def read_policy(data: bytes | None, prefix: str = "") -> Policy:
    """Read the `lint` section. What cannot be understood is listed in `problems`."""
    severities: dict[str, str] = {}
    ignores: list[tuple[str, tuple[str, ...]]] = []
    try:
        messages = list(_read(decode(data or b""), severities, ignores))
    except MinneError as error:
        messages = [with_hint(error)]
    path = "../" * prefix.count("/") + POLICY_FILE
    problems = tuple(finding("policy_invalid", path, None, message) for message in messages)
    return Policy(severities, tuple(ignores), problems, prefix)


def _read(
    text: str, severities: dict[str, str], ignores: list[tuple[str, tuple[str, ...]]]
) -> Iterator[str]:
    # Most files have no such section, and importing yaml would slow every commit.
    if not any("lint" in line.partition("#")[0] for line in text.lower().split("\n")):
        return
    from minne_git.markdown.frontmatter import load_yaml

    section = _lowered(load_yaml(text)[0]).get("lint") or {}
    if not isinstance(section, dict):
        yield "`lint` should hold `severity` and `ignore`"
        return
    for key, value in _lowered(section).items():
        if key == "severity" and isinstance(value, dict):
            yield from _read_severities(_lowered(value), severities)
        elif key == "ignore":
            yield from _read_ignores(value if isinstance(value, list) else [value], ignores)
        elif key != "severity":
            yield f"`lint` has no setting `{key}`; use `severity` or `ignore`"
        elif value:
            yield "`severity` should hold lines such as `orphan: off`"


def _read_severities(written: dict[str, object], severities: dict[str, str]) -> Iterator[str]:
    for code, level in written.items():
        if code not in SEVERITIES:
            yield _unknown(code)
        elif isinstance(level, str) and level.lower() in _LEVELS:
            severities[code] = level.lower()
        else:
            yield f"the severity of `{code}` should be error, warning or off"


def _read_ignores(items: list[object], ignores: list[tuple[str, tuple[str, ...]]]) -> Iterator[str]:
    for item in filter(None, items):
        for pattern, written in item.items() if isinstance(item, dict) else [(item, "")]:
            listed = written.split(",") if isinstance(written, str) else written
            if not isinstance(listed, list) or {type(x) for x in (pattern, *listed)} != {str}:
                yield "an `ignore` item should be a path pattern, or `pattern: [codes]`"
                continue
            codes = tuple(code.strip().lower() for code in listed if code.strip())
            yield from (_unknown(code) for code in codes if code not in SEVERITIES)
            ignores.append((str(pattern), codes))


def _lowered(mapping: Mapping[str, object]) -> dict[str, object]:
    return {key.lower(): value for key, value in mapping.items()}


def _unknown(code: str) -> str:
    from difflib import get_close_matches

    close = get_close_matches(code, SEVERITIES, n=1)
    return f"`{code}` is not a lint code" + (f"; did you mean `{close[0]}`?" if close else "")


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> re.Pattern[str]:
    """Compile a pattern as in .gitignore: a folder covers its files, a bare name any depth."""
    anywhere = "" if "/" in pattern.rstrip("/") else "(?:.*/)?"
    wild = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*\*?|\?)", pattern.removeprefix("./").strip("/"))
    return re.compile(anywhere + "".join(wild.get(p) or re.escape(p) for p in parts) + "(?:/|$)")
