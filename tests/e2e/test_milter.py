"""What the milter does with mail, on both engines."""
import grp
import signal
import socket
import stat

import pytest

from milter_client import packet, strings
from sample_mail import GTUBE, ham, spam
from waiting import free_port, wait_until

FORGED = {"X-Spam-Flag": "NO", "X-Thresher": "ham"}

pytestmark = pytest.mark.usefixtures("engine")


def test_by_default_it_only_adds_headers(trained):
    daemon = trained.serve()
    bad, good = daemon.scan(spam(), queue_id="4Spam"), daemon.scan(ham())
    assert set(bad.headers) == {"X-Spam-Flag", "X-Spam-Status", "X-Thresher"}
    assert set(good.headers) == {"X-Spam-Status", "X-Thresher"}
    assert (bad.verdict, bad.changes, bad.quarantine, bad.rejection) == ("spam", [], None, None)
    assert good.verdict == "ham"
    assert "yes" not in "".join(good.headers.values()).lower()
    [line] = [line for line in daemon.log.splitlines() if line.startswith("4Spam: spam ")]
    assert bad.id in line


def test_it_gives_the_score_that_classify_gives(trained):
    message = spam(headers={"Subject": "=?UTF-8?Q?caf=C3=A9?=\n\tfolded", "X-Long": "word " * 20000})
    outcome = trained.serve().scan(message)
    [record] = wait_until(lambda: trained.json_lines("history"))
    assert record["score"] == trained.json("classify", "-", stdin=outcome.marked)["score"]


def test_an_untrained_filter_says_so_then_follows_training(thresher):
    daemon = thresher.serve()
    first = daemon.scan(spam())
    assert first.verdict == "unsure"
    assert "still learning: needs" in first.headers["X-Thresher"]
    assert daemon.scan(ham(body=GTUBE)).verdict == "spam"
    thresher.train_on_samples()
    wait_until(lambda: daemon.scan(spam()).verdict == "spam")


def test_authenticated_mail_is_untouched_but_not_the_next_message(trained):
    with trained.serve().connect() as connection:
        own = connection.send(spam(headers=FORGED), login="alice")
        assert (own.headers, own.changes) == ({}, [])
        assert connection.send(spam()).verdict == "spam"


def test_only_the_configured_networks_are_untouched(trained):
    trained.configure(milter={"skip_networks": ["198.51.100.0/25", "[2001:db8::]/32"]})
    daemon = trained.serve()
    for client in ("198.51.100.127", "IPv6:2001:db8::1", "::ffff:198.51.100.1"):
        outcome = daemon.scan(spam(headers=FORGED), client=client)
        assert (outcome.headers, outcome.changes) == ({}, [])
    for client in ("198.51.100.128", "2001:db9::1", "127.0.0.1", None):
        assert daemon.scan(spam(), client=client).verdict == "spam"


def test_optional_markings_apply_to_spam_alone(trained):
    trained.configure(
        milter={
            "x_spam": True,
            "x_spam_level": True,
            "quarantine_above": 1e299,
            "reject_above": 1e300,
            "subject_tag": "***SPAM***",
        }
    )
    daemon = trained.serve()
    bad = daemon.scan(spam(headers={"Subject": "\x1b$B$3\x1b(B"}))
    assert bad.headers["X-Spam"] == "Yes"
    assert set(bad.headers["X-Spam-Level"]) == {"*"}
    assert bad.changes == [("Subject", 1, b"***SPAM*** \x1b$B$3\x1b(B")]
    assert (bad.quarantine, bad.rejection) == (None, None)
    good = daemon.scan(ham(headers={"X-Spam": "Yes", "X-Spam-Level": "*****"}))
    assert set(good.headers) == {"X-Spam-Status", "X-Thresher"}
    assert (good.changes, good.quarantine) == ([("x-spam", 1, b""), ("x-spam-level", 1, b"")], None)


def test_only_spam_is_held(trained):
    trained.configure(milter={"quarantine_above": 1})
    daemon = trained.serve()
    held = daemon.scan(spam())
    assert held.id in held.quarantine
    assert daemon.scan(ham()).quarantine is None


def test_a_message_past_the_size_limit_is_judged_on_its_first_part(trained):
    daemon = trained.serve()
    assert daemon.scan(spam() + (b" " * 998 + b"\n") * 35_000).verdict == "spam"
    assert "judged on its first 33554432 bytes" in daemon.log


def test_a_server_that_wants_every_reply_gets_them(trained):
    with trained.serve().connect(version=2, steps=0) as connection:
        assert connection.send(spam() + b"more\n" * 30_000).verdict is not None


def test_an_aborted_message_leaves_no_trace(trained):
    with trained.serve().connect() as connection:
        connection.begin(spam(headers=FORGED), login="alice")
        connection.socket.sendall(packet(b"A") + packet(b"A"))
        outcome = connection.send(ham())
    assert (outcome.verdict, outcome.changes) == ("ham", [])


def test_the_envelope_cannot_write_its_own_log_lines(trained):
    daemon = trained.serve()
    daemon.scan(ham(), sender="a\n4Fake: spam\x1b[2J@example.net")
    assert "\n4Fake" not in daemon.log and "\x1b" not in daemon.log


def test_without_a_database_mail_passes_unjudged_until_it_is_back(trained):
    trained.run("backup", trained.folder / "saved.db")
    for file in trained.folder.glob("thresher.db*"):
        file.unlink()
    trained.database.write_bytes(b"This is not a database. " * 500)
    daemon = trained.serve()
    outcome = daemon.scan(spam(headers={"X-Spam-Flag": "YES", "X-Thresher": "spam"}))
    assert (outcome.headers, outcome.rejection) == ({}, None)
    assert outcome.changes == [("x-thresher", 1, b"")]
    assert "4Q1: unjudged" in daemon.log
    status = trained.run("status", code=None)
    assert status.returncode != 0 and "mail passes unjudged" in status.stdout
    (trained.folder / "saved.db").replace(trained.database)
    wait_until(lambda: daemon.scan(spam()).verdict == "spam")


def test_sigterm_finishes_the_message_in_flight(trained):
    daemon = trained.serve()
    with daemon.connect() as connection:
        connection.begin(spam())
        daemon.process.terminate()
        wait_until(lambda: not (trained.folder / "milter.sock").exists())
        outcome = connection.finish()
    assert outcome.verdict == "spam"
    assert daemon.process.wait(30) == 0
    assert [record["id"] for record in trained.json_lines("history")] == [outcome.id]


@pytest.mark.parametrize("how", ["command", "signal"])
def test_a_reload_applies_to_open_connections(trained, how):
    daemon = trained.serve()
    with daemon.connect() as connection:
        connection.begin(spam())
        trained.configure(milter={"x_spam": True})
        if how == "command":
            trained.run("reload")
        else:
            daemon.process.send_signal(signal.SIGHUP)
        daemon.wait_for_log("reloaded")
        assert connection.finish().headers["X-Spam"] == "Yes"


def test_a_bad_config_leaves_the_old_one_running(trained):
    daemon = trained.serve()
    trained.configure(milter={"x_spam": True, "listen": "inet:2525"})
    assert "milter.listen: changing it takes a restart" in trained.run("reload", code=78).stderr
    trained.configure(milter={"x_spma": True})
    daemon.process.send_signal(signal.SIGHUP)
    daemon.wait_for_log("x_spma")
    assert set(daemon.scan(spam()).headers) == {"X-Spam-Flag", "X-Spam-Status", "X-Thresher"}


def test_tcp_is_on_loopback_unless_a_host_is_named(trained):
    port = free_port()
    daemon = trained.serve("--listen", f"inet:{port}")
    assert daemon.scan(spam()).verdict == "spam"
    with open("/proc/thread-self/net/tcp") as table:
        assert f"0100007F:{port:04X} 00000000:0000 0A" in table.read()
    assert daemon.stop() == 0
    assert trained.serve("--listen", f"inet:{port}@::1").scan(spam()).verdict == "spam"


def test_the_socket_is_for_postfix_and_replaced_only_when_dead(trained):
    path = trained.folder / "milter.sock"
    first = trained.serve()
    assert (stat.S_IMODE(path.stat().st_mode), path.stat().st_gid) == (0o660, grp.getgrnam("postfix").gr_gid)
    assert "another process listens there" in trained.run("serve", code=69).stderr
    assert first.scan(spam()).verdict == "spam"
    first.stop(signal.SIGKILL)
    assert trained.serve().scan(spam()).verdict == "spam"
    assert "not a socket" in trained.run("serve", "--listen", f"unix:{trained.config_file}", code=69).stderr


def test_a_broken_packet_ends_only_its_own_connection(trained):
    daemon = trained.serve()
    with daemon.connect() as bystander:
        bystander.begin(spam())
        for bytes_ in (
            b"GET / HTTP/1.1\r\n\r\n",
            b"\0\0\0\0O",
            b"\xff\xff\xff\xffB",
            packet(b"O", b"\0"),
            packet(b"?"),
            packet(b"B", b"cut short")[:-1],
        ):
            with daemon.connect() as broken, pytest.raises(ConnectionResetError):
                broken.socket.sendall(bytes_)
                broken.socket.shutdown(socket.SHUT_WR)
                broken.reply()
        assert bystander.finish().verdict == "spam"


def test_packets_out_of_order_do_no_harm(trained):
    daemon = trained.serve()
    with daemon.connect() as muddled:
        muddled.socket.sendall(
            packet(b"B", b"body")
            + packet(b"L", strings("A", "b"))
            + packet(b"E")
            + packet(b"R", strings("<a@b>"))
            + packet(b"L")
            + packet(b"C")
        )
    assert daemon.scan(spam()).verdict == "spam"


def test_connections_over_the_limit_are_refused_until_there_is_room(trained):
    trained.configure(milter={"max_connections": 2})
    daemon = trained.serve()
    with daemon.connect() as first, daemon.connect():
        with pytest.raises(ConnectionError):
            daemon.connect()
        assert "milter.max_connections allows 2" in daemon.log
        assert first.send(spam()).verdict == "spam"
    wait_until(lambda: trained.json("status")["daemon"]["milter"]["connections"] == 0)
    assert daemon.scan(spam()).verdict == "spam"
