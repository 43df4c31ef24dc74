import json
import shutil
import signal
import subprocess
import sys
from itertools import count

from click.testing import CliRunner

from minne_git import Memory
from minne_git.cli.main import cli
from minne_git.formats.index import index_line
from minne_git.formats.pages import Overlay, pages_in
from minne_git.formats.views import Bare, bare_text
from minne_git.pages.refresh import update_views

CITATION = "sources/2026-08-17/1400-mail.md#1"
_windows = count()


def git(folder, *arguments, check=True, **options):
    """Run git as the owner would."""
    owner = ["-c", "user.name=Ada", "-c", "user.email=ada@example.org"]
    command = ["git", "-C", _path(folder), *owner, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert not check or done.returncode == 0, done.stderr
    return done.stdout.strip() if check else done


def _path(memory_or_folder):
    return memory_or_folder.root if isinstance(memory_or_folder, Memory) else memory_or_folder


def minne(memory, *arguments, input=None):
    """Run a command in this process. `memory` may be a path."""
    words = ["--dir", str(_path(memory)), *map(str, arguments)]
    return CliRunner().invoke(cli, words, input=input, catch_exceptions=False)


def minne_json(memory, *arguments):
    return json.loads(minne(memory, *arguments, "--json").stdout)


def minne_process(*arguments, **options):
    command = [sys.executable, "-m", "minne_git", *map(str, arguments)]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, **pipes | options)


def page(title, body="", type="topic", sources=(CITATION,)):
    return (
        f"---\ntitle: {title}\ntype: {type}\nsummary: About {title}.\n"
        f"sources: [{', '.join(sources)}]\nlast_updated: 2026-08-17\n---\n\n# {title}\n\n{body}"
    )


def write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content.encode() if isinstance(content, str) else content)


def read(memory, path):
    return (memory.root / path).read_text(encoding="utf-8")


def edit(memory, path, old, new):
    text = read(memory, path)
    assert old in text
    write(memory.root, {path: text.replace(old, new)})


def commit(memory, files):
    write(memory.root, files)
    git(memory, "add", "--all")
    git(memory, "commit", "--no-verify", "--message=By hand")


def wiki(memory):
    """The text of every page in the folder."""
    files = sorted(memory.root.glob("wiki/**/*.md"))
    return {f.relative_to(memory.root).as_posix(): f.read_text(encoding="utf-8") for f in files}


def errors(memory):
    return [str(found) for found in memory.lint() if found.severity == "error"]


def history(memory):
    """Every message and every version of every file that main has had."""
    return git(memory, "log", "--patch", "-m", "main")


def everything_stored(memory, home):
    """The bytes of every file in the memory and the home, and of every git object."""
    dump = ["git", "-C", memory.root, "cat-file", "--batch-all-objects", "--batch"]
    files = (file for folder in (memory.root, home) for file in folder.rglob("*") if file.is_file())
    return subprocess.check_output(dump) + b"".join(file.read_bytes() for file in files)


def lose_sources(memory):
    """From the folder and from git, as on another machine."""
    shutil.rmtree(memory.root / "sources")
    for ref in git(memory, "for-each-ref", "--format=%(refname)", "refs/captures").split():
        git(memory, "update-ref", "-d", ref)


def note(memory, text, **options):
    """Capture text in a window of its own, so that it is never a near-duplicate."""
    return memory.capture(text, **{"window": f"window {next(_windows)}"} | options).citation


def propose(memory, text, **options):
    """One capture and one built-in pass. Returns the proposal's id."""
    note(memory, text, **options)
    (proposal,) = memory.sync().proposals
    return proposal


def propose_pages(memory, *pages, **options):
    """Have an agent hand in these pages for all that is unread. Returns the proposal's id."""
    memory._save_hand_edits()
    agent = memory.agent_writer()
    return agent.propose(pages, batch=agent.fetch().id, **options).proposal


def propose_body(memory, title, body, *, source=None, summary=None):
    """Have an agent write a page. `{cite}` in the body stands for the new snapshot."""
    citation = note(memory, source or body.replace("{cite}", ""))
    text = body.replace("{cite}", f"`{citation}`")
    summary = f"About {title}." if summary is None else summary
    written = {"type": "topic", "title": title, "summary": summary, "body": text}
    return propose_pages(memory, written | ({} if "{cite}" in body else {"sources": [citation]}))


def bare_wiki(memory):
    """What was written on every page, without the views."""
    return {path: bare_text(text) for path, text in wiki(memory).items()}


def claims(memory, proposal=None):
    return [claim for found in memory.inbox(proposal) for claim in found.claims]


def stale_views(memory):
    """The files on main whose views differ from those that are computed from nothing."""
    main = memory._repo.tree(memory._repo.main)
    files = Overlay(dict(Bare(main)))
    update_views(files, {}, list(main))
    stale = [path for path in main if files.get(path) != main[path]]
    listed = main["index.md"].decode().split("\n")
    pages = pages_in(files)
    stale += [
        f"index.md: {path}"
        for path, found in pages.items()
        if index_line(path, found) not in listed
    ]
    return stale + (
        ["index.md"] if sum(line.startswith("- [[") for line in listed) != len(pages) else []
    )


def heed_ctrl_c():
    """A suite that runs in the background hands its children an ignored Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
