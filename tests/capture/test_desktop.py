"""Window and clipboard capture, with a real X server, accessibility bus and programs."""

import os
import signal
import subprocess
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from minne_git.capture.backends import clipboard, window
from minne_git.capture.backends.window import atspi
from minne_git.capture.backends.window.reader import Cadence, Window, read_window
from tests.capture.support import eventually, require, snapshots
from tests.helpers import everything_stored, write


@pytest.fixture
def start(monkeypatch, tmp_path_factory):
    """Starts programs on a screen and a session bus of the test's own."""
    require("Xvfb", "dbus-daemon", "xdotool")
    started = []

    def start(*command, **options):
        options |= {"text": True, "start_new_session": True, "stderr": subprocess.DEVNULL}
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, **options))
        return started[-1]

    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path_factory.mktemp("run")))
    monkeypatch.setenv("GSETTINGS_BACKEND", "memory")
    monkeypatch.delenv("NO_AT_BRIDGE", raising=False)
    screen = start("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset")
    monkeypatch.setenv("DISPLAY", f":{screen.stdout.readline().strip()}")
    bus = start("dbus-daemon", "--session", "--print-address")
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
    monkeypatch.setenv("MINNE_SYNC_INTERVAL_MS", "0")
    monkeypatch.setattr(atspi, "_SEARCH_SECONDS", 0)
    window._desktop.cache_clear()
    yield start
    for process in reversed(started):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def focus(title):
    def is_in_front():
        # This fails while the window is not there, or if another goes as it searches.
        command = ["xdotool", "search", "--onlyvisible", "--name", title, "windowfocus"]
        subprocess.run(command, capture_output=True)
        front = window._desktop().foreground()
        return front and title in front.title and front

    return eventually(is_in_front)


@pytest.fixture
def look(memory, monkeypatch):
    def look():
        monkeypatch.setattr(window, "_cadence", Cadence())
        assert memory.watch(once=True) == []
        return snapshots(memory)

    return look


@pytest.mark.linux
def test_a_gtk_window_is_captured_without_its_password_field(memory, home, start, look):
    require("zenity")
    form = ("--forms", "--text=Who fires the kiln?", "--add-entry=Name", "--add-password=Word")
    start("zenity", *form, "--title=Kiln rota")
    front = focus("Kiln rota")
    subprocess.run(["xdotool", "type", "Tuva Ekre\tswordfish"], check=True)

    def passwords(node):
        own = [node] if node.kind() == "password" else []
        return own + [found for child in node.children() for found in passwords(child)]

    eventually(lambda: [len(field.text()) for field in passwords(front.root)] == [9])
    bullets = passwords(front.root)[0].text()
    assert look() == []  # It is not switched on yet.
    memory.configure("backends", ["window"])
    memory.configure("exclude_apps", ["Zenity"])
    assert look() == []
    memory.configure("exclude_apps", None)

    (found,) = look()

    assert (found.app, found.window) == ("zenity", "Kiln rota")
    assert sorted(found.text.split("\n")) == ["Name", "Tuva Ekre", "Who fires the kiln?", "Word"]
    assert bullets not in found.text
    assert b"swordfish" not in everything_stored(memory, home)

    start("zenity", "--info", "--text=A surprise", "--title=Gifts - Private Browsing")
    focus("Gifts")
    assert look() == [found]


@pytest.mark.linux
def test_a_browser_page_has_its_address_and_an_excluded_host_is_not_read(
    memory, tmp_path, start, look, monkeypatch
):
    require("chromium", "openbox")
    start("openbox", "--sm-disable")  # Without a window manager, Chromium is never active.
    page = """<title>Glaze notes</title><h1>Celadon</h1><p>Ask <a href=x>Tuva</a> about <b>iron</b>.
    </p><input type=password value=swordfish><button>Send</button><p hidden>Unseen</p>"""
    write(tmp_path, {"site/index.html": page})
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    monkeypatch.setenv("ACCESSIBILITY_ENABLED", "1")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, ExitStack() as cleanup:
        Thread(target=server.serve_forever, daemon=True).start()
        cleanup.callback(server.shutdown)
        url = f"http://127.0.0.1:{server.server_port}/"
        flags = ["--force-renderer-accessibility", "--no-first-run", "--disable-gpu", "--test-type"]
        flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        flags += ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        flags += ["--password-store=basic", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        browser = ("chromium", *flags, f"--user-data-dir={tmp_path / 'profile'}")
        start(*browser, url)
        front = focus("Glaze notes")
        eventually(lambda: (item := read_window(front, lambda _: False)) and "iron" in item.text)
        memory.configure("backends", ["window"])
        memory.configure("exclude_domains", ["127.0.0.1"])
        assert look() == []
        memory.configure("exclude_domains", None)

        (found,) = look()

        assert (found.url, found.text) == (url, "Celadon\nAsk Tuva about iron.")
        write(tmp_path, {"site/gift.html": "<title>Gifts</title>A surprise"})
        start(*browser, "--incognito", f"{url}gift.html")
        focus("Gifts")
        assert look() == [found]


@pytest.mark.linux
def test_the_clipboard_gives_only_prose_that_was_copied_while_it_listened(start):
    require("xclip")
    started, resumed = datetime(2026, 1, 1).astimezone(), datetime(2026, 1, 2).astimezone()

    def copy(text, since, *options):
        owner = start("xclip", "-quiet", "-selection", "clipboard", *options, stdin=subprocess.PIPE)
        owner.stdin.write(text)
        owner.stdin.close()
        eventually(lambda: clipboard._text() == text)
        return [item.text for _ in range(2) for item in clipboard.minne_poll(since)]

    assert copy("Copied before the start", started) == []
    assert copy("Tuva moved to Tromsø", started) == ["Tuva moved to Tromsø"]
    assert copy("swordfish9", started) == []
    assert copy("correct horse battery", started, "-target", "x-kde-passwordManagerHint") == []
    assert copy("Copied during a pause", resumed) == []
    assert copy("Copied after it", resumed) == ["Copied after it"]


@pytest.mark.linux
def test_without_a_desktop_each_backend_says_what_it_lacks(memory):
    window._desktop.cache_clear()
    memory.configure("backends", ["clipboard", "window"])

    first, second = memory.watch(once=True)

    assert first.startswith("clipboard: there is no display")
    assert second.startswith("window: the accessibility bus cannot be reached")


def test_a_window_is_read_at_most_every_15_seconds_and_less_when_it_is_still(fake_clock):
    cadence, reads = Cadence(), []
    for second in range(200):
        title = "b" if second in (5, 150) else "a"
        if cadence.is_due("app", title):
            cadence.has_changed("app", title, str(min(second, 30)))
            reads.append(f"{title}{second}")
        fake_clock.advance(seconds=1)

    assert reads == ["a0", "b5", "a15", "a30", "a45", "a75", "a135", "b150", "a151", "a181"]


class Node:
    def __init__(self, kind, text="", children=(), url=""):
        self.kind, self.url, self.children = lambda: kind, lambda: url, lambda: children
        self.text = lambda: text or ""
        if kind == "password":
            self.text = pytest.fail


def test_the_walker_asks_for_no_password_skips_excluded_frames_and_ends_on_a_cycle():
    frame = Node("document", "Balance", url="https://bank.example")
    page = Node("document", "News", [frame, Node("password")], "https://news.example")
    endless = []
    endless += [Node("content", "Again", endless)] * 2
    root = Node("content", "", [page, *endless])

    item = read_window(Window("Web", "", "t", root), lambda item: "bank" in (item.url or ""))

    assert (item.text, item.url) == ("News\nAgain", "https://news.example")
