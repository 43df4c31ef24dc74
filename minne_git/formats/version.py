"""The version of a memory's format, which `minne.yaml` declares."""

from contextlib import suppress
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.text.encoding import NotText, decode
from minne_git.text.strings import lazy_pattern

FORMAT = 1

_DECLARED = lazy_pattern(r"""(?im)^["']?format["']?[ \t]*:[ \t]+["']?([0-9][0-9.]*)""")


def require_format(written: str) -> None:
    if not written[:1].isdecimal():
        raise MinneError(
            f"minne.yaml gives the format as {written[:60]!r}, which is not a number",
            hint=f"write `format: {FORMAT}` there, unless a newer Minne wrote that",
        )
    if not written.isdecimal() or float(written) > FORMAT:
        raise MinneError(
            f"this memory has format {written[:60]}, and this Minne reads formats up to {FORMAT}",
            hint="upgrade minne-git",
        )


def refuse_newer(policy_file: Path) -> None:
    """Raise MinneError if minne.yaml declares a newer format. It is quicker than YAML."""
    with suppress(OSError, NotText):
        refuse_newer_policy(policy_file.read_bytes())


def refuse_newer_policy(policy: bytes) -> None:
    if declared := _DECLARED().search(decode(policy)):
        require_format(declared[1])
