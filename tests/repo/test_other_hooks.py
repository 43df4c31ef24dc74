"""The lint hook beside shared hooks that call the repository's own, and beside pre-commit."""

import os
import subprocess
import sys

import pytest

from minne_git import Memory, MinneError
from tests.helpers import git, note, page, propose, write

CONFIG = """\
repos:
- repo: local
  hooks:
  - {id: mine, name: mine, language: system, entry: sh -c '! grep -qs forbidden wiki/*'}
"""
# Stops a loop after a few rounds, so that a failure here cannot fill the machine with shells.
COUNT = 'echo {name} >> ~/ran; [ "$(wc -l < ~/ran)" -lt 30 ] || exit 9'
CALLS = [
    'exec .git/hooks/"$(basename "$0")" "$@"',
    'own="$(git rev-parse --git-common-dir)/hooks/${0##*/}"; [ ! -x "$own" ] || "$own" "$@"',
]


def script(path, name, body=""):
    write(path.parent, {path.name: f"#!/bin/sh\n{COUNT.format(name=name)}\n{body}\n"})
    path.chmod(0o755)


def share_hooks(home, body, names=("pre-commit",)):
    for name in names:
        script(home / "hooks" / name, f"shared-{name}", body)
    write(home, {".gitconfig": "[core]\nhooksPath=~/hooks\n"})


def ran(home):
    """The hooks that have run since this was last asked."""
    names = (home / "ran").read_text().split()
    (home / "ran").unlink()
    return sorted(names)


def pre_commit(root, *arguments):
    command = [sys.executable, "-m", "pre_commit", *arguments]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


def try_commit(root, body):
    write(root, {"wiki/kiln.md": page("Kiln", body, sources=())})
    git(root, "add", "--all")
    return git(root, "commit", "--message=By hand", check=False)


def require_linted(root):
    assert "broken_link" in try_commit(root, "[[Nowhere]]\n").stderr
    assert (done := try_commit(root, "It is hot.\n")).returncode == 0, done.stderr


def require_both_check(memory):
    """Minne's lint and the owner's pre-commit configuration, on their commits and on passes."""
    assert memory.doctor() == []
    assert "Failed" in try_commit(memory.root, "This is forbidden.\n").stderr
    require_linted(memory.root)
    propose(memory, "The shelf was painted on Monday.")
    note(memory, "This forbidden glaze cracked on Tuesday.", to="Glaze")
    with pytest.raises(MinneError, match=r"mine\.+Failed"):
        memory.sync()


@pytest.fixture
def root(tmp_path):
    git(tmp_path, "init", "--initial-branch=main")
    write(tmp_path, {".pre-commit-config.yaml": CONFIG})
    return tmp_path


@pytest.mark.parametrize("call", CALLS)
def test_shared_hooks_that_call_the_repositorys_own_run_once_each(root, home, call):
    share_hooks(home, call, ("pre-commit", "commit-msg", "post-commit"))
    for name in ("pre-commit", "commit-msg"):
        script(root / ".git/hooks" / name, f"own-{name}")
    each = ["own-commit-msg", "own-pre-commit"]
    each += ["shared-commit-msg", "shared-post-commit", "shared-pre-commit"]
    Memory.create(root)
    git(root, "config", "--unset", "core.hooksPath")
    memory = Memory.create(root)

    assert try_commit(root, "It is cold.\n").returncode == 0
    assert ran(home) == each
    propose(memory, "The shelf was painted on Monday.")
    assert ran(home) == each
    require_linted(root)


def test_pre_commit_installed_after_init(root):
    memory = Memory.create(root)

    assert pre_commit(root, "install").returncode == 0

    require_both_check(memory)


def test_pre_commit_installed_before_init_again_after_it_and_then_removed(root, home):
    script(root / ".git/hooks/pre-commit", "own")
    assert pre_commit(root, "install").returncode == 0
    memory = Memory.create(root)
    assert pre_commit(root, "install").returncode == 0
    require_both_check(memory)
    ran(home)

    assert pre_commit(root, "uninstall").returncode == 0

    assert try_commit(root, "This is forbidden.\n").returncode == 0
    assert ran(home) == ["own"]
    require_linted(root)


def test_the_lint_hook_comes_back_after_pre_commit_overwrites_it(root):
    memory = Memory.create(root)
    assert pre_commit(root, "install", "--overwrite").returncode == 0

    assert [(found.code, found.fixed) for found in memory.doctor(fix=True)] == [("hook", True)]

    require_both_check(memory)


@pytest.mark.parametrize("is_before_init", [True, False])
def test_pre_commit_beside_a_shared_hook_that_calls_the_repositorys_own(
    root, home, monkeypatch, is_before_init
):
    if is_before_init:
        assert pre_commit(root, "install").returncode == 0
    share_hooks(home, CALLS[1])
    memory = Memory.create(root)
    if not is_before_init:
        assert "core.hooksPath" in pre_commit(root, "install").stdout
        with monkeypatch.context() as patch:
            patch.setenv("GIT_CONFIG", os.devnull)
            assert pre_commit(root, "install").returncode == 0

    require_both_check(memory)

    assert ran(home) == ["shared-pre-commit"] * 5
