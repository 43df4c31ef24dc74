"""A real sshd and a real `git http-backend` on loopback, behind a connection that can drop."""

import base64
import getpass
import os
import shlex
import shutil
import socket
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

import pytest

from tests.helpers import git, write

SSHD = os.environ.get("MINNE_TESTS_SSHD") or shutil.which("sshd")
PASSWORD, WRONG_PASSWORD = "plum-tree-lantern", "pear-tree-candle"


class Server(ThreadingTCPServer):
    """Relays each connection to `answer`. It drops one that passes a limit in bytes."""

    daemon_threads = True

    def __init__(self, repository, home):
        super().__init__(("127.0.0.1", 0), None)
        self.repository, self.home, self.port = repository, home, self.server_address[1]
        self.limits = {}  # By direction: "up" or "down".
        self.drop_once = None  # A file. Once it exists, nothing more reaches the client.

    def __enter__(self):
        self.log_in()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *raised):
        self.shutdown()
        self.server_close()

    def finish_request(self, client, address):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        near, far = socket.socketpair()
        relays = [
            threading.Thread(target=self._relay, args=ends, daemon=True)
            for ends in ((client, near, "up"), (near, client, "down"))
        ]
        with near:
            for relay in relays:
                relay.start()
            with far, suppress(ConnectionError):
                self.answer(far)
            for relay in relays:
                relay.join()

    def _relay(self, source, target, direction):
        passed = 0
        with suppress(OSError):
            while data := source.recv(4096):
                passed += len(data)
                is_over_limit = passed > self.limits.get(direction, passed)
                if is_over_limit or (self.drop_once and self.drop_once.exists()):
                    break
                target.sendall(data)
        for end in (source, target):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


class SshServer(Server):
    """One sshd for each connection, as under inetd. Neither side looks into ~/.ssh."""

    def __init__(self, repository, home):
        if not SSHD:
            pytest.skip("sshd is not installed, and MINNE_TESTS_SSHD names none")
        self.keys = keys = home / "keys"
        keys.mkdir()
        for name in ("host", "known", "unknown"):
            keygen = [_beside_sshd("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f"]
            subprocess.run([*keygen, keys / name], check=True)
        settings = f"""
            HostKey {keys}/host
            AuthorizedKeysFile {keys}/known.pub
            StrictModes no
            PermitUserRC no
            DisableForwarding yes
            SetEnv HOME={home} GIT_CONFIG_NOSYSTEM=1 "PATH={os.environ["PATH"]}"
        """
        write(keys, {"sshd_config": settings})
        self._sshd = [SSHD, "-f", keys / "sshd_config", "-E", keys / "log"]
        if subprocess.run([*self._sshd, "-t"]).returncode:
            pytest.skip(f"sshd cannot run here: {(keys / 'log').read_text()}")
        super().__init__(repository, home)
        self.address = f"ssh://{getpass.getuser()}@127.0.0.1:{self.port}{repository}"
        self.trust("host")
        ssh = shlex.join([_beside_sshd("ssh"), "-F", str(keys / "ssh_config")])
        git(home, "config", "--global", "core.sshCommand", ssh)

    def trust(self, key):
        """Have the client expect this key of the server, or know of none."""
        line = key and f"[127.0.0.1]:{self.port} {(self.keys / f'{key}.pub').read_text()}"
        write(self.keys, {"known_hosts": line})

    def log_in(self, *, rightly=True):
        settings = f"""
            IdentityFile {self.keys}/{"known" if rightly else "unknown"}
            IdentitiesOnly yes
            IdentityAgent none
            UserKnownHostsFile {self.keys}/known_hosts
            GlobalKnownHostsFile {os.devnull}
            KexAlgorithms curve25519-sha256
        """
        write(self.keys, {"ssh_config": settings})

    def answer(self, connection):
        subprocess.run([*self._sshd, "-i"], stdin=connection, stdout=connection)


def _beside_sshd(program):
    return shutil.which(program, path=Path(SSHD).parent) or program


class HttpServer(Server):
    def __init__(self, repository, home):
        super().__init__(repository, home)
        self.address = f"http://127.0.0.1:{self.port}/{repository.name}"
        self.is_read_only = False
        git(home, "config", "--global", "credential.helper", "store")
        git(home, "config", "--global", "http.proxy", "")

    def log_in(self, *, rightly=True):
        password = PASSWORD if rightly else WRONG_PASSWORD
        write(self.home, {".git-credentials": f"http://ada:{password}@127.0.0.1:{self.port}\n"})

    def answer(self, connection):
        _Backend(connection, self.server_address, self)


class _Backend(BaseHTTPRequestHandler):
    """Checks the password, and hands the request to git as a CGI program."""

    def do_GET(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        login = base64.b64encode(f"ada:{PASSWORD}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {login}":
            self._reply(401, {"WWW-Authenticate": 'Basic realm="memory"'}, b"")
        elif len(body) == length:
            head, _, content = self._run_git(body).partition(b"\r\n\r\n")
            headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
            self._reply(int(headers.pop("Status", "200")[:3]), headers, content)

    do_POST = do_GET

    def _run_git(self, body):
        path, _, query = self.path.partition("?")
        variables = {
            "GIT_PROJECT_ROOT": str(self.server.repository.parent),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            # git takes pushes only from a named user.
            "REMOTE_USER": "" if self.server.is_read_only else "ada",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        command, env = ["git", "http-backend"], os.environ | variables
        return subprocess.run(command, input=body, env=env, capture_output=True).stdout

    def _reply(self, status, headers, content):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
