"""What search needs of an embedding model, and the download of the default one."""

import hashlib
import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

from minne_git.errors import MinneError
from minne_git.notices import Notify
from minne_git.text.strings import one_line, shorten

NAME = "all-MiniLM-L6-v2"
_REPOSITORY, _REVISION = f"Xenova/{NAME}", "751bff37182d3f1213fa05d7196b954e230abad9"
_SHA256 = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_REST_AFTER_FAILURE = 3600  # Seconds. Offline, each search would otherwise wait for a timeout.
_RETRY = "`minne rebuild` tries again, and `minne config embeddings none` ends this notice"


class Embedder(Protocol):
    name: str  # Vectors are kept under it, so two models must never share one.

    def embed(self, texts: Sequence[str], *, question: bool = False) -> Sequence[Iterable[float]]:
        """Return one vector for each text, all of one width, or raise MinneError."""

    def knows(self, word: str) -> bool:
        """Return False if the model can tell that this is not a word."""


def fetch(models: Path, notify: Notify, *, insist: bool) -> Path:
    """Return the model's folder, downloading what is missing from it.

    After a failure, it is not tried again for an hour unless the caller insists.
    """
    folder, failed = models / NAME, models / f"{NAME}.failed"
    missing = [name for name in _SHA256 if not (folder / name).is_file()]
    if not missing:
        return folder
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise MinneError(
            "the embedding model is not downloaded, and HF_HUB_OFFLINE is set",
            hint="unset it, or run `minne config embeddings none`",
        )
    has_just_failed = failed.exists() and time.time() - failed.stat().st_mtime < _REST_AFTER_FAILURE
    if has_just_failed and not insist:
        raise MinneError("the embedding model could not be downloaded", hint=_RETRY)
    notify(f"Downloading the embedding model {NAME} (24 MB) from Hugging Face, once.")
    models.mkdir(parents=True, exist_ok=True)
    try:
        for name in missing:
            _download(name, folder)
    except Exception as error:  # Those of the library and its HTTP client share no narrower base.
        failed.touch()
        reason = shorten(one_line(str(error.__cause__ or error)), 200)
        raise MinneError(
            f"the embedding model could not be downloaded ({reason})", hint=_RETRY
        ) from None
    failed.unlink(missing_ok=True)
    notify(f"Downloaded it to {folder}.")
    return folder


def _download(name: str, folder: Path) -> None:
    """Put the file in the folder, but only once its checksum is known to be right."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # The library's own default is whatever HF_ENDPOINT was when it was first imported.
    hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    place: dict[str, Any] = {"revision": _REVISION, "endpoint": hub.rstrip("/")}
    # Offline this fails at once, where the download would keep trying for half a minute.
    get_hf_file_metadata(hf_hub_url(_REPOSITORY, name, **place), token=False)
    downloaded = hf_hub_download(
        _REPOSITORY, name, local_dir=folder / "partial", token=False, **place
    )
    file = Path(downloaded)
    if hashlib.sha256(file.read_bytes()).hexdigest() != _SHA256[name]:
        file.unlink()
        raise ValueError(f"{file.name} does not have the expected checksum")
    (folder / name).parent.mkdir(exist_ok=True)
    file.replace(folder / name)
