"""The operations that are put through faults, and the memory that they start from.

To add one, write a function that prepares a `Scene` and returns a `Plan`, and mark it `@operation`.
"""

import shutil
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from unittest import mock

from minne_git import Memory, MinneError, clock
from minne_git.repo import packing
from minne_git.repo.repository import Repository
from tests.faults.promises import Acknowledged, require_read_once, run
from tests.helpers import bare_wiki, commit, everything_stored, git, minne, read, write

OPERATIONS = {}
PLANTED = "quokkas"
PAGE = "wiki/kiln-rota.md"


@dataclass
class Scene:
    """One proposal applied, then three open, of which the last is approved."""

    root: Path
    acknowledged: Acknowledged = field(default_factory=Acknowledged)
    proposals: list = field(default_factory=list)

    @classmethod
    def build(cls, root):
        scene = cls(Memory.create(root).root)
        scene.propose("Kiln rota", "The kiln is fired on Mondays at 0700.")
        run(root, "proposals", "apply", scene.proposals[0])
        scene.propose("Kiln rota", "The spare key hangs in locker 12.")
        scene.propose("Glaze order", "The next glaze order is due on 3 September.")
        scene.propose("Open day", "The open day starts at 1100 in the yard.")
        run(root, "proposals", "approve", scene.proposals[3])
        states = ("applied", "pending", "pending", "approved")
        scene.acknowledged.states += zip(scene.proposals, states, strict=True)
        return scene

    def copy_to(self, folder):
        """The memory and whatever lies beside it, such as a remote."""
        shutil.copytree(self.root.parent, folder, symlinks=True, dirs_exist_ok=True)
        return replace(deepcopy(self), root=folder / self.root.name)

    def capture(self, page, text, *options):
        citation = run(self.root, "capture", text, "--to", page, *options)["citation"]
        self.acknowledged.captures[citation] = text
        return citation

    def propose(self, page, text):
        self.capture(page, text)
        self.proposals += run(self.root, "sync")["proposals"]

    def edit(self, path, line):
        write(self.root, {path: f"{read(self, path)}\n{line}\n"})
        self.acknowledged.edits.append((path, line))

    def state(self, number):
        return Memory.open(self.root).proposal(self.proposals[number]).status

    def times(self, text):
        """How often the pages' bodies say this, views aside."""
        return sum(page.split("\n---\n", 1)[1].count(text) for page in bare_wiki(self).values())

    def times_captured(self, text):
        return sum(file.read_text().count(text) for file in self.root.glob("sources/*/*.md"))


@dataclass
class Plan:
    command: tuple | Callable[[Memory], object]  # The words after `minne`, or a call of the API.
    require_done: Callable[[Scene], None]  # Once the command has been given again.
    may_refuse: str = ""  # What it says then, if the first attempt had got far enough.

    def attempt(self, scene):
        """Return why it was refused, or None."""
        if not callable(self.command):
            done = minne(scene.root, *self.command)
            return done.output if done.exit_code else None
        try:
            self.command(Memory.open(scene.root))
        except MinneError as error:
            return f"{error}\n{error.hint}"
        return None

    def finish(self, scene):
        refusal = self.attempt(scene)
        assert refusal is None or (self.may_refuse and self.may_refuse in refusal), refusal
        self.require_done(scene)


def operation(prepare):
    OPERATIONS[prepare.__name__.strip("_")] = prepare
    return prepare


@operation
def capture(scene):
    def require_done(scene):
        # The first was never acknowledged, so it may be there as well.
        assert scene.times_captured("The wheel needs a new belt.") in (1, 2)

    return Plan(("capture", "The wheel needs a new belt.", "--window", "Wheel"), require_done)


@operation
def capture_meanwhile(scene):
    """Another command holds the write lock, and commits the capture when it lets go."""
    write(scene.root.parent, {"belt.md": "The wheel needs a new belt."})

    def command(memory):
        with Repository(memory.root).writing():
            problems = memory.import_paths(memory.root.parent / "belt.md").problems
        assert not problems

    def require_done(scene):
        assert scene.times_captured("The wheel needs a new belt.") == 1
        assert "new belt" in git(scene.root, "log", "--patch", "--glob=refs/captures")

    return Plan(command, require_done)


@operation
def remember_locally(scene):
    def require_done(scene):
        (file,) = scene.root.glob("entries/local/*.md")
        assert "The yard gate sticks." in file.read_text()

    return Plan(("remember", "The yard gate sticks.", "--local"), require_done)


@operation
def import_(scene):
    lines = [f'{{"text": "Firing {n} went well.", "time": "2026-03-0{n}T10:00Z"}}' for n in (1, 2)]
    write(scene.root.parent, {"firings.jsonl": "\n".join(lines)})

    def require_done(scene):
        assert [scene.times_captured(f"Firing {n} went well.") for n in (1, 2)] == [1, 1]

    return Plan(("import", scene.root.parent / "firings.jsonl"), require_done)


@operation
def sync(scene):
    scene.capture("Clay stock", "There are 14 bags of stoneware left.")
    scene.edit(PAGE, "Ask before moving the shelves.")

    def require_done(scene):
        require_read_once(scene.root)
        assert len(Memory.open(scene.root).proposals()) == 4
        assert "Ask before moving the shelves." in git(scene.root, "show", f"main:{PAGE}")

    return Plan(("sync",), require_done)


@operation
def apply(scene):
    def require_done(scene):
        assert [scene.state(n) for n in (1, 2, 3)] == ["applied", "applied", "approved"]
        assert [scene.times(text) for text in ("locker 12", "3 September", "at 1100")] == [1, 1, 0]

    return Plan(("proposals", "apply", *scene.proposals[1:3]), require_done, "already applied")


@operation
def reject(scene):
    def require_done(scene):
        assert [scene.state(n) for n in (1, 2, 3)] == ["pending", "rejected", "approved"]
        assert "glaze" not in git(scene.root, "ls-tree", "-r", f"proposal/{scene.proposals[3]}")

    command = ("proposals", "reject", scene.proposals[2], "--reason", "Ordered already")
    return Plan(command, require_done, "already rejected")


@operation
def decide(scene):
    """Take one claim of a proposal and leave its others."""
    scene.capture("Kiln rota", "The shelves were washed on 2 March.")
    scene.propose("Kiln rota", "The thermocouple is type K.")
    pages = Memory.open(scene.root).inbox(scene.proposals[4])
    (claim,) = (c.id for p in pages for c in p.claims if c.kind == "text" and "washed" in c.new)

    def require_done(scene):
        assert [scene.state(n) for n in (3, 4)] == ["approved", "pending"]
        assert [scene.times(text) for text in ("were washed", "type K")] == [1, 0]
        run(scene.root, "revert", Memory.open(scene.root).log("kiln-rota")[0].proposal)
        assert scene.times("were washed") == 0

    return Plan(lambda memory: memory.decide(take=[claim]), require_done, "no open claim")


@operation
def revert(scene):
    run(scene.root, "proposals", "apply", *scene.proposals[1:3])

    def require_done(scene):
        assert [scene.state(n) for n in (1, 2, 3)] == ["applied", "reverted", "approved"]
        assert [scene.times(text) for text in ("locker 12", "3 September")] == [1, 0]

    return Plan(("revert", scene.proposals[2]), require_done, "is reverted")


@operation
def prune(scene):
    long_ago = clock.now() - timedelta(days=200)
    with mock.patch.object(clock, "now", return_value=long_ago):
        citation = scene.capture("Parking", f"The yard has room for 40 {PLANTED}.")
        run(scene.root, "proposals", "reject", *run(scene.root, "sync")["proposals"])
    del scene.acknowledged.captures[citation]
    git(scene.root, "repack", "-d")
    return Plan(("prune",), require_erased)


@operation
def pack(scene):
    git(scene.root, "repack", "-d")
    scene.propose("Kiln rota", "The shelves were washed on 2 March.")

    def require_done(scene):
        assert git(scene.root, "count-objects").startswith("0 objects")

    return Plan(lambda memory: packing.pack(Repository(memory.root)), require_done)


@operation
def forget(scene):
    """The word is in a source, main, an open proposal and a page that is being edited."""
    scene.propose("Kiln rota", f"The yard has room for 40 {PLANTED}.")
    run(scene.root, "proposals", "apply", scene.proposals[4])
    scene.propose("Glaze order", f"The {PLANTED} ate the last order.")
    scene.edit(PAGE, "Ask before moving the shelves.")
    captures = scene.acknowledged.captures
    scene.acknowledged.captures = {c: text for c, text in captures.items() if PLANTED not in text}

    def require_done(scene):
        require_erased(scene)
        assert [scene.state(n) for n in (3, 4, 5)] == ["approved", "applied", "pending"]
        assert scene.times("The yard has room for 40") == 1

    return Plan(("forget", "--text", PLANTED, "--yes"), require_done)


@operation
def pull(scene):
    """Both machines have changed main, and one line in two ways."""
    remote, other = (scene.root.parent / name for name in ("remote.git", "other"))
    git(scene.root.parent, "init", "--bare", "--initial-branch=main", remote)
    run(scene.root, "push", remote)
    there = Scene(Memory.clone(str(remote), other).root)
    there.propose("Clay stock", "There are 14 bags of stoneware left.")
    run(other, "proposals", "apply", "--all")
    for machine, day in ((there, "Tuesdays"), (scene, "Fridays")):
        commit(Memory.open(machine.root), {PAGE: read(machine, PAGE).replace("Mondays", day)})
    run(other, "config", "share", "captures")
    run(other, "push")
    shutil.rmtree(other)

    def require_done(scene):
        assert (scene.times("14 bags"), scene.times_captured("14 bags")) == (1, 1)
        assert scene.times("Tuesdays") + scene.times("Fridays") == 1
        memory = Memory.open(scene.root)
        assert [proposal.writer for proposal in memory.proposals()].count("merge") == 1
        assert (memory.proposal(there.proposals[0]).status, memory.status().unread) == (
            "applied",
            0,
        )

    return Plan(("pull",), require_done)


def require_erased(scene):
    assert PLANTED.encode() not in everything_stored(scene, scene.root.parent)


@operation
def search(scene):
    def require_done(scene):
        hits = run(scene.root, "search", "Mondays", "--keyword", "--scope", "wiki")
        assert [hit["path"] for hit in hits] == [PAGE]

    return Plan(("search", "Mondays", "--keyword"), require_done)
