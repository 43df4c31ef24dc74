"""A Slack export, as a zip file or unpacked."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from minne_git.capture.backends._files import (
    open_archive,
    refuse_bomb,
    require_size,
    unpack,
    zipped_names,
)
from minne_git.capture.backends._slack_text import Record, as_shown, is_shared, records, written
from minne_git.capture.hooks import hookimpl
from minne_git.capture.item import Item, Problem
from minne_git.errors import MinneError
from minne_git.text.encoding import decode

_USERS = ("users.json", "org_users.json")
_LISTS = ("channels.json", "groups.json", "dms.json", "mpims.json")
_DAY = re.compile(r"(?:^|/)([^/]+)/\d{4}-\d\d-\d\d\.json$")
# The other subtypes are notices, such as that someone has joined.
_SPOKEN = (None, "thread_broadcast", "reply_broadcast", "file_share", "me_message", "bot_message")
_CORRUPT = (KeyError, ValueError, TypeError, AttributeError, OverflowError, OSError, RecursionError)


@dataclass(frozen=True)
class _Channel:
    window: str
    origin: str
    names: dict[str, str]  # Of the workspace's people and channels, by id.


@hookimpl
def minne_read_folder(path: Path) -> Iterator[Item | Problem] | None:
    has_users, has_lists = (any((path / n).is_file() for n in names) for names in (_USERS, _LISTS))
    if not (has_users and has_lists and any(path.glob("*/????-??-??.json"))):
        return None

    def load(name: str) -> bytes:
        require_size(path / name, 100)
        return (path / name).read_bytes()

    files = (file for pattern in ("*.json", "*/*.json") for file in path.glob(pattern))
    return _read(path, [f.relative_to(path).as_posix() for f in files if f.is_file()], load)


@hookimpl
def minne_read_file(path: Path) -> Iterator[Item | Problem] | None:
    if path.suffix.lower() != ".zip" or _is_another_zip(path):
        return None
    return _read_zip(path)


def _is_another_zip(path: Path) -> bool:
    """Say whether the zip holds something else. A corrupt one is taken, so that it is named."""
    try:
        with open_archive(path) as archive:
            names = archive.namelist()
    except MinneError:
        return False
    files = {name.rpartition("/")[2] for name in names}
    has_messages_or_users = any(map(_DAY.search, names)) or not files.isdisjoint(_USERS)
    return files.isdisjoint(_LISTS) or not has_messages_or_users


def _read_zip(path: Path) -> Iterator[Item | Problem]:
    with open_archive(path) as archive:
        refuse_bomb(archive.infolist(), path)
        members = zipped_names(path)
        yield from _read(path, list(members), lambda name: unpack(archive, members[name]))


def _read(path: Path, names: list[str], load: Callable[[str], bytes]) -> Iterator[Item | Problem]:
    def listed(*wanted: str) -> list[Record]:
        files = (name for name in names if name.rpartition("/")[2] in wanted)
        return [record for name in files for record in _records(name, load)]

    people = {str(user.get("id")): _person(user) for user in listed(*_USERS)}
    titles = {
        str(chat.get("name") or chat.get("id")): ", ".join(
            people.get(str(member), str(member)) for member in chat["members"]
        )
        for chat in listed("dms.json", "mpims.json")
        if isinstance(chat.get("members"), list)
    }
    known = people | {str(c.get("id")): str(c.get("name")) for c in listed(*_LISTS[:2])}
    origin = path.resolve().as_uri()
    shared: list[Item] = []
    for name in sorted(names):
        if not (day := _DAY.search(name)):
            continue
        channel = _Channel(titles.get(day[1]) or f"#{day[1]}", origin, known)
        try:
            spoken = [m for m in _records(name, load) if m.get("subtype") in _SPOKEN]
        except MinneError as error:
            yield Problem(str(path), str(error), error.hint)
            continue
        for number, message in enumerate(spoken, 1):
            try:
                yield _item(message, channel)
                shared += _shared_items(message, channel)
            except _CORRUPT:
                yield Problem(f"{path} {name} message {number}", "it is corrupt", "export it again")
    # Last, so that a message which the export holds itself is stored in its own conversation.
    yield from shared


def _records(name: str, load: Callable[[str], bytes]) -> list[Record]:
    try:
        loaded = json.loads(decode(load(name)))
    except (ValueError, RecursionError):
        loaded = None
    if not isinstance(loaded, list):
        raise MinneError(f"{name} in it is not a JSON list", hint="export it again")
    return records(loaded)


def _person(user: Record) -> str:
    profile = user["profile"] if isinstance(user.get("profile"), dict) else {}
    return str(profile.get("real_name") or user.get("real_name") or user.get("name") or "")


def _item(message: Record, channel: _Channel) -> Item:
    markup = written(message)
    user = message.get("user") or message.get("bot_id") or ""
    guest = (message.get("user_profile") or {}).get("real_name")
    bot = message.get("username") or (message.get("bot_profile") or {}).get("name")
    nameless = "Bot" if message.get("bot_id") else "Someone"
    return Item(
        text=as_shown(markup, channel.names),
        speaker=channel.names.get(user) or guest or bot or message.get("user") or nameless,
        app="Slack",
        window=channel.window,
        url=channel.origin,
        time=datetime.fromtimestamp(float(message["ts"]), UTC).astimezone(),
        id=f"{message['ts']} {user}",
        # Not the text as shown, which changes when somebody that it mentions is renamed.
        revision=markup,
    )


def _shared_items(message: Record, channel: _Channel) -> Iterator[Item]:
    """Yield the messages that this one shares, each with its own author, time and channel."""
    for number, shared in enumerate(filter(is_shared, records(message.get("attachments")))):
        original = {
            "text": shared.get("text"),
            "blocks": shared.get("blocks"),
            "user": shared.get("author_id"),
            "username": shared.get("author_name") or shared.get("author_subname"),
            "ts": shared.get("ts") or message["ts"],
        }
        item = _item(original, channel)
        if name := channel.names.get(shared.get("channel_id", "")) or shared.get("channel_name"):
            item = replace(item, window=f"#{name}")
        if not shared.get("ts"):
            item = replace(item, id=f"{message['ts']} shared {number}")
        yield item
