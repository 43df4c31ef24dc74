import os
import shutil
from pathlib import Path

import pytest

from minne_git import Memory, MinneError
from tests.helpers import commit, git, note, page, propose, write

BROKEN, WHOLE = page("Kiln", "[[Nowhere]]\n"), page("Kiln")


def script(path, body):
    write(path.parent, {path.name: f"#!/bin/sh\n{body}\n"})
    path.chmod(0o755)


@pytest.mark.posix
def test_from_a_bare_path_the_hook_judges_what_is_staged(memory, home):
    bare = {"HOME": str(home), "PATH": f"{Path(shutil.which('git')).parent}:/usr/bin:/bin"}
    write(memory.root, {"wiki/kiln.md": BROKEN})
    git(memory, "add", "wiki")
    write(memory.root, {"wiki/kiln.md": WHOLE})

    refused = git(memory, "commit", "--message=x", check=False, env=bare)

    assert refused.returncode == 1
    assert "wiki/kiln.md:11: error broken_link [[Nowhere]]" in refused.stderr
    git(memory, "add", "wiki")
    write(memory.root, {"wiki/kiln.md": BROKEN})
    git(memory, "commit", "--message=x", env=bare)
    assert git(memory, "commit", "--all", "--message=y", check=False, env=bare).returncode == 1


def test_an_old_error_does_not_block_a_commit_but_a_deletion_that_breaks_a_link_does(memory):
    commit(memory, {"wiki/kiln.md": BROKEN})
    write(memory.root, {"wiki/oven.md": page("Oven", "[[kiln]]\n")})
    git(memory, "add", "wiki")
    git(memory, "commit", "--message=x")

    git(memory, "rm", "wiki/kiln.md")

    assert "wiki/oven.md:11" in git(memory, "commit", "--message=y", check=False).stderr


@pytest.mark.posix
def test_a_hook_that_was_there_is_kept_and_can_refuse_a_pass(tmp_path):
    git(tmp_path, "init")
    script(tmp_path / ".git/hooks/pre-commit", "! grep -rq forbidden wiki || { echo no; exit 1; }")
    memory = Memory.create(Memory.create(tmp_path).root)
    propose(memory, "The kiln was fired on Monday.")
    note(memory, "This forbidden glaze cracked on Tuesday.")

    with pytest.raises(MinneError, match="refused, so nothing was proposed:\nno"):
        memory.sync()

    assert (len(memory.proposals()), memory.status().unread) == (1, 1)


@pytest.mark.posix
def test_hooks_in_a_shared_folder_still_run_and_that_folder_is_not_changed(home, tmp_path):
    script(home / "hooks/pre-commit", f"echo ran >> {home}/ran")
    write(home, {".gitconfig": "[core]\nhooksPath=~/hooks\n"})
    memory = Memory.create(tmp_path)
    write(memory.root, {"wiki/kiln.md": BROKEN})
    git(memory, "add", "wiki")

    assert "broken_link" in git(memory, "commit", "--message=x", check=False).stderr
    assert (home / "ran").read_text() == "ran\n"
    assert [hook.name for hook in (home / "hooks").iterdir()] == ["pre-commit"]


def test_a_pass_puts_a_deleted_hook_back(memory):
    (memory.root / ".git/hooks/pre-commit").unlink()

    propose(memory, "The kiln was fired on Monday.")

    assert os.access(memory.root / ".git/hooks/pre-commit", os.X_OK)
