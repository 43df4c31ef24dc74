import click
from click.shell_completion import get_completion_class

from minne_git.cli import output


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print a shell completion script.

    \b
    Examples: eval "$(minne completion bash)"      # in ~/.bashrc; likewise zsh
              minne completion fish | source       # in config.fish
    """
    completer = get_completion_class(shell)
    assert completer
    script = completer(ctx.find_root().command, {}, "minne", "_MINNE_COMPLETE").source()
    output.result(script, [script], verbatim=True)
