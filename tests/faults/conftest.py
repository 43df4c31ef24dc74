import pytest

from minne_git.repo import locks
from tests.faults.operations import Scene


@pytest.fixture(scope="session")
def built():
    return []


@pytest.fixture
def scene(built, tmp_path, tmp_path_factory):
    """A copy of a memory that is built once, and inside a test so that it has the empty home."""
    built += [] if built else [Scene.build(tmp_path_factory.mktemp("scene") / "memory")]
    return built[0].copy_to(tmp_path / "scene")


@pytest.fixture
def no_waiting(monkeypatch):
    """As if a second had gone by between the kill and the next command."""
    monkeypatch.setattr(locks, "_STILL_SECONDS", 0)
