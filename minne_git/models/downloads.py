"""Downloading a local model from Hugging Face, once, at a fixed version."""

import hashlib
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minne_git.errors import MinneError
from minne_git.notices import Notify
from minne_git.text.strings import one_line, shorten

_REST_AFTER_FAILURE = 3600  # Seconds. Offline, each use would otherwise wait for a timeout.


@dataclass(frozen=True)
class Download:
    repository: str
    revision: str
    checksums: dict[str, str]  # SHA-256, by file.
    purpose: str
    megabytes: int
    retry: str  # How the owner has it tried again, and how they do without it.
    switch_off: str

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


def fetch(model: Download, models: Path, notify: Notify, *, insist: bool) -> Path:
    """Return the model's folder, downloading what is missing from it.

    After a failure, it is not tried again for an hour unless the caller insists.
    """
    folder, failed = models / model.name, models / f"{model.name}.failed"
    missing = _missing(model, models)
    retry = f"{model.retry}, and {model.switch_off} ends this notice"
    if not missing:
        return folder
    require_obtainable(model, models)
    has_just_failed = failed.exists() and time.time() - failed.stat().st_mtime < _REST_AFTER_FAILURE
    if has_just_failed and not insist:
        raise MinneError(f"the {model.purpose} could not be downloaded", hint=retry)
    size = f"{model.megabytes} MB"
    notify(f"Downloading the {model.purpose} {model.name} ({size}) from Hugging Face, once.")
    models.mkdir(parents=True, exist_ok=True)
    try:
        for name in missing:
            _download(model, name, folder)
    except Exception as error:  # Those of the library and its HTTP client share no narrower base.
        failed.touch()
        reason = shorten(one_line(str(error.__cause__ or error)), 200)
        raise MinneError(
            f"the {model.purpose} could not be downloaded ({reason})", hint=retry
        ) from None
    failed.unlink(missing_ok=True)
    notify(f"Downloaded it to {folder}.")
    return folder


def require_obtainable(model: Download, models: Path) -> None:
    """Raise MinneError if the model is not here and may not be downloaded."""
    is_offline = os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on")
    if is_offline and _missing(model, models):
        raise MinneError(
            f"the {model.purpose} is not downloaded, and HF_HUB_OFFLINE is set",
            hint=f"unset it, or run {model.switch_off}",
        )


def _missing(model: Download, models: Path) -> list[str]:
    return [name for name in model.checksums if not (models / model.name / name).is_file()]


def _download(model: Download, name: str, folder: Path) -> None:
    """Put the file in the folder, but only once its checksum is known to be right."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # The library's own default is whatever HF_ENDPOINT was when it was first imported.
    hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    place: dict[str, Any] = {"revision": model.revision, "endpoint": hub.rstrip("/")}
    # Offline this fails at once, where the download would keep trying for half a minute.
    get_hf_file_metadata(hf_hub_url(model.repository, name, **place), token=False)
    downloaded = hf_hub_download(
        model.repository, name, local_dir=folder / "partial", token=False, **place
    )
    file = Path(downloaded)
    with file.open("rb") as opened:
        checksum = hashlib.file_digest(opened, "sha256").hexdigest()
    if checksum != model.checksums[name]:
        file.unlink()
        raise ValueError(f"{file.name} does not have the expected checksum")
    (folder / name).parent.mkdir(exist_ok=True)
    file.replace(folder / name)
