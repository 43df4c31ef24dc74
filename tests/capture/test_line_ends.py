import pytest

from minne_git import Memory
from tests.capture.support import texts
from tests.fuzz import samples
from tests.helpers import write

FILES = {
    "mail.mbox": samples.MBOX,
    "Inbox": samples.MBOX,
    "mail.eml": samples.MAIL,
    "claude.jsonl": samples.CLAUDE,
    "codex.jsonl": samples.CODEX,
}


@pytest.mark.parametrize("name", FILES)
def test_lines_that_end_in_cr_read_like_clean_ones(memory, tmp_path, name):
    clean = Memory.create(tmp_path / "clean")
    write(tmp_path, {f"lf/{name}": FILES[name], f"cr/{name}": FILES[name].replace("\n", "\r")})

    results = clean.import_paths(tmp_path / "lf"), memory.import_paths(tmp_path / "cr")

    assert [(result.captured, result.problems) for result in results] == [(1, [])] * 2
    assert texts(memory) == texts(clean)


def test_such_a_file_is_read_on_from_where_it_was_left(memory, tmp_path):
    more = samples.MBOX + samples.MBOX.replace("It is hot", "It is cold")
    for content in (samples.MBOX, more):
        write(tmp_path, {"mail.mbox": content.replace("\n", "\r")})
        assert memory.import_paths(tmp_path / "mail.mbox").captured == 1
