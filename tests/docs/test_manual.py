"""The manual's commands are run, page by page, in a home that has the files they name."""

import re
import shlex
import shutil
import zipfile

import click
import pytest
from click.testing import CliRunner

from minne_git import Memory
from minne_git.cli.main import cli
from scripts.reference import ROOT, reference
from tests.helpers import commit, git, page, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ADDRESS = "git@example.org:ada/memory.git"
# These serve until stopped, or need a terminal, a model or a plugin. Their own tests run them.
ONLY_PARSED = re.compile(r"minne (web|review|ask|mcp|service|watch\s*(#|$)|import done\.txt)")
MAIL = (
    "From: Ines <ines@example.org>\nDate: 17 Aug 2026 14:%02d +0200\nSubject: Rent\n\nIt is %d.\n"
)
FILES = {
    "inbox.mbox": "".join(f"From a Mon Aug 17 12:00:00 2026\n{MAIL % (n, n)}\n" for n in range(3)),
    "message.txt": MAIL % (0, 900),
    "mine.txt": "Friday works for me.\n",
    "memories/MEMORY.md": "# Kiln\n\nIt is fired on Mondays.\n",
    "memories/memory/2026-03-02.md": "We decided to order more glaze.\n",
    ".config/Typeme/profile.md": "# Profile\n\n- Tone: direct\n",
    ".config/Typeme/stories/checkout.md": "# Checkout\n\n## Background\n\nIt loops.\n",
    "src/shop/.memzoi/records/a.md": "---\ntype: fact\ntitle: Cents\n---\n\nPrices are in cents.\n",
    ".claude/projects/shop/memory/MEMORY.md": "- [Tea](tea.md) — drinks\n",
    ".claude/projects/shop/memory/tea.md": "---\nname: Tea\ntype: user\n---\n\nAda drinks tea.\n",
}


def shell_lines(text):
    blocks = re.findall(r"(?ms)^ *```sh\n(.*?)^ *```", text)
    lines = (line.strip() for block in blocks for line in block.split("\n"))
    return [line for line in lines if re.match(r"(\w+ \| )?minne ", line)]


def words_of(line):
    """The arguments, and the file that is piped in."""
    words = shlex.split(re.split(r"\s+(?:#|\(| [a-z])", line)[0].partition("minne ")[2])
    return (words[:-2], words[-1]) if words[-2:-1] == ["<"] else (words, None)


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    return tmp_path_factory.mktemp("furnished")


@pytest.fixture
def lived_in(home, furnished, monkeypatch):
    if not any(furnished.iterdir()):
        furnish(furnished)
    shutil.copytree(furnished, home, dirs_exist_ok=True)
    git(home, "config", "--global", f"url.{home}/remote.git.insteadOf", ADDRESS)
    monkeypatch.chdir(home)
    return Memory.open()


def furnish(folder):
    write(folder, FILES)
    shutil.copytree(ROOT / "demo", folder / "notes")
    with zipfile.ZipFile(folder / "slack-export.zip", "w") as export:
        export.writestr("channels.json", '[{"name": "crew"}]')
        export.writestr("users.json", "[]")
        export.writestr("crew/2026-03-02.json", '[{"ts": "1772445600", "user": "a", "text": "Hi"}]')
    git(folder, "init", "--bare", "remote.git")
    git(folder, "init", "src/kiln")
    git(folder / "src/kiln", "commit", "--allow-empty", "--message=Mend the door")
    Memory.create(folder / "Work/Minne")
    memory = Memory.create(folder / "Minne")
    memory.import_paths(folder / "inbox.mbox")
    memory.capture("We decided to fire the kiln on Mondays.")
    titles = {"ines-okafor": "Ines Okafor", "ingrid-berg": "Ingrid Berg", "i-berg": "I. Berg"}
    titles |= {"kiln": "Kiln", "roof-repair": "Roof repair"}
    commit(memory, {f"wiki/{n}.md": page(t, "See [[roof-repair]].\n") for n, t in titles.items()})


@pytest.mark.parametrize(
    "doc", [doc for doc in PAGES if shell_lines(doc.read_text("utf-8"))], ids=lambda doc: doc.name
)
@pytest.mark.posix
def test_the_commands_on_a_page_work(doc, lived_in, home):
    for line in shell_lines(doc.read_text("utf-8")):
        if ONLY_PARSED.match(line):
            continue
        words, piped = words_of(line)
        words = [lived_in.proposals()[-1].id if word == "ID" else word for word in words]
        words = [word.replace("~", str(home)) for word in words]
        words += {"forget": ["--yes"], "clone": ["elsewhere"]}.get(words[0], [])
        text = (home / piped).read_text() if piped else "Some piped text"
        done = CliRunner().invoke(cli, words, input=text, catch_exceptions=False)
        assert done.exit_code == ("exit status 1" in line), (line, done.output)


def test_every_example_in_the_manual_and_the_help_parses():
    examples = re.findall(r"(?m)^(?:\w+ \| )?minne .*", reference())
    for line in (*examples, *(line for d in PAGES for line in shell_lines(d.read_text("utf-8")))):
        command, words = cli, words_of(line.partition(" > ")[0])[0]
        while isinstance(command, click.Group) and words and words[0][0] != "-":
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        command.make_parser(click.Context(command)).parse_args(words)


def test_the_command_reference_is_current():
    """scripts/reference.py writes it."""
    assert (ROOT / "docs/commands.md").read_text("utf-8") == reference()


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(file):
        headings = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8"))
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for doc in PAGES:
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", doc.read_text("utf-8"))
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = doc.parent / path if path else doc
            assert target.exists(), (doc.name, path)
            assert not anchor or anchor in anchors(target), (doc.name, path, anchor)


@pytest.mark.posix
def test_the_tutorial_shows_real_output(home, monkeypatch):
    monkeypatch.chdir(ROOT)
    tutorial = (ROOT / "docs/tutorial.md").read_text("utf-8")
    sessions = "".join(re.findall(r"(?ms)^```console\n(.*?)^```", tutorial))
    steps = re.findall(r"(?ms)^\$ minne (.*?)\n(.*?)(?=^\$ |\Z)", sessions)
    assert len(steps) > 10

    for command, shown in steps:
        done = CliRunner().invoke(cli, shlex.split(command), catch_exceptions=False)
        parts = (re.escape(" ".join(part.split())) for part in shown.split("…"))
        assert re.search(".*".join(parts), " ".join(done.output.split())), (command, done.output)
        if command.startswith("import"):  # The reader reviews in a terminal here.
            Memory.open().sync(drain=True)
            Memory.open().apply_all()
