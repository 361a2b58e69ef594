"""Policies by recipient, and held mail, through real Postfix and Dovecot."""
import email
import math
import smtplib

import pytest

from dovecot import Dovecot
from program import BAD_CONFIG
from sample_mail import GTUBE, spam
from waiting import wait_until

ALICE, SALES, OPEN = "alice@example.test", "sales@example.test", "open@example.test"
NEVER = "score 100"


def headers_for(server, *recipients, message=None):
    server.send(message or spam(), recipients=recipients)
    return [email.message_from_bytes(each) for each in server.collect(len(recipients))]


def latest_scan(thresher, count):
    wait_until(lambda: len(thresher.json_lines("history")) == count, "history")
    return thresher.json_lines("history")[0]


def test_each_recipient_has_their_policy_and_several_have_the_mildest(trained, postfix):
    trained.configure(
        recipients={"example.test": {"subject_tag": "[SPAM]"}, SALES: {"thresholds": {"bad": NEVER}}}
    )
    daemon = trained.serve()
    server = postfix(daemon)
    [marked] = headers_for(server, ALICE)
    assert marked["X-Spam-Flag"] == "YES" and marked["Subject"].startswith("[SPAM] ")
    [spared] = headers_for(server, "Sales+web@Example.test")
    assert spared["X-Spam-Flag"] is None and spared["X-Spam-Status"].endswith("required=100.0")

    copies = headers_for(server, ALICE, SALES)
    assert [copy["X-Spam-Flag"] for copy in copies] == [None, None]
    [of_alice] = [copy for copy in copies if copy["Delivered-To"] == ALICE]
    assert "sales" not in of_alice.as_string()

    scan = latest_scan(trained, 3)
    assert (scan["policy"], scan["action"]) == (SALES, "deliver")
    assert f"(policy for {SALES})" in daemon.log and f"(policy for {SALES})" in trained.run("history").stdout
    for arguments in (["--id", scan["id"]], ["--user", SALES, "-"]):
        explained = trained.run("explain", *arguments, stdin=spam()).stdout
        assert f"The policy for {SALES} applies." in explained and "(score 100.0)" in explained


def test_mail_for_an_unfiltered_recipient_is_never_marked(trained, postfix):
    trained.configure(recipients={OPEN: {"filter": "off"}}, milter={"reject_above": 150})
    server = postfix(trained.serve())
    for message in (spam(), spam(body=GTUBE)):
        [delivered] = headers_for(server, OPEN, message=message)
        assert delivered["X-Spam-Flag"] is None and delivered["X-Thresher"].startswith("ham;")
    assert latest_scan(trained, 2)["decided_by"] == f"mail for {OPEN} is not filtered"


def test_postmaster_and_abuse_get_what_others_are_refused(trained, postfix):
    trained.configure(milter={"reject_above": 150, "quarantine_above": 1})
    server = postfix(trained.serve())
    with pytest.raises(smtplib.SMTPDataError, match="550"):
        server.send(spam())
    assert latest_scan(trained, 1)["action"] == "reject"
    for address in ("PostMaster@example.test", "abuse@example.test"):
        assert headers_for(server, address)[0]["X-Spam-Flag"] == "YES"


def test_a_policy_follows_an_alias_and_a_reload(trained, folder):
    (folder / "aliases").write_text(f"orders@example.test {SALES}\n")
    trained.configure(users={"aliases": folder / "aliases"})
    daemon = trained.serve()
    assert daemon.scan(spam(), recipients=("orders@example.test",)).verdict == "spam"
    trained.configure(recipients={SALES: {"thresholds": {"bad": math.exp(90)}}})
    trained.run("reload")
    assert daemon.scan(spam(), recipients=("orders@example.test",)).verdict == "unsure"

    trained.configure(recipients={"sales@": {"filter": False}})
    assert '"sales@"' in trained.run("reload", code=BAD_CONFIG).stderr
    assert daemon.scan(spam(), recipients=(SALES,)).verdict == "unsure"


def test_held_mail_that_is_released_reaches_the_inbox(trained, folder, running, postfix):
    trained.configure(milter={"quarantine_above": 1, "subject_tag": "[SPAM]", "x_spam": True})
    dovecot = running(Dovecot(folder))
    server = postfix(trained.serve(), lmtp_port=dovecot.lmtp_port)
    server.send(spam())
    scan = latest_scan(trained, 1)
    assert (scan["verdict"], scan["action"]) == ("spam", "quarantine")
    server.tool("postsuper", "-H", scan["queue_id"])
    server.tool("postqueue", "-i", scan["queue_id"])
    dovecot.client().wait_for("INBOX")
    [released] = dovecot.mail.glob("*/alice/Maildir/[nc]*/*")
    assert b"[SPAM]" not in released.read_bytes() and b"X-Spam: Yes" not in released.read_bytes()
