"""`minne pull` and `minne push`. A push pulls first, so it only ever adds to what is there."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from minne_git.errors import MinneError, add_to_hint
from minne_git.notices import Notify
from minne_git.remote.leaving import what_leaves
from minne_git.remote.published import publish
from minne_git.remote.pull import Exchanged, erase_missed, merge_remote
from minne_git.remote.push import holds_forgotten, note_pushed, updates_for
from minne_git.remote.transport import Remote, RemoteChanged, fetch
from minne_git.repo.git import run_git
from minne_git.repo.repository import Repository
from minne_git.search.index import Index
from minne_git.settings import Settings

_ATTEMPTS = 5
_STILL_THERE = "Until a push succeeds, assume that the remote still holds what was forgotten"


@dataclass(frozen=True)
class Exchange:
    repo: Repository
    settings: Settings
    index: Index
    notify: Notify
    confirm: Callable[[], bool] | None = None  # Asked before the first push to a remote.

    def run(self, where: str | None, *, push: bool, may_prompt: bool) -> Exchanged:
        repo = self.repo
        with repo.exchanging():
            name, is_new = self._remote_name(where)
            remote, result = Remote(repo.root, name, may_prompt=may_prompt), Exchanged(name)
            try:
                self._repeat(remote, result, push=push)
            except MinneError:
                if is_new and result == Exchanged(name):
                    run_git(repo.root, "remote", "remove", name)
                raise
            # The watcher pushes to this one, so a pull from elsewhere must not replace it.
            usual = self.settings.text("remote")
            if usual != name and (push or not usual):
                self.settings.set("remote", name)
        return result

    def _repeat(self, remote: Remote, result: Exchanged, *, push: bool) -> None:
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                return self._attempt(remote, result, push=push)
            except RemoteChanged:
                if attempt == _ATTEMPTS:
                    raise
                time.sleep(random.uniform(0, 0.2 * attempt))
        return None

    def _attempt(self, remote: Remote, result: Exchanged, *, push: bool) -> None:
        repo, offer = self.repo, fetch(self.repo, remote)
        if missed := erase_missed(repo, self.settings, self.index, offer):
            result.forgotten += missed
            offer = fetch(repo, remote)
        with repo.writing():
            merge_remote(repo, self.settings, self.index, offer, result, self.notify)
        if not push:
            return
        if offer.main_ref not in offer.refs:
            self._announce(remote)
        with repo.writing():
            publish(repo, remote.name if "proposals" in self.settings.items("share") else "")
            updates = updates_for(repo, self.settings, offer, self.notify)
        if updates:
            try:
                remote.push(updates)
            except MinneError as error:
                if holds_forgotten(repo, offer):
                    add_to_hint(error, _STILL_THERE)
                raise
            with repo.writing():
                note_pushed(repo, offer, updates)
            result.sent = tuple(sorted(name for name, (old, new) in updates.items() if old != new))

    def _announce(self, remote: Remote) -> None:
        self.notify(what_leaves(self.repo, self.settings))
        if self.confirm and not self.confirm():
            raise MinneError(
                f"nothing was sent to {remote.name}",
                hint="`minne forget` erases text, and `minne remember --local` keeps a rule here",
            )

    def _remote_name(self, where: str | None) -> tuple[str, bool]:
        """Return the remote's name, given that or its address, and whether it is new."""
        known = self.repo.remotes()
        if where is None:
            usual = (self.settings.text("remote"), "origin", *(known if len(known) == 1 else ()))
            if name := next((name for name in usual if name in known), None):
                return name, False
            raise MinneError(
                "this memory has no remote" + (" chosen" if known else ""),
                hint="make an empty, private git repository, then run `minne push ADDRESS`",
            )
        address = absolute(where)
        if name := next((n for n, url in known.items() if where == n or address == url), None):
            return name, False
        if "origin" in known:
            raise MinneError(
                "this memory already has a remote called origin, at another address",
                hint="change it with `git remote set-url origin ADDRESS`, or name another remote",
            )
        run_git(self.repo.root, "remote", "add", "--", "origin", address)
        return "origin", True


def absolute(address: str) -> str:
    """Make a local path absolute, since git runs in the memory and not where the owner is."""
    path = Path(address).expanduser()
    return str(path.absolute()) if address and path.exists() else address
