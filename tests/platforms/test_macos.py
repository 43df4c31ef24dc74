import sys
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from minne_git.capture.backends import clipboard
from minne_git.capture.backends.window.macos import MacDesktop
from minne_git.capture.backends.window.reader import read_window
from minne_git.mcp import clients
from tests.helpers import minne, minne_json

UNSUPPORTED = -25205


class Frameworks:
    """pyobjc's modules, with Slack in front. An element is a dictionary of its attributes."""

    kCGWindowListOptionOnScreenOnly, kCGNullWindowID = 1, 0
    autorelease_pool = nullcontext

    def __init__(self):
        self.window = {"AXRole": "AXWindow", "AXTitle": "crew"}
        self.app = {"AXFocusedWindow": self.window, "AXFrontmost": True}
        self.system = {"AXFocusedApplication": self.app}
        self.times_set = 0
        slack = SimpleNamespace(localizedName=lambda: "Slack", bundleIdentifier=lambda: "com.slack")
        self.NSRunningApplication = SimpleNamespace(
            runningApplicationWithProcessIdentifier_={7: slack}.get
        )
        self.AXIsProcessTrusted = lambda: True
        self.AXUIElementCreateSystemWide = lambda: self.system
        self.AXUIElementCreateApplication = {7: self.app}.get
        self.AXUIElementSetMessagingTimeout = lambda element, seconds: 0
        self.AXUIElementGetPid = lambda element, out: (0, 7)

    def CGWindowListCopyWindowInfo(self, option, relative_to):
        menu_bar = {"kCGWindowLayer": 24, "kCGWindowOwnerPID": 1}
        return [menu_bar, {"kCGWindowLayer": 0, "kCGWindowOwnerPID": 7}]

    def AXUIElementCopyAttributeValue(self, element, name, out):
        return (0, element[name]) if name in element else (UNSUPPORTED, None)

    def AXUIElementSetAttributeValue(self, element, name, value):
        self.times_set += 1
        element[name] = value
        if self.app.get("AXManualAccessibility") is True:
            self.window["AXChildren"] = [{"AXRole": "AXStaticText", "AXValue": "The kiln is hot"}]
        return UNSUPPORTED  # Electron before 23 says so, though it obeys.


@pytest.fixture
def mac(monkeypatch):
    frameworks = Frameworks()
    for module in ("ApplicationServices", "AppKit", "Quartz", "objc"):
        monkeypatch.setitem(sys.modules, module, frameworks)
    return frameworks


def test_an_electron_app_is_asked_once_to_show_its_text(mac):
    items = [read_window(MacDesktop().foreground(), lambda item: False) for _ in range(2)]

    assert [(item.app, item.text) for item in items] == [("Slack", "The kiln is hot")] * 2
    assert mac.times_set == 1


def test_an_excluded_app_is_not_asked(mac):
    assert read_window(MacDesktop().foreground(), lambda item: item.app == "Slack") is None
    assert mac.times_set == 0


def test_an_app_that_reports_no_focus_is_found_by_its_window_if_it_is_in_front(mac):
    mac.system.clear()

    assert MacDesktop().foreground().title == "crew"
    mac.app["AXFrontmost"] = False
    assert MacDesktop().foreground() is None


@pytest.mark.parametrize(
    "mark",
    ["", "org.nspasteboard.ConcealedType", "org.nspasteboard.TransientType"],
)
def test_the_pasteboard_gives_only_what_is_not_marked(mac, pretend, mark):
    pretend("darwin", clipboard)
    held = {"public.utf8-plain-text": "Copied before", mark: ""}
    board = SimpleNamespace(stringForType_=held.get, types=held.keys)
    mac.NSPasteboard = SimpleNamespace(generalPasteboard=lambda: board)
    since = datetime.now().astimezone()
    list(clipboard.minne_poll(since))
    held["public.utf8-plain-text"] = "correct horse battery"

    copied = [item.text for item in clipboard.minne_poll(since)]

    assert copied == ([] if mark else ["correct horse battery"])


def test_claude_desktops_file_is_in_the_library_whatever_xdg_says(
    memory, home, pretend, monkeypatch
):
    pretend("darwin", clients)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))

    minne_json(memory, "connect", "claude-desktop", "--write")

    assert (home / "Library/Application Support/Claude/claude_desktop_config.json").is_file()


@pytest.mark.posix
def test_the_memory_is_not_watched_under_another_spelling(memory, tmp_path, monkeypatch):
    (tmp_path / "other").symlink_to(memory.root)
    monkeypatch.setattr(Path, "resolve", lambda path, strict=False: path)  # As it keeps the case.

    assert "inside the memory" in minne(memory, "watch", "--add", tmp_path / "other/.git").stderr
