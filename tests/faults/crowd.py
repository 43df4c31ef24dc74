"""Several processes at work in one memory, whose commands are killed at random writes."""

import fcntl
import json
import multiprocessing
import random
import re
import time
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from functools import partial
from itertools import count
from unittest import mock

from minne_git import Memory, MinneError, clock
from minne_git.proposals.stack import open_stack
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.settings import Settings
from tests.faults.killing import run_until
from tests.faults.promises import Acknowledged, require_read_once, require_sound, run
from tests.helpers import errors, everything_stored, git, minne, write

# How often each is chosen, and somewhat more than the number of writes that it makes.
_MIX = {
    "capture": (4, 200),
    "sync": (8, 450),
    "apply": (4, 250),
    "approve": (1, 50),
    "reject": (1, 170),
    "revert": (1, 200),
    "search": (0.5, 100),
    "edit": (2, 0),
    "forget": (2.5, 900),
    "prune": (1, 100),
    "pull": (1.5, 300),
}
_PAGES = ("Kiln", "Glaze", "Clay", "Wheel")
_PATIENCE = 300
_BUSY = "holds this memory's lock|is pushing, pulling or erasing|history is half rewritten"
_FAIR_REFUSALS = re.compile(
    f"{_BUSY}|another pass is running|is already|nothing to revert"
    "|conflicts with what main says|would bring lint errors|changed while this was being written"
)


def crowd(root, *, processes, kills, seed):
    """Return how often each command was killed, finished or was refused."""
    remote = root.with_name("remote.git")
    memory = Memory.create(root)
    git(root, "init", "--bare", "--initial-branch=main", remote)
    memory.push(str(remote))
    Memory.clone(str(remote), root.with_name("other"))
    context = multiprocessing.get_context("fork")
    shares = [(kills + number) // processes for number in range(processes)]
    workers = [_Worker(root, f"{seed}x{number}", share) for number, share in enumerate(shares)]
    with context.Pool(processes) as pool:
        tally = sum(pool.imap_unordered(_Worker.work, workers), Counter())
    run(root, "sync", "--all")
    run(root, "prune")
    require_sound(root, acknowledged := workers[0].acknowledged())
    stored = everything_stored(memory, Settings(root).state_folder())
    assert not [word for word in acknowledged.erased if word.encode() in stored]
    require_read_once(root)
    assert not errors(Memory.open(root))
    return tally


class _Worker:
    def __init__(self, root, name, kills):
        self._root, self._name, self._kills = root, name, kills
        self._log = root.with_name("acknowledged.jsonl")
        self._random = random.Random(name)
        self._secret = self._sent = None

    def work(self):
        tally, killed = Counter(), 0
        for number in count():
            if killed == self._kills:
                return tally
            (verb,) = self._random.choices(list(_MIX), [weight for weight, _ in _MIX.values()])
            if outcome := self._do(verb, f"{self._name}x{number}"):
                tally[outcome, verb] += 1
                killed += outcome == "killed"
        return tally

    def acknowledged(self):
        found = Acknowledged()
        for kind, *pair in map(json.loads, self._log.read_text().splitlines()):
            if kind == "captures":
                found.captures.update([pair])
            elif kind in ("erased", "pulled"):
                getattr(found, kind).extend(pair)
            else:
                getattr(found, kind).append(tuple(pair))
        return found

    def _do(self, verb, word):
        self._log.touch()
        if verb == "edit":
            return self._edit(f"My own note {word}.")
        if not (command := self._command(verb, word)):
            return None
        fatal, writes = self._random.randrange(_MIX[verb][1]), count()
        outcome = run_until(
            lambda write: write.path.is_relative_to(self._root.parent) and next(writes) == fatal,
            partial(self._answer, command),
        )
        if outcome.killed_at:
            self._check(f"after {command} was killed before {outcome.killed_at}")
            return "killed"
        answer = outcome.result
        if "error" in answer:
            assert _FAIR_REFUSALS.search(answer["error"]), (command, answer)
            return "refused"
        self._acknowledge(verb, command, answer)
        return "finished"

    def _acknowledge(self, verb, command, answer):
        if verb == "capture":
            self._note("captures", answer["citation"], command[1])
        elif verb == "sync":
            for name in answer["proposals"]:
                self._note("states", name, "pending")
        elif verb == "forget":
            assert not answer["left"], answer
            self._note("erased", command[2])
            # While others go on forgetting, it is captured again.
            Memory.open(self._root).capture(f"It was {command[2]}.", window=command[2])
        elif verb == "pull":
            self._note("pulled", self._sent)
        elif verb not in ("search", "prune"):
            state = {"apply": "applied", "approve": "approved"}.get(verb, f"{verb}ed")
            self._note("states", command[-1], state)

    def _command(self, verb, word):
        if verb == "capture":
            page = self._random.choice(_PAGES)
            return verb, f"Batch {word} is due on Monday.", "--window", word, "--to", page
        if verb in ("forget", "prune", "pull"):
            return self._patiently(getattr(self, f"_before_{verb}"), f"zq{word}qz")
        if verb in ("sync", "search"):
            return (verb,) if verb == "sync" else (verb, "Monday", "--keyword")
        status = "applied" if verb == "revert" else "open"
        names = [found.id for found in self._patiently(Memory.open(self._root).proposals, status)]
        if not names:
            return None
        name = self._random.choice(names[-2:] if verb == "revert" else names[:2])
        return (verb, name) if verb == "revert" else ("proposals", verb, name)

    def _before_forget(self, word):
        """It forgets the word of the time before, which may have reached main by now."""
        Memory.open(self._root).capture(f"The door code is {word}.", to=_PAGES[0])
        due, self._secret = self._secret or word, word
        return "forget", "--text", due, "--yes"

    def _before_prune(self, word):
        long_ago = clock.now() - timedelta(days=self._random.randrange(200, 203))
        memory = Memory.open(self._root)
        # With the lock, since another process would commit it by the real clock.
        with memory._repo.writing(), mock.patch.object(clock, "now", return_value=long_ago):
            memory.capture(f"<private>{word}</private>", window=word)
        self._note("erased", word)
        return ("prune",)

    def _before_pull(self, word):
        """The other machine pushes a file. Neither it nor the remote is ever killed."""
        with self._root.with_name("other.turn").open("w") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            other, self._sent = Memory.open(self._root.with_name("other")), f"sent/{word}.txt"
            write(other.root, {self._sent: word})
            git(other, "add", "--all")
            git(other, "commit", "--no-verify", "--allow-empty", "--message=Send a file")
            if self._random.random() < 0.5:
                with suppress(MinneError):  # A pass may be in the way of a forget.
                    Memory.open(self._root).push()
            other.push()
        return ("pull",)

    def _answer(self, command):
        return json.loads(minne(self._root, *command, "--json").stdout)

    def _edit(self, line):
        """As the owner, who recovers nothing. Not even git protects an edit made as it writes."""
        repo, path = Repository(self._root), f"wiki/{self._random.choice(_PAGES).lower()}.md"
        with (repo.private / "write.lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if repo.intent.exists() or not (self._root / path).exists():
                return None
            with (self._root / path).open("a") as page:
                page.write(f"\n{line}\n")
            self._note("edits", path, line)
        return "finished"

    def _check(self, occasion):
        def check():
            Memory.open(self._root).status()
            # Another may have been killed since, so this too opens the stack as a command does.
            repo = Repository(self._root)
            with repo.exchanging(), open_stack(repo), repo.appending():
                Sources(repo).commit_appended()  # Those that this check has kept waiting.
                require_sound(self._root, self.acknowledged())

        try:
            self._patiently(check)
        except AssertionError as error:
            raise AssertionError(f"{error}, {occasion}") from error

    def _patiently(self, call, *arguments):
        """Locks are not fair, and a killed forget is finished only by whoever gets all three."""
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                return call(*arguments)
            except MinneError as error:
                if not re.search(_BUSY, str(error)) or time.monotonic() > deadline:
                    raise
            time.sleep(0.1)

    def _note(self, *entry):
        with self._log.open("a") as log:
            log.write(json.dumps(entry) + "\n")
