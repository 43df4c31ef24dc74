"""Text that you copy."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from minne_git import clock
from minne_git.capture.backends._files import MB, optional
from minne_git.capture.hooks import hookimpl
from minne_git.capture.item import Item
from minne_git.errors import MinneError

# How password managers mark what they copy.
_CONCEALED = {
    "x-kde-passwordManagerHint",
    "org.nspasteboard.ConcealedType",
    "org.nspasteboard.TransientType",
    "com.agilebits.onepassword",
}
_TEXT = {"UTF8_STRING", "text/plain", "text/plain;charset=utf-8", "public.utf8-plain-text"}
_PATIENCE = 3

# Kept out of the cursor: the hash of a copied password could be guessed at, so it stays off disk.
_last: dict[datetime, bytes] = {}


@hookimpl
def minne_poll_seconds() -> float:
    return 3


@hookimpl
def minne_poll(since: datetime) -> Iterator[Item]:
    text = _text()
    digest = hashlib.sha256(text.encode(errors="replace")).digest()
    before = _last.get(since)
    _last.clear()
    _last[since] = digest
    # What was copied before the watcher started, or during a pause, is not ours to take.
    if before in (None, digest) or not _is_prose(text):
        return
    # Asked for again, so that the types are known to be this text's own.
    types = _types()
    if types & _TEXT and not types & _CONCEALED and _text() == text:
        yield Item(text=text, app="Clipboard", time=clock.now())


def _is_prose(text: str) -> bool:
    """Say whether the text is more than one word. A single one may be a password."""
    is_unspaced_script = any(character >= "\u0e00" for character in text[:100])
    return len(text.split()) > 1 or is_unspaced_script


def _text() -> str:
    if sys.platform == "darwin":
        return str(_pasteboard().stringForType_("public.utf8-plain-text") or "")
    if sys.platform == "win32":
        raise MinneError(
            "the clipboard cannot be read on this system, only on Linux and macOS",
            hint="run `minne plugins disable clipboard`",
        )
    return _paste(["--no-newline", "--type", "text"], [])


def _types() -> set[str]:
    if sys.platform == "darwin":
        return set(map(str, _pasteboard().types() or ()))
    return set(_paste(["--list-types"], ["-target", "TARGETS"]).split())


def _pasteboard() -> Any:
    return optional("AppKit", "pyobjc-framework-Cocoa").NSPasteboard.generalPasteboard()


def _paste(for_wayland: list[str], for_x: list[str]) -> str:
    if os.environ.get("DISPLAY") and shutil.which("xclip"):
        command = ["xclip", "-selection", "clipboard", "-out", *for_x]
    elif os.environ.get("WAYLAND_DISPLAY") and shutil.which("wl-paste"):
        command = ["wl-paste", *for_wayland]
    elif os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        package = "xclip" if os.environ.get("DISPLAY") else "wl-clipboard"
        raise MinneError(f"{package} is not installed", hint=f"run `apt install {package}`")
    else:
        raise MinneError("there is no display", hint="start the watcher in your desktop session")
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE
        )
    except subprocess.TimeoutExpired:
        raise MinneError("the app that holds the clipboard does not answer") from None
    if b"open display" in done.stderr or b"connect to a Wayland" in done.stderr:
        hint = "start the watcher in your desktop session"
        raise MinneError("the display cannot be opened", hint=hint)
    return "" if done.returncode else done.stdout[:MB].decode(errors="replace")
