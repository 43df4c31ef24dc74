"""Damaging good input in seeded ways, and running a target on it with a limit on its time."""

import random
import re
import signal
from contextlib import suppress

from minne_git.errors import MinneError
from tests.fuzz.samples import PIECES
from tests.fuzz.targets import TARGETS

HANG_SECONDS = 5  # Of processor time, for an input that is read in a hundredth of that.
_STRETCHED_BYTES = 100_000
_VALUES = re.compile(r'"[^"\n]*"|\[[^\[\]\n]*\]|\{[^{}\n]*\}|(?<=: )[^\n,]+|\d+|\w+|\n[^\n]*')
_ENCODINGS = (*["utf-8"] * 20, "utf-8-sig", "utf-16", "utf-32", "latin-1")


class Hang(BaseException):
    """Not an Exception, which a parser might catch."""


def inputs(name, seed, *, stretch=0.0):
    """Endless. With the chance `stretch`, a piece is repeated, which shows up quadratic work."""
    chance, good = random.Random(f"{name} {seed}"), TARGETS[name][1]
    while True:
        text = chance.choice(good).decode()
        for _ in range(chance.choice((1, 1, 2, 3, 8))):
            text = _changed(text, chance)
        if chance.random() < stretch:
            at = chance.randrange(len(text) + 1)
            pieces = [_piece(text, chance) for _ in range(chance.choice((1, 1, 2)))]
            unit = "".join(pieces) or " "
            text = text[:at] + unit * (_STRETCHED_BYTES // len(unit)) + text[at:]
        yield text.encode(chance.choice(_ENCODINGS), errors="replace")


def _changed(text, chance):
    start = end = chance.randrange(len(text) + 1)
    match chance.randrange(6):
        case 0:
            return text[:start] + text[start + chance.choice((1, 3, 20, len(text))) :]
        case 1 | 2 if value := _VALUES.search(text, start):
            start, end = value.span()
    return text[:start] + _piece(text, chance) + text[end:]


def _piece(text, chance):
    start = chance.randrange(len(text) + 1)
    own = text[start : start + chance.choice((2, 6, 40))]
    return chance.choice(PIECES) if chance.random() < 0.75 else own


def attempt(name, data):
    """Run the target. It may refuse the input, unless that is one of its own good samples."""
    read, good = TARGETS[name]

    def interrupt(number, frame):
        raise Hang(f"no answer in {HANG_SECONDS} s")

    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
    try:
        with suppress(*([] if data in good else [MinneError])):
            read(data)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
