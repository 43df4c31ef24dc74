from collections.abc import Iterator
from typing import Any

import click

from minne_git.cli import output
from minne_git.cli.options import command, open_memory, project_option
from minne_git.search.filters import SCOPES
from minne_git.search.hits import Hit
from minne_git.search.library import MAX_HITS


@command(
    "search",
    example="minne search who runs the kiln rota\n"
    "minne search '\"rent rise\" last month' --app Mail",
)
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--scope", type=click.Choice(SCOPES), default="all", show_default=True)
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(1, MAX_HITS),
    default=10,
    metavar="N",
    help="How many hits (default: 10).",
)
@click.option(
    "--min-score", type=click.FloatRange(0, 1), default=0, metavar="X", help="Drop weaker hits."
)
@click.option("--keyword", is_flag=True, help="Match words only, and load no model.")
@click.option("--type", help="Only pages of this type, such as person.")
@click.option("--app", help="Only snapshots from this app.")
@click.option("--since", metavar="DATE", help="From this day, month or year on.")
@click.option("--until", metavar="DATE", help="Up to and including it.")
@project_option
@click.option("--store", "stores", multiple=True, metavar="NAME", help="Search this store instead.")
@click.option("--all-stores", is_flag=True, help="Search every store too.")
def search_command(
    words: tuple[str, ...],
    scope: str,
    limit: int,
    min_score: float,
    keyword: bool,
    stores: tuple[str, ...],
    all_stores: bool,
    **filters: Any,
) -> None:
    """Search pages, entries and snapshots by their words and their meaning.

    A date in the query favours that time, "a phrase" must occur, and word* matches a prefix.
    """
    memory = open_memory()
    if all_stores:
        known = memory.stores()
        stores = tuple(store.name for store in (*known.linked(memory.root), *known.all()))
    query = " ".join(words)
    with output.spinner("Searching"):
        hits = memory.search(
            query, scope=scope, limit=limit, keyword=keyword, stores=stores, **filters
        )
    hits[:] = [hit for hit in hits if hit.score >= min_score]
    output.result(hits, (line for hit in hits for line in _lines(hit)))
    if not hits:
        output.note("Nothing matches.")
    for note in hits.notes:
        output.note(note)
    if hits.behind:
        from minne_git.search.embedders import embed_later

        embed_later(hits.behind)
        output.note("The rest is being embedded in the background.")


def _lines(hit: Hit) -> Iterator[output.Line]:
    store = output.styled(f"[{hit.store}] ", fg="magenta") if hit.store else ""
    title = " › ".join(filter(None, (hit.title, hit.heading)))
    about = " · ".join(
        filter(None, (hit.app, title, (hit.date or "")[:10], "superseded" * hit.superseded))
    )
    where = hit.citation or f"{hit.path}:{hit.start_line}"
    yield store, output.styled(where, fg="cyan"), "  ", output.styled(about, dim=True)
    parts: list[str | output.Styled] = ["  "]
    position = 0
    for start, end in hit.highlights:
        parts += [
            hit.snippet[position:start],
            output.styled(hit.snippet[start:end], fg="yellow", bold=True),
        ]
        position = end
    yield *parts, hit.snippet[position:]
    yield ""
