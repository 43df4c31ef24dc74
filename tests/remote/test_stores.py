import pytest

from minne_git import Memory
from minne_git.admin.clone import is_address
from tests.helpers import commit, minne, minne_json, page


def found(memory, query):
    return [hit.path for hit in memory.search(query, stores=["team"], keyword=True)]


def test_a_git_address_is_cloned_searched_and_pulled(memory, remote, tmp_path):
    commit(memory, {"wiki/kiln.md": page("Kiln", "It is hot.", sources=())})
    memory.push(str(remote))

    store = minne_json(tmp_path, "stores", "add", "team", remote.as_uri())

    assert store["path"] != str(memory.root)
    assert found(memory, "hot") == ["wiki/kiln.md"]
    commit(memory, {"wiki/glaze.md": page("Glaze", "It is blue.", sources=())})
    memory.push()
    assert found(memory, "blue") == []
    assert "wiki/glaze.md" in minne(tmp_path, "stores", "pull", "team").stdout
    assert found(memory, "blue") == ["wiki/glaze.md"]
    minne(tmp_path, "stores", "remove", "team")
    assert minne_json(tmp_path, "stores", "add", "team", remote.as_uri()) == store


def test_remote_clones_into_the_folder_that_is_named(memory, remote, tmp_path):
    memory.push(str(remote))
    minne(tmp_path, "stores", "add", "team", tmp_path / "copy", "--remote", remote)
    assert Memory.open(Memory.stores().get("team").path).root == (tmp_path / "copy").resolve()


@pytest.mark.parametrize(
    ("name", "cause"), [("team", "is empty"), ("../up", "store's name"), ("home", "is already")]
)
def test_a_refusal_leaves_no_store_and_no_folder(memory, remote, home, name, cause):
    Memory.stores().add("home", memory.root)

    done = minne(memory, "stores", "add", name, remote)

    assert (done.exit_code, cause in done.stderr) == (1, True)
    assert (len(Memory.stores().all()), list(home.rglob(".git"))) == (1, [])


def test_what_is_taken_for_an_address():
    addresses = ["git@example.org:a/b.git", "https://example.org/b", "nas:memory"]
    folders = ["~/Work/Minne", r"C:\Minne", "./a:b", "minne.git"]
    assert list(filter(is_address, addresses + folders)) == addresses
