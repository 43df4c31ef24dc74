"""Running git in the owner's folder so that a kill, or a full disk, cannot leave it half done.

git rewrites the files, then the index, then the branch. Minne writes down what it is about to do,
takes `index.lock` in its own name, and gives git a copy of the index. The branch is then the one
commit point: wherever it stands afterwards, `finish_move` brings the files and the index to it.
"""

import json
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.repo.disk import flush, once_closed, replace_file
from minne_git.repo.git import GitError, run_git
from minne_git.repo.locks import remove_abandoned
from minne_git.repo.repository import Repository, identity
from minne_git.repo.shared_files import FileChanged, change_file

Git = Callable[..., str]

_OURS = b'{"held by": "minne'
_HOLDER = "minne. If none is running, any minne command clears this lock"
_INDEX_PATIENCE = 2
_BLOCK = 512  # A write that is cut short ends at a multiple of this.
_REF_LOCKS = ("HEAD", "ORIG_HEAD", "AUTO_MERGE", "MERGE_RR", "packed-refs")
# Nothing may outlive the command, since it would inherit the lock and the copy of the index.
_ALONE = ("gc.auto=0", "maintenance.auto=false", "core.fsmonitor=false")


@contextmanager
def moving_main(repo: Repository, to: str | None = None) -> Iterator[Git]:
    """Yield a way to run git as the owner, with no hooks.

    The caller holds the write lock. `to` is the commit whose files git is going to write, if it
    writes any.
    """
    old = _tip(repo)
    paths = repo.tree(old).differences(repo.tree(to)) if to else ()
    files = {path: _stamp(repo.root / path) for path in paths}
    intent = {"held by": _HOLDER, "from": old, "to": to, "files": files}
    replace_file(repo.intent, json.dumps(intent).encode())
    try:
        _lock_index(repo)
    except BaseException:
        repo.intent.unlink()
        raise
    try:
        with _copy_of_index(repo) as git:
            yield git
            for path in files:
                flush(repo.root / path)
        repo.intent.unlink()
    finally:
        finish_move(repo)


def finish_move(repo: Repository) -> None:
    """Finish a move that was cut short, if any. The caller holds the write lock."""
    if repo.intent.exists():
        intent, tip = json.loads(repo.intent.read_bytes()), _tip(repo)
        _clear_ref_locks(repo)
        if repo.checked_out == repo.branch:
            if intent["to"] and tip in (intent["from"], intent["to"]):
                _mend_files(repo, intent["files"], intent["to"])
            if tip != intent["from"]:
                _lock_index(repo)
                # This refuses if the owner has staged something else since, which then stays.
                with suppress(GitError), _copy_of_index(repo) as git:
                    trees = (str(repo.tree(commit).id) for commit in (intent["from"], tip))
                    git("read-tree", "-m", "-i", *trees)
        repo.intent.unlink()
    for name in ("index", "index.lock"):
        (repo.private / name).unlink(missing_ok=True)
    if holds_index(repo):
        (repo.git_dir / "index.lock").unlink()


def holds_index(repo: Repository) -> bool:
    try:
        with (repo.git_dir / "index.lock").open("rb") as lock:
            return lock.read(len(_OURS)) == _OURS
    except FileNotFoundError:
        return False


def _lock_index(repo: Repository) -> None:
    lock, deadline = repo.git_dir / "index.lock", time.monotonic() + _INDEX_PATIENCE
    while not holds_index(repo):
        with suppress(FileExistsError):
            try:
                lock.hardlink_to(repo.intent)  # So that it never exists without our name in it.
            except OSError:
                with lock.open("xb") as file:  # FAT has no links.
                    file.write(repo.intent.read_bytes())
            return
        if time.monotonic() >= deadline:
            raise MinneError(
                f"another git command holds {lock}, so nothing changed",
                hint="let it finish and try again; if none is running, run `minne doctor --fix`",
            )
        time.sleep(0.05)


@contextmanager
def _copy_of_index(repo: Repository) -> Iterator[Git]:
    real, copy = repo.git_dir / "index", repo.private / "index"
    for stale in (copy, repo.private / "index.lock"):
        stale.unlink(missing_ok=True)
    if real.exists():
        shutil.copy2(real, copy)  # git compares each file's time with the index's own.
    env = identity(repo.owner()) | {"GIT_INDEX_FILE": str(copy)}
    settings = (*_ALONE, f"core.hooksPath={repo.private / 'no-hooks'}")

    def git(*arguments: str, config: tuple[str, ...] = ()) -> str:
        held = repo.writing.descriptors
        return run_git(repo.root, *arguments, config=(*settings, *config), env=env, inherit=held)

    yield git
    if copy.exists():
        flush(copy)
        once_closed(copy.replace, real)


def _clear_ref_locks(repo: Repository) -> None:
    """Remove the ref locks that are newer than the intent, and so may be our git's."""
    began, ours = repo.intent.stat().st_mtime, []
    for name in (f"refs/heads/{repo.branch}", *_REF_LOCKS):
        with suppress(FileNotFoundError):
            lock = repo.git_dir / f"{name}.lock"
            ours += [lock] if lock.stat().st_mtime >= began else []
    remove_abandoned(repo.root, ours)


def _mend_files(repo: Repository, stamps: dict[str, list[int] | None], to: str) -> None:
    """Give each file that git wrote, or began to, the branch's version. Edits are left alone."""
    wanted, written = repo.tree(_tip(repo)), repo.tree(to)
    touched = {p: repo.root / p for p, stamp in stamps.items() if _stamp(repo.root / p) != stamp}
    # All go before any comes back, which makes room on a full disk.
    for path, file in touched.items():
        if file.is_file() and not file.is_symlink():
            data = file.read_bytes()
            if data != wanted.get(path) and _began(data, written.get(path)):
                with suppress(FileChanged):
                    change_file(file, data, None)
    for path, file in touched.items():
        if path in wanted and not os.path.lexists(file):
            with suppress(FileChanged):
                change_file(file, None, wanted[path])


def _began(found: bytes, version: bytes | None) -> bool:
    """Say whether `found` is this version of a file, or the start of it that git wrote."""
    if version is None:
        return False
    # git may be set to convert line ends as it writes.
    text, whole = (data.replace(b"\r\n", b"\n") for data in (found, version))
    return text == whole or (len(found) % _BLOCK == 0 and whole.startswith(text.rstrip(b"\r")))


def _stamp(file: Path) -> list[int] | None:
    try:
        found = os.lstat(file)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return [found.st_ino, found.st_size, found.st_mtime_ns]


def _tip(repo: Repository) -> str | None:
    return repo.ref(f"refs/heads/{repo.branch}")
