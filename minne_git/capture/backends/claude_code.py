"""Claude Code transcripts: what was said, without tools, thinking or injected text."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from minne_git.capture.backends import _transcripts
from minne_git.capture.backends._transcripts import Line
from minne_git.capture.hooks import Cursor, hookimpl
from minne_git.capture.item import Item, Problem

_KINDS = ("user", "assistant", "system", "summary", "file-history-snapshot", "queue-operation")
_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_INJECTED = re.compile(
    r"^[ \t]*<(system-reminder|command-[a-z]+|local-command-[a-z]+|bash-(?:input|stdout|stderr)"
    r"|ide_[a-z_]+|task-notification|user-prompt-submit-hook)>.*?(?:</\1>(?!<)|\Z)"
    r"|<system-reminder>(?:(?!<system-reminder>).)*?</system-reminder>"
    r"|\A\[Request interrupted by user[^\]\n]*\]"
    r"|\AThis session is being continued from a previous conversation.*",
    re.DOTALL | re.MULTILINE,
)


@hookimpl
def minne_read_file(path: Path, cursor: Cursor) -> Iterator[Item | Problem] | None:
    if not _transcripts.is_transcript(path, cursor, _recognises):
        return None
    return iter(()) if path.parent.name == "subagents" else _transcripts.read(path, cursor, _READER)


@hookimpl
def minne_poll(cursor: Cursor) -> Iterator[Item | Problem]:
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    return _transcripts.poll(home.glob("projects/*/*.jsonl"), cursor, _READER)


def _recognises(line: Line) -> bool:
    is_turn = line.get("type") in ("user", "assistant") and isinstance(line.get("message"), dict)
    return is_turn or ("type" in line and bool(line.keys() & {"sessionId", "leafUuid", "snapshot"}))


def _turn(line: Line, cursor: Cursor, origin: str) -> Item | None:
    message = line.get("message")
    if line.get("type") not in ("user", "assistant") or not isinstance(message, dict):
        return None
    if any(map(line.get, _NOT_SAID)) or message.get("model") == "<synthetic>":
        return None
    if not (text := _transcripts.words(message.get("content"), _INJECTED)):
        return None
    return Item(
        text=text,
        speaker=line["type"].capitalize(),
        app="Claude Code",
        window=_transcripts.project(line.get("cwd")),
        url=origin,
        time=_transcripts.local_time(line.get("timestamp")),
        # A resumed session copies the earlier lines into its own file.
        id=f"{line.get('uuid') or text} {line.get('timestamp')}",
    )


_READER = _transcripts.Reader(lambda line: line.get("type") in _KINDS, _turn)
