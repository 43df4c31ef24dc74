"""`lint --fix`: in a memory a proposal, and anywhere else the files themselves."""

from pathlib import Path

from minne_git import clock
from minne_git.admin.lint import folder_subject, ignored_files, repository_top
from minne_git.errors import MinneError
from minne_git.formats import log
from minne_git.formats.pages import LOG, Overlay, read_page
from minne_git.lint.layouts import LintTarget
from minne_git.lint.repairs import repair
from minne_git.proposals.record import Proposal
from minne_git.proposals.stack import open_stack
from minne_git.repo.disk import source_files
from minne_git.repo.repository import Repository
from minne_git.repo.shared_files import change_file


def propose_repairs(repo: Repository) -> Proposal | None:
    """Propose the safe repairs that no open proposal makes already."""
    with open_stack(repo) as stack:
        base = stack.restack()
        tree = repo.tree(base)
        subject = LintTarget(tree, source_files(repo.root))
        files = Overlay(tree, repair("wiki", subject, clock.now().date()))
        if not files.changes:
            return None
        if read_page(files.get(LOG)):
            message = f"Made safe repairs. {log.describe(tree, files, list(files.changes))}".strip()
            files.put_text(LOG, log.append_entry(files.text(LOG), clock.now(), "lint", message))
        return stack.propose_new(base, files.changes, "lint", "lint").view(repo)


def is_memory(root: Path, layout: str) -> bool:
    """Say whether the folder is a memory. Refuse a part of one, which would bypass review."""
    top = repository_top(root)
    if not top or not (top / ".git/minne").is_dir():
        return False
    if top != root.resolve() or layout != "wiki":
        raise MinneError(
            f"{top} is a memory, so its repairs are proposed for review",
            hint=f"run `minne lint --fix {top}`",
        )
    return True


def fix_folder(root: Path, layout: str) -> list[str]:
    """Repair the files in place, and return those that changed."""
    subject = folder_subject(root, layout)
    changes = repair(layout, subject, clock.now().date())
    ignored = ignored_files(root, subject) if changes and repository_top(root) else set()
    fixed = []
    for path, data in sorted(changes.items()):
        # A symbolic link may lead out of the folder, to a file that is not ours to change.
        if data is not None and path not in ignored and not (file := root / path).is_symlink():
            change_file(file, subject.files.get(path), data)
            fixed.append(path)
    return fixed
