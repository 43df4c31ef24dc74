"""`mv` and `merge`. They are the owner's own acts, so they go straight to main."""

from dataclasses import dataclass

from minne_git.callbacks import Notify
from minne_git.errors import MinneError
from minne_git.formats.joining import dropped_keys
from minne_git.formats.pages import (
    MAX_TITLE,
    Changes,
    Page,
    Resolver,
    folder_of,
    is_page,
    read_page,
)
from minne_git.formats.slugs import free_slug, is_portable, page_slug
from minne_git.lint.guesses import Guesser
from minne_git.lint.layouts import Subject, new_errors
from minne_git.lint.moves import merge_pages, rename_page
from minne_git.lint.relinking import is_linkable
from minne_git.markdown.links import stem
from minne_git.repo.disk import source_files
from minne_git.repo.repository import Repository
from minne_git.repo.tree import Tree
from minne_git.repo.working import advance_main, hand_edits, obstacle, save_hand_edits
from minne_git.review.stack import open_stack
from minne_git.text.encoding import decode
from minne_git.text.folding import caseless
from minne_git.text.strings import one_line, printable


@dataclass(frozen=True)
class Moved:
    old_path: str
    path: str
    title: str
    repointed: tuple[str, ...]  # The other files whose links changed.
    commit: str


def move(repo: Repository, name: str, destination: str, title: str | None, notify: Notify) -> Moved:
    with repo.writing():
        tree = _current(repo, notify)
        old, page = _find(tree, name)
        new, title = _destination(old, page, _line(destination), title and _line(title))
        _require_free(tree, old, new)
        if (new, title) == (old, page.title):
            raise MinneError(f"{old} has that name already", hint="give another name")
        subject = (
            f"Rename {page.title} to {title}" if title != page.title else f"Move {old} to {new}"
        )
        return _land(repo, tree, rename_page(tree, old, new, title), subject, old, new)


def merge(repo: Repository, name: str, into: str, notify: Notify) -> Moved:
    with repo.writing():
        tree = _current(repo, notify)
        (source, page), (target, kept) = _find(tree, name), _find(tree, into)
        if source == target:
            raise MinneError(f"both names mean {source}", hint="name two pages")
        subject = f"Merge {page.title} into {kept.title}"
        moved = _land(repo, tree, merge_pages(tree, source, target), subject, source, target)
        for line in dropped_keys(decode(tree[source]), decode(tree[target])):
            notify(f"{target} keeps its own value instead of `{line}`.")
        return moved


def _current(repo: Repository, notify: Notify) -> Tree:
    if reason := obstacle(repo):
        raise MinneError(f"nothing was changed, because {reason}", hint="see `git status`")
    save_hand_edits(repo, notify)
    # Links in a file that could not be committed would be left behind.
    if left := hand_edits(repo):
        raise MinneError(f"{left[0]} is not committed", hint="commit it, then try again")
    return repo.tree(repo.main)


def _find(tree: Tree, name: str) -> tuple[str, Page]:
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


def _destination(old: str, page: Page, written: str, title: str | None) -> tuple[str, str]:
    """A path or a slug moves the file. Anything else is a title, and the file follows it."""
    if written.startswith("wiki/") or written.endswith(".md"):
        path = written if "/" in written else folder_of(old) + written
        path = path + stem(old) if path.endswith("/") else path
    elif written.isascii() and written == page_slug(written):
        path = folder_of(old) + written
    else:
        path, title = folder_of(old) + free_slug(written, ()), title or written
    title = page.title if title is None else title
    if not 0 < len(title) <= MAX_TITLE:
        raise MinneError(f"a title needs 1 to {MAX_TITLE} characters", hint="give another")
    path = path.removesuffix(".md") + ".md"
    if not is_page(path) or not is_linkable(path) or not all(map(is_portable, path.split("/"))):
        raise MinneError(f"{path!r} cannot be a page's path", hint="try one like wiki/new-name.md")
    return path, title


def _require_free(tree: Tree, old: str, new: str) -> None:
    # Links name files without their folder, so a name is taken wherever its file is.
    taken = (
        p
        for p in tree
        if p != old and p.endswith(".md") and caseless(stem(p)) == caseless(stem(new))
    )
    if other := next(
        (p for p in taken if stem(old) != stem(new) or caseless(p) == caseless(new)), None
    ):
        hint = f"`minne merge {stem(old)} {other}` joins the two" if is_page(other) else None
        raise MinneError(f"{other} has that name already", hint=hint or "give another name")


def _land(
    repo: Repository, tree: Tree, changes: Changes, subject: str, old: str, new: str
) -> Moved:
    after, sources = tree.with_changes(changes), source_files(repo.root)
    if errors := new_errors("wiki", Subject(tree, sources), Subject(after, sources), list(changes)):
        raise MinneError(
            "\n".join(
                ["nothing was changed, because it would bring lint errors:", *map(str, errors)]
            ),
            hint="give another name, or mend those lines first",
        )
    commit = repo.write_commit(after, [repo.main], f"{_line(subject)}\n", repo.owner())
    advance_main(repo, commit)
    with open_stack(repo) as stack:
        stack.restack()
    page = read_page(after[new])
    others = tuple(sorted(changes.keys() - {old, new}))
    return Moved(old, new, page.title if page else "", others, commit)


def _line(text: str) -> str:
    return printable(one_line(text))
