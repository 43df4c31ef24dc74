import click

from minne_git.cli import output
from minne_git.cli.options import common_options, open_memory
from minne_git.memory import Memory
from minne_git.search.stores import Store


@click.group("stores", invoke_without_command=True)
@common_options
@click.pass_context
def command(ctx: click.Context) -> None:
    """Name your memories, and link them so that one search covers several.

    \b
    Example: minne stores add home
             minne stores add work ~/Work/Minne
             minne stores link home work
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_)


@command.command("list")
@common_options
def list_() -> None:
    """List the stores and their links.

    \b
    Example: minne stores list --json
    """
    stores = Memory.stores().all()
    empty = ["There are no stores.", output.next_step("`minne stores add NAME PATH`")]
    output.result(stores, list(map(_row, stores)) or empty)


@command.command()
@click.argument("name")
@click.argument("path", required=False, type=click.Path(file_okay=False))
@common_options
def add(name: str, path: str | None) -> None:
    """Name the memory at PATH, or this one.

    \b
    Example: minne stores add work ~/Work/Minne
    """
    store = Memory.stores().add(name, path or open_memory().root)
    output.result(store, [_row(store)])


@command.command()
@click.argument("name")
@common_options
def remove(name: str) -> None:
    """Forget a store's name and links. Its folder is not touched.

    \b
    Example: minne stores remove work
    """
    store = Memory.stores().remove(name)
    output.result(store, [f"Removed {store.name}. The memory is still in {store.path}."])


@command.command()
@click.argument("name")
@click.argument("target")
@common_options
def link(name: str, target: str) -> None:
    """Have every search of NAME, an agent's too, cover TARGET as well.

    \b
    Example: minne stores link home work
    """
    store = Memory.stores().link(name, target)
    output.result(store, [_row(store)])


@command.command()
@click.argument("name")
@click.argument("target")
@common_options
def unlink(name: str, target: str) -> None:
    """Undo a link.

    \b
    Example: minne stores unlink home work
    """
    store = Memory.stores().link(name, target, linked=False)
    output.result(store, [_row(store)])


def _row(store: Store) -> output.Line:
    links = f"  also searches {', '.join(store.links)}" if store.links else ""
    return (
        output.styled(f"{store.name:<12}", bold=True),
        f" {store.path}",
        output.styled(links, dim=True),
    )
