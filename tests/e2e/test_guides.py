"""Follows the set-up guides, with their own commands, as the service's user. Only systemd is played."""
import contextlib
import os
import re
import shutil
import smtplib
import socket
import subprocess
from pathlib import Path

import pytest

import isolation
from checkers import dkim_record, dns_server, milter_checker, remote_clients, send_from, signed
from mail_servers import Postfix, Sendmail
from old_filters import BAIT, OLD_FILTERS
from program import PROGRAM, Daemon
from sample_mail import ham, spam
from waiting import accepts_connections, wait_until

WITHOUT_SYSTEMD = "systemctl() { :; }\n"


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


def test_the_guide_to_reports(shell, start_service, folder, running):
    server = running(Postfix(folder, None, chroot=True, queue_directory="/var/spool/postfix"))
    shutil.copy(isolation.SOURCE / "config/thresher.yaml", "/etc/thresher")
    daemon = start_service()
    for heading in ("Name the addresses", "Make Postfix accept them"):
        shell(block("reports.md", heading).replace("example.org", "example.test"), MAIL_CONFIG=server.config)
    shell(block("connect.md", "Connect Postfix"), MAIL_CONFIG=server.config)
    wait_until(lambda: b"X-Thresher" in server.deliver(ham()), "Postfix to reload")
    report = ham(
        headers={"From": "alice@example.test", "Content-Type": "message/rfc822"}, body=spam().decode()
    )
    with server.smtp() as connection:
        connection.docmd("XCLIENT", "LOGIN=alice@example.test")
        connection.ehlo()
        server.send(report, ("spam@example.test",), "alice@example.test", connection)
    daemon.wait_for_log("learnt 1 as spam for alice@example.test")
    assert b"Delivered-To: postmaster@" in server.deliver(report, recipients=("not-spam@example.test",))
    shell(block("reports.md", "Check it").strip() + " | grep 'taught 1 spam and 0 ham'")


def test_the_guide_to_checking_senders(shell, start_service, checker_configs, folder, running):
    listed_once, listed_twice, refused_query = "192.0.2.1", "192.0.2.2", "192.0.2.3"
    records = [
        dkim_record("example.com"),
        *(f"{number}.2.0.192.bl.spamcop.net A 127.0.0.2" for number in (1, 2, 3)),
        "2.2.0.192.zen.spamhaus.org A 127.0.0.4",
        "3.2.0.192.zen.spamhaus.org A 127.255.255.254",
    ]
    running(remote_clients())
    running(dns_server(folder, records))
    settings = {"queue_directory": "/var/spool/postfix", "postscreen_greet_wait": "1s"}
    server = Postfix(folder, None, chroot=True, **settings)
    server.tool("postconf", "-F", f"{server.port}/inet/service=smtp")
    server.port = 25
    running(server)
    shutil.copy(isolation.SOURCE / "config/thresher.yaml", "/etc/thresher")
    start_service()
    shell(block("connect.md", "Connect Postfix"), MAIL_CONFIG=server.config)
    shell(WITHOUT_SYSTEMD + block("authentication.md", "Configure the checkers"))
    checkers = [running(milter_checker(name)) for name in ("opendkim", "opendmarc")]
    for heading in ("Add them to Postfix", "Add DNS lists"):
        shell(block("authentication.md", heading), MAIL_CONFIG=server.config)
    wait_until(lambda: accepts_connections(server.port) and "/postscreen" in server.log, "Postfix to reload")
    shell("thresher doctor | grep '^ok  *checkers  *Thresher reads'", MAIL_CONFIG=server.config)

    with pytest.raises(smtplib.SMTPResponseException, match="550.*blocked using"):
        send_from(listed_twice, server, spam(), "a@example.com")
    forged = "Authentication-Results: mx.example.test; dmarc=pass\n"
    headers = {"From": "ann@example.com", "Content-Type": "message/rfc822"}
    forwarded = ham(headers=headers, body=forged + ham().decode())
    send_from(listed_once, server, signed(forwarded, "example.com"), "ann@example.com")
    (folder / "delivered.eml").write_bytes(server.collect()[0])
    shell("thresher tokens ~/delivered.eml | grep 'authentication:sender proven'")

    # OpenDKIM skips a message with such a signature.
    claims = f"DKIM-Signature: nonsense\n{forged}Received-SPF: pass client-ip={refused_query}\n".encode()
    send_from(listed_once, server, claims + ham(), "a@example.com")
    assert b"dmarc=pass" not in server.collect()[0]
    for checker in checkers:
        checker.stop()
    send_from(refused_query, server, claims + ham(), "a@example.com")
    assert not re.search(b"Authentication-Results|Received-SPF", server.collect()[0])


def test_the_sendmail_guide(shell, start_service, folder, running):
    shell(block("teach.md", "Train"))
    shell(block("connect.md", "Move the socket"))
    daemon = start_service()
    assert_filters(running(Sendmail(folder, "", block("connect.md", "Connect Sendmail", "m4"))), daemon)


@pytest.mark.parametrize(
    "name, port, old",
    [("spamassassin", None, "unix:spamass/spamass.sock"), ("rspamd", 11332, "inet:localhost:11332")],
)
def test_the_guide_to_switching_and_back(name, port, old, shell, start_service, folder, running):
    running(OLD_FILTERS[name](folder, port))
    server = running(Postfix(folder, None, smtpd_milters=old, queue_directory="/var/spool/postfix"))
    shell(block("teach.md", "Train"))
    start_service()

    def follow(heading):
        shell(block("switch.md", heading), MAIL_CONFIG=server.config)
        server.age_config()

    def is_marked(message):
        return bool(re.search(rb"(?im)^X-Spam(-Flag)?: yes", server.deliver(message)))

    def is_in_trial():
        return b"X-Thresher: trial" in server.deliver(ham()) and is_marked(ham(headers=BAIT))

    follow("Start the trial")
    wait_until(is_in_trial, "the trial")
    assert not is_marked(spam())
    follow("Compare the filters")
    follow("Switch")
    assert is_marked(spam())
    assert old not in server.tool("postconf", "smtpd_milters")
    wait_until(lambda: not is_marked(ham(headers=BAIT)), "the old filter to go")
    follow("Go back")
    wait_until(is_in_trial, "the old filter to return")
    assert not is_marked(spam())
