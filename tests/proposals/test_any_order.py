"""Random sequences of passes, hand edits and decisions, with the promises checked after each."""

import os
import random
import re
from collections import Counter

import pytest

from minne_git import MinneError
from minne_git.formats.claims import claims_in
from tests.helpers import (
    bare_wiki,
    claims,
    errors,
    git,
    history,
    note,
    read,
    stale_views,
    wiki,
    write,
)

PEOPLE = ("Tuva Ekre", "Ada Berg", "Nils Moe")
SUBJECTS = ("Kiln rota", "Clay order", "Roof repair")
SENTENCES = (
    "We decided to buy {} from the shop on 4 May.",
    "We agreed to postpone {} to 9 May.",
    "I will send the {} samples by Friday.",
    "The {} shelf is now finished.",
    "Each {} bag weighs 25 kg.",
)
SEEDS = range(int(os.environ.get("MINNE_TESTS_SEEDS", "3")))


def marks(text):
    return set(re.findall(r"\b(?:glaze|mine)\d+\b", text))


def marks_of(found):
    return marks(" ".join(claim.new or "" for claim in found))


def gist(claim):
    """What a claim is about, whichever proposal holds it and whatever it links to."""
    return claim.path, *sorted(marks_of([claim]) or [claim.kind, *claim.section])


class Owner:
    """Every claim and every hand-written line has a word of its own, so each can be traced."""

    def __init__(self, memory, clock, seed):
        self.memory, self.clock, self.chance = memory, clock, random.Random(seed)
        self.serial = 0
        self.open, self.wanted, self.never_taken = set(), set(), set()
        self.applied, self.undone = {}, {}  # The words of each decided proposal.
        self.moved = {}  # Of those, the words that it only moved to another page.
        self.dropped_pages, self.ticked = set(), set()

    def word(self, kind):
        self.serial += 1
        return f"{kind}{self.serial}"

    def run_pass(self):
        self.clock.advance(hours=self.chance.choice([1, 30, -50, 1500]))
        present = self.chance.sample(PEOPLE, 2)
        lines = ["## Present", "", *(f"- {name} (potter)" for name in present)]
        for subject in self.chance.sample(SUBJECTS, self.chance.randint(1, 2)):
            lines += ["", f"## {subject}", ""]
            for _ in range(self.chance.randint(1, 2)):
                sentence = self.chance.choice(SENTENCES).format(self.word("glaze"))
                lines.append(f"- {self.chance.choice(present).split()[0]}: {sentence}")
        note(self.memory, "\n".join(lines), app="Notes", window="Studio meeting")
        for proposal in self.memory.sync().proposals:
            self.open |= marks_of(claims(self.memory, proposal))
            self.never_taken |= marks("\n".join(lines))
            self.dropped_pages -= set(self.memory.proposal(proposal).pages)
        # A new pass may bring a day's page back, for the sake of its own claims.
        self.dropped_pages = {path for path in self.dropped_pages if "/daily/" not in path}

    def hand_edit(self):
        if pages := wiki(self.memory):
            path, word = self.chance.choice(sorted(pages)), self.word("mine")
            lines = pages[path].split("\n")
            first = next(at for at, line in enumerate(lines) if line.startswith("# ")) + 1
            lines.insert(self.chance.randrange(first, len(lines)), f"- I noted {word} myself")
            write(self.memory.root, {path: "\n".join(lines)})
            self.wanted.add(word)

    def tick(self):
        pages = wiki(self.memory)
        boxes = [(p, line) for p in pages for line in pages[p].split("\n") if line[:5] == "- [ ]"]
        if boxes:
            path, line = self.chance.choice(boxes)
            write(self.memory.root, {path: pages[path].replace(line, line.replace("[ ]", "[x]"))})
            self.ticked |= marks(line)

    def rename(self):
        if pages := self.subject_pages():
            before = claims(self.memory)
            self.memory.move_page(self.chance.choice(pages), self.word("Name"))
            assert len(claims(self.memory)) <= len(before)

    def merge(self):
        texts = wiki(self.memory)
        pages = [path for path in self.subject_pages() if "type: person" not in texts[path]]
        if len(pages) > 1:
            before = claims(self.memory)
            self.memory.merge_pages(*self.chance.sample(pages, 2))
            assert len(claims(self.memory)) <= len(before)

    def subject_pages(self):
        return [path for path in wiki(self.memory) if "/daily/" not in path]

    def apply(self):
        if proposals := self.memory.proposals():
            chosen = self.chance.choice(proposals).id
            before, own = claims(self.memory), claims(self.memory, chosen)
            self.memory.apply(chosen)
            self.landed(chosen, claims(self.memory, chosen))
            self.require_left(before, own)

    def decide(self):
        pages = self.memory.inbox()
        before = [claim for page in pages for claim in page.claims]
        gone = {page.path for page in pages if self.chance.random() < 0.15}
        fates = {
            c.id: self.chance.choice(["take", "take", "drop", "leave", "leave"]) for c in before
        }
        fates |= {c.id: "drop" for c in before if c.path in gone}
        fates |= {name: "drop" for c in before if fates[c.id] == "drop" for name in c.copies}
        take, drop = ([c for c in before if fates[c.id] == fate] for fate in ("take", "drop"))
        only_once = (c for c in take if marks_of([c]) - self.wanted and not c.copies)
        single = [claim for claim in only_once if self.chance.random() < 0.3]
        edits = {c.id: c.new.replace("”", " at noon”") for c in single}

        done = self.memory.decide(
            take=[c.id for c in take],
            drop=[*gone, *(c.id for c in drop if c.path not in gone)],
            edits=edits,
            shown=pages,
        )

        assert (done.taken, done.dropped, done.left) == (
            len(take),
            len(drop),
            len(claims(self.memory)),
        )
        self.require_left(before, [*take, *drop])
        for part in done.applied:
            self.landed(part, claims(self.memory, part))
        for part in done.rejected:
            self.undone[part] = marks_of(claims(self.memory, part))
        assert marks_of(take) <= self.wanted
        assert "".join(bare_wiki(self.memory).values()).count("at noon") >= len(edits)
        self.open &= marks_of(c for c in before if fates[c.id] == "leave")
        self.dropped_pages |= {page.path for page in pages if page.is_new and page.path in gone}

    def reject(self):
        if proposals := self.memory.proposals():
            chosen = self.chance.choice(proposals).id
            before, own = claims(self.memory), claims(self.memory, chosen)
            later = {p.id for p in proposals[[p.id for p in proposals].index(chosen) :]}
            copied = {name for c in before if c.proposal == chosen for name in c.copies}
            own += [c for c in before if c.id in copied and c.proposal in later - {chosen}]
            self.memory.reject(chosen)
            self.undone[chosen] = marks_of(own)
            self.open = marks_of(claim for claim in before if claim.id not in {c.id for c in own})
            self.require_left(before, own)

    def revert(self):
        if self.applied:
            chosen, before = self.chance.choice(list(self.applied)), claims(self.memory)
            self.memory.revert(chosen)
            self.undone[chosen] = words = self.applied.pop(chosen)
            others = (self.applied[name] - self.moved[name] for name in self.applied)
            gone = words - self.moved[chosen] - set().union(*others)
            self.wanted -= gone
            self.ticked -= gone
            self.require_left(before, [])

    def reopen(self):
        if self.undone:
            chosen = self.chance.choice(list(self.undone))
            own = claims(self.memory, chosen)
            self.memory.reopen(chosen)
            self.undone.pop(chosen)
            stands_already = self.wanted - marks_of(claims(self.memory))
            self.open |= marks_of(own) - stands_already
            self.dropped_pages -= {claim.path for claim in own}
            self.dropped_pages = {path for path in self.dropped_pages if "/daily/" not in path}

    def landed(self, proposal, landed):
        self.applied[proposal] = words = marks_of(landed)
        self.moved[proposal] = marks_of(claim for claim in landed if claim.moved_from)
        self.wanted |= words
        self.never_taken -= words
        self.open -= words - marks_of(claims(self.memory))  # It may still wait to be moved.

    def require_left(self, before, decided):
        """No decision creates a claim, and no statement goes undecided."""
        expected = Counter(map(gist, before)) - Counter(map(gist, decided))
        left = Counter(map(gist, claims(self.memory)))
        assert left - expected == Counter()
        assert marks(str(expected - left)) <= marks_of(decided)  # A copy goes with its claim.

    def check(self):
        memory = self.memory
        written = "".join(bare_wiki(memory).values())
        shown = "".join(wiki(memory).values()) + read(memory, "index.md")
        assert errors(memory) == []
        assert not re.search(r"^(<{7}|={7}|>{7})", shown, re.MULTILINE)
        assert marks(written) == marks(shown) == self.wanted
        standing = (c for text in bare_wiki(memory).values() for c in claims_in(text))
        homes = Counter(word for c in standing if c.section != "Open" for word in marks(c.text))
        assert [word for word, pages in homes.items() if pages > 1] == []
        assert marks_of(claims(memory)) == self.open
        assert not marks(history(memory)) & self.never_taken
        assert not self.dropped_pages & wiki(memory).keys()
        assert stale_views(memory) == []
        assert not marks(" ".join(action.text for action in memory.todo())) & self.ticked


@pytest.mark.parametrize("seed", SEEDS)
def test_the_promises_hold_after_every_step(memory, fake_clock, seed):
    owner = Owner(memory, fake_clock, seed)
    steps = [owner.run_pass] * 4 + [owner.hand_edit, owner.decide] * 2
    steps += [owner.apply, owner.reject, owner.revert, owner.reopen, owner.tick]
    steps += [owner.rename, owner.merge]
    opening = [owner.run_pass, owner.run_pass, owner.decide]
    for step in [*opening, *owner.chance.choices(steps, k=24)]:
        try:
            print(step.__name__)
            step()
        except MinneError as error:
            pytest.fail(f"{step.__name__} was refused: {error}")
        owner.check()
    assert owner.wanted


def test_forty_stacked_passes_with_a_quarter_rejected_apply_without_a_conflict(memory, fake_clock):
    owner = Owner(memory, fake_clock, seed=40)
    for _ in range(40):
        owner.run_pass()
    for _ in range(10):
        owner.reject()

    waiting = claims(memory)

    applied = memory.apply_all()

    assert (len(applied.applied), applied.refused) == (30, ())
    owner.landed("all", waiting)
    owner.check()
    assert git(memory, "rev-list", "--first-parent", "--count", "main") == "31"
