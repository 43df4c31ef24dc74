"""What git runs to merge two versions of a page: `merge_driver BASE OURS THEIRS PATH`."""

import subprocess
import sys
from pathlib import Path

from minne_git.formats.merge import merge_file
from minne_git.formats.views import bare
from minne_git.pages.views import with_own_views
from minne_git.text.encoding import decode_damaged


def main(base: str, ours: str, theirs: str, path: str) -> int:
    # git passes an empty file as the base of a page that both sides added.
    old, current, new = (Path(name).read_bytes() for name in (base, ours, theirs))
    merged, clashes = merge_file(path, bare(old or None), bare(current), bare(new))
    if merged is None or any(clash.key != "summary" for clash in clashes):
        # A true conflict in a merge that the owner started is git's to show, in its usual way.
        labels = ("-L", "ours", "-L", "base", "-L", "theirs")
        return int(bool(subprocess.call(["git", "merge-file", *labels, ours, base, theirs])))
    # What other pages add to its views follows with Minne's next change to main.
    Path(ours).write_bytes(
        with_own_views(path, merged, decode_damaged(current) + decode_damaged(new))
    )
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
