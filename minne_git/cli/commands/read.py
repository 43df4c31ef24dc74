"""Reading pages, links and other memories: `show`, `graph` and `stores`."""

from pathlib import Path

import click

from minne_git.cli import output
from minne_git.cli.hints import pointing_to_review
from minne_git.cli.options import command, group, open_memory
from minne_git.errors import MinneError
from minne_git.memory import Memory
from minne_git.search.graph import Edge, Graph
from minne_git.search.stores import Store


@command("show", example="minne show Ines Okafor\nminne show sources/2026-08-17/1400-mail.md#3")
@click.argument("words", metavar="PAGE|CITATION", nargs=-1, required=True)
@click.option("--store", metavar="NAME", help="Look in this store.")
def show_command(words: tuple[str, ...], store: str | None) -> None:
    """Print a page by its title, alias or path, or a snapshot by its citation.

    Secrets and <private> spans are left out.
    """
    memory, name = open_memory(), " ".join(words)
    with pointing_to_review(memory, name):
        shown = memory.show(name, store=store)
    heading = (output.styled(shown.citation or shown.path, fg="cyan"), f"  {shown.about}".rstrip())
    output.result(shown, [heading, "", *shown.text.strip("\n").split("\n")], verbatim=True)


@command(
    "graph",
    example='minne graph "Ines Okafor" --backlinks\nminne graph "Ines Okafor" "Roof repair"',
)
@click.argument("page")
@click.argument("other", required=False)
@click.option("--backlinks", is_flag=True, help="Only the links that point at PAGE.")
@click.option("--depth", type=click.IntRange(1), metavar="N", help="How many links away to look.")
@click.option("--relation", metavar="NAME", help="Follow only links of this kind.")
@click.option("--store", metavar="NAME", help="Look in this store.")
def graph_command(
    page: str,
    other: str | None,
    backlinks: bool,
    depth: int | None,
    relation: str | None,
    store: str | None,
) -> None:
    """List the links to and from a page, or the shortest path from it to another."""
    if backlinks and (other or depth):
        raise click.UsageError("--backlinks takes one page and no depth.")
    graph = open_memory().graph(store=store)
    if other:
        edges = graph.path(page, other, depth=depth, relation=relation)
        if edges is None:
            raise MinneError(
                f"no chain of links joins {graph.find(page)} and {graph.find(other)}",
                hint="`minne graph PAGE` lists a page's links",
            )
    elif backlinks:
        edges = graph.backlinks(page, relation=relation)
    else:
        edges = graph.neighbours(page, depth=depth or 1, relation=relation)
    if not edges and not other:
        output.note(f"No links {'point at' if backlinks else 'touch'} {graph.find(page)}.")
    output.result(edges, (_line(graph, edge, indented=not other) for edge in edges))


def _line(graph: Graph, edge: Edge, *, indented: bool) -> output.Line:
    kind = f"{'' if edge.relation == 'links' else edge.relation} {edge.layer}".strip()
    arrow = output.styled(f" —{kind}→ " if kind else " → ", dim=True)
    indent = "  " * (edge.depth - 1) if indented else ""
    return indent, graph.notes[edge.source].title, arrow, graph.notes[edge.target].title


@group(
    "stores",
    example="minne stores add home\n"
    "minne stores add work ~/Work/Minne\n"
    "minne stores link home work",
    invoke_without_command=True,
)
def stores_command() -> None:
    """Name your memories, and link them so that one search covers several."""


@stores_command.command("list", example="minne stores list --json")
def list_() -> None:
    """List the stores and their links."""
    stores = Memory.stores().all()
    empty = ["There are no stores.", output.next_step("`minne stores add NAME PATH`")]
    output.result(stores, list(map(_row, stores)) or empty)


@stores_command.command(
    example="minne stores add work ~/Work/Minne\n"
    "minne stores add team git@example.org:team/memory.git"
)
@click.argument("name")
@click.argument("path", metavar="[PATH|ADDRESS]", required=False, type=click.Path(file_okay=False))
@click.option("--remote", metavar="ADDRESS", help="Clone this git address into PATH.")
def add(name: str, path: str | None, remote: str | None) -> None:
    """Name the memory at PATH, or this one. A git ADDRESS is cloned first."""
    from minne_git.admin.clone import is_address

    if path and is_address(path):
        if remote:
            raise click.UsageError("With --remote, PATH is the folder to clone into.")
        path, remote = None, path
    folder = _copy_of(remote, name, path) if remote else path or open_memory().root
    store = Memory.stores().add(name, folder)
    later = [output.next_step(f"`minne stores pull {name}` brings what is new")] if remote else []
    output.result(store, [_row(store), *later])


def _copy_of(address: str, name: str, path: str | None) -> Path:
    """Clone the address, or pull if that has been done before. Return the folder."""
    from minne_git.admin.clone import is_clone_of
    from minne_git.cli.commands.machines import may_prompt

    folder = Memory.stores().place(name, path)
    if is_clone_of(address, folder):
        output.announce("Pulling")
        Memory.open(folder).pull(prompt=may_prompt())
    else:
        output.announce("Cloning")
        Memory.clone(address, folder, prompt=may_prompt())
    return folder


@stores_command.command(example="minne stores pull team")
@click.argument("name")
def pull(name: str) -> None:
    """Bring a store up to date with its git remote."""
    from minne_git.cli.commands.machines import may_prompt, report

    memory = Memory.open(Memory.stores().get(name).path)
    output.announce("Pulling")
    done = memory.pull(prompt=may_prompt())
    output.result(done, report(done))


@stores_command.command(example="minne stores remove work")
@click.argument("name")
def remove(name: str) -> None:
    """Forget a store's name and links. Its folder is not touched."""
    store = Memory.stores().remove(name)
    output.result(store, [f"Removed {store.name}. The memory is still in {store.path}."])


@stores_command.command(example="minne stores link home work")
@click.argument("name")
@click.argument("target")
def link(name: str, target: str) -> None:
    """Have every search of NAME, an agent's too, cover TARGET as well."""
    store = Memory.stores().link(name, target)
    output.result(store, [_row(store)])


@stores_command.command(example="minne stores unlink home work")
@click.argument("name")
@click.argument("target")
def unlink(name: str, target: str) -> None:
    """Undo a link."""
    store = Memory.stores().link(name, target, linked=False)
    output.result(store, [_row(store)])


def _row(store: Store) -> output.Line:
    links = f"  also searches {', '.join(store.links)}" if store.links else ""
    return (
        output.styled(f"{store.name:<12}", bold=True),
        f" {store.path}",
        output.styled(links, dim=True),
    )
