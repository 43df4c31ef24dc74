"""Changing main at the owner's word. That needs no proposal, but passes lint as one would."""

from minne_git.errors import MinneError
from minne_git.formats.index import update_index
from minne_git.formats.pages import Changes, Files, Overlay, Page, Resolver, is_page, read_page
from minne_git.lint.layouts import LintTarget, new_errors
from minne_git.lint.links import Guesser
from minne_git.notices import Notify
from minne_git.pages.refresh import update_views
from minne_git.proposals.main_views import save_edits_and_views
from minne_git.proposals.messages import VIEWS
from minne_git.proposals.stack import open_stack
from minne_git.repo.admission import admitted_changes, text_filter
from minne_git.repo.disk import source_files
from minne_git.repo.hand_edits import advance_main, hand_edits, why_cannot_commit
from minne_git.repo.repository import Repository
from minne_git.repo.tree import Tree
from minne_git.text.strings import one_line, printable


def main_with_edits_saved(repo: Repository, notify: Notify) -> Tree:
    if reason := why_cannot_commit(repo):
        raise MinneError(f"nothing was changed, because {reason}", hint="see `git status`")
    save_edits_and_views(repo, notify)
    # Links in a file that could not be committed would be left behind.
    if left := hand_edits(repo):
        raise MinneError(f"{left[0]} is not committed", hint="commit it, then try again")
    return repo.tree(repo.main)


def find_subject(tree: Files, name: str) -> tuple[str, Page]:
    resolver, guesser = Resolver(tree), Guesser(tree)
    if len(candidates := resolver.candidates(name)) > 1:
        raise MinneError(f"`{name}` could be {' or '.join(candidates)}", hint="give the whole path")
    path = (name and resolver.find(name)) or guesser.sure(name, "")
    if not path:
        guess = guesser.likely(name, "")
        hint = f"did you mean {guess}?" if guess else "give a page's title, file name or path"
        raise MinneError(f"there is no page `{name}`", hint=hint)
    if not is_page(path):
        raise MinneError(f"{path} is not a wiki page", hint="name a page under wiki/")
    page = read_page(tree[path])
    if not page or not page.title:
        raise MinneError(f"{path} has no title that can be read", hint="see `minne lint`")
    return path, page


def commit_to_main(
    repo: Repository,
    tree: Tree,
    changes: Changes,
    subject: str,
    *,
    moved: tuple[str, str] | None = None,
) -> tuple[str, Changes]:
    """Commit changes with the views that follow. Return the commit and all that it changed.

    `moved` is a page's old and new path, if it has kept its place in the index.
    """
    files = Overlay(tree, changes)
    update_views(files, tree, list(changes))
    old, new = moved or ("", "")
    listed = Overlay(tree, {new: tree.get(new) or changes[new]} if moved else {})
    update_index(files, listed, [path for path in files.changes if path != old], None)
    if admitted_changes(repo, tree, files.changes) != files.changes:
        raise MinneError(
            "nothing was changed, because that would bring back words that you had Minne forget",
            hint="choose others, or let them in again with `minne forget --allow --text -`",
        )
    after, sources = tree.with_changes(files.changes), source_files(repo.root)
    targets = LintTarget(tree, sources), LintTarget(after, sources)
    if errors := new_errors("wiki", *targets, list(files.changes)):
        headline = "nothing was changed, because it would bring lint errors:"
        hint = "give another name, or mend those lines first"
        raise MinneError("\n".join([headline, *map(str, errors)]), hint=hint)
    message = f"{text_filter(repo)(printable(one_line(subject)))}\n\n{VIEWS}: updated\n"
    commit = repo.write_commit(after, [repo.main], message, repo.owner())
    advance_main(repo, commit)
    with open_stack(repo) as stack:
        stack.restack()
    return commit, files.changes
