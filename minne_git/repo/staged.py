"""What a commit in progress would contain, as seen from its pre-commit hook.

This asks git itself, since importing pygit2 takes longer than the whole check. It also inherits
git's variables, as it must: `git commit -a` stages into an index of its own.
"""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Self

from minne_git.errors import MinneError

_SINGLE_READS = 32  # After so many, it is quicker to fetch all the markdown at once.
_NOT_FILES = ("160000", "120000")


class Checkout:
    """The repository around a folder."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._batch: subprocess.Popen[bytes] | None = None
        self._blobs: dict[str, bytes | None] = {}
        places = self.git(
            "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"
        )
        self.top, common = places.split("\n")[:2]
        # A linked worktree, like the one that a pass commits in, has no sources/ of its own.
        self.main_top = common.removesuffix("/.git") if common.endswith("/.git") else self.top

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        if self._batch:
            self._batch.communicate()

    def git(self, *arguments: str) -> str:
        return os.fsdecode(self._run(arguments))

    def staged(self) -> dict[str, str]:
        return self._listing(self.git("write-tree").strip())

    def committed(self, name: str) -> dict[str, str] | None:
        """Return the files of HEAD or MERGE_HEAD, or None if there is no such commit."""
        try:
            return self._listing(name)
        except MinneError:
            return None

    def ignored(self, prefix: str) -> list[str]:
        """Return the files on disk that git ignores, from the top of the repository."""
        options = ("--others", "--ignored", "--exclude-standard", "--full-name", "-z")
        return self.git("ls-files", *options, "--", f":(top,literal){prefix}").split("\0")[:-1]

    def read(self, name: str) -> bytes | None:
        if name not in self._blobs:
            self._batch = self._batch or subprocess.Popen(
                ["git", "cat-file", "--batch"],
                cwd=self._folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            assert self._batch.stdin
            assert self._batch.stdout
            self._batch.stdin.write(os.fsencode(f"{name}\n"))
            self._batch.stdin.flush()
            return _next_object(self._batch.stdout)
        return self._blobs[name]

    def fetch(self, names: Iterable[str]) -> None:
        """Read many objects in one go, and keep them."""
        from io import BytesIO

        if wanted := [name for name in names if name not in self._blobs]:
            asked = os.fsencode("\n".join(wanted) + "\n")
            answers = BytesIO(self._run(("cat-file", "--batch", "--buffer"), asked))
            self._blobs.update((name, _next_object(answers)) for name in wanted)

    def _listing(self, tree: str) -> dict[str, str]:
        """Return each file's object id. A submodule or a symbolic link gets none."""
        rows = self.git("ls-tree", "-r", "-z", "--full-tree", tree).split("\0")[:-1]
        pairs = (row.split("\t", 1) for row in rows)
        return {path: "" if about[:6] in _NOT_FILES else about[12:] for about, path in pairs}

    def _run(self, arguments: tuple[str, ...], sent: bytes = b"") -> bytes:
        try:
            command = ["git", *arguments]
            done = subprocess.run(command, cwd=self._folder, input=sent, capture_output=True)
        except FileNotFoundError:
            raise MinneError("git is not on the PATH", hint="install git 2.34 or newer") from None
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip()
            raise MinneError(f"cannot read what is staged: {reason}", hint="see `git status`")
        return done.stdout


class Version(Mapping[str, bytes]):
    """One folder of a commit or of the index. Each file is read when it is asked for."""

    def __init__(self, checkout: Checkout, listing: Mapping[str, str], prefix: str) -> None:
        self._checkout, self._reads = checkout, 0
        size = len(prefix)
        self.ids = {p[size:]: blob for p, blob in listing.items() if p.startswith(prefix)}

    def __getitem__(self, path: str) -> bytes:
        blob = self.ids[path]
        self._reads += 1
        if self._reads == _SINGLE_READS:
            notes = (p for p in self.ids if p.endswith(".md") and not p.startswith("sources/"))
            self._checkout.fetch(filter(None, map(self.ids.get, notes)))
        return (blob and self._checkout.read(blob)) or b""

    def __contains__(self, path: object) -> bool:
        return path in self.ids

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)


def _next_object(answers: IO[bytes]) -> bytes | None:
    size = answers.readline().rpartition(b" ")[2].strip()
    if not size.isdigit():
        return None
    data = answers.read(int(size))
    answers.read(1)
    return data
