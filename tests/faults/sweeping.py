"""Killing an operation at one write after another."""

import re
import shutil
from functools import partial
from itertools import count

from tests.faults.killing import run_until
from tests.faults.promises import require_kept, require_sound, run

_SCRATCH = re.compile(
    r"\.git/(objects|logs|COMMIT_EDITMSG|minne/(stage|index|paths|message|sources-checked))"
    r"|\.minne-draft|\.db"
)


def every_write():
    return lambda write: True


def telling_writes():
    """Every write to a ref, the index or a journal, and the first of each kind of the rest.

    Nobody reads a new object, a lock or a scratch file until a ref moves, so a kill while making
    one leaves what a kill before that move does. One page being rewritten is much like the next.
    """
    seen = set()

    def is_first(kind):
        return kind not in seen and not seen.add(kind)

    def is_telling(write):
        path, is_placed = write.path.as_posix(), write.call.startswith(("link", "rename"))
        if scratch := _SCRATCH.search(path):
            if ".db" in path:
                return is_first((write.call, write.path.name))
            return is_placed and is_first(scratch[0])
        if path.endswith(".md"):
            return is_first((write.call, "/sources/" in path, "/wiki/" in path))
        if path.endswith(".lock") or write.call.startswith(("mkdir", "rmdir")):
            return write.call.startswith("unlink") and "/refs/" not in path
        # libgit2 tries a link before it renames, which fails if the file is there.
        return not (write.call.startswith("link") and write.path.exists())

    return is_telling


def sweep(scene, plan, folder, steps, stride=1):
    """Yield each write at which the command was killed, once the memory has proved sound."""
    for number in count(stride - 1, stride):
        shutil.rmtree(folder, ignore_errors=True)
        copy, counts, before = scene.copy_to(folder), steps(), count()

        def is_fatal(write, counts=counts, before=before, number=number):
            return write.path.is_relative_to(folder) and counts(write) and next(before) == number

        outcome = run_until(is_fatal, partial(plan.attempt, copy))
        try:
            run(copy.root, "status")
            require_sound(copy.root, copy.acknowledged)
            plan.finish(copy)
            require_kept(copy.root, copy.acknowledged)
        except AssertionError as error:
            error.add_note(f"after a kill at step {number}, before {outcome.killed_at}")
            raise
        if not outcome.killed_at:
            assert outcome.result is None
            return
        yield outcome.killed_at
