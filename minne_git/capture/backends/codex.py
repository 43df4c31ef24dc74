"""Codex transcripts: what was said, without tools, reasoning or injected text."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from minne_git.capture.backends import _transcripts
from minne_git.capture.backends._transcripts import Line
from minne_git.capture.hooks import Cursor, hookimpl
from minne_git.capture.item import Item, Problem

_INJECTED = re.compile(
    r"\A\s*(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|turn_aborted"
    r"|user_shell_command|user_action|skill|subagent_notification|permissions instructions)>).*"
    r"|\A# Context from my IDE setup:.*?## My request for Codex:|\A</?image\b[^>]*>\Z",
    re.DOTALL,
)
_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context")


@hookimpl
def minne_read_file(path: Path, cursor: Cursor) -> Iterator[Item | Problem] | None:
    is_ours = _transcripts.is_transcript(path, cursor, _recognises)
    return _transcripts.read(path, cursor, _READER) if is_ours else None


@hookimpl
def minne_poll(cursor: Cursor) -> Iterator[Item | Problem]:
    home = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()
    patterns = ("sessions/**/rollout-*.jsonl", "archived_sessions/rollout-*.jsonl")
    return _transcripts.poll(
        (f for pattern in patterns for f in home.glob(pattern)), cursor, _READER
    )


def _recognises(line: Line) -> bool:
    is_early = "record_type" in line or (line.get("type") == "message" and "role" in line)
    return is_early or (line.get("type") in _ENVELOPES and "payload" in line)


def _knows(line: Line) -> bool:
    opens_early_file = "id" in line and "type" not in line
    return opens_early_file or _recognises(line)


def _turn(line: Line, cursor: Cursor, origin: str) -> Item | None:
    # The earliest files have no envelope, and a time on their first line only.
    payload = line.get("payload", line)
    if not isinstance(payload, dict):
        return None
    if line.get("type") in ("session_meta", None) and "id" in payload:
        cursor["project"] = _transcripts.project(payload.get("cwd"))
        cursor["started"] = str(line.get("timestamp"))
        source = payload.get("source")
        cursor["subagent"] = isinstance(source, dict) and "subagent" in source
    is_said = payload.get("type") == "message" and payload.get("role") in ("user", "assistant")
    if not is_said or line.get("type") == "event_msg" or cursor.get("subagent"):
        return None
    if not (text := _transcripts.words(payload.get("content"), _INJECTED)):
        return None
    written = line.get("timestamp") or cursor.get("started")
    return Item(
        text=text,
        speaker=payload["role"].capitalize(),
        app="Codex",
        window=cursor.get("project", ""),
        url=origin,
        time=_transcripts.local_time(written),
        id=f"{written} {payload['role']} {text}",
    )


_READER = _transcripts.Reader(_knows, _turn)
