"""Talking to a git remote with the owner's own credentials, and keeping copies of its refs."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.formats.secrets import mask
from minne_git.proposals.record import BRANCHES
from minne_git.repo import ledger
from minne_git.repo.git import git_command, raise_if_disk_full
from minne_git.repo.ledger import INCOMING_LEDGER
from minne_git.repo.repository import Repository
from minne_git.repo.sources import CAPTURES, INCOMING
from minne_git.settings import number_from_environment

_USUAL_PATIENCE_MS = 600_000
# No terminal, no dialog, and no transfer that has stalled. Helpers that hold a secret still answer.
_SILENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": "60",
}
# Housekeeping that went on in the background could pack what a forget is about to erase.
_CONFIG = ("gc.auto=0", "maintenance.auto=false", "fetch.writeCommitGraph=false")
_RACED = re.compile(
    r"stale info|cannot lock ref|failed to (?:update ref|lock)|couldn't find remote ref"
    r"|incorrect old value|fetch first|atomic transaction failed"
)
_HINTS = {
    r"non-fast-forward|protected|force.push|denying|deny updating": (
        "let this repository take forced pushes; forgetting and restacked proposals need them"
    ),
    r"checked out": "push to a bare repository (`git init --bare`)",
    r"Authentication|Permission denied|could not read (?:Username|Password)|Host key": (
        "set up an SSH agent or a credential helper, so that `git fetch` works without asking"
    ),
}

_CAPTURE = re.compile(rf"{CAPTURES}[\w-]+/\d{{4}}-\d\d-\d\d")


class RemoteChanged(MinneError):
    """The remote changed while we were talking to it."""


class Remote:
    def __init__(self, root: Path, name: str, *, may_prompt: bool) -> None:
        self.name, self._root, self._may_prompt = name, root, may_prompt

    def refs(self) -> tuple[dict[str, str], str | None]:
        """Return the remote's refs, and the branch that its HEAD names."""
        rows = [
            row.split("\t")
            for row in self._git("ls-remote", "--symref", "--", self.name).splitlines()
        ]
        head = next((t for t, name in rows if name == "HEAD" and t.startswith("ref: ")), None)
        found = {name: tip for tip, name in rows if not tip.startswith("ref: ")}
        return found, head and head.removeprefix("ref: refs/heads/")

    def fetch(self, destinations: Mapping[str, str]) -> None:
        asked = "".join(f"+{theirs}:{ours}\n" for theirs, ours in destinations.items())
        options = ("--quiet", "--stdin", "--refmap=", "--no-tags", "--no-write-fetch-head")
        self._git("fetch", *options, "--no-recurse-submodules", "--", self.name, stdin=asked)

    def push(self, updates: Mapping[str, tuple[str | None, str | None]]) -> None:
        """Move each ref from what it was seen to be to what it should be: all, or none."""
        leases = [f"--force-with-lease={name}:{old or ''}" for name, (old, _) in updates.items()]
        moves = [f"{new or ''}:{name}" for name, (_, new) in updates.items()]
        rest = ("--quiet", "--no-follow-tags", "--no-force-if-includes", *leases, "--", self.name)
        try:
            self._git("push", "--atomic", *rest, *moves)
        except MinneError as error:
            if "does not support --atomic" not in str(error):
                raise
            self._git("push", *rest, *moves)

    def _git(self, *arguments: str, stdin: str = "") -> str:
        config = (*_CONFIG, f"remote.{self.name}.mirror=false")
        patience = number_from_environment("MINNE_REMOTE_TIMEOUT_MS", _USUAL_PATIENCE_MS) / 1000
        process = subprocess.Popen(
            git_command(*arguments, config=config),
            cwd=self._root,
            env={**os.environ, "LANGUAGE": "en", **({} if self._may_prompt else _SILENT)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=not self._may_prompt,  # ssh asks on the terminal, if it has one.
        )
        try:
            said = process.communicate(stdin.encode(), None if self._may_prompt else patience)
        except BaseException as error:
            self._stop(process)
            if isinstance(error, subprocess.TimeoutExpired):
                raise MinneError(
                    f"the remote {self.name} did not finish within {patience:g} seconds",
                    hint="check the network, or run the command in a terminal",
                ) from None
            raise
        output, errors = (data.decode(errors="replace") for data in said)
        if process.returncode:
            raise self._failure(arguments[0], errors)
        return output

    def _stop(self, process: "subprocess.Popen[bytes]") -> None:
        with suppress(ProcessLookupError):
            if self._may_prompt or sys.platform == "win32":
                process.terminate()
            else:
                os.killpg(process.pid, signal.SIGTERM)
        with process:
            process.kill()

    def _failure(self, verb: str, errors: str) -> MinneError:
        lines = (
            line for line in mask(errors)[0].splitlines() if line.strip() and line[:5] != "hint:"
        )
        said = "\n".join(lines)[:1500]
        raise_if_disk_full(self._root, said)
        hint = next((hint for sign, hint in _HINTS.items() if re.search(sign, said)), None)
        if not hint and _RACED.search(said):
            return RemoteChanged(
                f"the remote {self.name} keeps changing:\n{said}", hint="try again"
            )
        return MinneError(
            f"cannot {'push to' if verb == 'push' else 'reach'} the remote {self.name}:\n{said}",
            hint=hint or "check its address and the network; nothing is lost",
        )


@dataclass(frozen=True)
class RemoteRefs:
    """The remote's refs that are a memory's, as they stood there."""

    remote: str
    main_ref: str
    refs: dict[str, str]

    def copy_of(self, name: str) -> str:
        """Return the name of the ref's copy here. A forget rewrites the copy, and not `refs`."""
        if name.startswith(CAPTURES):
            return INCOMING + name.removeprefix(CAPTURES)
        if name == ledger.REF:
            return INCOMING_LEDGER
        return f"refs/remotes/{self.remote}/{name.removeprefix('refs/heads/')}"

    def under(self, prefix: str) -> dict[str, str]:
        return {name: tip for name, tip in self.refs.items() if name.startswith(prefix)}


def fetch(repo: Repository, remote: Remote) -> RemoteRefs:
    """Copy the remote's refs that have changed. The write lock is free meanwhile."""
    main = f"refs/heads/{repo.branch}"
    listed = {name: tip for name, tip in remote.refs()[0].items() if name == main or _is_ours(name)}
    offer = RemoteRefs(remote.name, main, listed)
    captures = [name for name, tip in offer.under(CAPTURES).items() if repo.ref(name) != tip]
    others = [name for name in listed if not name.startswith(CAPTURES)]
    kept = {offer.copy_of(name) for name in others}
    with repo.writing():
        for prefix in (offer.copy_of(BRANCHES), INCOMING):
            for name in (prefix + rest for rest in repo.refs(prefix)):
                if name not in kept:
                    repo.set_ref(name, None)
        for name in {offer.copy_of(main), INCOMING_LEDGER} - kept:
            repo.set_ref(name, None)
    if not captures and all(repo.ref(offer.copy_of(name)) == listed[name] for name in others):
        return offer
    # All of `others` together, so that main, the ledger and the proposals are of one moment.
    remote.fetch({name: offer.copy_of(name) for name in (*others, *captures)})
    fetched = {name: repo.ref(offer.copy_of(name)) or "" for name in (*others, *captures)}
    return RemoteRefs(remote.name, main, listed | fetched)


def _is_ours(name: str) -> bool:
    is_proposal = name.startswith(BRANCHES) and "/" not in name.removeprefix(BRANCHES)
    return is_proposal or name == ledger.REF or bool(_CAPTURE.fullmatch(name))
