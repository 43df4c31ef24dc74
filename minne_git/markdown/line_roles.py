"""What each line of a markdown body is, according to mistune.

mistune's tokens have no line numbers. They come in reading order and keep their line breaks, so
each is found again in the text.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Literal

from minne_git.markdown.scan import is_one_block_a_line
from minne_git.text.strings import lazy_pattern

if TYPE_CHECKING:
    from mistune import BlockParser

# A `fence` opens a code block, and `code` is the rest of it. Any other first line is a `start`.
Role = Literal["start", "continuation", "heading", "underline", "fence", "code"]

# HTML, link definitions and indented text are read as ordinary paragraphs.
_UNUSED_RULES = ("raw_html", "ref_link", "indent_code")
# Only the start of a line decides what it is, and mistune is quadratic on some long lines.
_LINE_START = 200

_Token = dict[str, Any]
_ONLY_MARKS = lazy_pattern(r"[-*+_>\d.)\s]*")
_OPENS_BLOCK = lazy_pattern(r"\s*(?:(?:[-*+]|\d+[.)]|#+)(?:\s|$)|```|~~~|[-*_]{3})")


@lru_cache(maxsize=256)
def line_roles(body: str) -> tuple[Role, ...]:
    """Return a role for each line of the body, the empty one after a last line break too."""
    if is_one_block_a_line(body):
        return tuple("heading" if line[:1] == "#" else "start" for line in body.split("\n"))
    return parsed_roles(body)


def parsed_roles(body: str) -> tuple[Role, ...]:
    lines = [line[:_LINE_START].rstrip() for line in body.split("\n")]
    roles: list[Role] = []
    for token, is_nested in _leaves(_tokens(lines), is_nested=False):
        start = _find_start(token, lines, len(roles))
        if start is None:
            continue
        roles += ["start"] * (start - len(roles))
        if token["type"] == "block_code":
            roles.append("fence")
            roles += ["code"] * (_end_of_code(token, lines, len(roles)) - len(roles))
        else:
            roles += _roles(token, is_nested)
    roles += ["start"] * (len(lines) - len(roles))
    return tuple(roles[: len(lines)])


def _tokens(lines: list[str]) -> list[_Token]:
    parser = _parser()
    state = parser.state_cls()
    state.process("".join(f"{line}\n" for line in _with_quotes_ended(lines)))
    parser.parse(state)
    return state.tokens


def _with_quotes_ended(lines: list[str]) -> Iterator[str]:
    """Add a blank line where a block follows a quote, or mistune puts it inside or before it."""
    in_quote = False
    for line in lines:
        if in_quote and (not line or _OPENS_BLOCK().match(line)):
            in_quote = False
            yield ""
        in_quote = in_quote or line.lstrip().startswith(">")
        yield line


@cache
def _parser() -> "BlockParser":
    from mistune import BlockParser

    rules = [rule for rule in BlockParser.DEFAULT_RULES if rule not in _UNUSED_RULES]
    parser = BlockParser(block_quote_rules=rules, list_rules=rules)
    parser.rules = rules
    parser.register("block_html", None, lambda *_: None)  # Lists and quotes ask for it by name.
    parser.rules.remove("block_html")
    return parser


def _leaves(tokens: list[_Token], *, is_nested: bool) -> Iterator[tuple[_Token, bool]]:
    for token in tokens:
        if "children" in token:
            yield from _leaves(token["children"], is_nested=True)
        elif token["type"] == "block_code" or "text" in token:
            yield token, is_nested


def _roles(token: _Token, is_nested: bool) -> list[Role]:
    """Return the roles of the lines of a paragraph or heading."""
    if token.get("style") == "atx":
        return ["start" if is_nested else "heading"]
    text = token["text"].strip()
    rest: list[Role] = ["continuation"] * text.count("\n")
    if token["type"] != "heading":
        return ["start", *rest]
    # Under a sentence or several lines, dashes were meant as a rule.
    if is_nested or rest or text.endswith("."):
        return ["start", *rest, "start"]
    return ["heading", "underline"]


def _end_of_code(token: _Token, lines: list[str], start: int) -> int:
    """Return the index after the last line of a code block whose content begins at `start`."""
    left = sum(bool(line.strip("> \t")) for line in token["raw"].split("\n"))
    end = start
    for index in range(start, len(lines)):
        line = lines[index].strip("> \t")
        if line and not left:
            is_fence = line.startswith(token["marker"]) and not line.strip(line[0])
            return index + 1 if is_fence else end
        if line:
            left, end = left - 1, index + 1
    return len(lines)


def _find_start(token: _Token, lines: list[str], first: int) -> int | None:
    """Return the index of the token's first line. Only rules and empty lines may come before it."""
    if token["type"] == "block_code":
        opening = token["marker"]
    elif token.get("style") == "atx":
        opening = "#"
    else:
        opening = token["text"].strip().partition("\n")[0].strip()
    for index in range(first, len(lines)):
        if opening in lines[index]:
            return index
        if not _ONLY_MARKS().fullmatch(lines[index]):
            break
    return None
