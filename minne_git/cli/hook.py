"""`minne-lint`, which the pre-commit hooks run. It stays clear of click, to start quickly."""

import gc
import sys
from pathlib import Path

from minne_git.admin.lint import is_committing, lint_staged
from minne_git.cli.reports import FORMATS, has_errors, report, totals
from minne_git.cli.streams import prepare_streams
from minne_git.errors import MinneError, as_minne_error
from minne_git.lint.layouts import LAYOUTS
from minne_git.text.strings import count, printable

_EVIDENCE = "evidence"


def main() -> int:
    gc.disable()  # The process is short, and collecting would cost a large wiki a tenth of it.
    prepare_streams()
    try:
        return _run(*_options()) if sys.argv[1:] else _run(None, "wiki", False, "text")
    except (MinneError, OSError) as error:
        refusal = as_minne_error(error)
        _note(f"{refusal}\nnext: {refusal.hint}" if refusal.hint else str(refusal))
    return 1


def _options() -> tuple[Path | None, str, bool, str]:
    import argparse

    parser = argparse.ArgumentParser(
        prog="minne-lint",
        description="Fail on the errors that the staged change introduces. "
        "With nothing staged, report everything.",
    )
    parser.add_argument("folder", nargs="?", type=Path, help="the folder to lint")
    parser.add_argument("--layout", choices=(*LAYOUTS, "secrets"), default="wiki")
    parser.add_argument("--all", action="store_true", help="report old errors and warnings too")
    parser.add_argument(
        "--evidence",
        action="store_const",
        const=_EVIDENCE,
        dest="layout",
        help="instead, compare changed lines with what they cite",
    )
    parser.add_argument("--format", choices=FORMATS, default="text")
    parser.add_argument("--json", action="store_const", const="json", dest="format")
    chosen = parser.parse_args()
    return chosen.folder, chosen.layout, chosen.all, chosen.format


def _run(folder: Path | None, layout: str, everything: bool, style: str) -> int:
    if layout == _EVIDENCE:
        from minne_git.admin.lint_evidence import lint_evidence

        gc.enable()  # A model's work is not short.
        findings, is_everything = lint_evidence(folder or Path(), _note, staged=True), False
    else:
        findings, is_everything = lint_staged(folder, layout, everything=everything)
    if lines := report(findings, style, folder or Path()):
        print("\n".join(lines), flush=True)
    if not is_everything and has_errors(findings):
        problem = f"this commit would add {count(len(findings), 'lint error')}"
        _note(f"{problem}. Mend and stage the files, then commit again.")
    elif findings:
        _note(totals(findings))
    # A commit with nothing staged, as when only a message is amended, introduces nothing.
    is_empty_commit = is_everything and not everything and is_committing()
    return int(has_errors(findings) and not is_empty_commit)


def _note(text: str) -> None:
    print(printable(f"minne: {text}"), file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
