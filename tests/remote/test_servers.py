"""Push, pull, clone and forget over SSH and HTTP, and what is said when a server refuses."""

import os
import pty
import random
import subprocess
import sys

import pytest

from minne_git import Memory
from tests.helpers import commit, edit, git, minne, note, page, propose, read, write
from tests.remote.servers import PASSWORD, WRONG_PASSWORD, HttpServer, SshServer
from tests.remote.support import is_gone, on_remote, require_converged

SAID = "We decided that the quorvex shelf is sold on Friday."
KILN = {"wiki/kiln.md": page("Kiln", "- Firing is on Mondays.\n", sources=())}
SERVERS = {"ssh": SshServer, "http": HttpServer}
only_ssh = pytest.mark.parametrize("server", ["ssh"], indirect=True)
only_http = pytest.mark.parametrize("server", ["http"], indirect=True)


@pytest.fixture(params=SERVERS)
def server(request, remote, home):
    with SERVERS[request.param](remote, home) as running:
        yield running


@pytest.fixture
def desk(memory, server):
    commit(memory, KILN)
    memory.push(server.address)
    return memory


def refusal(memory, *arguments):
    """What a command that has to fail says, as its message and its hint."""
    done = minne(memory, *arguments)
    assert done.exit_code == 1, done.output
    assert not any(password in done.output for password in (PASSWORD, WRONG_PASSWORD))
    message, hint = done.stderr.partition("error: ")[2].split("next: ")
    return message.splitlines()[0], hint


def refs(repository):
    return git(repository, "for-each-ref")


def install_hook(remote, name, body):
    write(remote, {f"hooks/{name}": f"#!/bin/sh\n{body}\n"})
    (remote / "hooks" / name).chmod(0o755)
    return remote / "hooks" / name


def test_two_machines_share_a_memory_and_forget_together(desk, server, remote, home, tmp_path):
    desk.configure("share", ["proposals", "captures"])
    desk.apply(propose(desk, SAID))
    propose(desk, "We agreed that the quorvex door is painted in June.")
    desk.push()
    laptop = Memory.clone(server.address, tmp_path / "laptop")
    assert (len(laptop.proposals()), laptop.status().source_days) == (1, 1)
    edit(laptop, "wiki/kiln.md", "Mondays", "Fridays")
    assert "quorvex" in on_remote(remote)

    desk.forget(text="quorvex")
    desk.push()
    assert "quorvex" not in on_remote(remote)
    assert laptop.push().forgotten == 1
    desk.pull()

    assert "Fridays" in read(desk, "wiki/kiln.md")
    assert is_gone("quorvex", home, remote, desk, laptop)
    require_converged(desk, laptop)


def test_a_refused_login_is_named_and_changes_nothing(memory, server, remote, tmp_path):
    commit(memory, KILN)
    laptop = tmp_path / "laptop"
    commands = [
        (memory, "push", server.address),
        (laptop, "clone", server.address),
        (laptop, "pull"),
    ]
    for command in commands:
        before = refs(remote), laptop.exists()
        server.log_in(rightly=False)
        message, hint = refusal(*command)
        assert "refused the login" in message
        assert "credential helper" in hint
        assert (refs(remote), laptop.exists()) == before

        server.log_in()
        assert minne(*command).exit_code == 0
    assert "Mondays" in (laptop / "wiki/kiln.md").read_text()


def test_a_script_is_not_asked_for_a_password_on_its_terminal_or_in_a_dialog(desk, server, home):
    server.log_in(rightly=False)
    (home / ".git-credentials").unlink(missing_ok=True)
    dialog = str(install_hook(home, "dialog", f"touch {home}/asked"))
    env = os.environ | {"GIT_ASKPASS": dialog, "SSH_ASKPASS": dialog, "DISPLAY": ":none"}
    screen, terminal = pty.openpty()
    # The command has a terminal that ssh and git could open, and its input is not that terminal.
    script = (
        f"import os, sys; os.login_tty(os.dup({terminal})); os.dup2(os.open(os.devnull, 0), 0);"
        "os.execv(sys.executable, [sys.executable, '-m', 'minne_git', *sys.argv[1:]])"
    )
    command = [sys.executable, "-c", script, "--dir", desk.root, "pull"]

    done = subprocess.run(command, env=env, pass_fds=[terminal], timeout=60)

    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    assert (done.returncode, (home / "asked").exists()) == (1, False)
    assert "refused the login" in shown
    assert "password:" not in shown


@only_http
def test_a_password_in_the_address_is_never_shown(memory, server, home):
    (home / ".git-credentials").unlink()
    wrong, right = (server.address.replace("//", f"//ada:{p}@") for p in (WRONG_PASSWORD, PASSWORD))

    assert "refused the login" in refusal(memory, "push", wrong)[0]
    assert "has no repository" in refusal(memory, "push", f"{right}-typo")[0]
    server.is_read_only = True
    assert "may not" in refusal(memory, "push", right)[0]
    server.is_read_only = False
    done = minne(memory, "push", right)

    assert (done.exit_code, PASSWORD in done.output) == (0, False)


@only_ssh
@pytest.mark.parametrize(("trusted", "cause"), [("", "is not known"), ("unknown", "has changed")])
def test_a_host_key_that_is_not_trusted_is_named(memory, server, trusted, cause):
    server.trust(trusted)
    assert cause in refusal(memory, "push", server.address)[0]

    server.trust("host")
    assert "has no repository" in refusal(memory, "push", f"{server.address}-typo")[0]
    assert memory.push(server.address).sent


def test_a_connection_that_drops_in_a_transfer_loses_nothing(desk, server, remote, tmp_path):
    laptop = Memory.clone(server.address, tmp_path / "laptop")
    # Enough objects for git to keep them as a pack, and enough bytes to be cut in the middle.
    noise = random.Random(1)
    commit(desk, {f"photos/{number}.png": noise.randbytes(4000) for number in range(120)})
    tablet = tmp_path / "tablet"
    commands = [("up", desk, "push"), ("down", laptop, "pull")]
    for direction, *command in (*commands, ("down", tablet, "clone", server.address)):
        before = refs(remote), git(laptop, "rev-parse", "main"), tablet.exists()
        server.limits = {direction: 300_000}
        message, hint = refusal(*command)
        assert "connection" in message
        assert "again" in hint
        assert (refs(remote), git(laptop, "rev-parse", "main"), tablet.exists()) == before
        assert not list(laptop.root.glob(".git/objects/pack/tmp_*"))

        server.limits = {}
        assert minne(*command).exit_code == 0
    require_converged(desk, laptop, Memory.open(tablet))


def test_a_push_that_landed_but_was_never_answered_can_be_given_again(desk, server, remote, home):
    desk.apply(propose(desk, SAID))
    desk.push()
    desk.forget(text="quorvex")
    server.drop_once = home / "landed"
    landed = f'[ "$1" != committed ] || touch {server.drop_once}'
    install_hook(remote, "reference-transaction", landed)

    assert "connection" in refusal(desk, "push")[0]

    server.drop_once = None
    desk.push()
    assert git(remote, "rev-parse", "main") == git(desk, "rev-parse", "main")
    assert is_gone("quorvex", home, remote, desk)


@pytest.mark.parametrize(
    ("server", "is_atomic"),
    [("ssh", "true"), ("http", "true"), ("http", "false")],
    indirect=["server"],
)
def test_a_forget_that_a_protected_branch_refuses_is_said_to_be_unfinished(
    desk, remote, home, is_atomic
):
    desk.apply(propose(desk, SAID))
    desk.push()
    git(remote, "config", "receive.advertiseAtomic", is_atomic)
    git(remote, "config", "receive.denyNonFastForwards", "true")
    desk.forget(text="quorvex")

    for _ in range(2):
        message, hint = refusal(desk, "push")
        assert "forced push" in message
        assert "still holds what was forgotten" in hint
    assert "quorvex" not in git(desk, "log", "--all", "--patch")

    git(remote, "config", "receive.denyNonFastForwards", "false")
    desk.push()
    assert is_gone("quorvex", home, remote, desk)


@pytest.mark.parametrize(
    ("server", "name", "body"),
    [
        ("ssh", "update", '[ "$1" != refs/heads/main ]'),
        ("http", "pre-receive", "echo 'You may not push to protected branches.'; exit 1"),
    ],
    indirect=["server"],
)
def test_a_branch_that_takes_no_push_is_named(desk, remote, name, body):
    hook, before = install_hook(remote, name, body), refs(remote)
    edit(desk, "wiki/kiln.md", "Mondays", "Fridays")

    message, hint = refusal(desk, "push")

    assert "protects" in message
    assert "push to main" in hint
    assert "forgotten" not in hint
    assert refs(remote) == before
    hook.unlink()
    desk.push()
    assert "Fridays" in git(remote, "show", "main:wiki/kiln.md")


def hide(remote, prefix):
    git(remote, "config", "transfer.hideRefs", prefix)


def decline(remote, prefix):
    install_hook(remote, "update", f'case "$1" in {prefix}/*) exit 1; esac')


def decline_all(remote, prefix):
    install_hook(remote, "pre-receive", f"! grep -o '{prefix}/.*'")


@only_http
@pytest.mark.parametrize("refuse", [hide, decline, decline_all])
def test_a_remote_that_refuses_our_refs_is_named_as_the_cause(memory, server, remote, refuse):
    memory.configure("share", ["proposals", "captures"])
    note(memory, SAID)
    refuse(remote, "refs/minne")
    message, hint = refusal(memory, "push", server.address)
    assert "refuses refs/minne/" in message
    assert "git init --bare" in hint

    refuse(remote, "refs/captures")
    message, hint = refusal(memory, "push", server.address)
    assert "refuses refs/captures/" in message

    assert minne(memory, *hint.split("`")[1].split()[1:]).exit_code == 0
    memory.push(server.address)
    assert git(remote, "rev-parse", "main") == git(memory, "rev-parse", "main")
