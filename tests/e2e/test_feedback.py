"""Users teach the filter through a mail client, with real Postfix and Dovecot, from each source."""
import itertools
import shutil
import smtplib
import subprocess

import pytest

from dovecot import MASTER, QUEUE, Dovecot
from feedback_site import source_status, teachers, wait_for_lessons, wait_for_problem
from mail_servers import crlf
from program import SAMPLES_OF_EACH
from sample_mail import ham, spam
from waiting import wait_until

ALL_SOURCES = pytest.mark.parametrize("site", ["maildir", "imap", "hook"], indirect=True)
WATCHING_SOURCES = pytest.mark.parametrize("site", ["maildir", "imap"], indirect=True)


class Site:
    """A trained filter between Postfix and Dovecot, and alice's mail client."""

    def __init__(self, source, thresher, running, postfix):
        self.thresher = thresher
        location = "maildir:~/Maildir" if source == "maildir" else "mdbox:~/mdbox"
        self.dovecot = running(Dovecot(thresher.folder, location, hook=source == "hook"))
        self.alice = self.dovecot.client()
        self.alice.create("Junk.Marker")
        users_file = thresher.folder / "logins"
        users_file.write_text("alice@example.test\r\n\r\nbob@example.test\r\n")
        thresher.configure(
            milter={"listen": "inet:8891@127.0.0.1"},
            feedback={
                "maildir": {"maildirs": [f"{self.dovecot.mail}/*/*/Maildir"]},
                "imap": {"imap": self.dovecot.imap_settings(user=MASTER, users_file=users_file)},
                "hook": {"hook_queue": QUEUE},
            }[source],
        )
        self.daemon = thresher.serve()
        self.postfix = postfix(self.daemon, lmtp_port=self.dovecot.lmtp_port)
        self.markers = itertools.count(1)
        self.expect(spam=0, ham=0)

    def receive(self, message, folder):
        self.postfix.send(message)
        self.alice.wait_for(folder)

    def expect(self, spam, ham):
        """Checks the lessons beyond the training. A marker shows that all before it has been dealt with."""
        count = next(self.markers)
        self.alice.append("Junk.Marker", f"Subject: zq{count}\n\nzq{count}\n".encode())
        wait_for_lessons(self.thresher, SAMPLES_OF_EACH + count + spam, SAMPLES_OF_EACH + ham)


@pytest.fixture
def site(request, trained, running, postfix):
    return Site(request.param, trained, running, postfix)


def newsletter(number):
    """Worded like good mail, so that the filter misses it."""
    text = (
        "We agreed to postpone the workshop, so here are the notes on our quarterly synergy webinar.\n"
        "Could we move your pipeline to our outreach platform? Let me know whether Thursday suits.\n"
    )
    return ham(
        number,
        {"From": "Outreach <hello@growth.example>", "Subject": "Synergy webinar notes"},
        f"{text}Reference {number}\n",
    )


@ALL_SOURCES
def test_a_missed_spam_is_moved_to_junk_and_its_near_copy_is_then_marked(site):
    site.receive(newsletter(200), "INBOX")
    site.alice.move("INBOX", "Junk")
    site.expect(spam=1, ham=0)
    site.postfix.send(newsletter(201), ["Alice@example.test"])
    site.alice.wait_for("Junk", 2)
    site.expect(spam=1, ham=0)

    source = source_status(site.thresher)
    assert source["last_event"] and source["spam"] >= 1 and source["problems"] == []
    assert "Error" not in site.dovecot.log


@ALL_SOURCES
def test_our_own_junk_teaches_nothing_until_it_is_rescued(site):
    for folder in ("Junk.Old", "Archive"):
        site.alice.create(folder)
    site.receive(spam(200), "Junk")
    site.expect(spam=0, ham=0)
    site.alice.move("Junk", "Junk.Old")
    site.expect(spam=0, ham=0)
    site.receive(spam(201), "Junk")
    site.expect(spam=0, ham=0)
    site.alice.move("Junk", "Trash")
    site.receive(spam(202), "Junk")
    site.alice.empty("Junk")
    site.expect(spam=0, ham=0)

    site.alice.move("Junk.Old", "Archive")
    site.expect(spam=0, ham=1)
    assert site.thresher.json("status")["last_30_days"]["false_positives"] == 1


@ALL_SOURCES
def test_copy_append_and_not_junk_teach_and_the_last_move_counts_once(site):
    site.alice.create("Not Junk")
    site.alice.append("Junk", spam(200))
    site.expect(spam=1, ham=0)
    site.alice.empty("Junk")

    site.receive(ham(200), "INBOX")
    site.alice.move("INBOX", "Junk", "COPY")
    site.expect(spam=2, ham=0)
    site.alice.empty("INBOX")
    for _ in range(10):
        site.alice.move("Junk", "INBOX")
        site.alice.move("INBOX", "Junk")
    site.expect(spam=2, ham=0)
    site.alice.move("Junk", "INBOX")
    site.expect(spam=1, ham=1)

    site.alice.append("Not Junk", ham(201))
    site.expect(spam=1, ham=2)


@WATCHING_SOURCES
def test_keywords_kept_mail_and_folders_of_other_names(site):
    site.receive(spam(200), "Junk")
    site.expect(spam=0, ham=0)
    site.alice.flag("Junk", "$NotJunk")
    site.expect(spam=0, ham=1)

    for folder in ("Sent", "Entw&APw-rfe", "Courrier ind&AOk-sirable"):
        site.alice.create(folder)
    site.alice.append("INBOX", ham(200), "\\Seen", days_old=8)
    site.alice.append("INBOX", ham(201), "\\Seen", days_old=6)
    site.alice.append("INBOX", ham(202), "NonJunk", days_old=8)
    site.alice.append("Sent", ham(203), "\\Seen", days_old=8)
    site.alice.append("Entw&APw-rfe", ham(204), "\\Seen", days_old=8)
    site.alice.append("Courrier ind&AOk-sirable", spam(201))
    site.expect(spam=1, ham=2)
    assert b"Seen" not in b"".join(site.alice.flags("Junk") + site.alice.flags("Junk.Marker"))


def test_a_junk_folder_that_the_rule_makes_is_subscribed_to(thresher, running):
    dovecot = running(Dovecot(thresher.folder, extra="namespace inbox {\nmailbox Junk {\nauto = no\n}\n}\n"))
    with smtplib.LMTP("127.0.0.1", dovecot.lmtp_port) as lmtp:
        lmtp.sendmail("a@b.example", "alice@example.test", crlf(spam(1, {"X-Spam-Flag": "YES"})))
    assert b"Junk" in b"".join(filter(None, dovecot.client().imap.lsub()[1]))


def test_the_hook_and_a_maildir_that_is_not_named_like_the_login_give_one_lesson(thresher, running):
    dovecot = running(Dovecot(thresher.folder, hook=True, home="users/%n"))
    dovecot.client().append("Junk", spam(1))
    thresher.configure(feedback={"maildirs": [f"{dovecot.mail}/users/*/Maildir"], "hook_queue": QUEUE})
    thresher.serve()
    wait_until(lambda: all(source_status(thresher, index)["last_event"] for index in (0, 1)), "both sources")
    assert teachers(thresher) == ["alice"]


def serve_unprivileged(thresher, dovecot, *rights):
    shutil.chown(thresher.folder, "thresher")
    thresher.configure(feedback={"maildirs": [f"{dovecot.mail}/*/*/Maildir"]})
    thresher.serve(wrapper=["setpriv", "--reuid=thresher", "--regid=thresher", "--clear-groups", *rights])


def test_the_fix_that_status_gives_lets_the_daemon_read_dovecots_mail(thresher, running):
    def apply_fix():
        fix = wait_for_problem(thresher, "Permission denied")["fix"]
        assert fix in thresher.run("status").stdout
        subprocess.run(fix, shell=True, check=True)
        thresher.run("reload")

    dovecot = running(Dovecot(thresher.folder))
    dovecot.client().append("Junk", spam(1))
    serve_unprivileged(thresher, dovecot)
    apply_fix()
    wait_for_lessons(thresher, spam=1, ham=0)
    alice = dovecot.client()
    alice.create("Spam")
    alice.append("Spam", spam(2))
    wait_for_lessons(thresher, spam=2, ham=0)

    # Dovecot makes each new user's home private, whatever its parent allows.
    dovecot.client("bob").append("Junk", spam(3))
    apply_fix()
    wait_for_lessons(thresher, spam=3, ham=0)
    assert source_status(thresher)["problems"] == []


def test_the_capability_to_read_covers_new_users_too(thresher, running):
    dovecot = running(Dovecot(thresher.folder))
    serve_unprivileged(thresher, dovecot, "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search")
    dovecot.client("bob").append("Junk", spam(1))
    wait_for_lessons(thresher, spam=1, ham=0)
