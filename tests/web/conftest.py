import threading

import pytest

from minne_git import Memory
from minne_git.web.server import Server
from tests.web.support import Visitor


@pytest.fixture
def serve():
    """Starts real servers on loopback, each with a `Memory` of its own."""
    running = []

    def start(memory):
        server = Server(Memory.open(memory.root), 0)
        thread = threading.Thread(target=server.run)
        thread.start()
        running.append((server, thread))
        return server

    yield start
    for server, thread in running:
        server.stop()
        thread.join()


@pytest.fixture
def web(serve, memory):
    visitor = Visitor(serve(memory).url)
    yield visitor
    visitor.client.close()
