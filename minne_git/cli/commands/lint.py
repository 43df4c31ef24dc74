import gc
import sys
from pathlib import Path

import click

from minne_git.admin.lint import lint_folder
from minne_git.cli import output
from minne_git.cli.options import chosen_directory, command, wants_json
from minne_git.cli.reports import FORMATS, has_errors, report, totals
from minne_git.lint.findings import Finding
from minne_git.lint.layouts import LAYOUTS
from minne_git.text.strings import count, listing

_EXPIRED_SHOWN = 5
_REPAIRABLE = ("broken_link", "frontmatter_invalid", "index_stale", "link_by_title", "orphan")


@command("lint", example="minne lint ~/Notes --layout vault")
@click.argument("path", required=False, type=click.Path())
@click.option("--layout", type=click.Choice(LAYOUTS), default="wiki", help="What PATH holds.")
@click.option("--fix", is_flag=True, help="Make the safe repairs; in a memory, propose them.")
@click.option("--format", "style", type=click.Choice(FORMATS), default="text", help="How to print.")
@click.option("--evidence", is_flag=True, help="Also compare changed lines with what they cite.")
def lint_command(path: str | None, layout: str, fix: bool, style: str, evidence: bool) -> None:
    """Check links, citations and frontmatter in the memory, or in the folder PATH."""
    root = Path(path or chosen_directory() or _default_root()).expanduser()
    done = _fix(root, layout) if fix else None
    gc.disable()  # Nothing here makes cycles, and looking for them costs a tenth of the time.
    try:
        findings = lint_folder(root, layout)
    finally:
        gc.enable()
    if evidence:
        from minne_git.admin.lint_evidence import lint_evidence

        findings += lint_evidence(root, output.note)
    _print(findings, "json" if wants_json() else style, root)
    if done:
        output.note(done)
    elif any(found.code in _REPAIRABLE for found in findings) and layout in ("wiki", "vault"):
        output.note("With --fix, it repairs what can be repaired safely.")
    if {"index_missing", "log_missing"} <= {found.code for found in findings}:
        output.note("This may not be a Minne wiki. For any folder of notes, add --layout vault.")
    sys.exit(int(has_errors(findings)))


def _print(findings: list[Finding], style: str, root: Path) -> None:
    lines = _text(findings, root) if style == "text" else report(findings, style, root)
    if lines:
        click.echo("\n".join(lines))


def _text(findings: list[Finding], root: Path) -> list[str]:
    """In time most citations expire, and their warnings would bury all else."""
    expired = [f for f in findings if (f.code, f.severity) == ("citation_missing", "warning")]
    hidden = set(map(id, expired[_EXPIRED_SHOWN:]))
    shown = [found for found in findings if id(found) not in hidden]
    colours = ("red" if found.severity == "error" else "yellow" for found in shown)
    more = [f"And {len(hidden):,} more of citation_missing; --json lists them."] if hidden else []
    return [*map(click.style, report(shown, "text", root), colours), *more, totals(findings)]


def _default_root() -> Path:
    """Settings need YAML, whose import a named folder is spared."""
    from minne_git.settings import chosen_root

    return chosen_root(None)


def _fix(root: Path, layout: str) -> str:
    """Returns what to tell the owner, below the findings."""
    from minne_git.admin.repair import fix_folder, is_memory
    from minne_git.memory import Memory

    if not is_memory(root, layout):
        fixed = fix_folder(root, layout)
        done = f"Repaired {count(len(fixed), 'file')}: {listing(fixed, 8)}."
        return done if fixed else "There is nothing that is safe to repair."
    if proposal := Memory.open(root).propose_repairs():
        return (
            f"Proposed {proposal.id}: {proposal.summary}\n"
            f"Until you run `minne proposals apply {proposal.id}`, its findings stay."
        )
    return "There is nothing safe to repair that is not proposed already."
