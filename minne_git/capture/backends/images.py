"""The text in images, by Tesseract. The image itself is never stored."""

import io
import os
import shutil
import subprocess
import warnings
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from minne_git.capture.backends._files import document, optional, require_size
from minne_git.capture.hooks import hookimpl
from minne_git.capture.item import Item
from minne_git.errors import MinneError
from minne_git.text.dates import first_time

_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".gif")
_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF")
_MAX_PIXELS, _MAX_SECONDS = 80_000_000, 50
_EXIF, _TAKEN, _ITS_OFFSET, _ARTIST = 0x8769, 0x9003, 0x9011, 0x013B


@hookimpl
def minne_read_file(path: Path) -> Iterator[Item] | None:
    return _read(path) if path.suffix.lower() in _SUFFIXES else None


def _read(path: Path) -> Iterator[Item]:
    require_size(path, 100)
    if not shutil.which("tesseract"):
        hint = "run `apt install tesseract-ocr` or `brew install tesseract`"
        raise MinneError("tesseract is not installed", hint=hint)
    pillow, operations = optional("PIL.Image", "pillow"), optional("PIL.ImageOps", "pillow")
    too_large = MinneError("it has over 80 million pixels", hint="scale it down")
    warnings.filterwarnings("ignore", category=pillow.DecompressionBombWarning)
    try:
        with pillow.open(path, formats=_FORMATS) as image:
            # A TIFF's frames are pages; those of other formats are an animation.
            for frame in range(image.n_frames if image.format == "TIFF" else 1):
                image.seek(frame)
                if image.width * image.height > _MAX_PIXELS:
                    raise too_large
                exif = image.getexif()
                text = _recognise(_on_white(pillow, operations.exif_transpose(image)))
                author = str(exif.get(_ARTIST, "")) if text else ""
                yield document(path, "Image", text, author=author, time=_taken(exif))
    except pillow.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise MinneError("it is corrupt, or not an image", hint="save it again as PNG") from None


def _on_white(pillow: Any, image: Any) -> bytes:
    if image.has_transparency_data:
        paper = pillow.new("RGBA", image.size, "white")
        image = pillow.alpha_composite(paper, image.convert("RGBA"))
    image.convert("L").save(pixels := io.BytesIO(), "PNG", compress_level=1)
    return pixels.getvalue()


def _recognise(png: bytes) -> str:
    languages = os.environ.get("MINNE_OCR_LANGUAGES") or "eng"
    try:
        done = subprocess.run(
            ["tesseract", "stdin", "stdout", "-l", languages],
            input=png,
            capture_output=True,
            timeout=_MAX_SECONDS,
            env={"OMP_THREAD_LIMIT": "1", **os.environ},  # Its threads mostly wait for each other.
        )
    except subprocess.TimeoutExpired:
        raise MinneError(f"tesseract took over {_MAX_SECONDS} s", hint="scale it down") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        hint = f"check that `tesseract --list-langs` has {languages}"
        raise MinneError(f"tesseract failed: {said}", hint=hint)
    return done.stdout.decode(errors="replace").strip()


def _taken(exif: Any) -> datetime | None:
    details = exif.get_ifd(_EXIF)
    written = f"{details.get(_TAKEN, '')}{details.get(_ITS_OFFSET, '')}".replace(":", "-", 2)
    return first_time(written)
