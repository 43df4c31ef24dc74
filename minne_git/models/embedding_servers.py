"""Embeddings from a server: any that speaks OpenAI's API, or Gemini."""

import json
import math
import os
import ssl
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import Request, urlopen

from minne_git.errors import MinneError

_TEXTS_A_REQUEST = 96  # Gemini takes 100 at most.
_MAX_ANSWER_BYTES = 50_000_000
# In seconds. Somebody is waiting for a question's vector, so it gets one short try.
_QUESTION_TIMEOUT, _TIMEOUT, _PAUSES = 10, 120, (1, 4)
_CHECK = "check `minne config embedding_url` and `embedding_model`"
_TRUST = "if you trust its issuer, add that to the system's certificates or to SSL_CERT_FILE"


class _Server(ABC):
    default_model: str
    default_url: str
    key_variables: tuple[str, ...]

    def __init__(self, model: str, url: str) -> None:
        self.model, self.url = model or self.default_model, (url or self.default_url).rstrip("/")
        if not self.url.startswith(("http://", "https://")):
            raise MinneError("the embedding server's address is not http or https", hint=_CHECK)
        keys = (os.environ.get(name, "").strip() for name in self.key_variables)
        self.key = next(filter(None, keys), "")
        if not self.key and not url:
            raise MinneError(
                f"{self.key_variables[0]} is not set",
                hint="set it, or run `minne config embeddings local`",
            )
        try:
            self._host = urlsplit(self.url).netloc.rpartition("@")[2]
        except ValueError:
            raise MinneError("the embedding server's address is malformed", hint=_CHECK) from None
        self.name = f"{self.model} at {self._host}"

    def embed(self, texts: Sequence[str], *, question: bool = False) -> list[list[float]]:
        vectors: list[list[float]] = []
        try:
            for start in range(0, len(texts), _TEXTS_A_REQUEST):
                batch = self._batch(texts[start : start + _TEXTS_A_REQUEST], question)
                vectors += ([float(number) for number in vector] for vector in batch)
        except (KeyError, TypeError, ValueError):
            vectors = []
        sound = all(v and len(v) == len(vectors[0]) and math.isfinite(sum(v)) for v in vectors)
        if len(vectors) != len(texts) or not sound:
            raise MinneError(f"{self._host} did not answer with embeddings", hint=_CHECK)
        return vectors

    def knows(self, word: str) -> bool:
        return True

    @abstractmethod
    def _batch(self, texts: Sequence[str], question: bool) -> list[list[float]]: ...

    @cached_property
    def _tls(self) -> ssl.SSLContext | None:
        """What the SDKs and the downloads trust: the system's certificates, or SSL_CERT_FILE.

        urllib's own default trusts nothing in python.org's Python for macOS.
        """
        if not self.url.startswith("https://"):
            return None
        import httpx2

        return httpx2.create_ssl_context()

    def _post(self, path: str, body: object, auth: tuple[str, str], question: bool) -> Any:
        data = json.dumps(body).encode()
        request = Request(self.url + path, data, {"Content-Type": "application/json"})
        if self.key:
            request.add_unredirected_header(*auth)
        pauses = [] if question else list(_PAUSES)
        timeout = _QUESTION_TIMEOUT if question else _TIMEOUT
        while True:
            try:
                with urlopen(request, timeout=timeout, context=self._tls) as reply:
                    return json.loads(reply.read(_MAX_ANSWER_BYTES))
            except HTTPError as error:
                error.close()
                passing = error.code == 429 or error.code >= 500
                if not passing or not pauses:
                    hint = f"check {self.key_variables[0]}" if error.code in (401, 403) else _CHECK
                    raise MinneError(
                        f"{self._host} answered {error.code} {error.reason}",
                        hint="try again later" if passing else hint,
                    ) from None
                time.sleep(pauses.pop(0))
            except (OSError, HTTPException) as error:
                reason = getattr(error, "reason", error)
                hint = _TRUST if isinstance(reason, ssl.SSLCertVerificationError) else _CHECK
                raise MinneError(f"cannot reach {self._host} ({reason})", hint=hint) from None


class OpenAICompatible(_Server):
    default_model = "text-embedding-3-small"
    default_url = "https://api.openai.com/v1"
    key_variables = ("OPENAI_API_KEY",)

    def _batch(self, texts: Sequence[str], question: bool) -> list[list[float]]:
        body = {"model": self.model, "input": list(texts), "encoding_format": "float"}
        answer = self._post("/embeddings", body, ("Authorization", f"Bearer {self.key}"), question)
        return [row["embedding"] for row in sorted(answer["data"], key=lambda row: row["index"])]


class Gemini(_Server):
    default_model = "gemini-embedding-001"
    default_url = "https://generativelanguage.googleapis.com/v1beta"
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")

    def _batch(self, texts: Sequence[str], question: bool) -> list[list[float]]:
        model = f"models/{self.model.removeprefix('models/')}"
        shared: dict[str, object] = {"model": model, "outputDimensionality": 768}
        if self.model.endswith("-001"):  # Later models refuse a task type.
            shared["taskType"] = "RETRIEVAL_QUERY" if question else "RETRIEVAL_DOCUMENT"
        body = {"requests": [shared | {"content": {"parts": [{"text": text}]}} for text in texts]}
        path = f"/{quote(model)}:batchEmbedContents"
        answer = self._post(path, body, ("x-goog-api-key", self.key), question)
        return [row["values"] for row in answer["embeddings"]]
