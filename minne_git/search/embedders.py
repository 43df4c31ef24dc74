"""Opening the embedding model that the settings choose, and running it in the background."""

import platform
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from minne_git.errors import MinneError, with_hint
from minne_git.models import downloads, embedding
from minne_git.models.embedding import Embedder
from minne_git.notices import Notify
from minne_git.processes import start_in_background
from minne_git.settings import Settings, state_root
from minne_git.text.hashes import short_hash

Choice = tuple[str, str, str]


def chosen(settings: Settings) -> Choice:
    provider, model, url = map(settings.text, ("embeddings", "embedding_model", "embedding_url"))
    return provider, model, url


def fingerprint(choice: Choice) -> str:
    return short_hash(*choice)


def obstacle(choice: Choice) -> str | None:
    """Say why the chosen model cannot be used, as far as that shows without loading it."""
    provider, model, _ = choice
    if provider == "none":
        return "the setting `embeddings` is none"
    try:
        _require(provider)
        if provider == "local" and not model:
            downloads.require_obtainable(embedding.DEFAULT, state_root() / "models")
    except MinneError as error:
        return with_hint(error)
    return None


def open_embedder(choice: Choice, notify: Notify, *, insist: bool) -> Embedder:
    """Load the chosen model. With `insist`, retry a download that has just failed."""
    provider, model, url = choice
    _require(provider)
    if provider != "local":
        from minne_git.models.embedding_servers import Gemini, OpenAICompatible

        return (Gemini if provider == "gemini" else OpenAICompatible)(model, url)
    try:
        from minne_git.models.embedding_local import LocalModel
    except ImportError as error:
        on_windows = "install Microsoft's Visual C++ Redistributable, which onnxruntime needs"
        raise MinneError(
            f"the local model's libraries cannot be loaded ({error})",
            hint=on_windows if sys.platform == "win32" else "install Minne with `[all]` again",
        ) from None
    if model:
        return LocalModel(Path(model).expanduser())
    folder = downloads.fetch(embedding.DEFAULT, state_root() / "models", notify, insist=insist)
    return LocalModel(folder, embedding.DEFAULT.name)


def _require(provider: str) -> None:
    packages = ("numpy", "onnxruntime", "tokenizers") if provider == "local" else ("numpy",)
    missing = [name for name in packages if not find_spec(name)]
    if "onnxruntime" in missing and (system := _without_onnxruntime()):
        raise MinneError(
            f"Minne installs no onnxruntime for {system}, which had no build (Python 3.13 has one)",
            hint="install Minne with `[all]` on Python 3.13, or choose a server or `none` "
            "with `minne config embeddings`",
        )
    if missing:
        raise MinneError(f"{missing[0]} is not installed", hint="install Minne with `[all]`")


def _without_onnxruntime() -> str | None:
    """Name this system if the marker in pyproject.toml leaves onnxruntime out on it."""
    version = sys.version_info[:2]
    python = f"Python {version[0]}.{version[1]}"
    if version > (3, 14):
        return python
    if version == (3, 14) and sys.platform == "darwin":
        if platform.machine() != "arm64":
            return f"{python} on an Intel Mac"
        if "Version 22." in platform.version():
            return f"{python} on macOS 13"
    return None


def embed_later(roots: Iterable[Path]) -> None:
    """Start a background process for each memory, to embed what has no vectors yet."""
    for root in roots:
        start_in_background(embedding_command(root))


def embedding_command(root: Path) -> list[str]:
    return [sys.executable, "-P", "-m", "minne_git", "rebuild", "--resume", "--dir", str(root)]
