"""The entries' files as they are in the folder, committed or not."""

from contextlib import suppress
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.formats.entries import ARCHIVE, FOLDER, is_entry
from minne_git.search.freshness import is_inside, read_file


def entry_files(root: Path) -> dict[str, bytes]:
    """One that cannot be read is empty."""
    files = {}
    for folder in (FOLDER, ARCHIVE):
        for file in (root / folder).glob("*.md") if is_inside(root, folder) else ():
            path = folder + file.name
            if (
                is_entry(path)
                and file.is_file()
                and (not file.is_symlink() or is_inside(root, path))
            ):
                files[path] = b""
                with suppress(OSError, MinneError):
                    files[path] = read_file(file)
    return files
