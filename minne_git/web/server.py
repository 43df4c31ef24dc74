"""Listening on loopback."""

import os
import socket
import threading
import webbrowser
from contextlib import suppress

import uvicorn

from minne_git.errors import MinneError
from minne_git.memory import Memory
from minne_git.web.gate import Gate, Keys
from minne_git.web.routes import application
from minne_git.web.site import Site


class Server:
    """It holds its port from the start, so its address works as soon as it is known."""

    def __init__(self, memory: Memory, port: int) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise MinneError(
                f"cannot listen on port {port}: {os.strerror(error.errno or 0)}",
                hint="leave out --port, and a free one is picked",
            ) from None
        # Or each answer's body waits some 40 ms for its headers to be acknowledged.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, self._keys = self._socket.getsockname()[1], Keys()
        self._site = Site(memory, self._keys.base)
        self._entrance = f"http://127.0.0.1:{port}/?token="
        self.url = self._entrance + self._keys.token
        config = uvicorn.Config(
            Gate(application(self._site), self._keys, port),
            access_log=False,  # It would hold the token, and what was searched for.
            log_config=None,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
        )
        self._server = uvicorn.Server(config)

    def open_browser(self) -> None:
        address = self._entrance + self._keys.single_use()
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    def run(self) -> None:
        """Until Ctrl-C or `stop`. A change that is under way is finished first."""
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    def unapplied(self) -> int:
        return len(self._site.walk.choices)
