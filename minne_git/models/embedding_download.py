"""Fetching the default model, once for all memories."""

import hashlib
import os
import tempfile
import time
from pathlib import Path

from minne_git.callbacks import Notify
from minne_git.errors import MinneError

NAME = "all-MiniLM-L6-v2"
_REPOSITORY = f"Xenova/{NAME}/resolve/751bff37182d3f1213fa05d7196b954e230abad9"
# Each file's size and SHA-256.
_FILES = {
    "tokenizer.json": (711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
    "onnx/model_quantized.onnx": (
        22_972_370,
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
}
_TIMEOUT = 15
_REST_AFTER_FAILURE = 3600  # Seconds. Offline, each search would otherwise wait for the timeout.
_SECONDS_A_REPORT = 2
_RETRY = "`minne rebuild` tries again, and `minne config embeddings none` ends this notice"


def fetch(models: Path, notify: Notify, *, insist: bool) -> Path:
    """The model's folder. With `insist`, an earlier failure is no reason not to try."""
    folder, failed = models / NAME, models / f"{NAME}.failed"
    missing = [name for name, (size, _) in _FILES.items() if _size(folder / name) != size]
    if not missing:
        return folder
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise MinneError(
            "the embedding model is not downloaded, and HF_HUB_OFFLINE is set",
            hint="unset it, or run `minne config embeddings none`",
        )
    if (
        not insist
        and failed.exists()
        and time.time() - failed.stat().st_mtime < _REST_AFTER_FAILURE
    ):
        raise MinneError("the embedding model could not be downloaded", hint=_RETRY)
    from http.client import HTTPException

    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    megabytes = sum(_FILES[name][0] for name in missing) / 1e6
    notify(f"Downloading the embedding model {NAME} ({megabytes:.0f} MB) from {hub}, once.")
    models.mkdir(parents=True, exist_ok=True)
    try:
        for name in missing:
            _download(f"{hub}/{_REPOSITORY}/{name}", folder / name, *_FILES[name], notify)
    except (OSError, ValueError, HTTPException) as error:
        failed.touch()
        reason = getattr(error, "reason", error)
        raise MinneError(
            f"the embedding model could not be downloaded ({reason})", hint=_RETRY
        ) from None
    failed.unlink(missing_ok=True)
    notify(f"Downloaded it to {folder}.")
    return folder


def _download(url: str, file: Path, size: int, sha256: str, notify: Notify) -> None:
    from urllib.request import urlopen

    file.parent.mkdir(parents=True, exist_ok=True)
    digest, reported = hashlib.sha256(), time.monotonic()
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        draft = Path(scratch, file.name)
        with urlopen(url, timeout=_TIMEOUT) as response, draft.open("wb") as out:
            while out.tell() <= size and (block := response.read(1 << 16)):
                digest.update(block)
                out.write(block)
                if time.monotonic() - reported > _SECONDS_A_REPORT:
                    notify(f"  {file.name}: {out.tell() / size:.0%}")
                    reported = time.monotonic()
        if digest.hexdigest() != sha256:
            raise ValueError(f"{file.name} does not have the expected checksum")
        draft.replace(file)


def _size(file: Path) -> int:
    return file.stat().st_size if file.is_file() else 0
