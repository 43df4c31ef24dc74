"""Three clones work offline at random. MINNE_TESTS_SEEDS=50 runs more seeds than the usual one."""

import os
import random
from contextlib import suppress

import pytest

from minne_git import Memory, MinneError
from tests.helpers import git, note, read, wiki, write
from tests.remote.support import exchange, is_gone, require_converged

SEEDS = range(int(os.environ.get("MINNE_TESTS_SEEDS", "1")))
PAGES = ("Kiln", "Roof", "Glaze")


class Work:
    def __init__(self, seed, clock):
        self.random, self.clock = random.Random(seed), clock
        self.captured, self.written, self.forgotten = {}, [], []
        self.words = (f"zq{n:03}x" for n in range(1000))

    def capture(self, memory):
        text = f"We decided that the {next(self.words)} is due in May."
        citation = note(memory, text, app="Mail", to=self.random.choice(PAGES))
        assert citation not in self.captured
        self.captured[citation] = text
        self.read(memory)

    def read(self, memory):
        if self.random.random() < 0.8:
            memory.sync()

    def decide(self, memory):
        if waiting := memory.proposals():
            decide = self.random.choice([memory.apply] * 3 + [memory.reject, memory.approve])
            with suppress(MinneError):
                decide(self.random.choice(waiting).id)

    def revert(self, memory):
        if applied := [p for p in memory.proposals("applied") if p.writer != "merge"]:
            with suppress(MinneError):
                memory.revert(self.random.choice(applied).id)

    def add_line(self, memory):
        self.written.append(word := next(self.words))
        write(memory.root, {"profile.md": f"{read(memory, 'profile.md')}\n- Likes {word}.\n"})

    def reword(self, memory):
        lines = read(memory, "wiki/kiln.md").split("\n")
        rent = f"- Rent is {self.random.randrange(1000)}."
        text = "\n".join(rent if line.startswith("- Rent is") else line for line in lines)
        write(memory.root, {"wiki/kiln.md": text})

    def forget(self, memory):
        if self.captured:
            word = self.random.choice(sorted(self.captured.values())).split()[4]
            self.forgotten.append(word)
            assert memory.forget(text=word).left == ()

    def push(self, memory):
        memory.push()

    def pull(self, memory):
        memory.pull()

    def step(self, memory):
        weights = {self.capture: 6, self.decide: 5, self.push: 5, self.add_line: 2, self.reword: 2}
        weights |= {self.pull: 1, self.revert: 1, self.forget: 0.7}
        self.clock.advance(minutes=self.random.randrange(20))
        self.random.choices(list(weights), list(weights.values()))[0](memory)


@pytest.mark.parametrize("seed", SEEDS)
def test_three_clones_converge(pair, remote, home, tmp_path, fake_clock, seed):
    machines = [*pair, Memory.clone(str(remote), tmp_path / "third")]
    work = Work(seed, fake_clock)
    for memory in machines:
        memory.configure(
            "share", work.random.sample(["proposals", "captures"], work.random.randrange(3))
        )

    for _ in range(40):
        work.step(work.random.choice(machines))
    for _ in range(2):
        exchange(*machines)

    require_converged(*machines)
    assert [memory.push().sent for memory in machines] == [(), (), ()]
    assert len({git(memory, "rev-parse", "refs/minne/ledger") for memory in machines}) == 1
    assert work.written
    assert work.captured
    assert all(word in read(machines[0], "profile.md") for word in work.written)
    assert all(is_gone(word, home, remote, *machines) for word in work.forgotten)
    for citation, text in work.captured.items():
        kept = text.replace(text.split()[4], "▮▮▮") if text.split()[4] in work.forgotten else text
        having = [m for m in machines if (m.root / citation.partition("#")[0]).exists()]
        assert {memory.show(citation).text for memory in having} == {kept}
    for text in wiki(machines[0]).values():
        claims = [line for line in text.splitlines() if "is due in May" in line and line[0] == "-"]
        assert len(claims) == len(set(claims))
