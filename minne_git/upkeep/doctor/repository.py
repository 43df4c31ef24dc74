"""Checks of the git repository."""

from collections.abc import Iterator
from functools import partial

from minne_git.errors import MinneError
from minne_git.formats.citations import is_source
from minne_git.repo.abandoned import is_git_running, remove_abandoned
from minne_git.repo.git import GitError, run_git
from minne_git.repo.hooks import hook_problem, install_hook
from minne_git.repo.ledger import Ledger
from minne_git.repo.merge_driver import has_merge_driver, install_merge_driver
from minne_git.repo.moving import holds_index
from minne_git.repo.repository import Repository
from minne_git.repo.sources import CAPTURES, Sources, is_cut_short
from minne_git.repo.unfinished import KINDS, Unfinished
from minne_git.repo.working import obstacle
from minne_git.review.proposal import Record
from minne_git.text.strings import count, listing, shorten
from minne_git.upkeep.doctor.diagnosis import FIX, Diagnosis, Found


def locks(repo: Repository) -> Iterator[Found]:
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


def objects(repo: Repository) -> Iterator[Found]:
    try:
        run_git(repo.root, "fsck", "--no-dangling", "--no-progress")
    except GitError as error:
        message = f"git finds damage: {shorten(error.output, 600)}"
        hint = "copy the folder, then restore `.git` from a backup; your pages are plain files"
        yield Diagnosis("damaged", "error", message, hint), None


def ledger(repo: Repository) -> Iterator[Found]:
    found = Ledger(repo)
    for name in (*found.open_ids(), *found.decided_ids()):
        try:
            Record.load(found, name)
        except MinneError as error:
            yield Diagnosis("damaged", "error", str(error), error.hint or ""), None


def branch(repo: Repository) -> Iterator[Found]:
    if not repo.ref(f"refs/heads/{repo.branch}"):
        hint = f"find its last commit in `git reflog`, and run `git branch {repo.branch} COMMIT`"
        yield Diagnosis("branch", "error", f"the branch {repo.branch} is gone", hint), None
    elif reason := obstacle(repo):
        message = f"Minne will not commit your edits, because {reason}"
        yield Diagnosis("branch", "warning", message, "see `git status` in the memory"), None


def hooks(repo: Repository) -> Iterator[Found]:
    if problem := hook_problem(repo):
        yield Diagnosis("hook", "error", problem, FIX), partial(install_hook, repo)
    if not has_merge_driver(repo):
        message = "plain `git merge` cannot merge pages by structure, as its driver is gone"
        yield Diagnosis("hook", "warning", message, FIX), partial(install_merge_driver, repo)


def ignoring(repo: Repository) -> Iterator[Found]:
    main = repo.tree(repo.ref(f"refs/heads/{repo.branch}"))
    if main.folder("sources") or not repo.is_ignored("sources/2000-01-01/0000-note.md"):
        message = "git does not ignore sources/, so raw captures can get into history for good"
        yield Diagnosis("sources_tracked", "error", message, "run `minne init`"), None


def sources(repo: Repository) -> Iterator[Found]:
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
