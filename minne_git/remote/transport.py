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
from typing import NamedTuple

from minne_git.errors import MinneError
from minne_git.formats.secrets import mask
from minne_git.proposals.record import BRANCHES
from minne_git.repo import ledger
from minne_git.repo.git import git_command, raise_if_disk_full
from minne_git.repo.ledger import INCOMING_LEDGER
from minne_git.repo.recovery import recover_exchange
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
_LOGIN_IN_ADDRESS = re.compile(r"(?<=://)\S*:\S*@")
_SHA1_DIGITS = 40


class _Cause(NamedTuple):
    sign: str  # A pattern in what git, ssh or the server says.
    message: str  # Follows "the remote origin, which".
    hint: str


def _refusal_of(prefix: str) -> str:
    """Return a pattern for a refusal of these refs, as opposed to their failing with the rest."""
    return rf"remote: .*{prefix}|rejected\] .*{prefix}\S* \((?!atomic|pre-receive)"


_NEW_REMOTE = "a repository made with `git init --bare --object-format=sha1`"
_OTHER_HASH = _Cause(
    r"hash algorithm|mismatched algorithms",
    "is a SHA-256 repository, and a memory needs SHA-1",
    f"use {_NEW_REMOTE}, or choose SHA-1 when you create it on a forge",
)
# The first that matches is the cause.
_CAUSES = (
    _OTHER_HASH,
    _Cause(
        r"unknown repository extension.*\s+refstorage",
        "keeps its refs as a reftable that its own git cannot read",
        "upgrade that git, or run `git refs migrate --ref-format=files` there with a newer one",
    ),
    _Cause(
        r"HOST IDENTIFICATION HAS CHANGED",
        "has a host key that has changed",
        "ask whoever runs it whether that is expected, before you remove the old key",
    ),
    _Cause(
        r"Host key verification failed",
        "has a host key that is not known here",
        "run the command once in a terminal, where ssh shows the key and asks",
    ),
    _Cause(
        r"Authentication failed|Permission denied \(|^Permission denied|authentication failures"
        r"|could not read (?:Username|Password)|returned error: 401",
        "refused the login",
        "check the key or password, and set up an SSH agent or a credential helper, so that git "
        "need not ask for it",
    ),
    _Cause(
        r"returned error: 403|Permission to \S+ denied",
        "says that this login may not do that",
        "give the account, key or token the right to read and write the repository",
    ),
    _Cause(
        r"does not appear to be a git repository|[Rr]epository (?:'.*' )?not found",
        "has no repository at that address, or none that this login can see",
        "check the address; before a first push, create the repository there",
    ),
    _Cause(
        r"checked out",
        "has that branch checked out",
        "push to a bare repository (`git init --bare`)",
    ),
    _Cause(
        r"non-fast-forward|force.push|deletion prohibited",
        "refuses a forced push, or the deletion of a branch",
        "let this repository take forced pushes; forgetting and restacked proposals need them",
    ),
    _Cause(
        _refusal_of("refs/minne/"),
        "refuses refs/minne/ledger, without which machines cannot share a memory",
        f"have it accept refs/minne/*, or use {_NEW_REMOTE}",
    ),
    _Cause(
        _refusal_of(CAPTURES),
        "refuses refs/captures/*, where raw captures go",
        "have it accept those, or keep them here with `minne config share proposals`, or with "
        "`minne config share --unset` to keep proposals here too",
    ),
    _Cause(
        r"[Pp]rotected branch|\(hook declined\)",
        "protects a branch from this push",
        "let this login push to main and to proposal/*, forced pushes included",
    ),
    _Cause(
        r"\[remote rejected\]",
        "declined the push",
        "mend what it reports, or have its rule lifted for this repository; nothing is lost",
    ),
    _Cause(
        r"unexpected disconnect|hung up|early EOF|closed by|Connection reset|Broken pipe"
        r"|Empty reply|transfer closed|too slow",
        "lost the connection",
        "run the command again; nothing is lost",
    ),
)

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
        if any(len(tip) > _SHA1_DIGITS for tip in found.values()):
            raise MinneError(f"the remote {self.name} {_OTHER_HASH.message}", hint=_OTHER_HASH.hint)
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
        masked = mask(_LOGIN_IN_ADDRESS.sub("", errors))[0]
        lines = (line.rstrip() for line in masked.splitlines() if not line.startswith("hint:"))
        whole = "\n".join(filter(None, lines))
        said = whole[:1500]
        raise_if_disk_full(self._root, said)
        if _RACED.search(whole):
            return RemoteChanged(
                f"the remote {self.name} keeps changing:\n{said}",
                hint="try again; if nothing else is pushing, look there for a stale lock file",
            )
        failed = f"cannot {'push to' if verb == 'push' else 'reach'} the remote {self.name}"
        for cause in _CAUSES:
            if re.search(cause.sign, whole, re.MULTILINE):
                return MinneError(f"{failed}, which {cause.message}:\n{said}", hint=cause.hint)
        hint = "check its address and the network; nothing is lost"
        return MinneError(f"{failed}:\n{said}", hint=hint)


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
    try:
        remote.fetch({name: offer.copy_of(name) for name in (*others, *captures)})
    except MinneError:
        recover_exchange(repo)  # git leaves half a pack behind, with text that would never expire.
        raise
    fetched = {name: repo.ref(offer.copy_of(name)) or "" for name in (*others, *captures)}
    return RemoteRefs(remote.name, main, listed | fetched)


def _is_ours(name: str) -> bool:
    is_proposal = name.startswith(BRANCHES) and "/" not in name.removeprefix(BRANCHES)
    return is_proposal or name == ledger.REF or bool(_CAPTURE.fullmatch(name))
