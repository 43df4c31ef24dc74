"""Small and read-only disks. They are mounted in a child's own namespace, which needs no root."""

import ctypes
import json
import os
import re
import shutil
import sys
import tempfile
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path

from tests.faults.promises import require_kept, require_sound, run

_NEW_USERS, _NEW_MOUNTS = 0x10000000, 0x20000
_READ_ONLY, _REMOUNT = 1, 32
_SAYS_FULL = re.compile("No space left on device|disk is full")


def in_child(work):
    """For work that changes its process for good. Returns its result, which must suit JSON."""
    with tempfile.TemporaryFile() as answer:
        if not (child := os.fork()):
            try:
                outcome = [True, work()]
            except BaseException:
                outcome = [False, traceback.format_exc()]
            with suppress(BaseException):
                os.write(answer.fileno(), json.dumps(outcome).encode())
            os._exit(0)
        os.waitpid(child, 0)
        answer.seek(0)
        is_whole, result = json.loads(answer.read())
    assert is_whole, result
    return result


@cache
def can_mount():
    with tempfile.TemporaryDirectory() as folder, suppress(AssertionError):
        return sys.platform == "linux" and in_child(lambda: bool(Disk(Path(folder))))
    return False


def give_up_root():
    """Permissions mean nothing to root, except in a namespace where it has no name."""
    if os.geteuid() == 0:
        _call("unshare", _NEW_USERS)


class Disk:
    """Make it within `in_child`. It is gone when the child is."""

    def __init__(self, folder):
        self.folder, ids = folder, {"uid_map": os.geteuid(), "gid_map": os.getegid()}
        folder.mkdir(exist_ok=True)
        _call("unshare", _NEW_USERS | _NEW_MOUNTS)
        Path("/proc/self/setgroups").write_text("deny")
        for name, number in ids.items():
            Path("/proc/self", name).write_text(f"{number} {number} 1")
        self._mount(0, "size=100m")

    def leave_room(self, pages):
        size = shutil.disk_usage(self.folder).used + pages * os.sysconf("SC_PAGE_SIZE")
        self._mount(_REMOUNT, f"size={size}")

    def make_read_only(self):
        self._mount(_REMOUNT | _READ_ONLY, "")

    def restore(self):
        self._mount(_REMOUNT, "size=100m")

    def _mount(self, flags, options):
        place = os.fsencode(self.folder)
        _call("mount", b"none", place, b"tmpfs", ctypes.c_ulong(flags), options.encode())


def starve(scene, plan, folder, rooms):
    """Run the command with each number of free pages, until it succeeds. Count its refusals."""
    disk, refusals = Disk(folder), 0
    for room in rooms:
        for old in folder.iterdir():
            shutil.rmtree(old) if old.is_dir() else old.unlink()
        copy = scene.copy_to(folder)
        disk.leave_room(room)
        refusal = plan.attempt(copy)
        disk.restore()
        try:
            assert refusal is None or _SAYS_FULL.search(refusal), refusal
            run(copy.root, "status")
            require_sound(copy.root, copy.acknowledged)
            plan.finish(copy) if refusal else plan.require_done(copy)
            require_kept(copy.root, copy.acknowledged)
        except AssertionError as error:
            error.add_note(f"with room for {room} pages, having said: {refusal}")
            raise
        if refusal is None:
            break
        refusals += 1
    return refusals


def _call(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
