"""Linting a folder as it is on disk. It needs no memory, and no git."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.formats.citations import day_of, is_source
from minne_git.formats.pages import POLICY_FILE
from minne_git.formats.version import refuse_newer
from minne_git.lint.citations import edited_snapshots
from minne_git.lint.findings import Finding
from minne_git.lint.layouts import HOMES, Subject, lint
from minne_git.lint.policy import Policy, read_policy
from minne_git.repo.disk import Folder, source_files


def lint_folder(root: Path, layout: str = "wiki") -> list[Finding]:
    subject, top = folder_subject(root, layout), repository_top(root)
    findings = lint(layout, subject)
    # Without git, or in a repository that it refuses to read, the files are all there is to judge.
    with suppress(MinneError):
        if top and layout == "wiki" and (root / "sources").is_dir():
            findings = subject.policy.apply([*findings, *_edited_sources(root)])
        elif top and layout != "wiki" and findings:
            ignored = ignored_files(root, subject)
            findings = [found for found in findings if found.path not in ignored]
    return findings


def folder_subject(root: Path, layout: str) -> Subject:
    if not root.is_dir():
        hint = "name a wiki's folder, or run `minne init`" if layout == "wiki" else "name a folder"
        raise MinneError(f"{root} is not a folder", hint=hint)
    refuse_newer(root / POLICY_FILE)
    top = repository_top(root)
    home = next((home for home in HOMES.get(layout, ()) if (root / home).is_dir()), "")
    files = Folder(root, within=home, skipped="sources" if layout == "wiki" else "")

    def exists(path: str) -> bool:
        place = os.path.normpath(
            f"{top or root}{path}" if path[0] == "/" else root.resolve() / path
        )
        # What is outside the repository may be there on one machine only.
        return os.path.lexists(place) or (top is not None and not Path(place).is_relative_to(top))

    return Subject(files, source_files(root), exists, _nearest_policy(root.resolve(), top))


def repository_top(folder: Path) -> Path | None:
    here = folder.resolve()
    return next((place for place in (here, *here.parents) if (place / ".git").exists()), None)


def ignored_files(root: Path, subject: Subject) -> set[str]:
    """What git ignores is not the repository's, unless that is all there is."""
    from minne_git.repo.staged import Checkout

    checkout = Checkout(str(root))
    prefix = prefix_of(root, checkout.top)
    ignored = {path.removeprefix(prefix) for path in checkout.ignored(prefix)}
    return set() if ignored.issuperset(subject.files) else ignored


def prefix_of(folder: Path, top: str | Path) -> str:
    return "".join(f"{part}/" for part in folder.resolve().relative_to(top).parts)


def _nearest_policy(root: Path, top: Path | None) -> Policy:
    for place in filter(None, (root, top)):
        if (place / POLICY_FILE).is_file():
            return read_policy((place / POLICY_FILE).read_bytes(), prefix_of(root, place))
    return Policy()


def _edited_sources(root: Path) -> Iterator[Finding]:
    """Compares each source file with its day's capture refs, or else with the last commit."""
    from minne_git.repo.staged import Checkout

    checkout, read = Checkout(str(root)), source_files(root)
    refs: dict[str, list[str]] = {}
    for ref in checkout.git("for-each-ref", "--format=%(refname)", "refs/captures").split():
        refs.setdefault(ref.rpartition("/")[2], []).append(ref)
    paths = sorted(filter(is_source, Folder(root, within="sources/")))
    names = {f"{ref}:./{p}": p for p in paths for ref in refs.get(day_of(p), ["HEAD"])}
    checkout.fetch(names)
    for name, path in names.items():
        if (old := checkout.read(name)) and (new := read(path)) is not None:
            yield from edited_snapshots(path, old, new)
