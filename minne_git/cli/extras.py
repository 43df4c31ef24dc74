"""Commands that need packages which a plain install leaves out."""

from importlib.util import find_spec

from minne_git.errors import MinneError


def require_mcp() -> None:
    _require("the MCP server", ("mcp", "jsonschema", "tomlkit"), "`[all]`")


def require_web() -> None:
    _require("the web page", ("jinja2", "mistune", "starlette", "uvicorn"), "`[web]` or `[all]`")


def _require(what: str, packages: tuple[str, ...], extra: str) -> None:
    for name in packages:
        if not find_spec(name):
            raise MinneError(f"{what} needs the package {name}", hint=f"install Minne with {extra}")
