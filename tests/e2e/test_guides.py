"""Follows the set-up guides, with their own commands, as the service's user. Only systemd is played."""
import contextlib
import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

import isolation
from mail_servers import Postfix, Sendmail
from program import PROGRAM, Daemon
from sample_mail import ham, spam
from waiting import wait_until


def block(page, heading, language="sh"):
    """The first block of code under a heading."""
    section = (isolation.SOURCE / "docs" / page).read_text().split(f"## {heading}\n")[1]
    return re.search(f"```{language}\n(.*?)```", section, re.DOTALL)[1]


@pytest.fixture
def shell(folder):
    """Installs the program and its folders, with a sorted Maildir at home, and runs commands there."""
    hidden = ("/var/lib", "/run")
    for path in hidden:
        isolation.mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", path)
    for path in ("/etc/thresher", "/var/spool/postfix", "/run/thresher"):
        os.makedirs(path, exist_ok=True)
    shutil.copy(PROGRAM, folder / "thresher")
    subprocess.run(
        ["systemd-tmpfiles", "--create", isolation.SOURCE / "systemd/thresher.tmpfiles"], check=True
    )
    for name, make in ((".Junk", spam), (".Archive", ham)):
        for part in ("cur", "new", "tmp"):
            (folder / "Maildir" / name / part).mkdir(parents=True)
        for number in range(40):
            (folder / "Maildir" / name / "cur" / f"{number}:2,S").write_bytes(make(number))

    def run(commands, **variables):
        environment = os.environ | {"HOME": folder, "PATH": f"{folder}:{os.environ['PATH']}"} | variables
        commands = commands.replace("/home/USER", str(folder))
        subprocess.run(["sh", "-ec", commands], env=environment, check=True)

    yield run
    for path in hidden:
        subprocess.run(["umount", "--no-mtab", "--lazy", path], check=True)
    for path in ("/etc/thresher", "/var/spool/postfix", "/etc/systemd/system/thresher.socket.d"):
        shutil.rmtree(path, ignore_errors=True)


@pytest.fixture
def start_service(folder, shell, running):
    """Does what the units say: makes the socket, and passes it to an unprivileged daemon."""

    def start():
        files = [
            isolation.SOURCE / "systemd/thresher.socket",
            *Path("/etc/systemd/system/thresher.socket.d").glob("*.conf"),
        ]
        unit = dict(pair for file in files for pair in re.findall(r"^(\w+)=(.*)", file.read_text(), re.M))
        listener = running(socket.create_server(unit["ListenStream"], family=socket.AF_UNIX))
        shutil.chown(unit["ListenStream"], unit["SocketUser"], unit["SocketGroup"])
        os.chmod(unit["ListenStream"], int(unit["SocketMode"], 8))
        script = f"LISTEN_PID=$$ LISTEN_FDS=1 exec {folder}/thresher serve 3<&{listener.fileno()}"
        daemon = Daemon(
            ["bash", "-c", script],
            folder / "service.log",
            pass_fds=[listener.fileno()],
            cwd="/",
            user="thresher",
            group="thresher",
            extra_groups=[],
            umask=0o077,
        )
        running(contextlib.ExitStack()).callback(daemon.stop)
        return daemon.wait_until_ready()

    return start


def assert_filters(server, daemon):
    gtube = block("connect.md", "Test", language="")
    assert b"X-Spam-Flag: YES" in server.deliver(ham(body=gtube))
    assert b"X-Spam-Flag: YES" in server.deliver(spam())
    assert b"X-Thresher: ham" in server.deliver(ham())
    assert "warning" not in daemon.log and "error" not in daemon.log


def test_the_postfix_guide_with_a_chrooted_smtpd(shell, start_service, folder, running):
    server = running(Postfix(folder, None, chroot=True, queue_directory="/var/spool/postfix"))
    shell(block("teach.md", "Train"))
    daemon = start_service()
    shell(block("connect.md", "Connect Postfix"), MAIL_CONFIG=server.config)
    wait_until(lambda: b"X-Thresher" in server.deliver(ham()), "Postfix to reload")
    assert_filters(server, daemon)


def test_the_sendmail_guide(shell, start_service, folder, running):
    shell(block("teach.md", "Train"))
    shell(block("connect.md", "Move the socket"))
    daemon = start_service()
    assert_filters(running(Sendmail(folder, "", block("connect.md", "Connect Sendmail", "m4"))), daemon)
