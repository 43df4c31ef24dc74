"""A memory's git repository: its objects, refs and locks."""

import os
import re
import secrets
import socket
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from itertools import islice
from pathlib import Path

import pygit2
from pygit2.enums import ObjectType, RepositoryOpenFlag, SortMode

from minne_git import clock
from minne_git.caches import drop_caches
from minne_git.errors import MinneError
from minne_git.formats.pages import POLICY_FILE
from minne_git.formats.profile import owners_name, read_owner
from minne_git.formats.slugs import app_slug
from minne_git.formats.version import refuse_newer
from minne_git.repo.disk import Folder, flush_drive, replace_file
from minne_git.repo.locks import FairLock, Lock, RecoveringLock, remove_abandoned
from minne_git.repo.opening import open_git, refuse_blank_files
from minne_git.repo.tree import Tree, Trees
from minne_git.text.strings import printable

DEVICE_KEY, BRANCH_KEY = "minne.device", "minne.branch"
_WRITE_PATIENCE = 30
_LOOSE_IN_A_FOLDER = 8
_MOVES_REMEMBERED = 10
_NOBODY = ("Owner", "owner@localhost")
GIT_FAILURES = (pygit2.GitError, KeyError, ValueError)  # How libgit2 reports damage.
# The caches belong to the process, which may open one memory again and again.
_mains_seen_in: dict[Path, set[str | None]] = {}


class Repository:
    def __init__(self, root: Path, *, may_be_damaged: bool = False) -> None:
        # libgit2 ignores core.fsync, and a capture that was acknowledged must survive a crash.
        pygit2.settings.enable_fsync_gitdir(True)
        if not may_be_damaged:
            refuse_blank_files(root / ".git")
        self.git = open_git(root)
        self.root = root
        self.git_dir = Path(self.git.path)
        self.private = self.git_dir / "minne"
        self.trees = Trees(self.git)
        self._erasures = self._erasure_mark()
        self._mains_seen = _mains_seen_in.setdefault(root, set())
        self.intent = self.private / "moving.json"  # See main_branch.py.
        self.writing = RecoveringLock(
            self.private / "write.lock",
            patience=_WRITE_PATIENCE,
            busy="another minne command holds this memory's lock",
            intent=self.intent,
            prepare=self._prepare,
            afterwards=self._after_writing,
        )
        # For source files. It is only held for moments, so a capture never waits for long work.
        self.appending = FairLock(
            self.private / "append.lock",
            patience=_WRITE_PATIENCE,
            busy="another minne command is capturing into this memory",
        )
        self.appended = self.private / "appended"  # See journal.py.
        self._has_moved_a_ref = False
        self.passing = Lock(
            self.private / "pass.lock", patience=0, busy="another pass is running in this memory"
        )
        # Taken before the other two. Objects may arrive from a remote, or go, but not both at once.
        self.exchanging = RecoveringLock(
            self.private / "exchange.lock",
            patience=_WRITE_PATIENCE,
            busy="another minne command is pushing, pulling or erasing in this memory",
            prepare=self._prepare_exchange,
        )

    def note_erasure(self) -> None:
        """Tell every process that the objects which it has cached may be gone."""
        replace_file(self.private / "erased", os.urandom(8).hex().encode())
        self.drop_stale_caches()

    def close_packs(self) -> None:
        """Close git's files until they are next needed. Windows deletes none that is open."""
        self.git.free()

    def drop_stale_caches(self) -> None:
        """Start afresh after an erasure, and whenever main has moved a good many times."""
        self._mains_seen.add(self.ref(f"refs/heads/{self.branch}"))
        is_stale = len(self._mains_seen) > _MOVES_REMEMBERED
        if (mark := self._erasure_mark()) != self._erasures or is_stale:
            self.git = pygit2.Repository(self.root, RepositoryOpenFlag.NO_SEARCH)
            self.trees, self._erasures = Trees(self.git), mark
        if is_stale:
            self._mains_seen.clear()
            drop_caches()

    def _erasure_mark(self) -> bytes:
        with suppress(OSError):
            return (self.private / "erased").read_bytes()
        return b""

    def recover_if_idle(self) -> None:
        """Clear up after a killed command, unless another command holds the lock."""
        for lock in (self.writing, self.exchanging):
            if lock.is_unfinished():
                with suppress(MinneError), lock(patience=0):
                    pass

    def _prepare_exchange(self, is_unfinished: bool) -> None:
        if is_unfinished:
            from minne_git.repo.recovery import recover_exchange

            recover_exchange(self)

    def _prepare(self, is_unfinished: bool) -> None:
        # A watcher or a server may have been running since before the memory was upgraded.
        refuse_newer(self.root / POLICY_FILE)
        if is_unfinished:
            from minne_git.repo.recovery import recover

            recover(self)

    def _after_writing(self) -> None:
        if self._has_moved_a_ref:
            self._has_moved_a_ref = False
            flush_drive(self.git_dir)
            self._pack_if_due()
        # Captures that found the lock taken have left their commit to its holder.
        if any(self.appended.glob("*.json")):
            from minne_git.repo.sources import Sources

            Sources(self).commit_appended()

    def _pack_if_due(self) -> None:
        # As git does, judge by one of the 256 folders, so that most commands count no further.
        sample = list(self.git_dir.glob("objects/17/*"))
        if len(sample) >= _LOOSE_IN_A_FOLDER and not self.exchanging.descriptors:
            from minne_git.repo.packing import pack_later

            pack_later(self)

    def setting(self, key: str) -> str | None:
        """Return a value from git's configuration."""
        config = self.git.config
        return config[key] if key in config else None  # noqa: SIM401 (it has no plain get)

    def configure(self, key: str, value: str) -> None:
        self.git.config[key] = value

    def remotes(self) -> dict[str, str]:
        """Return each remote's address, by name."""
        return {str(remote.name): remote.url or "" for remote in self.git.remotes}

    def worktrees(self) -> list[str]:
        """Return the folders of the linked worktrees."""
        return [self.git.lookup_worktree(name).path for name in self.git.list_worktrees()]

    def is_ignored(self, path: str) -> bool:
        return self.git.path_is_ignored(path)

    def is_checked_out(self, branch: str) -> bool:
        """Say whether the owner's folder, or any worktree, is on this branch."""
        found = self.git.branches.local.get(branch)
        return found is not None and found.is_checked_out()

    @property
    def has_commits(self) -> bool:
        return not self.git.head_is_unborn

    def start_on(self, branch: str) -> None:
        """Choose the branch that the first commit will be made on."""
        self.git.references.create("HEAD", f"refs/heads/{branch}", force=True)

    def has(self, object_id: str) -> bool:
        return object_id in self.git

    def patch(self, old: str, new: str) -> str:
        """Return the unified diff between two commits."""
        return self.git.diff(old, new).patch or ""

    @property
    def device(self) -> str:
        return self.setting(DEVICE_KEY) or ""

    @property
    def branch(self) -> str:
        """`main`, unless the memory was adopted with another default branch."""
        return self.setting(BRANCH_KEY) or "main"

    @property
    def main(self) -> str:
        commit = self.ref(f"refs/heads/{self.branch}")
        if commit is None:
            raise MinneError(
                f"this memory has no branch `{self.branch}`", hint="run `minne init` to mend it"
            )
        return commit

    @property
    def checked_out(self) -> str | None:
        """The branch that the owner's folder is on."""
        target = self.git.references["HEAD"].target
        return target.removeprefix("refs/heads/") if isinstance(target, str) else None

    def tree(self, commit: str | None) -> Tree:
        return self.trees.of(commit)

    def commit(self, commit: str) -> pygit2.Commit:
        return self.git[commit].peel(pygit2.Commit)

    def parent(self, commit: str) -> str | None:
        return next(map(str, self.commit(commit).parent_ids), None)

    def contains(self, tip: str, commit: str) -> bool:
        return tip == commit or (commit in self.git and self.git.descendant_of(tip, commit))

    def merge_base(self, one: str, other: str) -> str | None:
        found = self.git.merge_base(one, other)
        return str(found) if found else None

    def history(self, tip: str, *, since: str | None = None) -> Iterator[pygit2.Commit]:
        walker = self.git.walk(tip, SortMode.NONE)
        if since:
            walker.hide(since)
        return iter(walker)

    def mainline(self) -> Iterator[pygit2.Commit]:
        """Yield main's own commits, newest first, without those that its merges brought in."""
        commit = self.commit(self.main)
        yield commit
        while commit.parent_ids and str(commit.parent_ids[0]) in self.git:
            yield (commit := commit.parents[0])

    def beyond(self, tip: str, others: Iterable[str]) -> set[str]:
        """Return the commits that lead to the others, and that `tip` does not contain."""
        walker = self.git.walk(None, SortMode.NONE)
        for commit in others:
            walker.push(commit)
        walker.hide(tip)
        return {str(commit.id) for commit in walker}

    def deleted_under(self, folder: str, commits: int) -> set[str]:
        """Return the files in a folder that main's latest commits have deleted."""
        deleted = set()
        for commit in islice(self.history(self.main), commits):
            trees = [c.tree[folder] for c in (*commit.parents[:1], commit) if folder in c.tree]
            if len(trees) == 2 and trees[0].id != trees[1].id:
                diff = trees[0].peel(pygit2.Tree).diff_to_tree(trees[1].peel(pygit2.Tree))
                gone = (delta for delta in diff.deltas if delta.status_char() == "D")
                deleted |= {f"{folder}/{delta.old_file.path}" for delta in gone}
        return deleted

    def write_commit(
        self,
        tree: Tree,
        parents: Sequence[str | None],
        message: str,
        author: pygit2.Signature | None = None,
        committer: pygit2.Signature | None = None,
    ) -> str:
        author = author or self.minne()
        committer = committer or _signature(author.name, author.email)
        ancestors: list[str | pygit2.Oid] = [parent for parent in parents if parent]
        # Not `create_commit`, which returns an id even when the disk would not take the commit.
        text = self.git.create_commit_string(author, committer, message, tree.id, ancestors)
        return str(self.git.odb.write(ObjectType.COMMIT, str(text).encode()))

    def minne(self) -> pygit2.Signature:
        return _signature("Minne", "minne@localhost")

    def owner(self) -> pygit2.Signature:
        """Return the owner's git identity. What git lacks of it comes from profile.md."""
        name = os.environ.get("GIT_AUTHOR_NAME") or self.setting("user.name")
        email = os.environ.get("GIT_AUTHOR_EMAIL") or self.setting("user.email")
        if not (name and email):
            profile = Folder(self.root)
            name = name or owners_name(profile)
            email = email or next(iter(read_owner(profile).addresses), _NOBODY[1])
        try:
            return _signature(name, email)
        except (ValueError, pygit2.GitError):
            return _signature(*_NOBODY)

    def owners_identity(self) -> str:
        owner = self.owner()
        return f"{owner.name} <{owner.email}>"

    def somebody_else(self, name: str, email: str) -> str | None:
        """Return a commit's author by name, or None if that is this machine's owner."""
        owner = self.owner()
        has_own_address = email != _NOBODY[1] and email.lower() == owner.email.lower()
        is_own = name in (owner.name, _NOBODY[0], self.minne().name) or has_own_address
        return None if is_own else printable(name)

    def ref(self, name: str) -> str | None:
        found = self.git.references.get(name)
        return str(found.resolve().target) if found else None

    def refs(self, prefix: str, *, ending: Collection[str] | None = None) -> dict[str, str]:
        """Return the commits of the refs under a prefix, by the rest of their names.

        With `ending`, only refs whose last part is one of those are looked up.
        """
        names = [name for name in self.git.references if name.startswith(prefix)]
        if ending is not None:
            names = [name for name in names if name.rpartition("/")[2] in ending]
        return {name.removeprefix(prefix): tip for name in names if (tip := self.ref(name))}

    def set_ref(self, name: str, commit: str | None) -> None:
        """Move or delete one of Minne's own refs. The caller holds the write lock."""
        if self.ref(name) == commit:
            return
        # git's own housekeeping holds a lock for a moment; a power cut leaves it forever.
        locks = [f"{name}.lock"] if commit else [f"{name}.lock", "packed-refs.lock"]
        remove_abandoned(self.root, (self.git_dir / lock for lock in locks))
        self._has_moved_a_ref = True
        if commit:
            flush_drive(self.git_dir)  # The objects, before the ref that names them.
            self.git.references.create(name, commit, force=True)
        else:
            self.git.references.delete(name)


def open_memory_repository(root: Path, *, is_named: bool = True) -> Repository:
    """Open a memory's repository. Raise MinneError if `minne init` has not set it up."""
    repo = Repository(root) if (root / ".git").exists() else None
    if repo is None or not repo.device:
        raise no_memory(root, is_named=is_named)
    return repo


def no_memory(root: Path, *, is_named: bool = True) -> MinneError:
    command = f"minne init --dir {root}" if is_named else "minne init"
    return MinneError(f"there is no memory in {root}", hint=f"run `{command}`")


def identity(author: pygit2.Signature, committer: pygit2.Signature | None = None) -> dict[str, str]:
    """Return the variables that make git commit as these, even if it knows no identity."""
    variables: dict[str, str] = {}
    for role, who in (("AUTHOR", author), ("COMMITTER", committer or author)):
        values = {"NAME": who.name, "EMAIL": who.email, "DATE": clock.now().isoformat()}
        variables |= {f"GIT_{role}_{key}": value for key, value in values.items()}
    return variables


def _signature(name: str, email: str) -> pygit2.Signature:
    now = clock.now()
    offset = now.utcoffset()
    minutes = int(offset.total_seconds() // 60) if offset else 0
    return pygit2.Signature(name, email, int(now.timestamp()), minutes)


def time_of(who: pygit2.Signature) -> datetime:
    """Return when a commit was written or committed, in that person's time zone."""
    return datetime.fromtimestamp(who.time, timezone(timedelta(minutes=who.offset)))


def new_device_name() -> str:
    host = re.sub("[^a-z0-9-]", "", app_slug(socket.gethostname().partition(".")[0]))[:12]
    return f"{host.strip('-') or 'device'}-{secrets.token_hex(2)}"
