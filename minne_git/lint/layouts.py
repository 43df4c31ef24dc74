"""Linting a tree, or a change to one, in any layout. The hook and approval both come here."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from minne_git.formats.pages import POLICY_FILE, Files, is_titled, read_page
from minne_git.lint.citations import HasSource, edited_snapshots
from minne_git.lint.files import text_of
from minne_git.lint.findings import Finding, introduced
from minne_git.lint.links import Exists, exists_above
from minne_git.lint.policy import Policy, read_policy
from minne_git.markdown import frontmatter
from minne_git.text.folding import caseless

LAYOUTS = ("wiki", "vault", "entries", "okf")
# Where a layout's files are in a project. Without such a folder, they are at the top.
HOMES = {"entries": (".claude/memory/", "entries/"), "okf": (".memzoi/",)}
# Warnings that an edit to one page can bring about in another.
_FAR_REACHING = ("orphan", "broken_anchor", "index_stale")
_FEW = 50  # For more changed files than this, linting everything is as quick.


class LintTarget(NamedTuple):
    """Files to lint, and what lies around them."""

    files: Files
    has_source: HasSource = lambda path: None
    exists: Exists = exists_above
    inherited: Policy = Policy()  # The repository's, for a folder that has none.

    @property
    def policy(self) -> Policy:
        return read_policy(self.files[POLICY_FILE]) if POLICY_FILE in self.files else self.inherited


def lint(layout: str, subject: LintTarget) -> list[Finding]:
    return subject.policy.apply(_check(layout, subject))


def new_errors(
    layout: str, old: LintTarget, new: LintTarget, changed: Sequence[str]
) -> list[Finding]:
    """Return the errors that a change introduces anywhere. The new policy judges both sides."""
    policy, before, after = new.policy, old.files, new.files
    if layout == "secrets":
        from minne_git.lint.secrets import check_secrets

        known = (before[path] for path in changed if path in before)
        found = check_secrets(after, (path for path in changed if path in after), known)
        return introduced([], policy.apply(found))
    only = _suspects(layout, before, after, changed, policy)
    findings = _check(layout, new, only)
    for path in changed if layout == "wiki" else ():
        if path.startswith("sources/") and path in before and path in after:
            findings += edited_snapshots(path, before[path], after[path])
    if not (errors := introduced([], policy.apply(findings))):
        return []
    removed = {path for path in changed if path not in after}
    return introduced(_check(layout, old, only), errors, removed=removed)


def home_of(layout: str, paths: Iterable[str]) -> str:
    listed = list(paths)
    homes = HOMES.get(layout, ())
    return next((home for home in homes if any(path.startswith(home) for path in listed)), "")


def _check(layout: str, subject: LintTarget, only: list[str] | None = None) -> list[Finding]:
    # Each layout is imported when it is used: the hook has no time for the others.
    files, problems = subject.files, list(subject.policy.problems)
    only = only and [path for path in dict.fromkeys(only) if path in files]
    if layout == "wiki":
        from minne_git.lint.wiki import check_wiki

        return problems + check_wiki(files, subject.has_source, subject.exists, only)
    if layout == "vault":
        from minne_git.lint.vault import check_vault

        return problems + check_vault(files, subject.exists, only)
    if layout == "entries":
        from minne_git.lint.entries import check_folder

        return problems + check_folder(files, home_of(layout, files))
    if layout == "okf":
        from minne_git.lint.okf import check_okf

        return problems + check_okf(files, home_of(layout, files))
    from minne_git.lint.secrets import check_secrets

    return [*problems, *check_secrets(files, files)]


def _suspects(
    layout: str, before: Files, after: Files, changed: Sequence[str], policy: Policy
) -> list[str] | None:
    """Return the files that can have a new error, or None if any can."""
    if len(changed) > _FEW or any(map(policy.is_error, _FAR_REACHING)):
        return None
    if not all(path in after for path in changed):
        return None
    if layout != "wiki":
        return list(changed)
    # Other pages can link to a title, or cite a source.
    retitled = (_title(before, p) != _title(after, p) for p in changed if p in before)
    if any(path.startswith("sources/") for path in changed) or any(retitled):
        return None
    return [
        *changed,
        *_pages_with_like_titles(after, (path for path in changed if path not in before)),
    ]


def _pages_with_like_titles(files: Files, added: Iterable[str]) -> Iterator[str]:
    """Yield every page that has the title of a new one, and a few that nearly do."""
    # Quoting changes a title's signs, but not its words.
    titles = [_title(files, path) for path in added if is_titled(path)]
    wanted = [re.findall(r"\w+", caseless(title)) for title in titles if title]
    for path in filter(is_titled, files) if wanted else ():
        block = frontmatter.split(text_of(files[path]))[0]
        line = caseless(block.partition("\ntitle:")[2].partition("\n")[0])
        if any(all(word in line for word in words) for words in wanted):
            yield path


def _title(files: Files, path: str) -> str:
    page = read_page(files[path]) if path.endswith(".md") else None
    return page.title if page else ""
