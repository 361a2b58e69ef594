"""Real OpenDKIM, OpenDMARC, policyd-spf and rspamd, and the DNS server that they ask.

The test's network has no route out, and this DNS server answers for every name, so no query leaves it.
"""
import base64
import contextlib
import functools
import hashlib
import json
import os
import re
import shutil
import signal
import smtplib
import subprocess
import tempfile
import textwrap
from pathlib import Path

from isolation import SERVERS
from mail_servers import crlf
from waiting import PATIENCE, accepts_connections, free_port, wait_until

REMOTE_NETWORK = "192.0.2.0/24"
RSPAMD_PLUGINS = ("spf", "dmarc", "milter_headers")


class Server:
    """A program that stays in the foreground, and is ready when it listens on `port`."""

    def __init__(self, command, port):
        self.command, self.port = command, port
        self.address = f"inet:{port}@127.0.0.1"

    def __enter__(self):
        self.process = subprocess.Popen(self.command, stdin=subprocess.DEVNULL, start_new_session=True)
        wait_until(lambda: self.process.poll() is not None or accepts_connections(self.port), self.command[0])
        assert self.process.poll() is None
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        # libmilter takes five seconds to stop by itself.
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            wait_until(lambda: not accepts_connections(self.port), "the port to close")


def dns_server(folder, records, failing=()):
    """Unbound, with `records` as in a zone file. No other name exists. The zones in `failing` give errors."""
    lines = [
        "interface: 127.0.0.1",
        "do-ip6: no",
        'username: ""',
        'chroot: ""',
        'pidfile: ""',
        "use-syslog: no",
        "verbosity: 0",
        "module-config: iterator",
        "local-zone: . static",
        *(f"local-zone: {zone} always_refuse" for zone in failing),
        *(f"local-data: '{record}'" for record in records),
    ]
    (folder / "unbound.conf").write_text("server:\n" + "".join(f"  {line}\n" for line in lines))
    return Server(["unbound", "-d", "-c", folder / "unbound.conf"], 53)


@contextlib.contextmanager
def remote_clients():
    """Lets a client bind any address of REMOTE_NETWORK, since the checkers exempt loopback."""
    route = ["local", REMOTE_NETWORK, "dev", "lo"]
    subprocess.run(["ip", "route", "add", *route], check=True)
    yield
    subprocess.run(["ip", "route", "del", *route], check=True)


def send_from(client, server, message, sender, helo="out.example.com"):
    """Sends from an address of REMOTE_NETWORK, with `sender` exactly as given."""
    with smtplib.SMTP("127.0.0.1", server.port, helo, PATIENCE, (client, 0)) as smtp:
        smtp.ehlo()
        assert smtp.docmd("MAIL", f"FROM:<{sender}>")[0] == 250
        code, text = smtp.rcpt("alice@example.test")
        if code != 250:
            raise smtplib.SMTPResponseException(code, text)
        assert smtp.data(crlf(message))[0] == 250


def milter_checker(name):
    """OpenDKIM or OpenDMARC, as its file in /etc describes it. It writes no pid file."""
    config = Path(f"/etc/{name}.conf")
    port = int(re.findall(r"(?m)^Socket inet:(\d+)", config.read_text())[-1])
    return Server([name, "-f", "-P", "/dev/null"], port)


def add_policyd_spf(postfix):
    """Connects it as its manual says."""
    service = "policyd-spf unix - n n - 0 spawn user=policyd-spf argv=/usr/bin/policyd-spf"
    postfix.tool("postconf", "-M", f"policyd-spf/unix = {service}")
    postfix.tool(
        "postconf", "-e", "smtpd_recipient_restrictions = check_policy_service unix:private/policyd-spf"
    )
    return postfix


def rspamd(parent, port=None, **sections):
    """A milter with only SPF, DKIM, DMARC and local.d/milter_headers.conf. `sections` override its config.

    The stock rules and the whole public suffix list would take many seconds to compile.
    """
    folder = Path(tempfile.mkdtemp(prefix="rspamd", dir=parent))
    port = port or free_port()
    (folder / "suffixes").write_text("com\nexample\nnet\norg\ntest\n")
    for name in RSPAMD_PLUGINS:
        shutil.copy(f"/usr/share/rspamd/plugins/{name}.lua", folder)
    config = {
        "options": {
            "filters": "dkim",
            "url_tld": f"{folder}/suffixes",
            "tempdir": str(folder),
            "hs_cache_dir": str(folder),
            "disable_hyperscan": True,
            "dns": {"nameserver": "127.0.0.1"},
        },
        "lang_detection": {"languages": str(folder)},
        "logging": {"type": "console", "level": "error"},
        "actions": {"reject": 1000},
        "modules": {"path": str(folder)},
        "dkim": {},
        "spf": {},
        "dmarc": {},
        "worker": {
            "rspamd_proxy": {
                "bind_socket": f"127.0.0.1:{port}",
                "milter": True,
                "count": 1,
                "upstream": {"local": {"default": True, "self_scan": True}},
            }
        },
    } | sections
    lines = [f"{name} = {json.dumps(section)};" for name, section in config.items()]
    lines.append('milter_headers {\n.include(try=true) "/etc/rspamd/local.d/milter_headers.conf"\n}\n')
    (folder / "config").write_text("\n".join(lines))
    variables = [f"--var={name}={folder}" for name in ("DBDIR", "RUNDIR")]
    return Server(["rspamd", "--no-fork", "--insecure", "--config", folder / "config", *variables], port)


@contextlib.contextmanager
def restoring_configs():
    """Puts the checkers' files in /etc back as Debian ships them."""
    try:
        yield
    finally:
        for name in ("opendkim.conf", "opendmarc.conf", "postfix-policyd-spf-python/policyd-spf.conf"):
            shutil.copy(SERVERS / "etc" / name, f"/etc/{name}")
        Path("/etc/rspamd/local.d/milter_headers.conf").unlink(missing_ok=True)


def openssl(*arguments, stdin=b""):
    return subprocess.run(["openssl", *arguments], input=stdin, capture_output=True, check=True).stdout


@functools.cache
def private_key():
    return openssl("genrsa", "2048")


def dkim_record(domain):
    """Publishes the key that `signed` uses."""
    key = base64.b64encode(openssl("rsa", "-pubout", "-outform", "DER", stdin=private_key())).decode()
    strings = " ".join(f'"{piece}"' for piece in textwrap.wrap(f"v=DKIM1;p={key}", 200))
    return f"mail._domainkey.{domain} TXT {strings}"


def signed(message, domain, more_tags=""):
    """Adds a DKIM signature of From, Subject and the body. Those headers must not be folded."""
    head, body = crlf(message).split(b"\r\n\r\n", 1)
    body_hash = base64.b64encode(hashlib.sha256(body.rstrip(b"\r\n") + b"\r\n").digest()).decode()
    tags = f"v=1; a=rsa-sha256; c=relaxed/simple; d={domain}; s=mail; {more_tags}"
    tags += f"h=from:subject; bh={body_hash}; b="
    covered = [
        name + b":" + re.search(rb"(?im)^%s: (.*?)\r?$" % name, head)[1] for name in (b"from", b"subject")
    ]
    with tempfile.NamedTemporaryFile(buffering=0) as key:
        key.write(private_key())
        text = b"\r\n".join([*covered, f"dkim-signature:{tags}".encode()])
        signature = base64.b64encode(openssl("dgst", "-sha256", "-sign", key.name, stdin=text))
    return f"DKIM-Signature: {tags}".encode() + signature + b"\n" + message
