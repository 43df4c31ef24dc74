"""What the benchmarks share: a scratch home, timing a whole process, and reading JSON lines."""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import minne_git
from minne_git.repo.packing import pack
from minne_git.repo.repository import Repository

MINNE = str(Path(sys.executable).with_name("minne"))
_YOURS = ("MINNE_", "CLAUDE_", "CODEX_", "ANTHROPIC_", "OPENAI_", "XDG_")
# Linux starts a child's peak at its parent's size, so the command is started by a small process.
_LAUNCHER = """
import os, subprocess, sys, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(status, time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def run(*command, cwd=None, env=None, check=True):
    words = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(words, cwd=cwd, env=os.environ | (env or {}), capture_output=True)
    status, seconds, cpu, peak = map(float, done.stdout.split())
    assert status == 0 or not check, (command, done.stderr.decode())
    return Cost(seconds, cpu, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


@contextmanager
def scratch_home():
    """No key, no setting and no git identity of yours is seen."""
    # An installed copy has its bytecode; a checkout may not.
    compileall.compile_dir(Path(minne_git.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ):
        for name in list(os.environ):
            if name.startswith(_YOURS) and name != "XDG_RUNTIME_DIR":  # The desktop is found there.
                del os.environ[name]
        os.environ |= {"HOME": home, "GIT_CONFIG_NOSYSTEM": "1"}
        yield Path(home)


def copy_memory(root, copy):
    """Pack it first, or packing in the background could delete files as they are copied."""
    pack(Repository(root))
    return shutil.copytree(root, copy, symlinks=True)


def json_lines(file):
    return [json.loads(line) for line in file.read_bytes().splitlines() if line]
