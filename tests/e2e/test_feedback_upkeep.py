"""Restores, renames, new UIDs and migrations on real Dovecot teach only what users have decided."""
import contextlib
import itertools
import shutil
import sqlite3
import subprocess

import pytest

from dovecot import MASTER, QUEUE, Dovecot
from feedback_site import teachers, wait_for_lessons
from sample_mail import ham, spam
from waiting import wait_until

ALL_SOURCES = pytest.mark.parametrize("account", ["maildir", "imap", "hook"], indirect=True)
WATCHING_SOURCES = pytest.mark.parametrize("account", ["maildir", "imap"], indirect=True)
OUR_FLAG = {"X-Thresher": "spam"}
THEIR_FLAG = {"X-Spam-Flag": "YES"}


class Account:
    """Alice's Maildir in Dovecot, and a daemon that learns from it through one source."""

    def __init__(self, source, thresher, running, extra=""):
        self.thresher = thresher
        self.dovecot = running(Dovecot(thresher.folder, hook=source == "hook", extra=extra))
        self.maildir = self.dovecot.mail / "example.test/alice/Maildir"
        self.client = self.dovecot.client()
        self.client.create("Junk2")
        self.logins = thresher.folder / "logins"
        self.logins.write_text("alice@example.test\n")
        settings = {
            "maildir": {"maildirs": [f"{self.dovecot.mail}/*/*/Maildir"]},
            "imap": {"imap": self.dovecot.imap_settings(user=MASTER, users_file=self.logins)},
            "hook": {"hook_queue": QUEUE},
        }[source]
        thresher.configure(feedback=settings | {"junk_folders": ["Junk2"]})
        self.markers = itertools.count(1)

    def serve(self, spam=0, ham=0):
        self.daemon = self.thresher.serve()
        self.expect(spam, ham)

    def expect(self, spam, ham):
        """A marker is learnt in the sync that sees all before it, and a second one in a later sync."""
        for count in itertools.islice(self.markers, 2):
            self.client.append("Junk2", f"Subject: zq{count}\n\nzq{count}\n".encode())
            wait_for_lessons(self.thresher, spam + count, ham)

    def rename(self, folder, name):
        self.client.open("INBOX")
        self.client.checked(self.client.imap.rename(folder, name))


@pytest.fixture
def account(request, thresher, running):
    return Account(request.param, thresher, running)


def run(*command):
    subprocess.run(command, check=True)


def has_read_a_mailbox(thresher):
    with contextlib.closing(sqlite3.connect(thresher.database)) as database:
        return database.execute("SELECT COUNT(*) FROM folders WHERE importing = 0").fetchone()[0] > 0


@ALL_SOURCES
def test_a_restore_reverses_nothing(account):
    client, backup = account.client, account.dovecot.mail / "backup"
    client.create("Archive")
    account.serve()
    for number in range(3):
        client.append("INBOX", spam(number), days_old=1 + number)
    client.append("Junk", ham(1))
    account.expect(spam=1, ham=0)
    run("cp", "-a", account.maildir, backup)
    client.move("Junk", "Archive")
    client.move("INBOX", "Junk")
    account.expect(spam=3, ham=1)

    # What rsync -a does to the mail.
    for folder, part in itertools.product((".", ".Junk"), ("cur", "new")):
        run("cp", "-a", backup / folder / part, account.maildir / folder)
    run("doveadm", "force-resync", "-u", "alice@example.test", "*")
    client.wait_for("INBOX", 3)
    account.expect(spam=3, ham=1)
    run("doveadm", "import", "-u", "alice@example.test", f"maildir:{backup}", "", "all")
    client.wait_for("INBOX", 6)
    account.expect(spam=3, ham=1)

    # An admin puts a message back with a mail client.
    client.append("Junk", ham(1))
    account.expect(spam=3, ham=1)


@pytest.mark.parametrize("links", ["yes", "no"])
def test_a_restore_that_deletes_is_told_from_moves_whether_dovecot_links_or_copies(thresher, running, links):
    account = Account("maildir", thresher, running, f"maildir_copy_with_hardlinks = {links}\n")
    client, backup = account.client, account.dovecot.mail / "backup"
    client.create("Archive")
    for number in range(2):
        client.append("INBOX", spam(number), "\\Seen", days_old=3 + number)
    client.append("Junk", ham(1), "\\Seen", days_old=2)
    account.serve(spam=1)
    run("cp", "-a", account.maildir, backup)
    client.move("Junk", "Archive")
    client.move("INBOX", "Junk")
    account.expect(spam=2, ham=1)

    # What rsync -a --delete does to the mail.
    for folder in (".", ".Archive", ".Junk"):
        for file in (account.maildir / folder / "cur").iterdir():
            file.unlink()
        for file in (backup / folder / "cur").iterdir():
            draft = account.maildir / folder / "cur/.draft"
            run("cp", "-a", file, draft)
            draft.rename(draft.with_name(file.name))
    account.expect(spam=2, ham=1)

    # Restored mail can be decided on like any other.
    run("doveadm", "force-resync", "-u", "alice@example.test", "*")
    client.wait_for("INBOX", 2)
    client.move("INBOX", "Junk")
    account.expect(spam=2, ham=1)
    client.move("Junk", "Archive")
    account.expect(spam=0, ham=3)


@WATCHING_SOURCES
def test_a_new_uidvalidity_teaches_nothing(account):
    client = account.client
    account.thresher.configure(feedback={"import": 0})
    for number in range(3):
        client.append("INBOX", ham(number), "\\Seen", days_old=20 + number)
    client.append("Junk", ham(9), days_old=2)
    # With no import, the first markers teach nothing until the mailbox has been read once.
    account.daemon = account.thresher.serve()
    wait_until(lambda: has_read_a_mailbox(account.thresher), "the first sync")
    account.expect(spam=0, ham=0)
    client.move("Junk", "INBOX", "COPY")
    account.expect(spam=0, ham=0)
    client.flag("Junk", "\\Deleted")
    account.expect(spam=0, ham=1)

    account.daemon.stop()
    for folder in ("INBOX", "Junk"):
        run("doveadm", "mailbox", "update", "-u", "alice@example.test", "--uid-validity", "7", folder)
    account.client = account.dovecot.client()
    account.serve(spam=0, ham=1)


@WATCHING_SOURCES
def test_renamed_folders_teach_nothing_however_small(account):
    client = account.client
    for folder in ("Work", "Sent"):
        client.create(folder)
    account.serve()
    client.append("Junk", spam(1, OUR_FLAG))
    client.append("Work", ham(1))
    client.append("Sent", ham(2))
    account.expect(spam=0, ham=0)
    account.daemon.stop()
    account.rename("Junk", "Old")
    assert client.open("Junk") == 0
    account.rename("Sent", "Junk.Sent")
    client.create("Sent")
    account.serve()
    account.rename("Work", "Junk.Work")
    account.expect(spam=0, ham=0)


@ALL_SOURCES
def test_a_migration_by_append_brings_an_earlier_filters_junk(account):
    account.serve()
    account.client.append("Junk", spam(1, THEIR_FLAG), days_old=30)
    account.client.append("Junk", spam(2, OUR_FLAG), days_old=30)
    account.client.append("INBOX", spam(3, THEIR_FLAG), "\\Seen", days_old=30)
    account.expect(spam=1, ham=0)


@WATCHING_SOURCES
def test_a_renamed_user_keeps_their_lessons_and_they_count_once(account):
    for number in range(3):
        account.client.append("Junk", spam(number))
    account.serve(spam=3)
    alice = "alice@example.test"
    account.daemon.scan(
        ham(headers={"From": alice}), recipients=("kim@far.example",), login=alice, sender=alice
    )
    account.daemon.stop()
    account.thresher.run("block", "--user", "alice@example.test", "pest.example")
    account.client.imap.logout()
    account.maildir.parent.rename(account.dovecot.mail / "example.test/bob")
    account.logins.write_text("bob@example.test\n")
    account.client = account.dovecot.client("bob")
    account.serve(spam=3)
    assert set(teachers(account.thresher)) == {"bob@example.test"}
    with contextlib.closing(sqlite3.connect(account.thresher.database)) as database:
        assert database.execute("SELECT owner FROM sent").fetchall() == [("bob@example.test",)]
    assert account.thresher.run("lists").stdout == "block pest.example bob@example.test\n"


@pytest.mark.parametrize("account", ["hook"], indirect=True)
def test_an_upload_to_not_junk_teaches_through_the_hook_but_reverses_nothing(account):
    account.client.create("Not Junk")
    account.serve()
    account.client.append("INBOX", spam(1))
    account.client.move("INBOX", "Junk")
    for message in (spam(1), ham(1)):
        account.client.append("Not Junk", message)
    account.expect(spam=1, ham=1)


@WATCHING_SOURCES
def test_a_colleague_who_has_the_same_mail_inherits_no_lessons(account):
    for number in range(20):
        account.client.append("INBOX", ham(number), days_old=1 + number)
    account.client.append("Junk", spam(1))
    account.serve(spam=1)
    account.daemon.stop()
    account.client.imap.logout()
    run("cp", "-a", account.maildir.parent, account.dovecot.mail / "example.test/bob")
    shutil.rmtree(account.dovecot.mail / "example.test/bob/Maildir/.Junk")
    account.logins.write_text("alice@example.test\nbob@example.test\n")
    account.client = account.dovecot.client("bob")
    account.serve(spam=3)
    account.logins.write_text("bob@example.test\n")
    shutil.rmtree(account.maildir.parent)
    account.thresher.run("reload")
    account.expect(spam=3, ham=0)
    assert teachers(account.thresher).count("alice@example.test") == 3
