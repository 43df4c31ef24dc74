import os
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from minne_git import Memory
from minne_git.web.server import Server
from tests.web.support import Visitor

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]

expect.set_options(timeout=30_000)


@pytest.fixture
def serve():
    """Starts real servers on loopback, each with a `Memory` of its own."""
    running = []

    def start(memory):
        server = Server(Memory.open(memory.root), 0)
        thread = threading.Thread(target=server.run)
        thread.start()
        running.append((server, thread))
        return server

    yield start
    for server, thread in running:
        server.stop()
        thread.join()


@pytest.fixture
def web(serve, memory):
    visitor = Visitor(serve(memory).url)
    yield visitor
    visitor.client.close()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """For one module, so that Playwright's event loop is gone before any other test runs."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    env = {"HOME": str(tmp_path_factory.mktemp("chromium")), "PATH": os.environ["PATH"]}
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=QUIET, env=env)
        yield launched
        launched.close()


@pytest.fixture
def tab(browser, serve):
    """Whatever a test does, the console stays clean and nothing is asked of another host."""
    opened, faults = browser.new_page(), []
    opened.on("console", lambda said: said.type == "error" and faults.append(said.text))
    opened.on("pageerror", faults.append)
    opened.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield opened
    opened.close()
    assert faults == []
