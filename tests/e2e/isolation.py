"""Gives the test process a machine of its own, on which the test servers seem to be installed.

It has a private loopback network, host name, /etc and /var/spool, and the unpacked servers are laid over
/usr. Nothing done to these is seen from outside, and the real machine's mail configuration is hidden.
"""
import ctypes
import grp
import os
import pwd
import shutil
import socket
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
SERVERS = SOURCE / "build/servers"
HOST_NAME = "mx.example.test"
ACCOUNTS = ("postfix", "postdrop", "smmsp", "dovecot", "dovenull", "vmail", "thresher")
CHECKER_ACCOUNTS = ("opendkim", "opendmarc", "policyd-spf")
FIRST_ACCOUNT_ID = 64100
CLONE_NEWNS, CLONE_NEWUTS, CLONE_NEWNET = 0x20000, 0x4000000, 0x40000000


def enter() -> None:
    SERVERS.parent.mkdir(exist_ok=True)
    subprocess.run(["flock", SERVERS.parent, SOURCE / "scripts/fetch-test-servers", SERVERS], check=True)
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNS | CLONE_NEWUTS | CLONE_NEWNET) != 0:
        raise OSError(ctypes.get_errno(), "cannot make namespaces; the end-to-end tests need root")
    mount("--make-rprivate", "/")
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    os.umask(0o022)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    socket.sethostname(HOST_NAME)
    lay_servers_over_system()
    add_accounts()


def mount(*arguments: str) -> None:
    subprocess.run(["mount", "--no-mtab", *arguments], check=True)


def lay_servers_over_system() -> None:
    mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", "/var/spool")
    for name in ("etc", "usr"):
        upper, work = Path("/var/spool/.upper", name), Path("/var/spool/.work", name)
        upper.mkdir(parents=True)
        work.mkdir(parents=True)
        layers = f"lowerdir={SERVERS / name}:/{name},upperdir={upper},workdir={work}"
        mount("-t", "overlay", "-o", layers, "overlay", f"/{name}")
    for name in ("thresher", "postfix", "dovecot", "mail", "rspamd"):
        shutil.rmtree(f"/etc/{name}", ignore_errors=True)
        if (SERVERS / "etc" / name).exists():
            shutil.copytree(SERVERS / "etc" / name, f"/etc/{name}", symlinks=True)
    Path("/etc/hosts").write_text(f"127.0.0.1 localhost {HOST_NAME}\n")
    Path("/etc/resolv.conf").unlink(missing_ok=True)  # It may be a link to a file that the machine uses.
    Path("/etc/resolv.conf").write_text("nameserver 127.0.0.1\n")
    Path("/etc/postfix/main.cf").write_text("compatibility_level = 3.6\n")


def add_accounts() -> None:
    users, groups = {user.pw_name for user in pwd.getpwall()}, {group.gr_name for group in grp.getgrall()}
    for number, name in enumerate(ACCOUNTS + CHECKER_ACCOUNTS, FIRST_ACCOUNT_ID):
        if name not in groups:
            with open("/etc/group", "a") as file:
                file.write(f"{name}:x:{number}:\n")
        if name not in users:
            with open("/etc/passwd", "a") as file:
                file.write(f"{name}:x:{number}:{grp.getgrnam(name).gr_gid}::/nonexistent:/bin/false\n")
