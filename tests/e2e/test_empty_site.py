"""A site on which nobody runs `train` learns from its users' folders, with real Postfix and Dovecot."""
import zlib
from collections import Counter

import pytest

from dovecot import Dovecot
from feedback_site import wait_for_lessons
from sample_mail import message_id
from site_mail import SiteMail
from waiting import wait_until


class EmptySite:
    """Starts with no lessons and no mail. Its users junk the spam that they get, and keep the good mail."""

    def __init__(self, users, thresher, running, postfix):
        self.users, self.thresher, self.mail = users, thresher, SiteMail()
        dovecot = running(Dovecot(thresher.folder, users=users))
        self.clients = [dovecot.client(user) for user in users]
        for client in self.clients:
            client.open("Junk")  # This makes Dovecot create the Maildir.
        thresher.configure(
            milter={"listen": "inet:8891@127.0.0.1"},
            feedback={"maildirs": [f"{dovecot.mail}/*/*/Maildir"], "kept_for": "1s"},
        )
        self.postfix = postfix(thresher.serve(), lmtp_port=dovecot.lmtp_port)
        self.labels = {}
        self.taught = Counter()

    def recipient_of(self, message):
        """A sender keeps writing to the same user."""
        sender = message.partition(b"\n")[0]
        return f"{self.users[zlib.crc32(sender) % len(self.users)]}@example.test"

    def delivered(self):
        return sum(
            client.open(folder, readonly=True) for client in self.clients for folder in ("INBOX", "Junk")
        )

    def receive(self, count):
        """Sends so many new messages of each label, and counts by label those that the rule files in Junk."""
        arrivals = {}
        with self.postfix.smtp() as connection:
            for label, messages in (("spam", self.mail.spam(count)), ("ham", self.mail.ham(count))):
                for message in messages:
                    arrivals[message_id(message)] = label
                    self.postfix.send(message, [self.recipient_of(message)], connection=connection)
        self.labels |= arrivals
        wait_until(lambda: self.delivered() == len(self.labels), "delivery")
        in_junk = (name for client in self.clients for name in client.message_ids("Junk").values())
        filed = Counter(arrivals[name] for name in in_junk if name in arrivals)
        self.taught.update(spam=count - filed["spam"], ham=count - filed["ham"])
        return filed

    def sort_inboxes(self):
        for client in self.clients:
            missed = [uid for uid, name in client.message_ids("INBOX").items() if self.labels[name] == "spam"]
            if missed:
                client.move("INBOX", "Junk", uids=missed)
            client.flag("INBOX", "\\Seen")
        wait_for_lessons(self.thresher, self.taught["spam"], self.taught["ham"])


@pytest.mark.parametrize("users", [["alice", "bob", "carol", "dave"], ["alice"]], ids=["four", "one"])
def test_a_site_that_starts_empty_comes_to_file_spam_into_junk(users, thresher, running, postfix):
    site = EmptySite(users, thresher, running, postfix)
    days = []
    for _ in range(3):
        days.append(site.receive(40))
        site.sort_inboxes()
    days.append(site.receive(50))

    assert days[0] == Counter()
    assert days[-1]["spam"] >= 30, days
    assert sum(day["ham"] for day in days) <= 1, days
