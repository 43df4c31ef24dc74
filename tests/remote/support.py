import subprocess

from tests.helpers import errors, everything_stored, git


def exchange(*memories):
    """Until each has all that the others had."""
    for memory in (*memories, *memories[:-1]):
        memory.push()


def require_converged(*memories):
    assert len({git(memory, "rev-parse", "main") for memory in memories}) == 1
    for memory in memories:
        assert git(memory, "status", "--porcelain") == ""
        assert git(memory, "fsck", "--no-dangling") == ""
        assert errors(memory) == []
    assert git(memories[0], "grep", "-c", "^[<>=]\\{7\\}", "main", check=False).stdout == ""


def on_remote(remote):
    """Every object that the remote's refs reach."""
    names = subprocess.check_output(["git", "-C", remote, "rev-list", "--all", "--objects"])
    ids = b"\n".join(line[:40] for line in names.splitlines())
    dump = subprocess.check_output(["git", "-C", remote, "cat-file", "--batch"], input=ids)
    return dump.decode(errors="replace").lower()


def is_gone(word, home, remote, *memories):
    stored = (everything_stored(memory, home).lower() for memory in memories)
    return word not in on_remote(remote) and not any(word.encode() in data for data in stored)
