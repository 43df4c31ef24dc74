"""A memory on one more machine."""

import re
from contextlib import suppress
from pathlib import Path

from minne_git.admin.init import create, start_repository
from minne_git.errors import MinneError
from minne_git.formats.pages import POLICY_FILE
from minne_git.notices import Notify
from minne_git.remote.exchange import absolute
from minne_git.remote.transport import Remote
from minne_git.repo import ledger
from minne_git.repo.disk import remove
from minne_git.repo.git import run_git
from minne_git.repo.repository import BRANCH_KEY, Repository


def clone(address: str, root: Path, notify: Notify, *, may_prompt: bool) -> Repository:
    """Fetch main and the ledger into a new memory. A pull then brings what else is shared."""
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise MinneError(
            f"{root} is not empty",
            hint="choose another folder; if it is this memory already, run `minne pull` there",
        )
    existed = root.exists()
    try:
        start_repository(root)
        run_git(root, "remote", "add", "--", "origin", absolute(address))
        _check_out(root, Remote(root, "origin", may_prompt=may_prompt))
        repo = create(root, notify)
        with repo.writing():  # So that a forget elsewhere can name this machine.
            (known := ledger.Ledger(repo)).add_device(repo.device)
            known.save("Add a machine")
        return repo
    except BaseException:
        with suppress(OSError, MinneError):
            remove(root.resolve())
        if existed:
            root.mkdir(exist_ok=True)
        raise


def is_address(written: str) -> bool:
    """Say whether this is a git address or a bare repository, and not a memory's folder."""
    path = Path(written).expanduser()
    if path.exists():
        return (path / "HEAD").is_file() and (path / "objects").is_dir()
    return bool(re.match(r"[^/\\]{2,}:", written))  # One letter would be a drive.


def is_clone_of(address: str, root: Path) -> bool:
    return (root / ".git").exists() and absolute(address) in Repository(root).remotes().values()


def _check_out(root: Path, remote: Remote) -> None:
    refs, head = remote.refs()
    # A new bare repository's HEAD may name a branch that was never pushed.
    branches = [name.removeprefix("refs/heads/") for name in refs if name.startswith("refs/heads/")]
    lasting = (name for name in branches if not name.startswith("proposal/"))
    branch = next((name for name in ("main", head, *lasting) if name in branches), None)
    if branch is None:
        raise MinneError(
            "that remote is empty", hint="run `minne push ADDRESS` where the memory is"
        )
    copy = f"refs/remotes/origin/{branch}"
    wanted = {f"refs/heads/{branch}": copy, ledger.REF: ledger.REF}
    remote.fetch({name: here for name, here in wanted.items() if name in refs})
    repo = Repository(root)
    if POLICY_FILE not in repo.tree(repo.ref(copy)):
        raise MinneError(
            f"that repository is no memory: it has no {POLICY_FILE}",
            hint="to make it one, `git clone` it and run `minne init` there",
        )
    if branch != "main":
        repo.configure(BRANCH_KEY, branch)
    run_git(root, "checkout", "--quiet", "--track", "-B", branch, f"origin/{branch}")
