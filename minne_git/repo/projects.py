"""Finding the project that a folder belongs to."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.formats.projects import Project, folder_name
from minne_git.repo.git import run_git
from minne_git.repo.opening import UnreadableFormat, open_git
from minne_git.repo.repository import GIT_FAILURES
from minne_git.text.hashes import short_hash

_CLONES_FOLLOWED = 5
# A scheme and a login, then the host with its port, and the path.
_ADDRESS = re.compile(r"(?:\w+://)?(?:[^/@]*@)?([^/:]{2,})(?::\d+(?=/))?[:/]+(.*?)(?:\.git)?/*")


def top_of(path: Path) -> Path | None:
    """Return the top of the checkout that a path is in. A home full of dotfiles is none."""
    folders = (folder for folder in (path, *path.parents) if folder != Path.home())
    return next((f for f in folders if os.path.exists(f / ".git")), None)  # noqa: PTH110 (Path's can raise)


def project_of(folder: str) -> Project:
    """Return a folder's project. Outside a repository, only the folder's name is known."""
    path = Path(folder)
    top = path if path.suffix == ".git" else top_of(path)
    return projects_at(top)[0] if top and path.is_absolute() else Project(folder_name(folder))


def projects_at(top: Path) -> list[Project]:
    """Return a checkout's project under each of its names. The usual one comes first."""
    with suppress(*GIT_FAILURES, OSError, MinneError):
        main = _main_checkout(top)
        names, address = _origin(main)
        repository = f"{address and short_hash(address)}-{_first_commit(main)[:12]}"
        names = [_name_of(main), top.name, *names]
        return [Project(name, "" if repository == "-" else repository) for name in names]
    return [*map(Project, _named_in_link(top)), Project(top.name)]


def _named_in_link(top: Path) -> list[str]:
    """Return the name of a worktree's main checkout, which may be out of a container's reach."""
    with suppress(OSError), (top / ".git").open(encoding="utf-8", errors="replace") as file:
        return re.findall(r"([^/\\]+)[/\\]\.git[/\\]worktrees[/\\]", file.read(4096))
    return []


def _main_checkout(folder: Path) -> Path:
    """Return the git folder that a checkout shares with its worktrees."""
    try:
        git_dir = Path(open_git(folder).path)
    except UnreadableFormat:
        git_dir = Path(run_git(folder, "rev-parse", "--absolute-git-dir"))
    return git_dir.parents[1] if (git_dir / "commondir").exists() else git_dir


def _name_of(git_dir: Path) -> str:
    return (
        git_dir.parent.name if git_dir.name.startswith(".") else git_dir.name.removesuffix(".git")
    )


def _origin(git_dir: Path) -> tuple[list[str], str]:
    """Return the names of what a repository was cloned from, and the address where that ends."""
    names: list[str] = []
    for _ in range(_CLONES_FOLLOWED):
        urls = _remotes(git_dir)
        url = urls.get("origin") or next(iter(urls.values()), "")
        local = git_dir.parent / url.removeprefix("file://")
        if not url or not local.is_dir():
            found = _ADDRESS.fullmatch(url.lower())
            address = f"{found[1]}/{found[2]}" if found else ""
            return [*names, *filter(None, [folder_name(address)])], address
        git_dir = _main_checkout(local)
        names.append(_name_of(git_dir))
    return names, ""


def _remotes(git_dir: Path) -> dict[str, str]:
    try:
        return {str(remote.name): remote.url or "" for remote in open_git(git_dir).remotes}
    except UnreadableFormat:
        listed = run_git(git_dir, "--git-dir=.", "remote", "--verbose")
        return dict(re.findall(r"^(\S+)\t(.*) \(fetch\)", listed, re.MULTILINE))


def _first_commit(git_dir: Path) -> str:
    try:
        git = open_git(git_dir)
    except UnreadableFormat:
        options = ("--first-parent", "--max-parents=0", "--ignore-missing", "HEAD", "--")
        is_shallow = (git_dir / "shallow").exists()
        return "" if is_shallow else run_git(git_dir, "--git-dir=.", "rev-list", *options)
    is_unknown = git.head_is_unborn or git.is_shallow
    return "" if is_unknown else _root_below(git_dir, str(git.head.target))


@lru_cache(maxsize=256)
def _root_below(git_dir: Path, tip: str) -> str:
    walker = open_git(git_dir).walk(tip)
    walker.simplify_first_parent()
    return next(str(commit.id) for commit in walker if not commit.parent_ids)
