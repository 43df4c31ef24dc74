import click

from minne_git.cli import exchanges, output
from minne_git.cli.options import common_options, open_memory

_FIRST_TIME = """
A running watcher now pushes and pulls too. On another machine, run `minne clone ADDRESS`.
Proposals and raw captures stay here, unless you run `minne config share proposals captures`."""


@click.command("push")
@click.argument("remote", required=False)
@common_options
def command(remote: str | None) -> None:
    """Pull, then send the wiki and the ledger to a git remote.

    The first time, give the address of an empty, private repository. Proposals and raw captures
    travel only if `minne config share` names them.

    \b
    Example: minne push git@example.org:ada/memory.git
    """
    memory = open_memory()
    is_first = not memory.setting("remote").value and not memory.setting("share").value
    output.announce("Pulling, then pushing")
    done = memory.push(remote, prompt=exchanges.may_prompt())
    output.result(done, [*exchanges.report(done), *([_FIRST_TIME] if is_first else [])])
