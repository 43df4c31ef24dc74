"""A catalog that no longer says what the entries say."""

from collections.abc import Iterator

from minne_git.formats.catalog import update_catalog
from minne_git.formats.entries import CATALOG
from minne_git.formats.overlay import Overlay
from minne_git.formats.pages import Files
from minne_git.lint.findings import Finding, finding


def check_catalog(files: Files) -> Iterator[Finding]:
    update_catalog(fresh := Overlay(files))
    if fresh.changes:
        message = "the entries were edited since it was generated; `minne lint --fix` does it again"
        yield finding("catalog_stale", CATALOG, None, message)
