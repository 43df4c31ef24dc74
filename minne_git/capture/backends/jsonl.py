"""JSON lines (.jsonl): `text`, and optionally `app`, `window`, `url` and `time`."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from minne_git.capture.hooks import hookimpl
from minne_git.capture.item import Item, Problem
from minne_git.errors import MinneError
from minne_git.text.dates import parse_time
from minne_git.text.encoding import declared_encoding, decode

MAX_LINE_CHARACTERS = 20_000_000
_SHAPE = 'write each line as {"text": "…"}, with optional app, window, url and time'


@hookimpl
def minne_read_file(path: Path) -> Iterator[Item | Problem] | None:
    return _read(path) if path.suffix.lower() in (".jsonl", ".ndjson") else None


def _read(path: Path) -> Iterator[Item | Problem]:
    with path.open("rb") as start:
        head = start.read(4096)
    mark, encoding = declared_encoding(head)
    if not mark and b"\0" in head:
        decode(head)  # It raises, and says what such a file may be.
    # Bad bytes are kept as surrogates, so that they cost one line and not the whole file.
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    with path.open(encoding=encoding, errors=errors) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
            if len(line) == MAX_LINE_CHARACTERS:
                raise MinneError(f"line {number} is longer than 20 MB", hint="split that line")
            try:
                if content := line.removeprefix("\ufeff").strip():
                    yield _item(content)
            except MinneError as error:
                yield Problem(f"{path} line {number}", str(error), error.hint)


def _item(line: str) -> Item:
    try:
        line.encode()
        loaded = json.loads(line)
    except UnicodeEncodeError:
        raise MinneError("it is not valid UTF-8", hint="save it with the UTF-8 encoding") from None
    except (ValueError, RecursionError) as error:
        reason = error.msg if isinstance(error, json.JSONDecodeError) else "too deep or too long"
        raise MinneError(f"it is not valid JSON ({reason})", hint=_SHAPE) from None
    if not isinstance(loaded, dict):
        raise MinneError("it is not a JSON object", hint=_SHAPE)
    fields = {key.strip().lower(): value for key, value in loaded.items() if value is not None}
    for key in ("text", "app", "window", "url", "bundle_id"):
        if not isinstance(fields.get(key, None if key == "text" else ""), str):
            raise MinneError(f"`{key}` is missing or is not a string", hint=_SHAPE)
    return Item(
        text=fields["text"],
        app=fields.get("app") or "Import",
        window=fields.get("window", ""),
        url=fields.get("url"),
        bundle_id=fields.get("bundle_id", ""),
        time=_time(fields.get("time", "")),
    )


def _time(value: object) -> datetime | None:
    if isinstance(value, int | float) and 1e8 < value < 4e12:
        seconds = value / 1000 if value > 1e11 else value
        return datetime.fromtimestamp(int(seconds), UTC).astimezone()
    return parse_time(str(value)) if str(value).strip() else None
