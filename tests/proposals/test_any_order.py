"""Random sequences of passes, hand edits and decisions, with the promises checked after each."""

import random
import re

import pytest

from minne_git import MinneError
from tests.helpers import errors, git, history, propose, read, wiki, write

PEOPLE = ("Tuva Ekre", "Ada Berg", "Nils Moe")


def marks(text):
    return set(re.findall(r"\b(?:glaze|mine)\d+\b", text))


class Owner:
    """Every claim and every hand-written line has a word of its own, so each can be traced."""

    def __init__(self, memory, clock, seed):
        self.memory, self.clock, self.chance = memory, clock, random.Random(seed)
        self.serial = 0
        self.open, self.applied = set(), {}
        self.wanted, self.rejected, self.reverted = set(), set(), set()

    def word(self, kind):
        self.serial += 1
        return f"{kind}{self.serial}"

    def run_pass(self):
        self.clock.advance(hours=self.chance.choice([1, 30, -50]))
        words = [self.word("glaze") for _ in range(self.chance.randint(1, 3))]
        lines = (f"{self.chance.choice(PEOPLE)} prefers {word} for bowls." for word in words)
        propose(self.memory, "\n\n".join(lines))
        self.open |= set(words)

    def hand_edit(self):
        if pages := wiki(self.memory):
            path, word = self.chance.choice(sorted(pages)), self.word("mine")
            lines = pages[path].split("\n")
            first = next(at for at, line in enumerate(lines) if line.startswith("# ")) + 1
            lines.insert(self.chance.randrange(first, len(lines)), f"- I noted {word} myself")
            write(self.memory.root, {path: "\n".join(lines)})
            self.wanted.add(word)

    def own_words(self, proposal):
        claims = (claim for page in self.memory.inbox(proposal) for claim in page.claims)
        return marks(" ".join(claim.new or "" for claim in claims))

    def apply(self):
        if proposals := self.memory.proposals():
            chosen = self.chance.choice(proposals).id
            words = self.own_words(chosen)
            self.memory.apply(chosen)
            self.landed(chosen, words)

    def apply_part(self):
        claims = [claim for page in self.memory.inbox() for claim in page.claims]
        fates = {claim.id: self.chance.choice(["take", "drop", "leave"]) for claim in claims}
        take, drop = ([c for c in claims if fates[c.id] == fate] for fate in ("take", "drop"))
        decided = self.memory.decide(take=[c.id for c in take], drop=[c.id for c in drop])
        for part in decided.applied:
            self.landed(part, self.own_words(part))
        assert marks(" ".join(claim.new for claim in take)) <= self.wanted
        self.turned_down(marks(" ".join(claim.new for claim in drop)))

    def reject(self):
        if proposals := self.memory.proposals():
            chosen = self.chance.choice(proposals).id
            self.turned_down(self.own_words(chosen))
            self.memory.reject(chosen)

    def revert(self):
        if self.applied:
            chosen = self.chance.choice(sorted(self.applied, key=lambda i: sorted(self.applied[i])))
            self.memory.revert(chosen)
            words = self.applied.pop(chosen)
            self.wanted -= words
            self.reverted |= words

    def landed(self, proposal, words):
        self.applied[proposal] = words
        self.wanted |= words
        self.open -= words

    def turned_down(self, words):
        self.rejected |= words
        self.open -= words

    def check(self):
        text = "".join(wiki(self.memory).values()) + read(self.memory, "index.md")
        waiting = (claim.new or "" for page in self.memory.inbox() for claim in page.claims)
        assert errors(self.memory) == []
        assert not re.search(r"^(<{7}|={7}|>{7})", text, re.MULTILINE)
        assert marks(text) == self.wanted
        assert marks(" ".join(waiting)) == self.open
        assert not marks(history(self.memory)) & (self.rejected | self.open)


@pytest.mark.parametrize("seed", range(3))
def test_the_promises_hold_after_every_step(memory, fake_clock, seed):
    owner = Owner(memory, fake_clock, seed)
    steps = [owner.run_pass] * 4 + [owner.hand_edit] * 2
    steps += [owner.apply, owner.apply_part, owner.reject, owner.revert]

    for _ in range(30):
        try:
            owner.chance.choice(steps)()
        except MinneError as error:
            pytest.fail(f"a decision was refused: {error}")
        owner.check()

    assert owner.wanted
    assert owner.rejected


def test_forty_stacked_passes_with_a_quarter_rejected_apply_without_a_conflict(memory, fake_clock):
    owner = Owner(memory, fake_clock, seed=40)
    for _ in range(40):
        owner.run_pass()
    for _ in range(10):
        owner.reject()

    applied = memory.apply_all()

    assert (len(applied.applied), applied.refused) == (30, ())
    owner.landed("all", set(owner.open))
    owner.check()
    assert git(memory, "rev-list", "--first-parent", "--count", "main") == "31"
