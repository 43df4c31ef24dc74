"""A save that lands at the worst moment of Minne's own write."""

import pytest

from minne_git.admin import repair
from minne_git.repo import shared_files
from minne_git.repo.shared_files import FileChanged, change_file, content_of, edit_file


def save_by_renaming(file):
    (draft := file.with_name("draft")).write_bytes(b"saved")
    draft.replace(file)


@pytest.mark.parametrize("save", [save_by_renaming, lambda file: file.write_bytes(b"saved")])
@pytest.mark.parametrize(("was", "data"), [(b"old", b"new"), (b"old", None), (None, b"new")])
def test_a_save_just_after_the_comparison_survives(tmp_path, monkeypatch, save, was, data):
    file, saves = tmp_path / "page.md", [save]
    change_file(file, None, was)

    def read_and_then_save(path):
        found = content_of(path)
        while saves:
            saves.pop()(file)
        return found

    monkeypatch.setattr(shared_files, "content_of", read_and_then_save)
    with pytest.raises(FileChanged):
        change_file(file, was, data)

    assert {f.name: f.read_bytes() for f in tmp_path.iterdir()} == {"page.md": b"saved"}


@pytest.mark.posix
def test_a_write_to_the_file_that_was_swapped_out_survives(tmp_path, monkeypatch):
    (file := tmp_path / "page.md").write_bytes(b"old")

    with file.open("ab", buffering=0) as opened, monkeypatch.context() as patch:
        patch.setattr(shared_files.time, "sleep", lambda seconds: opened.write(b", saved"))
        with pytest.raises(FileChanged):
            change_file(file, b"old", b"new")

    assert file.read_bytes() == b"old, saved"


@pytest.mark.posix
@pytest.mark.parametrize("can_swap", [True, False])
def test_an_edit_starts_again_from_what_was_saved(tmp_path, monkeypatch, can_swap):
    (file := tmp_path / "page.md").write_bytes(b"old")
    file.chmod(0o640)
    if not can_swap:
        monkeypatch.setattr(shared_files, "_swap", lambda *files: False)

    def shout(data):
        if data == b"old":
            file.write_bytes(b"saved")
        return data.upper()

    assert edit_file(file, shout)
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"SAVED", 0o640)


def test_a_repair_leaves_a_page_that_was_saved_since_it_was_read(tmp_path, monkeypatch):
    (tmp_path / "kiln-rota.md").write_text("The rota.\n")
    (file := tmp_path / "a.md").write_text("See [[Kiln Rota]].\n")
    work_out = repair.repair

    def slowly(*arguments):
        changes = work_out(*arguments)
        file.write_text("Saved.\n")
        return changes

    monkeypatch.setattr(repair, "repair", slowly)
    with pytest.raises(FileChanged):
        repair.fix_folder(tmp_path, "vault")

    assert file.read_text() == "Saved.\n"
