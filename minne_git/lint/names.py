"""File names that a checkout on macOS or Windows cannot hold."""

import re
from collections.abc import Iterable, Iterator, Sequence

from minne_git.formats.pages import folders_in, is_hidden
from minne_git.lint.findings import Finding, finding
from minne_git.text.folding import caseless

_FORBIDDEN = r'[<>:"\\|?*\x01-\x1f]'
_BAD_END = r"[. ][/\0]"
_DEVICE = r"/(?:con|prn|aux|nul|com\d|lpt\d)[./\0]"


def check_names(files: Iterable[str], home: str = "") -> Iterator[Finding]:
    paths = [path for path in sorted(files) if not is_hidden(path.removeprefix(home))]
    yield from _collisions(paths)
    reasons = {
        _FORBIDDEN: 'holds a control character or one of <>:"\\|?*',
        _BAD_END: "has a part that ends in a dot or a space",
        _DEVICE: "has a part that names a device",
    }
    everything = "".join(f"/{path}\0" for path in paths).lower()
    for pattern, reason in reasons.items():
        for path in paths if re.search(pattern, everything) else ():
            if re.search(pattern, f"/{path}\0".lower()):
                message = f"Windows refuses `{path}`, which {reason}"
                yield finding("name_unportable", path, None, message)


def _collisions(paths: Sequence[str]) -> Iterator[Finding]:
    # Two spellings of a folder merge into one, which harms nothing until their files collide.
    seen = {caseless(folder[:-1]): folder for folder in sorted(folders_in(paths))}
    for path in paths:
        if (other := seen.setdefault(caseless(path), path)) != path:
            message = f"`{path}` and `{other}` are one name on macOS or Windows"
            yield finding("name_collision", path, None, message)
