"""Killing a real process and all its children just before a chosen write, from the outside.

A seccomp filter stops the process, its libgit2, its git children and their hooks at each system
call that changes a file. This process traces them, and is asked whether to go on.
"""

import ctypes
import json
import os
import platform
import signal
import struct
import sys
import tempfile
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

# Numbers on x86-64 and ARM64, then the arguments that name the file: descriptor, path.
_CALLS = {
    "write": (1, 64, 0, None),
    "pwrite": (18, 68, 0, None),
    "writev": (20, 66, 0, None),
    "sendfile": (40, 71, 0, None),
    "ftruncate": (77, 46, 0, None),
    "fchmod": (91, 52, 0, None),
    "openat": (257, 56, 0, 1),
    "mkdirat": (258, 34, 0, 1),
    "unlinkat": (263, 35, 0, 1),
    "renameat": (264, 38, 2, 3),
    "renameat2": (316, 276, 2, 3),
    "linkat": (265, 37, 2, 3),
    "symlinkat": (266, 36, 1, 2),
    "fchmodat": (268, 53, 0, 1),
    "utimensat": (280, 88, 0, 1),
    "rename": (82, None, None, 1),
    "mkdir": (83, None, None, 0),
    "rmdir": (84, None, None, 0),
    "link": (86, None, None, 1),
    "unlink": (87, None, None, 0),
    "symlink": (88, None, None, 1),
    "chmod": (90, None, None, 0),
}
_COLUMN = {"x86_64": 0, "aarch64": 1}.get(platform.machine(), 0)
_BY_NUMBER = {row[_COLUMN]: (name, *row[2:]) for name, row in _CALLS.items() if row[_COLUMN]}
_TRACEME, _CONT, _SETOPTIONS = 0, 7, 0x4200
_OPTIONS = 0x2 | 0x4 | 0x8 | 0x10 | 0x80 | 0x100000  # Fork, vfork, clone, exec, seccomp, exit kill.
_SECCOMP_STOP, _CURRENT_FOLDER = 7, -100
_ALL_CHILDREN, _OF_THIS_THREAD = 0x40000000, 0x20000000


class Write(NamedTuple):
    call: str
    path: Path


class Outcome(NamedTuple):
    killed_at: Write | None
    result: object  # What the work returned, if it got that far.


@cache
def can_kill():
    if sys.platform != "linux" or platform.machine() not in ("x86_64", "aarch64"):
        return False
    with tempfile.TemporaryDirectory() as folder, suppress(AssertionError):
        return bool(run_until(lambda _: True, Path(folder, "probe").touch).killed_at)
    return False


def run_until(is_fatal, work):
    """Run `work` in a child, and kill it and its children at the first write that `is_fatal`."""
    with tempfile.TemporaryFile() as answer:
        if not (child := os.fork()):
            _be_traced(work, answer)
        assert os.WIFSTOPPED(os.waitpid(child, 0)[1]), "this system does not permit tracing"
        alive = {child}  # Not a process group, which the git that talks to a remote leaves.
        try:
            _ptrace(_SETOPTIONS, child, _OPTIONS)
            _ptrace(_CONT, child)
            fatal = _follow(child, alive, is_fatal)
        finally:
            while alive:
                for process in alive:
                    with suppress(ProcessLookupError):
                        os.kill(process, signal.SIGKILL)
                _wait(alive)
        answer.seek(0)
        is_whole, result = json.loads(answer.read() or "[false, null]")
    assert fatal or is_whole, result
    return Outcome(fatal, result)


def _wait(alive):
    process, status = os.waitpid(-1, _ALL_CHILDREN | _OF_THIS_THREAD)
    (alive.add if os.WIFSTOPPED(status) else alive.discard)(process)
    return process, status


def _follow(child, alive, is_fatal):
    while True:
        process, status = _wait(alive)
        if not os.WIFSTOPPED(status):
            if process == child:
                return None
            continue
        if status >> 16 == _SECCOMP_STOP and (write := _write_of(process)) and is_fatal(write):
            return write
        is_ours = os.WSTOPSIG(status) in (signal.SIGTRAP, signal.SIGSTOP)
        _ptrace(_CONT, process, 0 if is_ours else os.WSTOPSIG(status))


def _write_of(process):
    """None for a pipe, and for a call that is going to change nothing."""
    about = Path(f"/proc/{process}")
    try:
        number, *arguments = (int(word, 0) for word in (about / "syscall").read_text().split())
        call, at, named = _BY_NUMBER[number]
        descriptor = _CURRENT_FOLDER if at is None else ctypes.c_int(arguments[at]).value
        path = (about / ("cwd" if descriptor == _CURRENT_FOLDER else f"fd/{descriptor}")).readlink()
        if named is not None and arguments[named]:
            with (about / "mem").open("rb", buffering=0) as memory:
                memory.seek(arguments[named])
                path /= os.fsdecode(memory.read(4096).partition(b"\0")[0])
    except (OSError, ValueError, KeyError):
        return None
    if call.startswith("mkdir") or (call == "openat" and not arguments[2] & os.O_TRUNC):
        is_idle = os.path.lexists(path)
    else:
        is_idle = call.startswith(("unlink", "rmdir")) and not os.path.lexists(path)
    return Write(call, Path(os.path.normpath(path))) if path.is_absolute() and not is_idle else None


def _be_traced(work, answer):
    try:
        if _ptrace(_TRACEME, 0) == 0:
            os.kill(os.getpid(), signal.SIGSTOP)
            try:
                _stop_at_writes()
                outcome = [True, work()]
            except BaseException:
                outcome = [False, traceback.format_exc()]
            os.write(answer.fileno(), json.dumps(outcome).encode())
    finally:
        os._exit(0)


def _stop_at_writes():
    load, if_equal, if_any_bit, give, allow, trace = 0x20, 0x15, 0x45, 0x06, 0x7FFF0000, 0x7FF00000
    openat, flags = _CALLS["openat"][_COLUMN], 32
    program = [(load, 0, 0, 0)]
    for number in _BY_NUMBER.keys() - {openat}:
        program += [(if_equal, 0, 1, number), (give, 0, 0, trace)]
    program += [(if_equal, 0, 3, openat), (load, 0, 0, flags)]
    program += [(if_any_bit, 0, 1, os.O_CREAT | os.O_TRUNC), (give, 0, 0, trace)]
    program += [(give, 0, 0, allow)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    no_new_privileges, set_seccomp, as_filter = 38, 22, 2
    assert _libc().prctl(no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0
    assert _libc().prctl(set_seccomp, ctypes.c_ulong(as_filter), header) == 0


def _ptrace(request, process, data=0):
    return _libc().ptrace(request, process, None, ctypes.c_void_p(data))


@cache
def _libc():
    return ctypes.CDLL(None)
