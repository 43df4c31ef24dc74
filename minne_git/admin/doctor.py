"""Finding what is wrong with a memory and its surroundings, and mending what is safe to.

It works where `Memory.open` refuses, as in a plain clone.
"""

import os
import re
import shutil
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from minne_git.admin.init import create
from minne_git.admin.power_cut import find_blank, mend_blank
from minne_git.errors import MinneError
from minne_git.formats.citations import is_source
from minne_git.formats.pages import POLICY_FILE
from minne_git.notices import Notify
from minne_git.proposals.record import Record
from minne_git.repo.git import GitError, run_git
from minne_git.repo.hand_edits import why_cannot_commit
from minne_git.repo.hooks import has_merge_driver, hook_problem, install_hook, install_merge_driver
from minne_git.repo.ledger import Ledger
from minne_git.repo.locks import is_git_running, remove_abandoned
from minne_git.repo.main_branch import holds_index
from minne_git.repo.repository import GIT_FAILURES, Repository, no_memory
from minne_git.repo.sources import CAPTURES, Sources, is_cut_short
from minne_git.repo.unfinished import KINDS, Unfinished
from minne_git.search.database import Database
from minne_git.settings import OPTIONS, Settings
from minne_git.text.strings import count, listing, shorten

_LITTLE_ROOM = 50_000_000
_OTHERS = stat.S_IRWXG | stat.S_IRWXO

# By the name of a folder above the memory, or of a file that the service keeps in its own.
_FOLDERS = {
    "Dropbox": r"Dropbox([ -].*)?|.* Dropbox",
    "iCloud": r"Mobile Documents|iCloud ?Drive",
    "OneDrive": r"OneDrive([ -].*)?",
    "Google Drive": r"Google ?Drive(-.*)?|My Drive",
    "Nextcloud": r"Nextcloud|ownCloud",
    "a cloud service": r"CloudStorage|pCloudDrive|MEGAsync|Box Sync|Seafile",
}
_MARKS = {".dropbox.cache": "Dropbox", ".stfolder": "Syncthing", ".nextcloudsync.log": "Nextcloud"}
_CONFLICTED = re.compile(r"\([^()]*(conflicted copy|case conflict)|[._](sync-)?conflict-\d", re.I)
_NUMBERED = re.compile(r"(.+?) (?:\d{1,2}|\(\d{1,2}\))(\.\w+)?")  # As iCloud and Google name them.


@dataclass(frozen=True)
class Diagnosis:
    code: str
    severity: Literal["error", "warning"]
    message: str
    hint: str
    fixed: bool = False


# With what mends it, if anything can do so without deleting a file of the owner's.
Diagnosed = tuple[Diagnosis, Callable[[], object] | None]

FIX = "run `minne doctor --fix`"


def check_disk(repo: Repository) -> Iterator[Diagnosed]:
    state = Settings(repo.root).state_folder(create=False)
    tops = (state, repo.git_dir, *(repo.root / name for name in ("wiki", "entries", "sources")))
    folders = [repo.root, *(Path(folder) for top in tops for folder, _, _ in os.walk(top))]
    # Besides folders, these are written in place. git's own files are replaced whole.
    files = [*repo.root.glob("sources/*/*.md"), *repo.private.glob("*"), *state.glob("*.db")]
    if closed := [str(path) for path in (*folders, *files) if not os.access(path, os.W_OK)]:
        hint = "mount the disk writable, or take the files back with `chown` or `chmod u+w`"
        yield Diagnosis("read_only", "error", f"you cannot write to {listing(closed)}", hint), None
    elif (free := shutil.disk_usage(repo.root).free) < _LITTLE_ROOM:
        message = f"the memory's disk has {free // 1_000_000} MB left"
        yield Diagnosis("disk_full", "warning", message, "free some space"), None


def check_settings(repo: Repository) -> Iterator[Diagnosed]:
    problems = {}
    for key in OPTIONS:
        try:
            Settings(repo.root).get(key)
        except MinneError as error:
            problems[str(error)] = error.hint or ""
    for message, hint in problems.items():
        yield Diagnosis("settings", "error", message, hint), None


def check_index(repo: Repository) -> Iterator[Diagnosed]:
    database = Database(Settings(repo.root).state_folder(create=False))
    if database.is_damaged():
        message = f"the search index {database.file} is damaged"
        hint = f"{FIX}, and the next search builds it again"
        yield Diagnosis("index", "error", message, hint), database.discard


def check_privacy(repo: Repository) -> Iterator[Diagnosed]:
    if sys.platform == "win32":
        return
    state = Settings(repo.root).state_folder(create=False)
    for folder, holds in ((repo.root, "your notes"), (state, "a searchable copy of your notes")):
        if folder.is_dir() and _is_open(folder.resolve()):
            message = f"other users of this machine can read {folder}, which holds {holds}"
            close = partial(folder.chmod, stat.S_IMODE(folder.stat().st_mode) & ~_OTHERS)
            hint = f"{FIX}, which makes that folder yours alone"
            yield Diagnosis("permissions", "warning", message, hint), close


def _is_open(folder: Path) -> bool:
    """Say whether other users can enter the folder, and every folder above it."""
    return all(map(_lets_others_in, (folder, *folder.parents)))


def _lets_others_in(folder: Path) -> bool:
    mode = folder.stat().st_mode
    with suppress(KeyError):
        # Many systems give each user a group of their own.
        if sys.platform != "win32" and folder.group() == folder.owner():
            return bool(mode & stat.S_IXOTH)
    return bool(mode & (stat.S_IXGRP | stat.S_IXOTH))


def check_locks(repo: Repository) -> Iterator[Diagnosed]:
    if repo.writing.is_unfinished():
        message = "another minne command is at work, or was cut short and cannot be finished yet"
        hint = "wait for it, and for any git command in the memory, then run this again"
        yield Diagnosis("busy", "warning", message, hint), None
        return
    for lock in sorted([*repo.git_dir.glob("*.lock"), *repo.git_dir.glob("refs/**/*.lock")]):
        if lock.name == "index.lock" and holds_index(repo):
            continue
        is_running = is_git_running(repo.root)
        if is_running:
            hint = "let it finish; it may be waiting for you in an editor"
            yield Diagnosis("lock", "warning", f"a running git may hold {lock}", hint), None
        elif is_running is None:
            hint = "if no git command or client is at work in the memory, delete that file"
            yield Diagnosis("lock", "error", f"{lock} keeps git from writing", hint), None
        else:
            message = f"{lock} was left by a git that is no longer running"
            remove = partial(remove_abandoned, repo.root, [lock])
            yield Diagnosis("lock", "error", message, FIX), remove


def check_objects(repo: Repository) -> Iterator[Diagnosed]:
    try:
        run_git(repo.root, "fsck", "--no-dangling", "--no-progress")
    except GitError as error:
        message = f"git finds damage: {shorten(error.output, 600)}"
        hint = "copy the folder, then restore `.git` from a backup; your pages are plain files"
        yield Diagnosis("damaged", "error", message, hint), None


def check_ledger(repo: Repository) -> Iterator[Diagnosed]:
    found = Ledger(repo)
    for name in (*found.open_ids(), *found.decided_ids()):
        try:
            Record.load(found, name)
        except MinneError as error:
            yield Diagnosis("damaged", "error", str(error), error.hint or ""), None


def check_branch(repo: Repository) -> Iterator[Diagnosed]:
    if not repo.ref(f"refs/heads/{repo.branch}"):
        hint = f"find its last commit in `git reflog`, and run `git branch {repo.branch} COMMIT`"
        yield Diagnosis("branch", "error", f"the branch {repo.branch} is gone", hint), None
    elif reason := why_cannot_commit(repo):
        message = f"Minne will not commit your edits, because {reason}"
        yield Diagnosis("branch", "warning", message, "see `git status` in the memory"), None


def check_hooks(repo: Repository) -> Iterator[Diagnosed]:
    if problem := hook_problem(repo):
        yield Diagnosis("hook", "error", problem, FIX), partial(install_hook, repo)
    if not has_merge_driver(repo):
        message = "plain `git merge` cannot merge pages by structure, as its driver is gone"
        yield Diagnosis("hook", "warning", message, FIX), partial(install_merge_driver, repo)


def check_gitignore(repo: Repository) -> Iterator[Diagnosed]:
    main = repo.tree(repo.ref(f"refs/heads/{repo.branch}"))
    if main.folder("sources") or not repo.is_ignored("sources/2000-01-01/0000-note.md"):
        message = "git does not ignore sources/, so raw captures can get into history for good"
        yield Diagnosis("sources_tracked", "error", message, "run `minne init`"), None


def check_sources(repo: Repository) -> Iterator[Diagnosed]:
    if work := next((kind for kind in KINDS if Unfinished(repo, kind)), None):
        # Until it is finished, a missing file may be one that is meant to go.
        hint = "run `minne status`, which finishes it or says why it cannot"
        yield Diagnosis("busy", "warning", f"`minne {work}` has not finished", hint), None
        return
    trees = [repo.tree(commit) for commit in repo.refs(CAPTURES).values()]
    lost = {p for t in trees for p in filter(is_source, t) if is_cut_short(repo.root / p, t[p])}

    def restore() -> None:
        with repo.writing():
            for day in {path.split("/")[1] for path in lost}:
                Sources(repo).restore(day, Ledger(repo))

    if lost:
        message = (
            f"the folder lacks all or part of {count(len(lost), 'source file')}, as after "
            f"`git clean -fdx`: {listing(sorted(lost))}"
        )
        hint = f"{FIX}, which restores them from git"
        yield Diagnosis("sources_missing", "error", message, hint), restore


def check_cloud_folder(repo: Repository) -> Iterator[Diagnosed]:
    """Warn of a file-syncing service, which copies `.git` file by file without locks."""
    service = _service(repo.root.resolve())
    if service:
        message = f"the memory is in a folder that {service} syncs, which can damage its history"
        hint = "move it out of that folder, and share it between machines through a git remote"
        yield Diagnosis("cloud_folder", "warning", message, hint), None
    for path in sorted(_copies(repo.root, is_synced=bool(service))):
        hint = "compare it with the original, keep what you need, and delete the copy yourself"
        if path.startswith(".git/"):
            hint = "back the folder up, then move that file out of `.git`"
        message = f"{path} looks like a conflicted copy made by a syncing service"
        yield Diagnosis("conflicted_copy", "warning", message, hint), None


def _service(root: Path) -> str | None:
    places = (root, *root.parents)
    named = (
        service
        for service, name in _FOLDERS.items()
        if any(re.fullmatch(name, place.name, re.I) for place in places)
    )
    marked = (service for mark, service in _MARKS.items() for p in places if (p / mark).exists())
    return next(named, None) or next(marked, None)


def _copies(root: Path, *, is_synced: bool) -> Iterator[str]:
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if name not in ("objects", ".trash", "node_modules")]
        present = {*names, *inner}
        for name in present:
            numbered = _NUMBERED.fullmatch(name) if is_synced else None
            if _CONFLICTED.search(name) or (numbered and "".join(numbered.groups("")) in present):
                yield Path(folder, name).relative_to(root).as_posix()


Check = Callable[[Repository], Iterator[Diagnosed]]

# In the order of mending: little else can be done on a full disk, or behind a lock.
_CHECKS: tuple[Check, ...] = (
    *(check_disk, check_locks, check_objects, check_ledger, check_branch),
    *(check_hooks, check_gitignore, check_sources),
    *(check_settings, check_index, check_privacy, check_cloud_folder),
)
_FAILURES = (MinneError, OSError, *GIT_FAILURES)


def diagnose(root: Path, notify: Notify, *, fix: bool) -> list[Diagnosis]:
    is_memory = (root / POLICY_FILE).exists() or (root / ".git/minne").is_dir()
    if not (is_memory and (blank := find_blank(root))):
        return _run_checks(root, notify, fix=fix)
    if refusal := _unknown_format(root):
        return [refusal]
    names = listing([f".git/{name}" for name in blank])
    message = f"git's files are blank, as after a power cut: {names}"
    found = Diagnosis("blank_file", "error", message, FIX)
    if fix:
        found = _mended(found, partial(mend_blank, root, notify))
    # Nothing else can be checked until the repository opens.
    return [found, *_run_checks(root, notify, fix=fix)] if found.fixed else [found]


def _unknown_format(root: Path) -> Diagnosis | None:
    """Nothing else is judged, let alone mended, in a memory that this Minne may misread."""
    try:
        Settings(root).require_known_format()
    except MinneError as error:
        return Diagnosis("settings", "error", str(error), error.hint or "")
    return None


def _run_checks(root: Path, notify: Notify, *, fix: bool) -> list[Diagnosis]:
    repo = Repository(root) if (root / ".git").exists() else None
    if repo is None or not (repo.device or (root / POLICY_FILE).exists()):
        raise no_memory(root)
    if refusal := _unknown_format(root):
        return [refusal]
    found = _run(partial(_clone, notify=notify), repo, fix=fix)
    if not (repo := Repository(root)).device:
        return found
    repo.recover_if_idle()
    return found + [diagnosis for check in _CHECKS for diagnosis in _run(check, repo, fix=fix)]


def _run(check: Check, repo: Repository, *, fix: bool) -> list[Diagnosis]:
    try:
        found = list(check(repo))
    except _FAILURES as error:
        hint = getattr(error, "hint", None) or "mend what else is reported, then run this again"
        return [Diagnosis("unchecked", "error", f"a check could not be made: {error}", hint)]
    return [_mended(diagnosis, mend) if fix and mend else diagnosis for diagnosis, mend in found]


def _mended(diagnosis: Diagnosis, mend: Callable[[], object]) -> Diagnosis:
    try:
        mend()
    except _FAILURES as error:
        hint = getattr(error, "hint", None) or "check permissions and free space"
        return replace(diagnosis, hint=f"it could not be mended ({error}); {hint}")
    return replace(diagnosis, fixed=True, hint="")


def _clone(repo: Repository, notify: Notify) -> Iterator[Diagnosed]:
    if not repo.device:
        message = (
            "this is a plain git clone of a memory. It has the wiki, but no lint hook, no raw "
            "captures and no record of what was read"
        )
        hint = "run `minne doctor --fix` to set it up as a memory on this machine"
        yield Diagnosis("plain_clone", "error", message, hint), partial(create, repo.root, notify)
