"""Mending git's files after a power cut has left some of them blank.

A blank ref is never just deleted: a proposal would count as rejected, and main or the ledger as
new. Its commit is looked for in the reflog, in the ledger and among the objects.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NoReturn

from minne_git.admin.init import start_repository
from minne_git.errors import MinneError
from minne_git.formats.citations import is_source, parse_citations
from minne_git.notices import Notify
from minne_git.proposals.messages import PROPOSAL, trailers
from minne_git.proposals.reconcile import close
from minne_git.proposals.record import BRANCHES, KEPT, Record
from minne_git.repo import ledger
from minne_git.repo.disk import Folder, flush, remove, replace_file
from minne_git.repo.git import GitError, run_git
from minne_git.repo.ledger import SIGNED, SYNCED_LEDGER, Ledger
from minne_git.repo.locks import Lock
from minne_git.repo.opening import blank_files, blank_objects
from minne_git.repo.repository import GIT_FAILURES, Repository
from minne_git.repo.sources import CAPTURES, Sources
from minne_git.settings import Settings
from minne_git.text.strings import listing

# The next fetch or push writes these again.
_COPIES = ("refs/remotes/", "refs/minne/incoming/", "refs/minne/synced/")
# A power cut takes the last few writes. Damage that goes deeper is no reason to drop history.
_MOST_COMMITS_LOST = 10
# Names the blank objects once they are deleted, so that a second run goes on where the first ended.
_DELETED = "minne/lost-objects"
_LIST_COMMITS = (
    "git cat-file --batch-all-objects --batch-check | grep commit | cut -c-40 | git log --stdin"
)


def find_blank(root: Path) -> list[str]:
    """Return the blank files, by their paths in the `.git` folder."""
    git_dir = root / ".git"
    deleted = (git_dir / _DELETED).read_text().split() if (git_dir / _DELETED).exists() else []
    return list(dict.fromkeys([*blank_files(git_dir), *blank_objects(git_dir), *deleted]))


def mend_blank(root: Path, notify: Notify) -> None:
    """Mend every blank file, or raise MinneError with what the owner has to do."""
    git_dir = root / ".git"
    # The write lock, without the recovery that goes with it and needs sound refs.
    busy = "another minne command holds this memory's lock"
    with Lock(git_dir / "minne/write.lock", patience=5, busy=busy)():
        blank = find_blank(root)
        for name in {"config", "ORIG_HEAD"}.intersection(blank):
            (git_dir / name).unlink()
        repo = Repository(root, may_be_damaged=True)
        if "HEAD" in blank:
            replace_file(git_dir / "HEAD", f"ref: refs/heads/{_last_branch(repo)}\n".encode())
        if "config" in blank:
            start_repository(root)
            notify("git's settings were lost. If there was a remote, run `minne push ADDRESS`.")
        _delete_blank_objects(git_dir, blank)
        _Mender(repo, blank, notify).mend()
        (git_dir / _DELETED).unlink(missing_ok=True)
    if (repo := Repository(root)).device:
        Sources(repo).catch_up(everything=True)


def _delete_blank_objects(git_dir: Path, blank: list[str]) -> None:
    """git would not write an object again while its file is there."""
    if objects := [name for name in blank if name.startswith("objects/")]:
        replace_file(git_dir / _DELETED, "\n".join(objects).encode())
        for name in blank_objects(git_dir):
            remove(git_dir / name)


def _last_branch(repo: Repository) -> str:
    """Return the branch that was last checked out, going by the reflog."""
    switches = re.findall(r"\tcheckout: moving from \S+ to (\S+)", _reflog_text(repo, "HEAD"))
    if switches and f"refs/heads/{switches[-1]}" in list(repo.git.references):
        return str(switches[-1])
    return repo.branch


def _reflog_text(repo: Repository, name: str) -> str:
    file = repo.git_dir / "logs" / name
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""


class _Mender:
    def __init__(self, repo: Repository, blank: list[str], notify: Notify) -> None:
        self._repo, self._blank, self._notify = repo, blank, notify
        self._main = f"refs/heads/{repo.branch}"
        objects = (name for name in blank if name.startswith("objects/"))
        self._lost = {name.removeprefix("objects/").replace("/", "") for name in objects}
        self._has_gone_back = False

    def mend(self) -> None:
        if self._lost:
            self._write_objects_again()
        # Other refs are found through the ledger and main.
        for name in sorted(self._broken_refs(), key=lambda n: (n != ledger.REF, n != self._main)):
            self._mend_ref(name)
        if "index" in self._blank or self._has_gone_back or self._index_names_a_lost_object():
            self._rebuild_index()
        if self._lost:
            keep_all = ("--expire=never", "--expire-unreachable=never")
            self._git("reflog", "expire", "--stale-fix", *keep_all, "--all")

    def _git(self, *arguments: str, stdin: str = "") -> str:
        return run_git(self._repo.root, *arguments, stdin=stdin.encode(errors="surrogateescape"))

    def _write_objects_again(self) -> None:
        """Write the lost objects that a file or the index still holds."""
        paths = [path for path in Folder(self._repo.root, skipped="") if "\n" not in path]
        hashing = ("hash-object", "--no-filters", "--stdin-paths")
        hashes = self._git(*hashing, stdin="\n".join(paths)).split()
        wanted = (path for path, name in zip(paths, hashes, strict=True) if name in self._lost)
        self._git(*hashing, "-w", stdin="\n".join(wanted))
        self._tree_of_index()  # This writes the trees.

    def _tree_of_index(self) -> str | None:
        with suppress(GitError):
            return self._git("write-tree")
        return None

    def _index_names_a_lost_object(self) -> bool:
        staged = self._lost.intersection(self._git("ls-files", "--stage").split())
        return not all(map(self._repo.has, staged))

    def _rebuild_index(self) -> None:
        """Make the index say what HEAD does. No file in the folder changes."""
        draft = self._repo.private / "index"
        for stale in (draft, draft.with_suffix(".lock")):
            stale.unlink(missing_ok=True)
        env = {"GIT_INDEX_FILE": str(draft)}
        tree = "HEAD" if self._repo.has_commits else "--empty"
        run_git(self._repo.root, "read-tree", tree, env=env)
        run_git(self._repo.root, "update-index", "-q", "--refresh", env=env)
        flush(draft)
        draft.replace(self._repo.git_dir / "index")

    def _broken_refs(self) -> Iterator[str]:
        yield from (name for name in self._blank if name.startswith("refs/"))
        for name in list(self._repo.git.references) if self._lost else ():
            if (tip := self._tip(name)) and not self._is_whole(tip):
                yield name

    def _tip(self, name: str) -> str | None:
        with suppress(*GIT_FAILURES):
            return self._repo.ref(name)
        return None

    def _is_whole(self, commit: str) -> bool:
        """Say whether the commit is here with all its files and all its history."""
        with suppress(GitError):
            self._git("rev-list", "--quiet", "--objects", commit, "--")
            return True
        return False

    def _mend_ref(self, name: str) -> None:
        if name.startswith(_COPIES):
            commit = None
        elif name.startswith(CAPTURES):
            # Without one, the day's files on disk are committed again.
            commit = self._newest_whole(self._captures(name))
        elif name.startswith(KEPT):
            record = Record.load(Ledger(self._repo), name.removeprefix(KEPT))
            commit = self._newest_whole([record.commit] if record else [])
        elif name.startswith(BRANCHES):
            commit = self._proposal(name)
        elif name == ledger.REF:
            commit = self._newest_whole(self._ledgers()) or self._give_up(name)
            if not all(map(self._repo.has, self._lost)):
                self._notify(
                    "The ledger may have lost its last step. If you forgot text, do so again."
                )
        else:
            commit = self._branch(name) or self._give_up(name)
        if commit:
            replace_file(self._repo.git_dir / name, f"{commit}\n".encode())
        else:
            (self._repo.git_dir / name).unlink(missing_ok=True)
            self._repo.set_ref(name, None)  # It may be among the packed refs as well.

    def _give_up(self, name: str) -> NoReturn:
        if lost := [one for one in sorted(self._lost) if not self._repo.has(one)]:
            raise MinneError(
                f"{name} needs objects that are lost: {listing(lost)}",
                hint="bring them from a backup, a clone or the remote's folder: in the memory, run "
                "`git -C COPY pack-objects --all --stdout </dev/null | git unpack-objects`, "
                "and then this again",
            )
        raise MinneError(
            f"nothing records where {name} stood",
            hint=f"find its commit with `{_LIST_COMMITS}`, write that id into .git/{name}, and run "
            "this again",
        )

    def _reflog(self, name: str) -> list[str]:
        """Return where the ref has stood, oldest first. git will not read it for a blank ref."""
        text = _reflog_text(self._repo, name)
        return re.findall(r"^\0*[0-9a-f]{40} ([0-9a-f]{40}) ", text, re.MULTILINE)

    def _branch(self, name: str) -> str | None:
        """Return a branch's last commit that is still here, if it is whole."""
        was = self._tip(name)
        if was and self._repo.has(was):
            return None  # Going back would drop a commit that a copy can still complete.
        logged = next(filter(self._repo.has, reversed(self._reflog(name))), None)
        commit, is_checked_out = logged, name == f"refs/heads/{self._repo.checked_out}"
        if is_checked_out:
            # The reflog is not flushed, so it may be behind. The index has the last commit's files.
            commit = self._commit_of_index(logged) or logged
        if not (commit and self._is_whole(commit)):
            return None
        if was:
            self._has_gone_back |= is_checked_out
            self._notify(f"The last commit of {name} was lost. The files in the folder are kept.")
        return commit

    def _commit_of_index(self, oldest: str | None) -> str | None:
        repo, tree = self._repo, self._tree_of_index()
        if oldest and str(repo.commit(oldest).tree_id) == tree:
            return oldest
        same = (commit for commit in self._messages if str(repo.commit(commit).tree_id) == tree)
        found = self._newest_whole(same)
        return found if found and (not oldest or repo.contains(found, oldest)) else None

    def _proposal(self, name: str) -> str | None:
        """Return a proposal's commit. If that is lost, have its snapshots read again."""
        known, proposal_id = Ledger(self._repo), name.removeprefix(BRANCHES)
        record, places = Record.load(known, proposal_id), self._reflog(name)
        if record and record.commit not in places:
            places.append(record.commit)
        last = self._tip(name) or next(reversed(places), None)
        for commit in filter(None, (last, record.commit if record else None)):
            if self._is_whole(commit):
                return commit
        if record is None:  # The pass was cut short before it told the ledger.
            commits = self._messages.items()
            named = (commit for commit, said in commits if proposal_id in trailers(said, PROPOSAL))
            return self._newest_whole(named)
        if record.is_open:
            self._notify(
                f"Proposal {proposal_id} is closed, because its commit {record.commit[:12]} is "
                "lost or incomplete. The next pass reads its snapshots again."
            )
            known.mark_unread(parse_citations(record.reads))
            record.base, record.commit, record.redone = "", "", True
            (self._repo.git_dir / name).unlink(missing_ok=True)
            close(self._repo, record, "rejected")
            record.store(known)
            known.save("Give up a proposal whose commit was lost")
        return None

    def _ledgers(self) -> Iterator[str]:
        """Yield the commits that this machine's ledger may have stood at.

        One that was fetched and never merged is not among them: its forgets would pass for done.
        """
        synced, signature = self._tip(SYNCED_LEDGER), f"\n{SIGNED}: {self._repo.device}\n"
        for commit, message in self._messages.items():
            parents = [str(parent) for parent in self._repo.commit(commit).parent_ids]
            is_merge_of_synced = len(parents) > 1 and synced in parents
            if message.endswith(signature) or commit == synced or is_merge_of_synced:
                yield commit

    def _captures(self, name: str) -> Iterator[str]:
        """Yield the commits of one machine's day. All but the first name themselves in files."""
        device, _, day = name.removeprefix(CAPTURES).partition("/")
        others = set(Ledger(self._repo).devices()) - {device}
        endings = tuple(f"-{other}.md" for other in others)
        is_first = Settings(self._repo.root).policy().get("first_device", device) == device
        for commit, message in self._messages.items():
            if message.endswith(f" of {day}\n"):
                with suppress(*GIT_FAILURES):
                    paths = [p for p in self._repo.tree(commit) if not p.endswith(endings)]
                    is_named = any(path.endswith(f"-{device}.md") for path in paths)
                    if paths and all(map(is_source, paths)) and (is_first or is_named):
                        yield commit

    def _newest_whole(self, commits: Iterable[str]) -> str | None:
        """Return the latest whole commit among these that no other one builds on."""
        repo = self._repo
        left = {commit for commit in commits if commit and repo.has(commit)}
        for _ in range(_MOST_COMMITS_LOST):
            parents = {str(parent) for commit in left for parent in repo.commit(commit).parent_ids}
            heads = left - parents
            if whole := [commit for commit in heads if self._is_whole(commit)]:
                tips = self._git("merge-base", "--independent", *whole).split()
                return max(tips, key=lambda commit: repo.commit(commit).commit_time)
            left -= heads
        return None

    @cached_property
    def _messages(self) -> dict[str, str]:
        """Every commit's message, by its id, whether or not a ref leads to it."""
        listed = ("--batch-all-objects", "--unordered", "--batch-check=%(objecttype) %(objectname)")
        commits = re.findall(r"^commit (\w+)$", self._git("cat-file", *listed), re.MULTILINE)
        return {commit: self._repo.commit(commit).message for commit in commits}
