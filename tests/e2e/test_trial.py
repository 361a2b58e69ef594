"""A trial beside the filter that a site already has."""
import email
import subprocess
from pathlib import Path

import pytest

from amavis import Amavis
from doctor import Doctor
from dovecot import SNIPPETS, Dovecot
from feedback_site import Maildir, lessons, wait_for_lessons
from mail_servers import Postfix
from old_filters import BAIT, OLD_FILTERS
from postgres import Postgres
from program import SAMPLES_OF_EACH as KNOWN
from program import USAGE
from sample_mail import ham, message_id, spam, unfamiliar
from test_feedback import Site
from waiting import free_port, wait_until
from web_client import Web

FLAG = {"X-Spam-Flag": "YES"}
SCANNER_OF_BAIT = """#!/bin/sh
if [ "$(grep -c ^X-Bait)" = 0 ]; then echo X-DSPAM-Result: Innocent; else echo X-DSPAM-Result: Spam; fi
"""
RULE_FOR_RSPAMD = 'if header :is "X-Spam" "Yes" { fileinto "Junk"; }\n'


@pytest.fixture
def trial(trained):
    trained.configure(milter={"trial": True})
    return trained


@pytest.fixture
def maildir(trial, folder):
    trial.configure(feedback={"maildirs": [f"{folder}/mail/*"]})
    return Maildir(folder / "mail/alice@example.test")


def wait_for_report(thresher, **expected):
    """A key of `expected` is one of the report's. For the mail that one filter marked, give how much."""

    def actual():
        report = thresher.json("trial")
        return {key: report[key]["messages"] if key.startswith("only") else report[key] for key in expected}

    try:
        wait_until(lambda: actual() == expected)
    except AssertionError:
        assert actual() == expected


def end_the_wait(thresher):
    thresher.configure(feedback={"kept_for": "1s"})
    thresher.run("reload")


def test_it_writes_one_header_whatever_the_policies_say(trial, engine, postfix):
    harsh = {"subject_tag": "[SPAM]", "reject_above": 150}
    trial.configure(
        milter={"x_spam": True, "x_spam_level": True} | harsh,
        recipients={"bob@example.test": {"quarantine_above": 150}},
    )
    daemon = trial.serve()
    server = postfix(daemon)
    theirs = {"X-Spam-Status": "No, score=0.1", "X-Spam-Level": "*", "X-Spam": "No"}
    forged = {"X-Thresher": "spam; forged", "X-Thresher-Category": "forged"}
    for recipient in ("alice@example.test", "bob@example.test"):
        delivered = email.message_from_bytes(
            server.deliver(spam(headers=theirs | forged), recipients=(recipient,))
        )
        assert [item for item in delivered.items() if item[0].startswith("X-Spam")] == list(theirs.items())
        [stamp] = [value for name, value in delivered.items() if name.startswith("X-Thresher")]
        assert stamp.startswith("trial; verdict=spam; probability=")
        assert delivered["Subject"] == email.message_from_bytes(spam())["Subject"]
    wait_for_report(trial, only_thresher=2)
    assert [(each["action"], each["other_verdict"]) for each in trial.json_lines("history")] == [
        ("deliver", "ham")
    ] * 2
    assert "(trial)" in daemon.log
    assert "(trial; the other filter: ham)" in trial.run("history").stdout


def test_a_blocked_senders_mail_is_only_noted(trial):
    trial.configure(milter={"reject_above": 1000})
    trial.run("block", "orchard.example")
    outcome = trial.serve().scan(unfamiliar())
    assert (outcome.rejection, list(outcome.headers)) == (None, ["X-Thresher"])
    assert outcome.headers["X-Thresher"].startswith("trial; verdict=spam;")


@pytest.mark.parametrize("is_first", [True, False], ids=["before", "after"])
@pytest.mark.parametrize("name", OLD_FILTERS)
def test_a_trial_beside_a_real_filter(name, is_first, trial, folder, running):
    port = free_port()
    wraps_spam = {"report_safe": 1} if name == "spamassassin" and not is_first else {}
    running(OLD_FILTERS[name](folder, port, **wraps_spam))
    dovecot = Dovecot(folder)
    with open(SNIPPETS / "junk.sieve", "a") as rules:
        rules.write(RULE_FOR_RSPAMD)
    subprocess.run(["sievec", SNIPPETS / "junk.sieve"], check=True)
    alice = running(dovecot).client()
    alice.open("Junk")
    trial.configure(feedback={"maildirs": [f"{dovecot.mail}/*/*/Maildir"]})
    milters = [f"inet:127.0.0.1:{port}", trial.serve().address]
    chain = " ".join(milters if is_first else reversed(milters))
    server = running(Postfix(folder, None, dovecot.lmtp_port, smtpd_milters=chain))
    wait_until(lambda: "1 mailbox" in trial.run("status").stdout, "the mailbox to be found")

    missed, wrongly_marked = spam(101), ham(102, BAIT)
    for message in (spam(100, BAIT | {"X-Spam-Status": "No"}), missed, wrongly_marked, ham(103)):
        server.send(message)
    alice.wait_for("Junk", 2)
    alice.wait_for("INBOX", 2)
    wait_for_report(trial, both=1, neither=1, only_thresher=1, only_other=1)
    assert lessons(trial) == (KNOWN, KNOWN)

    end_the_wait(trial)
    wait_for_lessons(trial, KNOWN + 2, KNOWN)
    assert trial.json("trial")["only_other"]["left"] == 1

    for message, source, target in ((wrongly_marked, "Junk", "INBOX"), (missed, "INBOX", "Junk")):
        uids = [uid for uid, found in alice.message_ids(source).items() if found == message_id(message)]
        alice.move(source, target, uids=uids)
    wait_for_lessons(trial, KNOWN + 2, KNOWN + 1)
    wait_for_report(trial, right={"thresher": 2, "other": 0})
    [user] = trial.json("status")["lessons"]["users"]
    assert [user[act]["lessons"] for act in ("junked", "rescued", "left")] == [1, 1, 1]


def test_the_verdict_of_amavis_is_read_from_the_stored_copy(trial, folder, running):
    dovecot, amavis = running(Dovecot(folder)), Amavis(folder)
    (amavis.folder / "scanner").write_text(SCANNER_OF_BAIT)
    settings = "$sa_tag2_level_deflt = 5; $sa_kill_level_deflt = 100; $sa_spam_subject_tag = '***SPAM*** ';"
    amavis.config.write_text(f"{settings}\n{amavis.config.read_text()}")
    running(amavis)
    alice = dovecot.client()
    alice.open("Junk")
    trial.configure(feedback={"maildirs": [f"{dovecot.mail}/*/*/Maildir"]})
    server = running(amavis.connect(Postfix(folder, trial.serve().address, lmtp_port=dovecot.lmtp_port)))
    wait_until(lambda: "1 mailbox" in trial.run("status").stdout, "the mailbox to be found")
    server.send(spam(headers=BAIT))
    server.send(ham(headers=FLAG))  # The milter sees this forgery, which Amavis then deletes.
    alice.wait_for("Junk")
    alice.wait_for("INBOX")
    wait_for_report(trial, both=1, neither=1)


def test_a_mark_counts_if_it_is_seen_before_history_has_the_scan(trial, maildir):
    daemon = trial.serve()
    for number in range(20):
        maildir.add(".Junk", b"X-Bogosity: Spam, tests=bogofilter\n" + daemon.scan(spam(100 + number)).marked)
    wait_for_report(trial, both=20)


def test_our_verdict_in_a_trial_does_not_keep_users_from_teaching(trial, maildir):
    daemon = trial.serve()
    end_the_wait(trial)
    maildir.add(".Junk", daemon.scan(spam(100)).marked)
    maildir.add("", daemon.scan(spam(101)).marked, "S")
    wait_for_lessons(trial, KNOWN + 1, KNOWN + 1)
    wait_for_report(trial, only_thresher=2)
    assert trial.json("trial")["only_thresher"]["kept"] == 1


def test_mail_left_in_junk_is_learnt_over_imap(trial, running, postfix):
    site = Site("imap", trial, running, postfix)
    site.receive(spam(100, FLAG), "Junk")
    site.expect(spam=0, ham=0)
    end_the_wait(trial)
    site.expect(spam=1, ham=0)
    site.alice.move("Junk", "INBOX")
    site.expect(spam=0, ham=1)


def test_emptying_junk_teaches_nothing_and_forgets_nothing(trial, maildir):
    daemon = trial.serve()
    maildir.add("", ham(103), "S", days_old=30)
    wait_for_lessons(trial, KNOWN, KNOWN + 1)
    deleted, left = (maildir.add(".Junk", b"X-Spam: Yes\n" + daemon.scan(spam(n)).marked) for n in (100, 101))
    wait_for_report(trial, both=2)
    deleted.unlink()
    trial.configure(milter={"trial": False})  # What came during the trial is still learnt.
    end_the_wait(trial)
    wait_for_lessons(trial, KNOWN + 1, KNOWN + 1)
    left.unlink()
    maildir.add("", ham(102), "S", days_old=30)
    wait_for_lessons(trial, KNOWN + 1, KNOWN + 2)


def test_mail_left_in_junk_does_not_end_the_trust_in_a_correspondent(trial, maildir):
    web = Web.serve(trial)
    kim = {"From": "kim@partner.example"}

    def is_trusted():
        return "decided_by" in web.post("classify", spam(101, kim), user="alice@example.test")

    web.daemon.scan(ham(), recipients=(kim["From"],), login="alice@example.test")
    wait_until(is_trusted, "trust")
    end_the_wait(trial)
    maildir.add(".Junk", web.daemon.scan(spam(100, kim | FLAG)).marked)
    wait_for_lessons(trial, KNOWN + 1, KNOWN)
    assert is_trusted()


@pytest.mark.parametrize("tag", ["*****SPAM*****", "*** SPAM ***", "***SPAM***", "[SPAM]"])
def test_the_other_filters_marks_are_no_features(tag, trained):
    marks = FLAG | {
        "X-Spam": "Yes",
        "X-Spam-Status": "Yes, score=9",
        "X-Bogosity": "Spam",
        "X-Spamd-Bar": "+++",
    }
    marked = unfamiliar(marks | {"Subject": f"{tag} Grafting day"})
    assert (
        trained.run("tokens", "-", stdin=marked).stdout
        == trained.run("tokens", "-", stdin=unfamiliar()).stdout
    )


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_the_command_and_the_api_list_the_disagreements(database, trial, maildir, folder, running):
    if database == "postgresql":
        trial.configure(database=running(Postgres(free_port())).url, state_folder=str(folder))
        trial.train_on_samples()
    web = Web.serve(trial)
    ours, theirs, _ = web.scan(spam(), ham(headers=FLAG), ham(101))
    maildir.add(".Junk", b"X-Spam: Yes\n" + web.daemon.scan(spam(102)).marked)
    wait_for_report(trial, both=1)
    web.post("learn", id=ours, label="ham")
    report = web.get("trial")
    assert report == trial.json("trial")
    listed = [(each["id"], each["outcome"], each["right"]) for each in report["disagreements"]]
    assert listed == [(theirs, "undecided", None), (ours, "rescued", "other")]
    assert len(web.get("trial", limit=1)["disagreements"]) == 1
    assert "Thresher was right about 0 and the other filter about 1" in trial.run("trial").stdout
    trial.run("trial", "--limit", "none", code=USAGE)
    web.daemon.stop()


def test_status_metrics_and_doctor_say_that_nothing_is_marked(trial, folder):
    web = Web.serve(trial)
    assert "no mail is marked" in trial.run("status").stdout
    assert "thresher_trial 1" in web.request("GET", "/metrics").text
    milters = f"unix:spamass/spamass.sock {web.daemon.address} inet:localhost:11332"
    doctor = Doctor(trial, Postfix(folder, None, smtpd_milters=milters))

    def said(subject):
        return " ".join(
            f"{each['severity']}: {each['text']}" for each in doctor.findings() if each["subject"] == subject
        )

    assert said("milter").startswith("ok: the test message was recognised")
    config = Path("/etc/spamassassin/local.cf")
    for report_safe, severity in ((0, "ok"), (1, "warning")):
        config.write_text(f"report_safe {report_safe}\n")
        assert f"{severity}: SpamAssassin (unix:spamass/spamass.sock) runs before" in said("filters")
    assert "warning: rspamd (inet:localhost:11332) runs after" in said("filters")
    assert "warning: a trial is on" in said("trial") and "no mark of another filter" in said("trial")
    web.daemon.scan(spam(headers=FLAG))
    wait_for_report(trial, both=1, messages=1)
    assert "no mark of another filter" not in said("trial")
