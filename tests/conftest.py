import gc
import os
import shutil
import sys
from datetime import datetime, timedelta
from importlib.util import find_spec

import pygit2
import pytest
from hypothesis import settings
from pygit2.enums import ConfigLevel

from minne_git import Memory, clock
from tests.model_server import ModelServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
gc.set_threshold(50_000)  # Or the collector keeps walking the objects of two thousand tests.

FOREIGN_VARIABLES = ("ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_API", "MINNE_", "GIT_", "XDG_")
# platformdirs asks Windows itself, and heeds only variables of its own.
WINDOWS_FOLDERS = {
    "APPDATA": "Roaming",
    "LOCALAPPDATA": "Local",
    "WIN_PD_OVERRIDE_APPDATA": "Roaming",
    "WIN_PD_OVERRIDE_LOCAL_APPDATA": "Local",
}


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty home, with no git identity and no key."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith((*FOREIGN_VARIABLES, "CLAUDE_", "CODEX_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    for name, place in WINDOWS_FOLDERS.items():
        monkeypatch.setenv(name, str(folder / "AppData" / place))
    monkeypatch.setenv("MINNE_DEBUG", "1")  # So that a bug cannot pass for a refusal.
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # Or the first search would download a model.
    for level in (ConfigLevel.GLOBAL, ConfigLevel.XDG, ConfigLevel.SYSTEM):
        pygit2.settings.search_path[level] = str(folder)
    return folder


@pytest.fixture(scope="session")
def new_memories():
    """By the day on which they were made, which a fake clock changes."""
    return {}


@pytest.fixture
def memory(new_memories, tmp_path, tmp_path_factory):
    """A copy of a new memory, which is several times quicker than making each."""
    if (day := clock.now().date()) not in new_memories:
        new_memories[day] = Memory.create(tmp_path_factory.mktemp("new") / "memory").root
    return Memory.open(shutil.copytree(new_memories[day], tmp_path / "memory"))


class FakeClock:
    def __init__(self):
        self.time = datetime.fromisoformat("2026-08-17T14:31:07+02:00")

    def advance(self, **span):
        self.time += timedelta(**span)


@pytest.fixture
def fake_clock(monkeypatch):
    fake = FakeClock()
    monkeypatch.setattr(clock, "now", lambda: fake.time)
    return fake


@pytest.fixture
def model(monkeypatch):
    """A scripted model on loopback, which the real SDKs talk to."""
    with ModelServer() as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        yield server


def pytest_configure(config):
    """Every write is flushed, which on a disk takes longer than the tests themselves."""
    if hasattr(os, "ST_NOEXEC") and os.access("/dev/shm", os.W_OK):
        found = os.statvfs("/dev/shm")
        if not found.f_flag & os.ST_NOEXEC and found.f_bavail * found.f_frsize > 2e9:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/dev/shm")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests wait for terminals, locks and browsers."""
    return min((os.cpu_count() or 1) + 1, 8)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "oslo" in item.fixturenames:  # Windows cannot change one process's time zone.
            item.add_marker("posix")


def pytest_runtest_setup(item):
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("this needs Linux")
    if item.get_closest_marker("posix") and sys.platform == "win32":
        pytest.skip("this needs Linux or macOS")
    if item.get_closest_marker("local_model") and not find_spec("onnxruntime"):
        pytest.skip("onnxruntime is not installed")


def pytest_sessionfinish(session):
    """CI provides everything that a test can need, so a skip there is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("MINNE_TESTS_FORBID_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
