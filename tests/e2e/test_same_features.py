"""A message has the same features at the milter and in the mailbox, whatever real servers do on the way."""
import base64
import json
import quopri
import re
import smtplib
import ssl
import subprocess
from pathlib import Path

import pytest

from amavis import Amavis
from dovecot import PASSWORD, Dovecot, make_certificate
from mail_servers import Postfix, crlf
from sample_mail import HAM, ham
from waiting import PATIENCE, wait_until

NAMED, NAMELESS, UNCONFIRMED = "192.0.2.1", "192.0.2.2", "192.0.2.3"
IPV6, GATEWAY = "2001:db8::1", "198.51.100.25"
NAME = "out.example.net"
SENDERS_HOP = (
    b"Received: from pc.example.net (pc.example.net [203.0.113.7])\n"
    b"\tby out.example.net with ESMTPSA id 4F2; Mon, 05 Jan 2026 09:00:00 +0000\n"
)
STOCK_LOCAL_MAILER = "F=lsDFMPSn9"
PROSE = " ".join(HAM["sentences"])


@pytest.fixture(scope="module", autouse=True)
def outside_hosts(private_machine):
    """Lends the private loopback interface the clients' addresses, and gives some of them names."""
    hosts, resolver = Path("/etc/hosts"), Path("/etc/host.conf")
    before = {file: file.read_text() for file in (hosts, resolver)}
    hosts.write_text(f"{before[hosts]}{NAMED} {NAME}\n{UNCONFIRMED} {NAME}\n{GATEWAY} gateway.example.test\n")
    resolver.write_text("multi off\n")  # So that a name has only the first of its addresses.
    loans = [("route", "local 192.0.2.0/24"), ("address", f"{GATEWAY}/32"), ("address", f"{IPV6}/128")]
    for kind, what in loans:
        subprocess.run(f"ip {kind} add {what} dev lo".split(), check=True)
    yield
    for kind, what in loans:
        subprocess.run(f"ip {kind} delete {what} dev lo".split(), check=True)
    for file, text in before.items():
        file.write_text(text)


def send(server, message, client=NAMED, helo=NAME, sender="sender@example.net", tls=False):
    address = "::1" if ":" in client else "127.0.0.1"
    with smtplib.SMTP(address, server.port, helo or NAME, PATIENCE, (client, 0)) as smtp:
        if tls:
            context = ssl.create_default_context(cafile=server.folder.parent / "cert.pem")
            context.check_hostname = False
            smtp.starttls(context=context)
        if helo:
            smtp.ehlo()
        assert smtp.docmd("MAIL", f"FROM:<{sender}>")[0] == 250
        smtp.rcpt("alice@example.test")
        assert smtp.data(crlf(message))[0] == 250


def rows_of(thresher, table):
    lines = map(json.loads, thresher.run("export").stdout.splitlines())
    return [line["row"] for line in lines if line.get("table") == table]


def missing_from(recorded, learnt, names):
    """Explains a failure. Stored features end with their ids, of eight hexadecimal digits each."""
    ids = re.findall(".{8}", learnt[-8 * len(names) :])
    return [name for name, digits in zip(names, ids) if digits not in recorded]


def assert_same(thresher, copies):
    """Teaches each stored copy and then its scan. Returns the names of each one's features."""
    wait_until(lambda: len(rows_of(thresher, "history")) == len(copies), "the history")
    files = [thresher.folder / f"copy{number}.eml" for number in range(len(copies))]
    for file, copy in zip(files, copies):
        file.write_bytes(copy)
    thresher.run("train", *(part for file in files for part in ("--ham", file)))
    names = [each.splitlines() for each in thresher.run("tokens", *files).stdout.split("\n\n")]
    scans = [re.search(rb"X-Thresher:[^:]*?\sid=(\w+)", copy)[1].decode() for copy in copies]
    at_milter = {int(row["id"]): row["features"] for row in rows_of(thresher, "history_features")}
    lessons = [row["features"] for row in rows_of(thresher, "lesson_features")]
    for copy, scan, learnt, its_names in zip(copies, scans, lessons, names, strict=True):
        recorded = at_milter[int(scan, 16)]
        assert recorded == learnt, f"{missing_from(recorded, learnt, its_names)} in {copy[:1500]}"
        assert "1 already known" in thresher.run("train", "--ham", "--id", scan).stdout, copy[:1500]
    return names


def assert_first_outside_client(thresher, copies):
    for names in assert_same(thresher, copies):
        assert {f"client:{NAMED}", "client name:example.net", "helo:example.net"} <= set(names)
        assert not {"client:127.0.0.1", f"client:{GATEWAY}", "client:203.0.113.7"} & set(names)


class Mailbox:
    """What Dovecot stores for Alice."""

    def __init__(self, dovecot):
        self.dovecot, self.collected = dovecot, set()

    def collect(self):
        [file] = wait_until(lambda: set(self.dovecot.mail.glob("*/alice/Maildir/new/*")) - self.collected)
        self.collected.add(file)
        return [file.read_bytes()]


def deliver_all(server, mailbox, messages):
    copies = []
    for message in messages:
        send(server, message)
        copies += mailbox.collect()
    return copies


def usual_mail():
    return [ham(1), SENDERS_HOP + ham(2), b"Return-Path: <other@example.org>\n" + SENDERS_HOP + ham(3)]


@pytest.fixture
def start(thresher, folder, running, postfix, sendmail):
    """start(kind) gives a server with STARTTLS and IPv6, and the place where it delivers."""

    def start_server(kind):
        daemon, certificate, key = thresher.serve(), make_certificate(folder, "DNS:mx"), folder / "key.pem"
        if kind.startswith("sendmail"):
            settings = {"CACERT_PATH": folder, "CACERT": certificate, "SERVER_CERT": certificate}
            settings |= {"SERVER_KEY": key, "DH_PARAMETERS": "none", "DONT_PROBE_INTERFACES": "True"}
            extra = "".join(f"define(`conf{name}', `{value}')\n" for name, value in settings.items())
            mailer = STOCK_LOCAL_MAILER if kind == "sendmail" else "F=DFMPnS8, L=990"
            extra += "FEATURE(`accept_unqualified_senders')"
            server = sendmail(daemon, mailer=mailer, extra=extra)
            return server, server
        dovecot = running(Dovecot(folder)) if kind == "postfix with LMTP" else None
        server = postfix(
            daemon,
            lmtp_port=dovecot and dovecot.lmtp_port,
            inet_protocols="all",
            inet_interfaces="127.0.0.1, [::1]",
            smtpd_peername_lookup="yes",
            smtpd_tls_security_level="may",
            smtpd_tls_received_header="yes" if dovecot else "no",
            smtpd_tls_chain_files=f"{key}, {certificate}",
        )
        return server, Mailbox(dovecot) if dovecot else server

    return start_server


# How the client connects, and the features that show it.
CONNECTIONS = [
    ({}, {f"client:{NAMED}", "client name:example.net", "helo:example.net"}),
    ({"client": NAMELESS}, {f"client:{NAMELESS}"}),
    ({"client": IPV6}, {"client:2001:db8::/64"}),
    ({"tls": True}, {"tls:yes"}),
    ({"helo": None}, {"helo and client name:same"}),
    ({"helo": None, "client": NAMELESS}, {"helo:an address"}),
    ({"helo": "[192.0.2.99]"}, {f"client:{NAMED}"}),
    ({"helo": "DESKTOP_7."}, {"helo and client name:differ"}),
    ({"helo": "localhost", "client": NAMELESS}, {f"client:{NAMELESS}"}),
    ({"helo": "unknown", "client": NAMELESS}, {"client name:none"}),
    ({"helo": "a (b [10.0.0.1]) by c"}, {f"client:{NAMED}"}),
    ({"helo": "x" * 300 + ".example.net"}, {f"client:{NAMED}"}),
    ({"client": UNCONFIRMED}, {"client name:none"}),
    ({"tls": True, "helo": None}, {"tls:yes"}),
    ({"sender": ""}, {"envelope:none"}),
    ({"sender": "MAILER-DAEMON"}, {"envelope:none"}),
    ({"sender": "bob"}, {"envelope:none"}),
    ({"sender": "bob@example.net."}, {"envelope:example.net"}),
    ({"sender": "bob@[192.0.2.1]"}, {"envelope and from:differ"}),
    ({"sender": "@relay.example.org:bob@example.net"}, {"envelope:example.net"}),
    ({"sender": "Bounce+Alice=example.test@Lists.Example.NET"}, {"envelope:example.net"}),
    ({"sender": '"odd name"@example.net'}, {"envelope:example.net"}),
]


@pytest.mark.parametrize(
    "kind, engine",
    [
        ("postfix", "asio"),
        ("postfix with LMTP", "libmilter"),
        ("sendmail", "asio"),
        ("sendmail", "libmilter"),
    ],
    indirect=["engine"],
)
def test_each_kind_of_client(thresher, engine, start, kind):
    server, mailbox = start(kind)
    copies = []
    for number, (connection, _) in enumerate(CONNECTIONS):
        send(server, ham(number), **connection)
        copies += mailbox.collect()
    for names, (connection, expected) in zip(assert_same(thresher, copies), CONNECTIONS):
        assert expected <= set(names), connection
        assert ("tls:yes" in names) == ("tls" in connection)
        assert ("client name:example.net" in names) == ("client" not in connection)


@pytest.mark.parametrize("kind", ["postfix", "postfix with LMTP", "sendmail"])
def test_a_sender_hides_no_hop_behind_the_headers_of_delivery(thresher, start, kind):
    forged = [
        b"",
        b"Return-Path: <other@example.org>\n",
        b"Delivered-To: bob@example.org\nX-Original-To: bob@example.org\n",
        b"X-Thresher: ham; longest=5000; lacked=from\n",
        b"Received: from mx.example.test ([127.0.0.1]) by mx.example.test with LMTP id 1\n",
    ]
    messages = [header + SENDERS_HOP + ham(number) for number, header in enumerate(forged)]
    for names in assert_same(thresher, deliver_all(*start(kind), messages)):
        assert {f"client:{NAMED}", "received:203.0.113.7"} <= set(names)


def encoded_mail():
    text = f"Grüße,\n\n{PROSE}\nFrom here on\n>From there\n.\n{PROSE} \n{PROSE * 4}\nbye".encode()
    for number, (encoding, body) in enumerate(
        [
            ("quoted-printable", quopri.encodestring(text)),
            ("base64", base64.encodebytes(text)),
            ("BASE64", base64.encodebytes(crlf(text))),
            ("8bit", text + b"\n"),
        ]
    ):
        mime = {"Content-Transfer-Encoding": encoding, "Content-Type": "text/plain; charset=utf-8"}
        yield ham(number, mime | {"MIME-Version": "1.0"}, body.decode())


def long_lines():
    # Each link is one byte longer than the last, so that the breaks fall in every kind of place.
    html = "".join(
        f'<p style="color:#336699"><a href="https://shop.example/{"x" * size}">Grüße&nbsp;{size}</a>. Hi!</p>'
        for size in range(150)
    )
    html_type = {"MIME-Version": "1.0", "Content-Type": "text/html; charset=utf-8"}
    yield ham(10, html_type, html + "\n")
    yield ham(11, body=PROSE * 8 + "\n indented\n" + "." * 3000 + "\n")
    yield ham(12, {"Subject": "=?utf-8?q?Gr=C3=BC=C3=9Fe_aus_K=C3=B6ln?= " * 30 + "end"})
    escaped = quopri.encodestring(("ü" * 400 + html).encode()).replace(b"=\n", b"").decode()
    yield ham(13, html_type | {"Content-Transfer-Encoding": "quoted-printable"}, escaped + "\n")
    unbroken = base64.b64encode(html.encode()).decode()
    yield ham(14, html_type | {"Content-Transfer-Encoding": "base64"}, unbroken + "\n")


@pytest.mark.parametrize(
    "kind, change",
    [
        ("postfix with LMTP", rb"(?m)^.{998}\n "),
        ("sendmail", rb"X-MIME-Autoconverted: from base64 to 8bit"),
        ("sendmail with a line limit", rb"(?m)^.{989}!\n"),
    ],
)
def test_a_message_that_the_server_rewrites(thresher, start, kind, change):
    odd_headers = [
        ham(20, {"From": None, "Date": None, "Message-ID": None}),
        ham(21, {"To": None}),
        ham(22, {"To": '"Alice A." <alice@example.test>,bob@example.test (Bob)', "Cc": "friends:;"}),
        ham(23, {"From": "J. Smith <j@example.net>", "To": "Al O'Neil <alice@example.test>"}),
        ham(24, {"From": "j@example.net <j@example.net>", "Reply-To": "[Club] Desk <desk@example.net>"}),
    ]
    copies = deliver_all(*start(kind), [*encoded_mail(), *long_lines(), *odd_headers])
    assert re.search(change, b"".join(copies))
    assert_same(thresher, copies)


def test_mail_from_the_sendmail_command(thresher, engine, postfix):
    server = postfix(thresher.serve())
    copies = []
    for message, sender in zip(usual_mail(), ("cron@example.test", "cron", "<>")):
        server.tool("sendmail", "-f", sender, "alice@example.test", stdin=message)
        copies += server.collect()
    assert_same(thresher, copies)


@pytest.mark.parametrize("connect", [Amavis.connect, Amavis.connect_before_queue])
def test_with_amavis(thresher, folder, running, connect):
    amavis = running(Amavis(folder))
    server = Postfix(folder, thresher.serve().address, smtpd_peername_lookup="yes")
    running(connect(amavis, server))
    assert_first_outside_client(thresher, deliver_all(server, server, [*usual_mail(), *long_lines()]))


@pytest.mark.parametrize("address, relays", [("127.0.0.1", []), (GATEWAY, [GATEWAY])])
def test_behind_a_gateway(thresher, folder, running, postfix, address, relays):
    thresher.configure(relays=relays)
    server = postfix(thresher.serve(), smtpd_peername_lookup="yes")
    gateway = Postfix(
        folder,
        None,
        myhostname="gateway.example.test",
        smtpd_peername_lookup="yes",
        smtp_bind_address=address,
        virtual_transport=f"smtp:[127.0.0.1]:{server.port}",
    )
    running(gateway)
    assert_first_outside_client(thresher, deliver_all(gateway, server, [*usual_mail(), *long_lines()]))


@pytest.mark.parametrize("route", ["SMTP", "the sendmail command"])
def test_behind_fetchmail(thresher, folder, running, postfix, route):
    dovecot = running(Dovecot(folder))
    provider = Postfix(
        folder, None, dovecot.lmtp_port, myhostname="mx.provider.example", smtpd_peername_lookup="yes"
    )
    fetched = deliver_all(running(provider), Mailbox(dovecot), usual_mail())
    server = postfix(thresher.serve())
    handing_on = f"smtphost 127.0.0.1/{server.port} smtpname alice@example.test"
    if route != "SMTP":
        handing_on = f'mda "sendmail -C {server.config} -i -f %F alice@example.test"'
    config = folder / "fetchmailrc"
    config.touch(0o600)
    config.write_text(
        f"poll localhost protocol imap port {dovecot.imap_port} user alice@example.test "
        f"password '{PASSWORD}' sslcertfile {dovecot.certificate} {handing_on}\n"
    )
    subprocess.run(["fetchmail", "--fetchmailrc", config, "--pidfile", folder / "fetchmail.pid"], check=True)
    assert_first_outside_client(thresher, server.collect(len(fetched)))
