"""Packing git's loose objects in a process of its own, once writing has left many."""

import sys
from contextlib import suppress
from pathlib import Path

from minne_git import clock
from minne_git.processes import start_in_background
from minne_git.repo.garbage import loose_objects, pack_loose, write_pack
from minne_git.repo.repository import Repository

MANY = 2000


def pack_later(repo: Repository) -> None:
    """Start packing if there are many loose objects, at most once an hour."""
    if repo.setting("gc.auto") == "0":
        return
    tried, hour = repo.private / "packed", f"{clock.now():%Y-%m-%d %H}".encode()
    with suppress(OSError):  # The command's own work is done, and must not fail over this.
        if (tried.exists() and tried.read_bytes() == hour) or len(loose_objects(repo)) < MANY:
            return
        tried.write_bytes(hour)
        # At the usual priority, or a busy machine would keep others waiting for its locks.
        start_in_background([sys.executable, "-P", "-m", __name__, str(repo.root)], idle=False)


def pack(repo: Repository) -> None:
    """Pack the loose objects, and never beside a forget or a pull. Other writers wait little."""
    with repo.exchanging():
        write_pack(repo, loose_objects(repo))
        # Deleting loose objects takes their folders too, which a writer may be about to use.
        with repo.writing():
            pack_loose(repo)


if __name__ == "__main__":
    pack(Repository(Path(sys.argv[1])))
