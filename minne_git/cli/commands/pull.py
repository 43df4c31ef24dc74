import click

from minne_git.cli import exchanges, output
from minne_git.cli.options import common_options, open_memory


@click.command("pull")
@click.argument("remote", required=False)
@common_options
def command(remote: str | None) -> None:
    """Take in what your other machines have pushed.

    Pages merge by structure. Where two machines changed the same line, main gets one version and
    a proposal the other. What was forgotten elsewhere is erased here too.

    \b
    Example: minne pull
    """
    memory = open_memory()
    output.announce("Pulling")
    done = memory.pull(remote, prompt=exchanges.may_prompt())
    output.result(done, exchanges.report(done))
