"""Refusals that point a newcomer to a missing extra, or to a page that waits for review."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from minne_git.errors import MinneError
from minne_git.formats.slugs import name_key
from minne_git.markdown.links import file_stem
from minne_git.memory import Memory


def require_mcp() -> None:
    _require("the MCP server", ("mcp", "jsonschema", "tomlkit"), "`[all]`")


def require_web() -> None:
    _require("the web page", ("jinja2", "starlette", "uvicorn"), "`[web]` or `[all]`")


def _require(what: str, packages: tuple[str, ...], extra: str) -> None:
    for name in packages:
        if not find_spec(name):
            raise MinneError(f"{what} needs the package {name}", hint=f"install Minne with {extra}")


@contextmanager
def pointing_to_review(memory: Memory, name: str) -> Iterator[None]:
    """If `name` is refused because only a proposal has that page, say so."""
    try:
        yield
    except MinneError as error:
        for proposal in memory.proposals():
            for path in proposal.pages:
                is_named = name_key(file_stem(path)) == name_key(file_stem(name))
                if is_named and not (memory.root / path).exists():
                    raise MinneError(
                        f"{path} is proposed, and not in the wiki yet",
                        hint=f"run `minne review`, or read `minne proposals show {proposal.id}`",
                    ) from error
        raise
