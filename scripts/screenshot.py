"""Take the README's picture of the inbox, from the demo's invented week.

Usage: .venv/bin/python scripts/screenshot.py

It needs Chromium on the PATH. The picture was set in Inter and Charis SIL.
"""

import io
import os
import shutil
import tempfile
import threading
from datetime import datetime
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from minne_git import Memory
from minne_git.shipped import shipped
from minne_git.web.server import Server

PICTURE = Path(__file__).parent.parent / "docs" / "inbox.png"
MAIL = (
    "Hi Ines, the harbour board met last night. The summer timetable starts on 4 May instead, "
    "because the north quay is still being repaired. The car deck surcharge rises to 45 kronor. "
    "Islanders keep their free crossing on weekdays. Could you tell the crew? Solveig"
)


def invented(folder: Path) -> Memory:
    """The demo's week is in the wiki. An agent has read one more mail, and misread a number."""
    memory = Memory.create(folder)
    memory.import_paths(shipped("demo"))
    memory.sync(drain=True, writer="builtin")
    first = "- The summer timetable starts on 28 April. `{}`\n"
    _write(memory, "The summer timetable starts on 28 April.", "2026-03-06T15:10", first)
    memory.apply_all()
    second = (
        "- The summer timetable starts on 4 May. `{0}`\n"
        "- The car deck surcharge rises to 54 kronor. `{0}`\n"
        "- Islanders keep their free crossing on weekdays. `{0}`\n"
    )
    _write(memory, MAIL, "2026-03-10T08:42", second)
    return memory


def _write(memory: Memory, mail: str, time: str, body: str) -> None:
    at = datetime.fromisoformat(f"{time}+01:00")
    citation = memory.capture(mail, app="Mail", window="Harbour board", at=at).citation
    agent = memory.agent_writer()
    batch = agent.fetch()
    page = {"type": "project", "title": "Summer timetable", "summary": "Sailings and fares."}
    agent.propose([page | {"body": body.format(citation)}], batch=batch.id)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.environ["MINNE_APP_SUPPORT_DIR"] = f"{scratch}/state"
        server = Server(invented(Path(scratch, "Minne")), 0)
        threading.Thread(target=server.run, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1180, "height": 740}, device_scale_factor=1.5)
        page.goto(server.url)
        page.keyboard.type("njy")
        page.locator("#tally", has_text="1 to take, 1 to drop").wait_for()
        picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        picture.quantize(128, dither=Image.Dither.NONE).save(PICTURE, optimize=True)
        server.stop()


if __name__ == "__main__":
    main()
