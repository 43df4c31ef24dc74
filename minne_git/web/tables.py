"""Tables as Obsidian reads them. mistune's own rule gives up on a row with too few cells."""

import re
from itertools import zip_longest
from typing import Any

from mistune import Markdown
from mistune.core import BlockState
from mistune.plugins.table import table

_HEAD = r"^(?=[^\n]*\|)[^\n]*+\n {0,3}(?=[^\n]*\|)\|? *+:?-++:? *+(?:\| *+:?-++:? *+)*+\|? *+\n"
_PIPE = re.compile(r"(?<!\\)\|")
_OTHER_BLOCK = re.compile(r" {0,3}(?:>|#{1,6} |[-*+] |```|~~~)")
_ALIGNMENTS = {(False, True): "right", (True, True): "center"}


def tables(md: Markdown) -> None:
    """A mistune plugin for tables, in quotes and lists too."""
    table(md)
    block = md.block
    block.rules.remove("nptable")
    block.rules.remove("table")
    block.register("table", _HEAD, _parse, before="paragraph")
    for rules in (block.block_quote_rules, block.list_rules):
        block.insert_rule(rules, "table", before="paragraph")


def _parse(_: object, found: re.Match[str], state: BlockState) -> int | None:
    head, rule = map(_cells, found[0].rstrip("\n").split("\n"))
    if len(head) != len(rule):
        return None
    alignments = [_ALIGNMENTS.get((cell[0] == ":", cell[-1] == ":")) for cell in rule]

    def row(cells: list[str], *, is_head: bool = False) -> list[dict[str, Any]]:
        return [
            {"type": "table_cell", "text": text or "", "attrs": {"align": align, "head": is_head}}
            for text, align in zip_longest(cells[: len(head)], alignments)
        ]

    rows, position = [], found.end()
    while "|" in (line := state.get_line(position)) and not _OTHER_BLOCK.match(line):
        rows.append({"type": "table_row", "children": row(_cells(line))})
        position += len(line)
    parts = [
        {"type": "table_head", "children": row(head, is_head=True)},
        {"type": "table_body", "children": rows},
    ]
    state.append_token({"type": "table", "children": parts})
    return position


def _cells(line: str) -> list[str]:
    cells = _PIPE.split(line.strip().removeprefix("|"))
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [cell.strip().replace("\\|", "|") for cell in cells]
