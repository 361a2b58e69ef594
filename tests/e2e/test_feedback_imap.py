"""Learning over IMAP: TLS, lost connections, and servers that stall or lie."""
import contextlib
import itertools
import os
import socket
import threading

import pytest

from dovecot import MASTER, PASSWORD, Dovecot, make_certificate
from feedback_site import source_status, teachers, wait_for_lessons, wait_for_problem
from sample_mail import ham, spam
from waiting import wait_until


@pytest.fixture
def dovecot(folder, running):
    return running(Dovecot(folder, "mdbox:~/mdbox"))


def test_one_account_is_imported_and_followed_across_a_restart_of_the_server(thresher, dovecot):
    alice = dovecot.client()
    for folder in ("Rubbish", "Rubbish.Old"):
        alice.create(folder)
    alice.append("Rubbish.Old", spam(1))
    alice.append("INBOX", ham(1), "\\Seen", days_old=9)
    alice.append("INBOX", ham(2), days_old=9)
    thresher.configure(feedback={"imap": dovecot.imap_settings()})
    del thresher.config["feedback"]["imap"]["password_file"]
    thresher.configure()
    dovecot.password_file.rename(thresher.folder / "imap-password")
    thresher.serve(env=os.environ | {"CREDENTIALS_DIRECTORY": str(thresher.folder)})
    wait_for_lessons(thresher, spam=1, ham=1)
    assert b"Seen" not in alice.flags("INBOX")[1]

    dovecot.stop()
    wait_for_problem(thresher, "IMAP")
    dovecot.start()
    dovecot.client().move("Rubbish.Old", "INBOX")
    wait_for_lessons(thresher, spam=0, ham=2)
    wait_until(lambda: source_status(thresher)["problems"] == [], "the problem to go")


def test_a_long_import_takes_turns_with_the_other_accounts(thresher, dovecot):
    alice = dovecot.client()
    for number in range(1100):  # More than one step takes.
        alice.imap.send(b"a APPEND Junk {21+}\r\nSubject: %04d\r\n\r\nzq\r\n\r\n" % number)
        assert alice.imap.readline().startswith(b"a OK")
    dovecot.client("bob").append("Junk", spam(1))
    users_file = thresher.folder / "logins"
    users_file.write_text("alice@example.test\nbob@example.test\n")
    thresher.configure(feedback={"imap": dovecot.imap_settings(user=MASTER, users_file=users_file)})
    thresher.serve()
    wait_for_lessons(thresher, spam=1101, ham=0)
    assert teachers(thresher)[-1] == "alice@example.test"


def test_real_folders_that_are_named_like_views_take_rescues(thresher, dovecot):
    alice = dovecot.client()
    thresher.configure(feedback={"imap": dovecot.imap_settings(), "categories": {"All Mail": "Work"}})
    alice.append("Junk", spam(0))
    thresher.serve()
    for number, folder in enumerate(["Unread", "All Mail"]):
        wait_for_lessons(thresher, spam=1, ham=number)
        alice.create(folder)
        alice.move("Junk", folder)
        wait_for_lessons(thresher, spam=0, ham=number + 1)
        alice.append("Junk", spam(number + 1))


def test_a_folder_that_shows_all_mail_is_no_rescue_from_junk(thresher, dovecot):
    alice = dovecot.client()
    alice.create("All Mail")
    alice.append("Junk", spam(1))
    thresher.configure(feedback={"imap": dovecot.imap_settings()})
    thresher.serve()
    wait_for_lessons(thresher, spam=1, ham=0)
    alice.move("Junk", "All Mail", "COPY")
    alice.append("Junk", spam(2))
    wait_for_lessons(thresher, spam=2, ham=0)


def test_a_server_without_extensions_is_polled(thresher, running):
    alice = running(dovecot := Dovecot(thresher.folder, extra="imap_capability = IMAP4rev1\n")).client()
    alice.append("Junk", spam(1))
    thresher.configure(feedback={"imap": dovecot.imap_settings(url=f"imap://127.0.0.1:{dovecot.imap_port}")})
    thresher.serve()
    wait_for_lessons(thresher, spam=1, ham=0)
    alice.move("Junk", "INBOX")
    wait_for_lessons(thresher, spam=0, ham=1)


def test_tls_is_verified_and_no_password_shows(thresher, dovecot):
    def expect_problem(text, **changes):
        thresher.configure(feedback={"imap": dovecot.imap_settings(**changes)})
        thresher.run("reload")
        wait_for_problem(thresher, text)
        assert "chaff" not in thresher.run("status").stdout + daemon.log

    daemon = thresher.serve()
    expect_problem("certificate", url=f"imaps://127.0.0.1:{dovecot.imaps_port}")
    expect_problem("certificate", url=f"imap://mx.example.test:{dovecot.imap_port}")  # By STARTTLS.
    expect_problem("certificate", ca_file=make_certificate(thresher.folder, "DNS:localhost"))
    assert "Login: " not in dovecot.log
    dovecot.password_file.write_text(PASSWORD + "x")
    expect_problem("denied")

    thresher.configure(feedback={"imap": {"url": "imaps://pat:chaff@localhost"}})
    assert "chaff" not in thresher.run("reload", code=78).stderr


class ScriptedServer:
    """Answers one client. `script` maps a command's first word to the chunks to send in place of OK."""

    def __init__(self, script):
        self.script = script
        self.heard = b""
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        with contextlib.suppress(OSError), self.listener, self.listener.accept()[0] as client:
            client.sendall(b"* OK ready\r\n")
            for line in client.makefile("rb"):
                self.heard += line
                tag, verb = line.split()[:2]
                for chunk in self.script.get(verb, [b"TAG OK done\r\n"]):
                    client.sendall(chunk.replace(b"TAG", tag))


def serve_against(thresher, script, host="127.0.0.1"):
    server = ScriptedServer(script)
    (thresher.folder / "password").write_text("secret")
    thresher.configure(
        feedback={
            "imap": {
                "url": f"imap://{host}:{server.port}",
                "user": "pat",
                "password_file": thresher.folder / "password",
            }
        }
    )
    return server, thresher.serve()


def test_no_password_goes_to_a_named_host_that_lacks_starttls(thresher):
    server, _ = serve_against(thresher, {}, host="mx.example.test")
    wait_for_problem(thresher, "STARTTLS")
    assert b"LOGIN" not in server.heard


@pytest.mark.parametrize("verb", [b"LOGIN", b"LIST"])
def test_a_stalled_server_does_not_hold_up_shutdown(thresher, verb):
    server, daemon = serve_against(thresher, {verb: [], b"LOGOUT": []})
    wait_until(lambda: verb in server.heard, "the command")
    assert daemon.stop() == 0


LIES = {
    "an endless line": lambda: itertools.repeat(b"x" * 65536),
    "a huge literal": lambda: [b'* LIST () "/" {99999999999}\r\n'],
    "endless nesting": lambda: [b"* 1 FETCH " + b"(" * 1_000_000 + b"\r\n"],
    "endless folders": lambda: (b'* LIST () "/" f%d\r\n' % number for number in itertools.count()),
}


@pytest.mark.parametrize("lie", LIES)
def test_a_lying_server_is_dropped_and_mail_goes_on(thresher, lie):
    _, daemon = serve_against(thresher, {b"LIST": LIES[lie]()})
    wait_until(lambda: "too large" in daemon.log or "too many" in daemon.log, "the refusal")
    assert daemon.scan(ham()).verdict == "unsure"


def test_other_users_shared_folders_are_left_alone(thresher):
    server, _ = serve_against(
        thresher,
        {
            b"CAPABILITY": [b"* CAPABILITY IMAP4rev1 NAMESPACE\r\nTAG OK\r\n"],
            b"NAMESPACE": [b'* NAMESPACE (("" "/")) (("Others/" "/")) NIL\r\nTAG OK\r\n'],
            b"LIST": [b'* LIST () "/" Others/sam/Junk\r\n* LIST () "/" Spam\r\nTAG OK\r\n'],
            b"STATUS": [b"TAG NO not today\r\n"],
        },
    )
    assert wait_for_problem(thresher, "not today")["where"] == "pat, Spam"
    assert b"Others" not in server.heard
