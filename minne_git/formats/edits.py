"""A change to a page's body as separate edits, and the words that one edit changes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Literal

from minne_git.formats.citations import INLINE, without_citations
from minne_git.formats.merge_body import insert_near_siblings, key_of, pair_blocks
from minne_git.formats.views import line_key
from minne_git.markdown.document import Block, parse_lines, render
from minne_git.markdown.links import find_links, rewrite_links

Run = tuple[Literal["same", "removed", "added"], str]

_MAX_WORDS = 2000


@dataclass(frozen=True)
class Edit:
    """One list item, paragraph or line: added (no `old`), removed (no `new`) or reworded."""

    section: tuple[str, ...]
    old: str | None
    new: str | None
    line: int  # In the new body, or in the old one for a removal.


# Returns the text that should stand in the edit's place: its `new`, its `old` or something else.
Choose = Callable[[Edit], str | None]


def edits_between(old: str, new: str) -> list[Edit]:
    found: list[Edit] = []

    def record(edit: Edit) -> str | None:
        found.append(edit)
        return edit.new

    rebuild(old, new, record)
    return found


def rebuild(old: str, new: str, choose: Choose) -> str:
    """Return the new body with each edit as `choose` wants it. Emptied new headings go."""
    return render(_rebuild(_outline(old), _outline(new), (), choose))


def _rebuild(old: Block, new: Block, section: tuple[str, ...], choose: Choose) -> Block:
    pairs = pair_blocks(old.children, new.children)
    was = {node: earlier for earlier, node in pairs.items()}
    result = replace(new, children=[])
    anchors: dict[Block, Block] = {}
    for node in new.children:
        if built := _one(was.get(node), node, section, choose):
            result.children.append(built)
            if node in was:
                anchors[was[node]] = built
    for position, node in enumerate(old.children):
        if node not in pairs and (built := _one(node, None, section, choose)):
            insert_near_siblings(result, built, old.children, position, anchors)
            anchors[node] = built
    return result


def _one(
    old: Block | None, new: Block | None, section: tuple[str, ...], choose: Choose
) -> Block | None:
    node = new or old
    assert node
    inside = (*section, node.content) if node.level > 1 else section
    if old and new:
        if key_of(old) != key_of(new):
            text = choose(Edit(section, old.text, new.text, new.line))
            if text is None:
                return None
            new = replace(new, text=text)
        return _rebuild(old, new, inside, choose) if old.children or new.children else new
    if node.level and (node.children or node.level == 1):
        empty = replace(node, children=[])
        built = _rebuild(old or empty, new or empty, inside, choose)
        return built if built.children or (new and node.level == 1) else None
    whole = render(Block("root", "", children=[replace(node, follows=None)])).strip("\n")
    text = choose(Edit(section, whole if old else None, whole if new else None, node.line))
    if text == whole:
        return node
    return None if text is None else replace(node, text=text, children=[])


@lru_cache(maxsize=256)
def _outline(body: str) -> Block:
    """Return the body's tree, which is shared and must not be changed."""
    root = parse_lines(body)
    for parent in [root, *root.walk()]:
        _join_wrapped_lines(parent)
    return root


def _join_wrapped_lines(parent: Block) -> None:
    """Join the lines of a paragraph up to its citation, since they are one claim."""
    joined: list[Block] = []
    for node in parent.children:
        last = joined[-1] if joined else parent
        is_open = last.kind == "paragraph" or (
            last.kind == "item" and not (joined and last.children)
        )
        is_row = node.text.lstrip().startswith("|")
        if (
            is_open
            and node.kind == "paragraph"
            and not (node.gap or is_row or INLINE.search(last.text))
        ):
            last.text += "\n" + node.text
        else:
            joined.append(node)
    parent.children = joined


def word_diff(old: str, new: str) -> list[Run]:
    before, after = (re.findall(r"\w+|\s+|[^\w\s]", text) for text in (old, new))
    matcher = SequenceMatcher(None, before, after, autojunk=len(before) + len(after) > _MAX_WORDS)
    runs: list[Run] = []
    for tag, i1, i2, j1, j2 in matcher.get_opcodes():
        if tag == "equal":
            runs.append(("same", "".join(after[j1:j2])))
        else:
            runs += [("removed", "".join(before[i1:i2])), ("added", "".join(after[j1:j2]))]
    return [run for run in runs if run[1]]


def only_links(text: str) -> bool:
    """Say whether the line has links and no words of its own."""
    if "[[" not in text:
        return False
    rest = rewrite_links(without_citations(text), lambda _: "")
    rest = re.sub(r"^- (?:Spoke|Wrote) on [ ,]*(?:and)?", "", rest)  # As earlier releases wrote.
    return any(find_links(text)) and not re.search(r"\w", rest)


def without_lines(body: str, keys: set[str]) -> str:
    """Remove the claims whose lines have these keys, and the headings that this empties."""

    def choose(edit: Edit) -> str | None:
        return None if set(map(line_key, (edit.new or "").split("\n"))) <= keys else edit.new

    return rebuild("", body, choose)
