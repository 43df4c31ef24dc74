import sys
import tomllib
from itertools import product
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from minne_git.search import embedders
from scripts.reference import ROOT
from tests.helpers import minne, note, write

MACOS_13, MACOS_15 = "Darwin Kernel Version 22.6.0: root", "Darwin Kernel Version 24.6.0: root"
SYSTEMS = [
    *product(["darwin"], ["x86_64", "arm64"], [MACOS_13, MACOS_15]),
    ("win32", "AMD64", "10.0.26100"),
    ("linux", "x86_64", "#1 SMP"),
]


@pytest.fixture
def lacking(pretend, monkeypatch):
    """Be this system, with everything installed but onnxruntime."""

    def lacking(minor, system, machine, kernel):
        pretend(system, embedders, version_info=(3, minor, 0))
        about = SimpleNamespace(machine=lambda: machine, version=lambda: kernel)
        monkeypatch.setattr(embedders, "platform", about)
        monkeypatch.setattr(embedders, "find_spec", lambda name: name != "onnxruntime")

    return lacking


def test_the_extra_is_suggested_just_where_it_brings_onnxruntime(memory, lacking):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extra = map(Requirement, project["optional-dependencies"]["embeddings"])
    (marker,) = (each.marker for each in extra if each.name == "onnxruntime")
    note(memory, "The kiln is electric.")

    for minor, (system, machine, kernel) in product(range(11, 17), SYSTEMS):
        lacking(minor, system, machine, kernel)
        there = {"sys_platform": system, "platform_machine": machine, "platform_version": kernel}
        has_build = marker.evaluate(there | {"python_version": f"3.{minor}"})

        (said,) = memory.search("kiln").notes

        assert ("is not installed" in said, "on Python 3.13" in said) == (has_build, not has_build)


def test_search_and_the_writer_go_on_without_it_and_say_why(memory, lacking, tmp_path):
    lacking(14, "darwin", "x86_64", MACOS_15)
    shelves = (f"Shelf {n} of the kiln holds {n}0 bowls and some mugs." for n in range(20))
    write(tmp_path, {"monday.md": "\n\n".join(shelves)})
    memory.import_paths(tmp_path / "monday.md")

    searched, synced = minne(memory, "search", "kiln"), minne(memory, "sync")

    assert "bowls" in searched.stdout
    assert "Keyword search only" in searched.stderr
    assert "minne config embeddings" in searched.stderr
    assert len(memory.proposals()) == 1
    assert "by rules alone" in synced.stderr
    for done in (searched, synced):
        assert "Python 3.14 on an Intel Mac" in done.stderr
        assert "Python 3.13 has one" in done.stderr


def test_one_that_windows_cannot_load_leaves_keywords(memory, pretend, monkeypatch):
    pretend("win32", embedders)
    monkeypatch.setattr(embedders, "find_spec", lambda name: True)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.delitem(sys.modules, "minne_git.models.embedding_local", raising=False)
    note(memory, "The kiln is electric.")

    hits = memory.search("kiln")

    assert len(hits) == 1
    assert "Visual C++" in hits.notes[0]
