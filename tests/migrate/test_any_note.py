"""Whatever a note holds, it passes lint, loses no word and shows nothing that it hid."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from minne_git.formats.pages import INDEX
from minne_git.lint.layouts import LintTarget, lint
from minne_git.migrate import claude, memzoi, minimem, typeme
from minne_git.migrate.original import ToolFolder
from minne_git.migrate.placement import Placement
from minne_git.pages.draft import Draft
from minne_git.search.sections import without_hidden_text
from minne_git.shipped import template

PIECES = (
    *(
        "\n",
        "\n",
        "\n\n",
        "\n\n",
        " W",
        " W",
        "\n# W",
        "\n## W",
        "\n## Notes\n",
        "\n- W",
        "\n    W",
    ),
    *(" <private>", " </private>", "\n```\n", "\n~~~~\n", "\n---\n", "\n<<<<<<< W\n", " \x1b"),
    *(" [[W]]", " ![[W.png]]", " [W](W.md)", " [[a]]", " [W](b.md)", " [[b#W|W]]", "\n[W]: W.md\n"),
    *(" `sources/W`", "\n**Why:** W", "\n**How to apply:** W", " **Why**: W", "\n**Why:**\n"),
    *("\n- Name: W", "\n| W | [[a|W]] |\n|---|---|\n", " <!-- W -->", " `", " [", " %%"),
)
FIELDS = (
    *("title: W", "title: a-b", "title: Index", 'title: "[[W]] <private>W</private>"', "type: W"),
    *("summary: '[[W]]'", "sources: W", 'rel: "[[W]]"', "x:\n  y: [W, {z: W}]", "expires: W"),
    *("description: W: `W` #W", "kind: W", "last_updated: W", "1 x: W", "moved_from: W"),
)
PLACES = (
    (minimem, "memory/{}.md", ""),
    (typeme, "profile.md", ""),
    (typeme, "stories/{}.md", ""),
    (memzoi, "records/{}.md", "lane: semantic"),
    (claude, "feedback_{}.md", ""),
    (claude, "user_{}.md", ""),
)
notes = st.tuples(
    st.lists(st.sampled_from(FIELDS), max_size=3, unique_by=lambda line: line.split(":")[0]),
    st.lists(st.sampled_from(PIECES), max_size=14),
)


def words(text):
    return set(re.findall(r"w\d+x", text.lower()))


@settings(max_examples=60)
@given(st.sampled_from(PLACES), st.lists(notes, min_size=1, max_size=3))
def test_any_note(tmp_path_factory, place, drawn):
    (tool, pattern, needed), folder = place, tmp_path_factory.mktemp("old").resolve()
    files = {name: template(name).encode() for name in (INDEX, "log.md", "profile.md", "SCHEMA.md")}
    numbers = iter(range(1000))
    # The third is a later version of the first.
    for name, (fields, pieces) in zip("aba", drawn, strict=False):
        block = "\n".join(filter(None, [needed, *fields])) * (pattern != "profile.md")
        text = (f"---\n{block}\n---\n" if block else "") + "W" + "".join(pieces)
        text = re.sub(r"W(?!hy)", lambda _: f"w{next(numbers)}x", text)
        (file := folder / pattern.format(name)).parent.mkdir(exist_ok=True)
        file.write_text(text)
        original = ToolFolder(tool.NAME, folder, lambda text: text)
        draft = Draft(files, [], has_source=bool, fetch=bool, earlier=list, declined=list)

        Placement(draft).move(original, list(tool.read(original)), {pattern.format(name)})

        files = {path: data for path, data in (files | draft.finish("bootstrap")).items() if data}
        assert [f for f in lint("wiki", LintTarget(files)) if f.severity == "error"] == []
        assert words(text) <= words(" ".join(data.decode() for data in files.values()))
        shown = words(" ".join(without_hidden_text(data.decode()) for data in files.values()))
        assert not shown & (words(text) - words(re.sub("(?s)<private>.*?(</private>|$)", "", text)))
