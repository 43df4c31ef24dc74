from collections.abc import Iterator
from datetime import date

import click

from minne_git.cli import output
from minne_git.cli.options import common_options, open_memory
from minne_git.text.strings import count
from minne_git.upkeep.pruning import Pruned


@click.command("prune")
@click.option("--dry-run", is_flag=True, help="Say what would go, and change nothing.")
@common_options
def command(dry_run: bool) -> None:
    """Erase the snapshots that are past the retention window, and pack the rest.

    Whole days go from the folder, from git and from the search index. The wiki stays as it is.
    The watcher does this by itself. `minne config retention_days` sets the window.

    \b
    Example: minne prune --dry-run
    """
    memory = open_memory()
    with output.at_work("Pruning"):
        pruned = memory.prune(dry_run=dry_run)
    ends = {day: end for day, end in memory.expiry().items() if end and day not in pruned.days}
    is_forever = not int(str(memory.setting("retention_days").value))
    output.result(pruned, _report(pruned, dry_run, ends, is_forever))


def _report(
    pruned: Pruned, dry_run: bool, ends: dict[str, date], is_forever: bool
) -> Iterator[str]:
    verb = "Would erase" if dry_run else "Erased"
    if days := pruned.days:
        span = days[0] if len(days) == 1 else f"{len(days)} days, {days[0]} to {days[-1]}"
        unread = f" No pass had read {pruned.unread:,} of them." if pruned.unread else ""
        yield f"{verb} {count(pruned.snapshots, 'snapshot')} of {span}.{unread}"
    if pruned.proposals:
        yield f"{verb} the text of {count(len(pruned.proposals), 'rejected proposal')}."
    if not days and not pruned.proposals:
        yield (
            "Nothing expires, since retention_days is 0." if is_forever else "Nothing has expired."
        )
    if ends:
        day = min(ends, key=ends.__getitem__)
        yield f"The next day to go is {day}, on {ends[day]}."
