"""Repositories that libgit2 cannot read: reftable and SHA-256."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from minne_git import Memory
from minne_git.repo.projects import project_of
from tests.helpers import git, minne, note, page, propose, read, write

NEWER_GIT = os.environ.get("MINNE_TESTS_NEWER_GIT")
REFTABLE, SHA256 = "--ref-format=reftable", "--object-format=sha256"
KILN = page("Kiln", "- Firing is on Mondays.\n", sources=())
formats = pytest.mark.parametrize("option", [REFTABLE, SHA256])


@pytest.fixture(autouse=True)
def newer_git(monkeypatch):
    if not NEWER_GIT:
        pytest.skip("MINNE_TESTS_NEWER_GIT names no git of version 2.48 or newer")
    monkeypatch.setenv("PATH", str(Path(NEWER_GIT).parent), prepend=os.pathsep)


def repository(folder, *options):
    git(folder.parent, "init", "--initial-branch=trunk", *options, folder)
    for message in ("Describe the kiln\n\nIt was bought in Bergen.", "Say when it is fired"):
        write(folder, {"wiki/kiln.md": KILN, "notes.txt": message})
        git(folder, "add", "--all")
        git(folder, "commit", "--message", message)
    return folder


def follow_hint(done, folder):
    assert done.exit_code == 1
    command = re.search("`(.*?)`", done.stderr.partition("next: ")[2])[1]
    subprocess.run(command, shell=True, cwd=folder, check=True)


def captured(memory):
    return "".join(file.read_text() for file in sorted(memory.root.glob("sources/*/*.md")))


@pytest.mark.parametrize("options", [[REFTABLE], [SHA256], [REFTABLE, SHA256]])
def test_adopting_one_names_its_format_and_the_command_that_converts(tmp_path, options):
    root = repository(tmp_path / "my notes", *options)

    if REFTABLE in options:
        done = minne(root, "init")
        assert "reftable" in done.stderr
        follow_hint(done, tmp_path)
    if SHA256 in options:
        done = minne(root, "init")
        assert "SHA-256" in done.stderr
        follow_hint(done, tmp_path)
        root = tmp_path / "my notes-sha1"

    memory = Memory.create(root)
    memory.apply(propose(memory, "We decided that the shelf is sold on Friday."))
    assert "Mondays" in read(memory, "wiki/kiln.md")
    assert "Describe the kiln" in git(root, "log", "trunk")


@formats
def test_its_log_is_imported_as_any_other_is(memory, tmp_path, option):
    project = repository(tmp_path / "pottery", option)

    assert minne(memory, "import", project / ".git").exit_code == 0
    first = captured(memory)
    assert "Author: Ada <ada@example.org>\nSubject: Describe the kiln\n\nIt was bought" in first
    assert first.index("Describe the kiln") < first.index("Say when it is fired")

    git(project, "commit", "--allow-empty", "--message=Order more clay")
    assert minne(memory, "import", project / ".git").exit_code == 0
    assert [captured(memory).count(words) for words in ("more clay", "Describe the")] == [1, 1]


@formats
def test_one_with_no_commit_yet_imports_nothing(memory, tmp_path, option):
    git(tmp_path, "init", option, "pottery")

    assert memory.import_paths(tmp_path / "pottery/.git").problems == []
    assert captured(memory) == ""


@formats
def test_its_notes_are_imported_under_its_project(memory, tmp_path, option):
    project = repository(tmp_path / "checkout", option)
    git(project, "remote", "add", "origin", "git@example.org:ada/pottery.git")
    git(project, "worktree", "add", tmp_path / "branch")

    assert minne(memory, "import", project).exit_code == 0

    found = project_of(str(project / "wiki"))
    assert "Firing is on Mondays" in captured(memory)
    assert found.repository.endswith(git(project, "rev-parse", "HEAD~")[:12])
    assert found.repository in captured(memory)
    assert project_of(str(tmp_path / "branch")) == found


def test_a_project_is_the_same_after_its_refs_are_converted(tmp_path):
    project = repository(tmp_path / "pottery")
    git(project, "remote", "add", "origin", "git@example.org:ada/pottery.git")
    before = project_of(str(project))

    git(project, "refs", "migrate", REFTABLE)

    assert project_of(str(project)) == before


def test_a_reftable_remote_works_and_gits_defaults_do_not_shape_a_memory(tmp_path, home):
    defaults = "[init]\ndefaultRefFormat = reftable\ndefaultObjectFormat = sha256\n"
    write(home, {".gitconfig": defaults})
    git(tmp_path, "init", "--bare", "--object-format=sha1", remote := tmp_path / "remote.git")
    assert (remote / "reftable").is_dir()
    memory = Memory.create(tmp_path / "desk")
    memory.configure("share", "captures")
    citation = note(memory, "The kiln is fired on Mondays.")

    memory.push(str(remote))

    assert "Mondays" in Memory.clone(str(remote), tmp_path / "laptop").snapshot(citation).text


@pytest.mark.parametrize("is_empty", [True, False])
def test_a_sha256_remote_is_named_as_the_cause(memory, tmp_path, is_empty):
    git(tmp_path, "init", "--bare", SHA256, remote := tmp_path / "remote.git")
    if not is_empty:
        git(repository(tmp_path / "other", SHA256), "push", remote, "trunk:main")
        assert "is a SHA-256 repository" in minne(tmp_path / "laptop", "clone", remote).stderr

    done = minne(memory, "push", remote)

    assert "is a SHA-256 repository" in done.stderr
    (new := tmp_path / "new.git").mkdir()
    follow_hint(done, new)
    assert memory.push(str(new)).sent
