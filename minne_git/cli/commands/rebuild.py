import click

from minne_git.cli import output
from minne_git.cli.options import common_options, open_memory
from minne_git.text.strings import count


@click.command("rebuild")
@click.option("--resume", is_flag=True, help="Keep what is indexed, and add what is missing.")
@click.option("--keyword", is_flag=True, help="Leave out the vectors.")
@common_options
def command(resume: bool, keyword: bool) -> None:
    """Build the whole search index, vectors included.

    Search keeps the index current by itself. This finishes the embedding now, and erases what
    deleted text left in the file. It is safe to interrupt.

    \b
    Example: minne rebuild
    """
    memory = open_memory()
    with output.progress_bar("Indexing") as progress:
        built = memory.rebuild(resume=resume, keyword=keyword, progress=progress)
    for note in built.notes:
        output.note(note)
    how = f"by keyword and with {built.model}" if built.model else "by keyword"
    held = f"{count(built.pages, 'page')} and {count(built.snapshots, 'snapshot')}"
    output.result(built, [f"Indexed {held}, {how}."])
