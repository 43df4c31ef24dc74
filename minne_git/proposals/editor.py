"""Editing a proposal by hand: its pages as one text, with no conflict marker in it."""

import re
from collections.abc import Sequence

from minne_git.errors import MinneError
from minne_git.formats.claims import following_rewordings
from minne_git.formats.entries import ARCHIVE, is_entry
from minne_git.formats.merge import merge_file
from minne_git.formats.pages import Files, Overlay, read_page
from minne_git.formats.views import Bare
from minne_git.markdown import frontmatter
from minne_git.proposals.changes import digest
from minne_git.proposals.inbox import Seen
from minne_git.proposals.provenance import lines_added, require_no_secret
from minne_git.proposals.record import Record, changed_pages
from minne_git.proposals.replay import Conflict, carry_days, mend_links
from minne_git.proposals.selection import with_root_pages, with_sources
from minne_git.proposals.stack import Stack
from minne_git.repo.admission import admitted_tree
from minne_git.repo.tree import Tree
from minne_git.text.encoding import decode, encode, unix_lines
from minne_git.text.strings import listing

_HELP = """\
<!-- minne: These are the pages as proposal {id} would leave them (version {version}). -->
<!-- minne: They were taken from tree {tree}. -->
<!-- minne: Change what you like. Empty a page to leave it out. Lines like this one are ignored. -->
"""
_NOTE = re.compile(r"^<!-- minne: .*\n?", re.MULTILINE)
_PAGE = re.compile(r"^<!-- minne page: (.+) -->\n", re.MULTILINE)


def editable(stack: Stack, record: Record, pages: Sequence[str]) -> str:
    """Return a proposal's pages as one text. A conflict shows as main's line, with a note."""
    stack.restack()
    below = stack.repo.tree(stack.beneath(record))
    replayed = stack.replay(record, below)
    conflicted = [conflict.path for conflict in replayed.conflicts]
    paths = list(dict.fromkeys([*conflicted, *changed_pages(below, replayed.tree)]))
    if unknown := [page for page in pages if page not in paths]:
        raise MinneError(
            f"proposal {record.id} does not change {unknown[0]}",
            hint=f"choose from {listing(paths, 6)}",
        )
    version = digest(*record.trees(stack.repo))
    parts = [_HELP.format(id=record.id, version=version, tree=replayed.tree.id)]
    for path in (path for path in paths if not pages or path in pages or path in conflicted):
        if _is_editable(path, replayed.tree):
            notes = (_note(conflict) for conflict in replayed.conflicts if conflict.path == path)
            text = decode(Bare(replayed.tree)[path]).removesuffix("\n")
            parts.append(f"<!-- minne page: {path} -->\n{''.join(notes)}{text}\n")
    return "".join(parts)


def save_edited(stack: Stack, record: Record, edited: str) -> None:
    repo = stack.repo
    version = re.search(r"<!-- minne: .*\(version (\w+)\)", edited)
    if version and version[1] != digest(*record.trees(repo)):
        raise MinneError(f"proposal {record.id} changed while you edited it", hint="edit it again")
    stack.restack()
    base = stack.beneath(record)
    before = repo.tree(base)
    replayed = stack.replay(record, before).tree
    proposed = Bare(replayed)
    taken_from = re.search(r"<!-- minne: .* from tree ([0-9a-f]{40})", edited)
    shown = Bare(repo.tree(taken_from[1])) if taken_from and repo.has(taken_from[1]) else proposed
    result = Overlay(before, {path: proposed.get(path) for path in changed_pages(before, replayed)})
    _, *pieces = _PAGE.split(_NOTE.sub("", unix_lines(edited).removesuffix("\n") + "\n"))
    if not pieces:
        raise MinneError(
            "the edited text has no `<!-- minne page: … -->` line left",
            hint=f"keep those lines, or run `minne proposals reject {record.id}`",
        )
    for path, text in zip(pieces[::2], pieces[1::2], strict=True):
        merged = _with_later_changes(path, text, shown, proposed)
        result.put(path, _edited_page(path, merged, before, proposed))
    mend_links(result, proposed)
    carry_days(result, proposed, pieces[::2])
    tree = admitted_tree(repo, before, with_root_pages(record, before, result))
    record.edited += lines_added(replayed, tree)
    stack.commit(record, base, tree)
    Seen(repo).forget(record)
    stack.restack()


def _with_later_changes(path: str, text: str, shown: Files, proposed: Files) -> str:
    """Add to an edited page what has changed on main since the editor was opened."""
    was, now = shown.get(path), proposed.get(path)
    if was == now or not (was and now and text.strip()):
        return text
    merged, clashes = merge_file(path, was, now, encode(text, like=now))
    if clashes or not merged:
        raise MinneError(
            f"{path} changed in the same lines while you edited it", hint="edit it again"
        )
    return decode(merged)


def _is_editable(path: str, files: Files) -> bool:
    # Emptying an entry on its way to the archive would delete it.
    return read_page(files.get(path)) is not None and not path.startswith(ARCHIVE)


def _edited_page(path: str, text: str, before: Tree, proposed: Files) -> bytes | None:
    if not _is_editable(path, proposed):
        raise MinneError(
            f"{path} is not a page of this proposal", hint="leave the page lines as they are"
        )
    if not text.strip():
        return before.get(path)
    was = decode(proposed[path])
    old_lines = set(was.split("\n"))
    require_no_secret("\n".join(line for line in text.split("\n") if line not in old_lines))
    if not is_entry(path) and read_page(text.encode()) and text.rstrip("\n") != was.rstrip("\n"):
        old = decode(Bare(before)[path]) if read_page(before.get(path)) else None
        block, body = frontmatter.split(text)
        text = with_sources(old, block + following_rewordings(frontmatter.body(was), body), was)
    return encode(text, like=proposed[path])


def _note(conflict: Conflict) -> str:
    clash = conflict.clash
    wanted = f"to write: {clash.theirs}" if clash.theirs else "to remove it"
    now = f'The page now says "{clash.ours}"' if clash.ours else f'The page has lost "{clash.base}"'
    return f"<!-- minne: {now}. The proposal wanted {wanted} -->".replace("\n", " ") + "\n"
