"""Memzoi's records and proposals, and its rule on what may be committed.

Its shapes vary between versions, so unknown keys pass and little is required of a record.
"""

import re
from collections.abc import Iterator
from functools import partial

from minne_git.formats.pages import Files, is_hidden
from minne_git.lint.fields import Fields, check_file
from minne_git.lint.files import check_names
from minne_git.lint.findings import Finding, finding

_TYPES = (
    *("fact", "preference", "decision", "procedure", "episode", "relationship", "warning"),
    *("failed_attempt", "risk", "instruction_projection"),
)
_LANES = ("semantic", "session", "episodic", "procedural")
_STATES = (
    *("active", "current", "superseded", "expired", "tombstoned", "redacted"),
    *("proposed", "rejected"),
)
_VISIBILITIES = ("public", "private", "repo", "team", "org")
_SCOPES = ("repo", "personal", "project", "team", "org", "agent", "imported_untrusted")
_CONFIDENCE = r"confirmed|likely|uncertain|0?\.\d+|0|1(?:\.0*)?"
_SENSITIVITIES = ("repo-safe", "local-only", "sensitive", "secret", "unknown")
_RUNTIME = re.compile(r"(?:shared|index)\.db(?:-wal|-shm|-journal)?|(?:AGENTS|CLAUDE)\.memory\.md")
_NOT_RECORDS = ("index.md", "log.md", "README.md")


def check_okf(files: Files, home: str) -> list[Finding]:
    inside = {p.removeprefix(home): p for p in sorted(files) if p.startswith(home)}
    # An export is a bare folder of records, which are not named by their ids.
    is_export = not home and not any(p.startswith(("records/", "proposals/")) for p in inside)
    findings = list(check_names(inside.values(), home))
    for relative, path in inside.items():
        name = relative.rpartition("/")[2]
        if _RUNTIME.fullmatch(name):
            message = f"{name} is generated for one machine; keep it out of git"
            findings.append(finding("okf_not_committable", path, None, message))
        elif not name.endswith(".md") or name in _NOT_RECORDS or is_hidden(relative):
            continue
        elif relative.startswith("proposals/"):
            findings += check_file(path, files[path], partial(_check_proposal, relative))
        elif relative.startswith("records/") or is_export:
            name = "" if is_export else relative.removeprefix("records/").removesuffix(".md")
            findings += check_file(path, files[path], partial(_check_record, name))
    return findings


def _check_record(name: str, fields: Fields) -> Iterator[Finding]:
    if name and not re.fullmatch(r"[a-z0-9-]+(?:/[a-z0-9-]+)*", name):
        message = f"the id `{name}` may hold only a-z, digits, hyphens and slashes"
        yield finding("okf_id_invalid", fields.path, None, message)
    elif name and fields.text("id") not in ("", name):
        message = f"the id `{fields.text('id')}` is not the record's path, `{name}`"
        yield fields.report("okf_id_invalid", "id", message)
    yield from _check_shared(fields)
    if name:
        yield from fields.require("title")
    yield from fields.one_of("kind", ["memory"])
    yield from fields.one_of("status", _STATES)
    yield from fields.times("updated", "expires", "retention.explicit_expires_at")
    paths = fields.get("applies_to") or []
    for path in paths if isinstance(paths, list) else [paths]:
        if not isinstance(path, str) or re.search(r"[*?]", path.removesuffix("/**")):
            message = "`applies_to` takes paths and folders; its only pattern is a closing /**"
            yield fields.report("field_invalid", "applies_to", message)


def _check_proposal(relative: str, fields: Fields) -> Iterator[Finding]:
    resolved = re.match(r"proposals/resolved/(applied|rejected)/", relative)
    yield from _check_shared(fields)
    yield from fields.require("kind", "id", "lane", "title", "description", "timestamp", "status")
    yield from fields.require("proposal.action", "proposal.proposed_by", "proposal.proposed_at")
    yield from fields.one_of("kind", ["proposal"])
    yield from fields.one_of("status", [resolved[1] if resolved else "proposed"])
    yield from fields.one_of("proposal.action", ["create", "supersede", "tombstone"])
    yield from fields.one_of("sensitivity", _SENSITIVITIES)
    yield from fields.times("proposal.proposed_at")
    if fields.text("sensitivity") != "repo-safe":
        message = "only a proposal with `sensitivity: repo-safe` may be committed"
        yield fields.report("okf_not_committable", "sensitivity", message)
    if resolved and not fields.get("resolution"):
        yield fields.report("field_missing", "resolution", "`resolution` is missing or empty")
    action, superseded = fields.text("proposal.action"), fields.get("supersedes")
    if action in ("supersede", "tombstone"):
        yield from fields.require("proposal.reason")
    if action == "tombstone":
        yield from fields.require("proposal.target")
    is_one = len(superseded) == 1 if isinstance(superseded, list) else fields.text("supersedes")
    if action == "supersede" and not is_one:
        yield fields.report("field_invalid", "supersedes", "`supersedes` must name one record")


def _check_shared(fields: Fields) -> Iterator[Finding]:
    if fields.get("type") is None:
        yield fields.report("type_missing", "type", f"there is no type; use {', '.join(_TYPES)}")
    yield from fields.one_of("type", _TYPES, "type_unknown")
    yield from fields.one_of("lane", _LANES)
    yield from fields.one_of("visibility", _VISIBILITIES)
    yield from fields.one_of("scope" if fields.text("scope") else "scope.kind", _SCOPES)
    yield from fields.times("timestamp")
    if fields.get("confidence") and not re.fullmatch(_CONFIDENCE, fields.text("confidence")):
        message = "`confidence` must be from 0 to 1, or confirmed, likely or uncertain"
        yield fields.report("field_invalid", "confidence", message)
    if fields.text("content_class") not in ("", "general_repo_knowledge"):
        message = "only `content_class: general_repo_knowledge` may be committed"
        yield fields.report("okf_not_committable", "content_class", message)
    if fields.text("visibility") == "private":
        message = "this is marked private, and whoever has the repository can read it"
        yield fields.report("okf_private", "visibility", message)
