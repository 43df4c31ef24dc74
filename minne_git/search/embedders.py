"""The embedding model that this machine's settings choose."""

import sys
from importlib.util import find_spec
from pathlib import Path

from minne_git.callbacks import Notify
from minne_git.errors import MinneError
from minne_git.models.embedding import Embedder
from minne_git.settings import Settings, state_root

Choice = tuple[str, str, str]


def chosen(settings: Settings) -> Choice:
    provider, model, url = map(settings.text, ("embeddings", "embedding_model", "embedding_url"))
    return provider, model, url


def open_embedder(choice: Choice, notify: Notify, *, insist: bool) -> Embedder:
    """With `insist`, a download that failed a moment ago is tried again."""
    provider, model, url = choice
    needed = ("numpy", "onnxruntime", "tokenizers") if provider == "local" else ("numpy",)
    if missing := [name for name in needed if not find_spec(name)]:
        hint = "install Minne with `[all]`"
        if missing == ["onnxruntime"] and sys.version_info >= (3, 15):
            hint = "it had no build for Python 3.15 yet; try `pip install onnxruntime`"
        raise MinneError(f"{missing[0]} is not installed", hint=hint)
    if provider != "local":
        from minne_git.models.embedding_servers import Gemini, OpenAICompatible

        return (Gemini if provider == "gemini" else OpenAICompatible)(model, url)
    from minne_git.models import embedding_download
    from minne_git.models.embedding_local import LocalModel

    if model:
        return LocalModel(Path(model).expanduser())
    folder = embedding_download.fetch(state_root() / "models", notify, insist=insist)
    return LocalModel(folder, embedding_download.NAME)
