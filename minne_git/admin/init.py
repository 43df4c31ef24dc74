"""Making a folder into a memory. Every step checks first, so running it again mends and no more."""

import os
from contextlib import suppress
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.formats.citations import cited_in, parse_citations
from minne_git.formats.index import update_index
from minne_git.formats.pages import INDEX, LOG, POLICY_FILE, PROFILE, SCHEMA, Overlay, pages_in
from minne_git.notices import Notify
from minne_git.repo.disk import Folder
from minne_git.repo.git import run_git
from minne_git.repo.hand_edits import commit_as_owner, commit_staged, hand_edits, why_cannot_commit
from minne_git.repo.hooks import HEADINGS_IN_DIFFS, install_hook, install_merge_driver
from minne_git.repo.ledger import REF, Ledger
from minne_git.repo.repository import BRANCH_KEY, DEVICE_KEY, Repository, new_device_name
from minne_git.repo.shared_files import change_file, edit_file
from minne_git.repo.sources import CAPTURES, Sources
from minne_git.settings import Settings
from minne_git.shipped import template
from minne_git.text.encoding import NotText, decode, encode
from minne_git.text.strings import listing

_IGNORED = ("/sources/", ".obsidian/workspace*.json", ".trash/", ".DS_Store")
# ripgrep reads .ignore after .gitignore, so this keeps the sources searchable.
_SEARCHED = ("!/sources/",)


def create(root: Path, notify: Notify) -> Repository:
    _require_suitable(root)
    Settings(root).require_known_format()
    if not (root / ".git").exists():
        start_repository(root)
    repo = Repository(root)
    repo.private.mkdir(exist_ok=True)
    with repo.writing():
        _configure(repo)
        seeded = _seed(repo, (SCHEMA, INDEX, LOG, PROFILE, POLICY_FILE))
        seeded += _extend(root, ".gitignore", _IGNORED) + _extend(root, ".ignore", _SEARCHED)
        if not repo.has_commits:  # For whoever clones it without Minne.
            seeded += _extend(root, ".gitattributes", (HEADINGS_IN_DIFFS,))
        if "first_device" not in Settings(root).policy():
            comment = "# Other machines add their name to the source files that they write."
            seeded += _extend(root, POLICY_FILE, (comment, f'first_device: "{repo.device}"'))
        install_hook(repo)
        install_merge_driver(repo)
        _adopt_sources(repo)
        _commit(repo, seeded, notify)
    return repo


def start_repository(root: Path) -> None:
    root.mkdir(parents=True, exist_ok=True, mode=0o700)
    # Newer gits can be set to formats that libgit2 does not read.
    options = ("--quiet", "--initial-branch=main", "--object-format=sha1")
    run_git(root, "init", *options, env={"GIT_DEFAULT_REF_FORMAT": "files"})
    # The owner's global line-end conversion would rewrite their pages.
    run_git(root, "config", "core.autocrlf", "false")


def reseed(repo: Repository, notify: Notify) -> None:
    """Seed root pages that were deleted."""
    if repo.checked_out == repo.branch and (seeded := _seed(repo, (SCHEMA, INDEX, LOG))):
        notify(f"Seeded {listing(seeded)} again.")
        if changed := hand_edits(repo, seeded):
            commit_as_owner(repo, changed, "Seed deleted root pages again", notify)


def _require_suitable(root: Path) -> None:
    if root.exists() and not root.is_dir():
        raise MinneError(f"{root} is a file", hint="choose a folder with --dir")
    if root.resolve() in (Path.home().resolve(), Path(root.resolve().anchor)):
        raise MinneError(f"{root} holds too much else to be a memory", hint="try --dir ~/Minne")
    if (root / ".git").is_file() and (Repository(root).git_dir / "commondir").exists():
        raise MinneError(f"{root} is a linked git worktree", hint="use the main folder, or a clone")


def _configure(repo: Repository) -> None:
    if repo.device:
        return
    if not repo.ref("refs/heads/main"):
        if not repo.has_commits:
            repo.start_on("main")
        elif repo.checked_out:
            repo.configure(BRANCH_KEY, repo.checked_out)
        else:
            raise MinneError("this repository is not on a branch", hint="`git switch` to one")
    repo.configure(DEVICE_KEY, new_device_name())


def _seed(repo: Repository, names: tuple[str, ...]) -> list[str]:
    missing = [name for name in names if not os.path.lexists(repo.root / name)]
    for name in missing:
        files = Overlay(Folder(repo.root), {name: template(name).encode()})
        if name == INDEX:
            update_index(files, {}, pages_in(files), None)
        change_file(repo.root / name, None, files[name])
    return missing


def _extend(root: Path, name: str, lines: tuple[str, ...]) -> list[str]:
    """Add the lines that a file lacks. Return its name in a list if there were any."""
    return [name] if edit_file(root / name, lambda old: _with_lines(old or b"", lines)) else []


def _with_lines(old: bytes, lines: tuple[str, ...]) -> bytes:
    present = old.decode(errors="replace").splitlines()
    missing = "".join(f"{line}\n" for line in lines if line not in present)
    if not missing:
        return old
    with suppress(NotText):
        return encode("\n".join([*decode(old).splitlines(), missing]), like=old)
    return old + (b"\n" if old and not old.endswith(b"\n") else b"") + missing.encode()


def _adopt_sources(repo: Repository) -> None:
    """Commit the sources in the folder. Mark what the wiki already cites as read."""
    is_first_time = not repo.ref(REF)
    sources = Sources(repo)
    for name in repo.refs(CAPTURES):
        sources.restore(name.rpartition("/")[2], Ledger(repo))
    sources.catch_up()
    if is_first_time:
        pages = pages_in(Folder(repo.root)).values()
        written = {text for page in pages for text in (*page.sources, *cited_in(page.body))}
        cited = parse_citations(written)
        ledger = Ledger(repo)
        ledger.mark_captured(cited)
        ledger.mark_read(cited)
        ledger.add_device(repo.device)
        ledger.save("Record what the wiki already cites")


def _commit(repo: Repository, seeded: list[str], notify: Notify) -> None:
    if not repo.has_commits:
        _unstage_sources(repo)
        if run_git(repo.root, "ls-files"):
            commit_staged(repo, "--message=Keep what was staged")
        commit_as_owner(repo, hand_edits(repo, ["."]), "Start the memory", notify)
        return
    paths = hand_edits(repo) if seeded else []
    if paths:
        commit_as_owner(repo, paths, "Set up the memory", notify)
    if repo.tree(repo.main).folder("sources"):
        _untrack_sources(repo, notify)


def _untrack_sources(repo: Repository, notify: Notify) -> None:
    if reason := why_cannot_commit(repo):
        notify(f"sources/ is still tracked, because {reason}. Run `minne init` again afterwards.")
        return
    _unstage_sources(repo)
    commit_staged(repo, "--message=Stop tracking sources, so that they can expire")
    notify(
        f"sources/ is no longer tracked on {repo.branch}. The files are still there, but so are "
        "their copies in its history, where they will not expire."
    )


def _unstage_sources(repo: Repository) -> None:
    run_git(repo.root, "rm", "-r", "--cached", "--force", "--quiet", "--ignore-unmatch", "sources")
