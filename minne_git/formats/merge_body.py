"""Three-way merge of markdown bodies, by section, list item and line."""

from collections import Counter
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from minne_git.formats.citations import without_citations
from minne_git.markdown.document import Block, insert, parse_lines, render

_SAME_LINE_REWORDED = 0.6
_MAX_COMPARISONS = 2500


@dataclass(frozen=True)
class Clash:
    """Both sides changed one line. A side is None where it no longer has the line."""

    base: str | None
    ours: str | None
    theirs: str | None
    line: int | None = None  # In ours.
    key: str = ""  # Of the frontmatter, if the line is there.


def merge_bodies(base: str, ours: str, theirs: str) -> tuple[str, list[Clash]]:
    """Make in `ours` the change from `base` to `theirs`. Where they clash, `ours` stays."""
    if ours in (base, theirs):
        return theirs, []
    if base == theirs:
        return ours, []
    roots = [parse_lines(text) for text in (base, ours, theirs)]
    merger = _Merger(*roots)
    merged = merger.merge(*roots)
    merger.remove_strays(merged)
    return render(merged), merger.clashes


def pair_blocks(old: list[Block], new: list[Block]) -> dict[Block, Block]:
    """Match each old node with the new one that is the same, or is its edited form."""
    old_keys, new_keys = _keys(old), _keys(new)
    by_key = dict(zip(new_keys, new, strict=True))
    pairs = {node: by_key[key] for key, node in zip(old_keys, old, strict=True) if key in by_key}
    taken = set(pairs.values())
    if len(pairs) in (len(old), len(new)):
        return pairs
    matcher = SequenceMatcher(None, old_keys, new_keys, autojunk=False)
    for tag, i1, i2, j1, j2 in matcher.get_opcodes():
        if tag == "replace":
            gone = [node for node in old[i1:i2] if node not in pairs]
            pairs.update(_reworded(gone, [node for node in new[j1:j2] if node not in taken]))
    return pairs


class _Merger:
    def __init__(self, base: Block, ours: Block, theirs: Block) -> None:
        self.clashes: list[Clash] = []
        self._strays: set[str] = set()
        self._base, self._ours, self._theirs = (
            Counter(map(key_of, root.walk())) for root in (base, ours, theirs)
        )

    def merge(self, base: Block, ours: Block, theirs: Block) -> Block:
        """Return `ours` with its children merged."""
        in_ours, in_theirs = (pair_blocks(base.children, side.children) for side in (ours, theirs))
        self._strays.update(map(key_of, set(base.children) - in_ours.keys() - in_theirs.keys()))
        base_of = {node: old for old, node in (*in_ours.items(), *in_theirs.items())}
        added = {key_of(node): node for node in theirs.children if node not in base_of}
        merged = replace(ours, children=[])
        handled, anchors = set(), {}
        for node in ours.children:
            old = base_of.get(node)
            twin = in_theirs.get(old) if old else None
            if not old and key_of(node) in added:
                old, twin = _empty(node), added.pop(key_of(node))
            handled.add(twin)
            if result := self._kept(old, node, twin) if old else node:
                merged.children.append(result)
                if twin and key_of(result) == key_of(twin):
                    anchors[twin] = result
        ours_added = set(map(key_of, merged.children)) - set(map(key_of, base.children))
        for position, node in enumerate(theirs.children):
            old = base_of.get(node)
            if node in handled or key_of(node) in ours_added:
                continue
            if result := self._revived(old, node) if old else self._new(node):
                insert_near_siblings(merged, result, theirs.children, position, anchors)
                anchors[node] = result
        return merged

    def remove_strays(self, parent: Block) -> None:
        """Remove lines that theirs deleted and ours had moved to another section."""
        for node in parent.children:
            self.remove_strays(node)
        parent.children = [node for node in parent.children if not self._is_stray(node)]

    def _is_stray(self, node: Block) -> bool:
        key = key_of(node)
        deleted = key in self._strays and not self._theirs[key] and self._ours[key] == 1
        return deleted and not node.children and node.kind != "heading"

    def _kept(self, old: Block, ours: Block, theirs: Block | None) -> Block | None:
        untouched = not (old.children or ours.children or (theirs and theirs.children))
        merged = ours if untouched else self.merge(old, ours, theirs or _empty(old))
        if theirs is None:
            if ours.kind == "heading":
                return merged if merged.children else None
            if key_of(ours) != key_of(old) or merged.children:
                self.clashes.append(Clash(old.text, ours.text, None, ours.line))
                return ours
            return None
        if ours.level > 1 and ours.children and theirs.children and not merged.children:
            return None  # Each side has removed the lines that the other kept.
        if key_of(theirs) not in (key_of(old), key_of(ours)):
            if key_of(ours) != key_of(old):
                self.clashes.append(Clash(old.text, ours.text, theirs.text, ours.line))
                return merged
            return replace(merged, text=theirs.text, kind=theirs.kind)
        return merged

    def _revived(self, old: Block, theirs: Block) -> Block | None:
        """Handle a block that ours has removed. A heading returns if it has new lines."""
        merged = self.merge(old, _empty(theirs), theirs)
        if theirs.kind == "heading":
            return merged if merged.children else None
        if key_of(theirs) != key_of(old) or merged.children:
            wanted = merged.children[0] if key_of(theirs) == key_of(old) else theirs
            self.clashes.append(Clash(old.text, None, wanted.text))
        return None

    def _new(self, theirs: Block) -> Block | None:
        """Handle a block that theirs added or moved here. A move revives nothing."""
        key = key_of(theirs)
        moved = self._base[key] >= self._theirs[key]
        if theirs.kind != "heading" and moved and not self._ours[key]:
            return None
        return replace(theirs, children=list(filter(None, map(self._new, theirs.children))))


def insert_near_siblings(
    parent: Block, node: Block, siblings: list[Block], position: int, placed: dict[Block, Block]
) -> None:
    """Insert `node` among `parent`'s children, next to where its own `siblings` were placed."""
    sides = (reversed(siblings[:position]), siblings[position + 1 :])
    before, after = (next(filter(None, map(placed.get, side)), None) for side in sides)
    start = parent.children.index(before) + 1 if before else 0
    insert(parent, node, start=start, stop=parent.children.index(after) if after else None)


def _reworded(gone: list[Block], come: list[Block]) -> dict[Block, Block]:
    if len(gone) == len(come) == 1 and not gone[0].level and gone[0].kind == come[0].kind:
        return {gone[0]: come[0]}
    if len(gone) * len(come) > _MAX_COMPARISONS:
        return {}
    scored = [(_likeness(old, new), old, new) for old in gone for new in come]
    pairs: dict[Block, Block] = {}
    for likeness, old, new in sorted(scored, key=lambda row: -row[0]):
        if likeness >= _SAME_LINE_REWORDED and old not in pairs and new not in pairs.values():
            pairs[old] = new
    return pairs


def _likeness(old: Block, new: Block) -> float:
    if old.level or new.level:
        # `### 2026-03-01` looks much like `### 2026-03-02`, so sections match by what they hold.
        shared = {key_of(n) for n in old.walk() if not n.level} & set(map(key_of, new.walk()))
        return float(old.level == new.level and (old.level == 1 or bool(shared)))
    words = [without_citations(node.content).lower().split() for node in (old, new)]
    return SequenceMatcher(None, words[0], words[1], autojunk=False).ratio()


def key_of(node: Block) -> str:
    return node.text.strip() if node.kind != "item" else "- " + node.content


def _keys(nodes: list[Block]) -> list[tuple[str, int]]:
    seen: Counter[str] = Counter()
    keys = []
    for key in map(key_of, nodes):
        keys.append((key, seen[key]))
        seen[key] += 1
    return keys


def _empty(node: Block) -> Block:
    return replace(node, children=[])
