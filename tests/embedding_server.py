"""A stand-in for a hosted embedding model, in OpenAI's dialect and in Gemini's."""

import json
import random
import re
from http.server import BaseHTTPRequestHandler

from tests.model_server import ModelServer

SYNONYMS = {"oven": "kiln", "landlord": "rent"}


class EmbeddingServer(ModelServer):
    """A text's vector is the sum of a random one for each word, so shared words make it near."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _Handler
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.width = 192
        self.texts, self.requests = [], []
        self.answer = None  # A status or a body to give instead.
        self.fails_after = None  # A number of texts.

    def vector(self, model, text):
        words = [SYNONYMS.get(word, word) for word in re.findall(r"\w+", text.lower())] or ["?"]
        draws = [random.Random(model + word) for word in set(words)]
        return [sum(draw.gauss(0, 1) for draw in draws) for _ in range(self.width)]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = (
            self.server,
            json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
        )
        server.requests.append((self.path, self.headers, request))
        if "input" in request:
            texts = request["input"]
            rows = [
                {"index": i, "embedding": server.vector(request["model"], text)}
                for i, text in enumerate(texts)
            ]
            answer = {"data": rows[::-1]}
        else:
            texts = [each["content"]["parts"][0]["text"] for each in request["requests"]]
            answer = {"embeddings": [{"values": server.vector("", text)} for text in texts]}
        if server.fails_after is not None and len(server.texts) > server.fails_after:
            answer = 400
        else:
            server.texts += texts
        answer = server.answer or answer
        self._send(answer if isinstance(answer, int) else 200, json.dumps(answer).encode())

    def do_HEAD(self):
        self.send_response(200)
        for header in {"ETag": '"1"', "X-Repo-Commit": "0" * 40, "Content-Length": "23"}.items():
            self.send_header(*header)
        self.end_headers()

    def do_GET(self):
        self.server.requests.append((self.path, self.headers, None))
        self._send(200, b"a captive portal's page")

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
