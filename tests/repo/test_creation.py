import pytest

from minne_git import Memory, MinneError
from minne_git.repo import repository
from tests.helpers import (
    CITATION,
    commit,
    errors,
    git,
    history,
    minne,
    note,
    page,
    propose,
    read,
    wiki,
    write,
)

SOURCE = (
    '---\ntype: source\napp: "Mail"\n---\n\n## Snapshot 1 — 14:00:00\n\n```text\nOld news.\n```\n'
    "\n## Snapshot 4 — 14:05:00\n\n```text\nThe kiln costs 900 to mend.\n```\n"
)
EXISTING = {
    "SCHEMA.md": b"My rules.\r\n",
    "wiki/kiln.md": page("Kiln").replace("\n", "\r\n").encode(),
    "sources/2026-08-17/1400-mail.md": SOURCE.encode(),
    "plan.png": b"\x89PNG\0",
}


def test_a_new_memory_is_clean_and_creating_it_again_changes_nothing(memory):
    refs = git(memory, "for-each-ref")

    Memory.create(memory.root)

    assert git(memory, "for-each-ref") == refs
    assert (memory.lint(), git(memory, "status", "--porcelain")) == ([], "")
    assert git(memory, "branch", "--show-current") == "main"


@pytest.mark.parametrize("branch", [None, "main", "master"])
def test_an_existing_folder_is_adopted_without_losing_a_byte(tmp_path, branch, caplog):
    write(tmp_path, EXISTING)
    if branch:
        git(tmp_path, "init", f"--initial-branch={branch}")
        git(tmp_path, "add", "--all")
        git(tmp_path, "commit", "--message=Mine")

    memory = Memory.create(tmp_path)

    assert {path: (tmp_path / path).read_bytes() for path in EXISTING} == EXISTING
    assert (git(memory, "status", "--porcelain"), git(memory, "ls-files", "sources")) == ("", "")
    assert ("in its history" in caplog.text) == bool(branch)
    assert git(memory, "branch", "--format=%(refname:short)") == (branch or "main")
    assert memory.sync().read == 1, f"{CITATION} is cited, so it has been read"
    memory.apply_all()
    assert "costs 900 to mend.” `sources/2026-08-17/1400-mail.md#4`" in wiki(memory)["wiki/kiln.md"]
    assert errors(memory) == []


def test_what_is_staged_before_the_first_commit_is_kept(tmp_path):
    git(tmp_path, "init")
    write(tmp_path, EXISTING | {"wiki/oven.md": page("Oven", "Only staged.")})
    git(tmp_path, "add", "--all")
    write(tmp_path, {"wiki/oven.md": page("Oven")})

    everything = history(Memory.create(tmp_path))

    assert ("Only staged." in everything, "Old news." in everything) == (True, False)


def test_a_held_lock_is_named(memory, monkeypatch):
    monkeypatch.setattr(repository, "_WRITE_PATIENCE", 0)

    with repository.Repository(memory.root).writing():
        done = minne(memory, "proposals", "list")

    assert done.exit_code == 1
    assert "holds this memory's lock\nnext: wait" in done.stderr


def test_a_deleted_root_page_is_seeded_again_with_every_page_listed(memory):
    commit(memory, {"wiki/kiln.md": page("Kiln")})
    (memory.root / "index.md").unlink()
    (memory.root / "SCHEMA.md").unlink()

    memory.sync()

    assert "- [[kiln|Kiln]] — About Kiln." in read(memory, "index.md")
    assert (errors(memory), git(memory, "status", "--porcelain")) == ([], "")


def test_the_loop_works_whatever_the_owners_git_settings_are(home, tmp_path):
    settings = (
        "[init]\ndefaultBranch=trunk\n[commit]\ngpgSign=true\ncleanup=strip\n[gpg]\nprogram=false\n"
        "[merge]\nff=false\nautoStash=true\nverifySignatures=true\n[user]\nuseConfigOnly=true\n"
        "[core]\nautocrlf=true\nsafecrlf=true\nexcludesFile=~/ignore\n[status]\nshowUntrackedFiles=no\n"
    )
    write(home, {".gitconfig": settings, "ignore": "*.md\n"})
    memory = Memory.create(tmp_path / "memory")
    write(memory.root, {"wiki/oven.md": page("Oven")})

    proposal = propose(memory, "Tuva Ekre now runs the kiln rota.")
    memory.apply(proposal)
    assert "wiki/tuva-ekre.md" in wiki(memory)
    memory.revert(proposal)

    assert git(memory, "ls-files", "wiki") == "wiki/oven.md"
    assert (home / ".gitconfig").read_text() == settings


def test_git_variables_from_another_repository_are_ignored(memory, tmp_path, monkeypatch):
    git(tmp_path, "init", "other")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other/.git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "other/.git/index"))

    memory.apply(propose(memory, "Tuva Ekre now runs the kiln rota."))

    assert "wiki/tuva-ekre.md" in wiki(memory)
    assert not (tmp_path / "other/.git/index").exists()


def test_a_memory_can_be_moved(memory, tmp_path):
    note(memory, "Tuva Ekre now runs the kiln rota.")
    moved = Memory.open(memory.root.rename(tmp_path / "with space"))

    moved.apply(*moved.sync().proposals)

    assert "wiki/tuva-ekre.md" in wiki(moved)


def test_a_mirror_restores_sources_and_proposals(memory, tmp_path):
    proposal = propose(memory, "Tuva Ekre now runs the kiln rota.")
    git(tmp_path, "clone", "--mirror", memory.root, "copy/.git")
    for step in ("config core.bare false", "remote remove origin", "checkout -f main"):
        git(tmp_path / "copy", *step.split())

    restored = Memory.create(tmp_path / "copy")
    restored.apply(proposal)

    assert (restored.lint(), restored.sync().read) == ([], 0)


def test_a_newer_format_is_refused(memory):
    write(memory.root, {"minne.yaml": "format: 2\n"})
    with pytest.raises(MinneError, match="has format 2"):
        Memory.open(memory.root)


def test_the_home_folder_is_refused(home):
    with pytest.raises(MinneError, match="too much else"):
        Memory.create(home)
