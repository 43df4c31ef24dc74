"""A machine's name in a memory. It is part of ref names and of source files' names."""

import re
import secrets
import socket

from minne_git.formats.slugs import app_slug


def new_device_name() -> str:
    host = re.sub("[^a-z0-9-]", "", app_slug(socket.gethostname().partition(".")[0]))[:12]
    return f"{host.strip('-') or 'device'}-{secrets.token_hex(2)}"
