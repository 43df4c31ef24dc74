import sys

import click

from minne_git.cli import output
from minne_git.cli.options import command, open_memory
from minne_git.cli.piped import piped_text
from minne_git.text.dates import parse_time
from minne_git.text.strings import count


@command("capture", example='minne capture "Ines Okafor now chairs the tenants\' meeting"')
@click.argument("text", required=False)
@click.option("--app", default="Note", show_default=True, help="Where the text is from.")
@click.option("--window", default="", help="The title of its window, mail or document.")
@click.option("--url", help="Its address.")
@click.option("--at", metavar="ISO", help="Its time (default: now).")
@click.option("--to", metavar="PAGE", help="The page to file it under, new or not.")
def capture_command(
    text: str | None, app: str, window: str, url: str | None, at: str | None, to: str | None
) -> None:
    """Remember a piece of text. With - or no TEXT it is read from standard input."""
    memory, time = open_memory(), parse_time(at) if at else None
    if text is None and sys.stdin.isatty():
        raise click.UsageError("Give the text, or pipe it in.")
    text = piped_text() if text is None or text == "-" else text
    captured = memory.capture(text, app=app, window=window, url=url, at=time, to=to)
    if captured.skipped:
        output.note(f"Not captured: {captured.skipped}.")
    if captured.redactions:
        output.note(f"Masked {count(captured.redactions, 'secret')}.")
    if captured.truncated:
        output.note("Only the first 50 kB was kept. `minne import` takes a long text whole.")
    output.result(captured, [captured.citation] if captured.citation else [])
