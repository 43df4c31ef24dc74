"""Running git itself, whatever the owner's environment and settings are."""

import os
import shutil
import sys
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from minne_git.errors import MinneError
from minne_git.repo.disk import NO_ROOM, DiskError

# Set when we are started by another repository's hook; they would aim git at that repository.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE"),
)
_OVERRIDES = (
    "commit.gpgSign=false",
    "core.safecrlf=false",
    "core.excludesFile=/dev/null",  # Git for Windows knows this name too.
    "core.longpaths=true",
    "core.quotePath=false",
    "core.fsync=committed",
    "core.fsyncMethod=fsync",  # On macOS, git would leave its writes in the drive's cache.
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "merge.verifySignatures=false",
    "log.showSignature=false",
    "color.ui=false",
)
_NEXT_TO_NOTHING = 1_000_000  # Bytes. git removes what it had begun, so a full disk has some left.


class GitError(MinneError):
    def __init__(self, output: str) -> None:
        super().__init__(f"git failed: {output}", hint="run `git status` in the memory")
        self.output = output


def run_git(
    folder: Path,
    *arguments: str,
    config: tuple[str, ...] = (),
    env: Mapping[str, str] | None = None,
    inherit: tuple[int, ...] = (),
    stdin: bytes = b"",
) -> str:
    from git import Git

    with file_of(stdin) as given:
        status, output, errors = Git(folder).execute(
            git_command(*arguments, config=config, keeping=env or ()),
            istream=given,
            with_extended_output=True,
            with_exceptions=False,
            as_process=False,
            stdout_as_string=True,
            env={"GIT_TERMINAL_PROMPT": "0", **(env or {})},
            pass_fds=() if sys.platform == "win32" else inherit,
        )
    if status:
        raise_if_disk_full(folder, errors)
        raise GitError((errors or output).strip())
    return output


def raise_if_disk_full(folder: Path, errors: str) -> None:
    """Raise DiskError if git has failed because the disk is full. git seldom says so."""
    if shutil.disk_usage(folder).free < _NEXT_TO_NOTHING:
        raise DiskError(f"the disk is full, and git failed: {errors.strip()}", hint=NO_ROOM)


def git_command(
    *arguments: str, config: tuple[str, ...] = (), keeping: Container[str] = ()
) -> list[str]:
    if not shutil.which("git"):
        raise MinneError("git is not on the PATH", hint="install git 2.34 or newer")
    # GitPython can add variables but not remove them.
    unset = [f"-u{name}" for name in _INHERITED if name in os.environ and name not in keeping]
    settings = [part for setting in (*_OVERRIDES, *config) for part in ("-c", setting)]
    return [*(["env", *unset] if unset else []), "git", *settings, *arguments]


@contextmanager
def file_of(data: bytes) -> Iterator[BinaryIO | None]:
    """Yield a file to give git as its input, or None if there is no data."""
    if not data:
        yield None
        return
    from tempfile import TemporaryFile

    with TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        yield cast("BinaryIO", file)  # On Windows it is a wrapper of one.
