"""The program that `filtering` starts. It is told each commit's new tree and message on stdin."""

import json
import sys
from typing import Any

import git_filter_repo


def main() -> None:
    job = json.load(sys.stdin)

    def rewrite(commit: Any, metadata: object) -> None:
        old = commit.original_id.decode()
        commit.file_changes = [git_filter_repo.FileChange(b"DELETEALL")] + [
            git_filter_repo.FileChange(b"M", bytes.fromhex(name), entry.encode(), mode.encode())
            for name, entry, mode in job["trees"][old]
        ]
        if old in job["messages"]:
            commit.message = bytes.fromhex(job["messages"][old])

    options = git_filter_repo.FilteringOptions.parse_args(
        [*sys.argv[1:], "--refs", *job["revisions"]]
    )
    git_filter_repo.RepoFilter(options, commit_callback=rewrite).run()


if __name__ == "__main__":
    main()
