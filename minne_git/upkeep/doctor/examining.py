"""Running the checks. This works where `Memory.open` refuses, as in a plain clone."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from minne_git.callbacks import Notify
from minne_git.errors import MinneError
from minne_git.formats.pages import POLICY_FILE
from minne_git.repo.repository import GIT_FAILURES, Repository, no_memory
from minne_git.settings import Settings
from minne_git.upkeep.creation import create
from minne_git.upkeep.doctor import cloud, machine, repository
from minne_git.upkeep.doctor.diagnosis import Diagnosis, Found

Check = Callable[[Repository], Iterator[Found]]

# In the order of mending: little else can be done on a full disk, or behind a lock.
_CHECKS: tuple[Check, ...] = (
    *(machine.disk, repository.locks, repository.objects, repository.ledger, repository.branch),
    *(repository.hooks, repository.ignoring, repository.sources),
    *(machine.settings, machine.index, machine.privacy, cloud.syncing),
)
_FAILURES = (MinneError, OSError, *GIT_FAILURES)


def examine(root: Path, notify: Notify, *, fix: bool) -> list[Diagnosis]:
    repo = Repository(root) if (root / ".git").exists() else None
    if repo is None or not (repo.device or (root / POLICY_FILE).exists()):
        raise no_memory(root)
    try:
        Settings(root).require_known_format()
    except MinneError as error:
        # Nothing else is judged, let alone mended, in a memory that this Minne may misread.
        return [Diagnosis("settings", "error", str(error), error.hint or "")]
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


def _clone(repo: Repository, notify: Notify) -> Iterator[Found]:
    if not repo.device:
        message = (
            "this is a plain git clone of a memory. It has the wiki, but no lint hook, no raw "
            "captures and no record of what was read"
        )
        hint = "run `minne doctor --fix` to set it up as a memory on this machine"
        yield Diagnosis("plain_clone", "error", message, hint), partial(create, repo.root, notify)
