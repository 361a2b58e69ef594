"""People we wrote to: their answers are not marked, however much they look like spam."""
import contextlib
import itertools
import sqlite3
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from dovecot import QUEUE, Dovecot
from feedback_site import Maildir, lessons, wait_for_lessons
from postgres import Postgres
from program import SAMPLES_OF_EACH, Thresher
from sample_mail import GTUBE, ham, message_id, spam
from waiting import free_port, wait_until
from web_client import Web

ALICE, BOB, KIM, STRANGER = "alice@example.test", "bob@example.test", "kim@partner.example", "x@far.example"
REPLY = "a reply to the recipient's own mail"
BOUNCE = "a bounce of the recipient's own mail"
WRITTEN = "the recipient has written to this sender"
SIGNATURE = "DKIM-Signature: v=1; d=example.test; h=from:from:message-id:message-id:to:to; b=AA==\n"
NUMBERS = itertools.count(1000)


def letter(to=KIM, days_old=0, headers=None):
    fields = {"From": ALICE, "To": to, "Date": formatdate(time.time() - days_old * 86400)}
    return ham(next(NUMBERS), fields | (headers or {}))


def spam_from(sender, citing=None, header="In-Reply-To"):
    return spam(next(NUMBERS), {"From": sender, header: citing and message_id(citing).decode()})


def is_marked(daemon, message, to=(ALICE,)):
    return daemon.scan(message, recipients=to).verdict == "spam"


def wait_for_trust(daemon, sender, to=ALICE):
    wait_until(
        lambda: daemon.scan(spam_from(sender), recipients=(to,)).verdict == "ham", f"trust in {sender}"
    )


def submit(daemon, message, to=(KIM,), login=ALICE, sender=ALICE):
    outcome = daemon.scan(message, recipients=to, login=login, sender=sender)
    assert not outcome.headers and not outcome.changes
    return message


def settle(daemon):
    """Returns once all that was submitted has been remembered."""
    marker = f"marker{next(NUMBERS)}@marker.example"
    submit(daemon, letter(marker, headers={"From": "m@example.test"}), (marker,), "m", "m@example.test")
    wait_for_trust(daemon, marker, "m@example.test")


def decided_by(thresher, message, user=ALICE):
    return thresher.json("classify", "--user", user, "-", stdin=message).get("decided_by")


def stored_writers(thresher):
    with contextlib.closing(sqlite3.connect(thresher.database)) as database:
        return {
            row[0] for row in database.execute("SELECT owner FROM sent UNION SELECT owner FROM sent_names")
        }


def check_answers_through(server, daemon, thresher, smtp):
    """`smtp` has logged in as alice. The server supplies the Message-ID."""
    before = lessons(thresher)
    sent = server.deliver(
        letter(headers={"Message-ID": None}), recipients=(KIM,), sender=ALICE, connection=smtp
    )
    assert b"X-Thresher" not in sent
    wait_for_trust(daemon, KIM)
    for message, verdict in (
        (spam_from(KIM), b"ham"),
        (spam_from(STRANGER, citing=sent), b"ham"),
        (spam_from(STRANGER, citing=letter()), b"spam"),
    ):
        assert b"X-Thresher: " + verdict in server.deliver(message)
    assert b"X-Thresher: spam" in server.deliver(spam_from(KIM), recipients=(BOB,))
    assert lessons(thresher) == before


def test_both_spellings_of_an_international_domain_are_one_correspondent(trained):
    daemon = trained.serve()
    submit(daemon, letter(), ("kim@bücher.example", "lee@xn--bcher-kva.example", KIM))
    wait_for_trust(daemon, "kim@xn--bcher-kva.example")
    assert not is_marked(daemon, spam_from("lee@BÜCHER.example"))
    assert is_marked(daemon, spam_from("kim@part\u00adner.example"))
    trained.run("train", "--spam", "-", "--user", ALICE, stdin=spam_from("kim@bücher.example"))
    wait_until(lambda: is_marked(daemon, spam_from("kim@xn--bcher-kva.example")), "the end of the trust")


def test_postfix_delivers_answers_unmarked(trained, engine, postfix):
    daemon = trained.serve()
    domains = "example.test partner.example"
    server = postfix(daemon, virtual_mailbox_domains=domains, always_add_missing_headers="yes")
    with server.smtp() as smtp:
        assert smtp.docmd("XCLIENT", "ADDR=192.0.2.1 LOGIN=alice")[0] == 220
        smtp.ehlo()
        check_answers_through(server, daemon, trained, smtp)


def test_sendmail_delivers_answers_unmarked(trained, engine, sendmail):
    Path("/etc/sasl2").mkdir(exist_ok=True)
    Path("/etc/sasl2/Sendmail.conf").write_text("pwcheck_method: alwaystrue\n")
    daemon = trained.serve()
    lines = f"INPUT_MAIL_FILTER(`thresher', `S={daemon.address}, F=T')\n"
    lines += "define(`confAUTH_MECHANISMS', `PLAIN')\nTRUST_AUTH_MECH(`PLAIN')"
    server = sendmail(daemon, filter_lines=lines)
    with server.smtp() as smtp:
        smtp.login("alice", "any password")
        check_answers_through(server, daemon, trained, smtp)


def test_trusted_mail_escapes_every_action_and_everything_says_why(trained):
    trained.configure(milter={"reject_above": 200, "subject_tag": "[SPAM]", "x_spam_level": True})
    daemon = trained.serve()
    answer = spam_from(STRANGER, citing=submit(daemon, letter()), header="References")
    wait_for_trust(daemon, KIM)
    assert daemon.scan(spam_from(STRANGER)).rejection
    outcome = daemon.scan(answer)
    assert outcome.headers.keys() == {"X-Thresher", "X-Spam-Status"} and not outcome.changes
    assert outcome.headers["X-Spam-Status"].startswith("No, score=-0.1")
    assert f"id={outcome.id} ({REPLY})" in daemon.log
    [row] = wait_until(lambda: trained.json_lines("history", outcome.id), "history")
    assert row["decided_by"] == REPLY
    assert REPLY in trained.run("history", outcome.id).stdout
    assert REPLY in trained.run("explain", "--id", outcome.id).stdout
    assert REPLY in trained.run("explain", "--user", "Alice+news@Example.Test", "-", stdin=answer).stdout
    assert decided_by(trained, answer, BOB) is None
    assert decided_by(trained, ham(headers={"From": KIM})) is None
    assert daemon.scan(ham(headers={"From": KIM}, body=GTUBE)).verdict == "spam"
    others = [f"user{number}@example.test" for number in range(10)]
    assert daemon.scan(answer, recipients=(ALICE, *others[1:])).verdict == "ham"
    assert daemon.scan(answer, recipients=(ALICE, *others)).rejection


def test_the_api_agrees_and_the_chart_of_scores_leaves_trusted_mail_out(trained):
    web = Web.serve(trained)
    submit(trained.daemons[-1], letter())
    answer = spam_from(KIM)
    wait_until(lambda: web.post("classify", answer, user=ALICE).get("decided_by") == WRITTEN, "trust")
    [scan] = web.scan(answer)
    web.post("learn", id=scan, label="spam")
    statistics = web.get("statistics", since="1d")
    assert (statistics["totals"]["ham"], statistics["totals"]["misses"], statistics["scores"]) == (1, 1, [])


def test_a_forgery_of_a_correspondent_is_marked_and_junking_it_costs_them_nothing(trained):
    trained.configure(authserv_id="mx.example.test")
    daemon = trained.serve()
    submit(daemon, letter())
    wait_for_trust(daemon, KIM)
    results = b"Authentication-Results: mx.example.test; dmarc=fail header.from=partner.example\n"
    forgery = results + spam_from(KIM)
    assert is_marked(daemon, forgery)
    assert is_marked(daemon, spam_from(f"{STRANGER}, <{KIM}>"))
    assert not is_marked(daemon, spam_from(f'"{STRANGER}, Kim" <{KIM}>'))
    trained.run("train", "--user", ALICE, "--spam", "-", stdin=forgery)
    assert decided_by(trained, spam_from(KIM)) == WRITTEN


def test_a_bounce_may_attach_or_quote_the_message(trained):
    daemon = trained.serve()
    sent = submit(daemon, letter())
    settle(daemon)
    text = spam().partition(b"\n\n")[2].decode() + "\n"
    report = {"From": "MAILER-DAEMON@far.example", "Content-Type": "multipart/report; boundary=b"}
    for original, reason in ((sent, BOUNCE), (letter(), None)):
        head = original.partition(b"\n\n")[0].decode()
        head = SIGNATURE * 2 + head
        for kind in ("message/rfc822", "text/rfc822-headers"):
            body = f"--b\n\n{text * 3}--b\nContent-Type: {kind}\n\n{head}\n\n--b--\n"
            assert decided_by(trained, spam(headers=report, body=body)) == reason
        quoting = spam(
            headers={"From": STRANGER}, body=text + "> Message-ID: " + message_id(original).decode()
        )
        assert (daemon.scan(quoting, sender="").verdict == "ham") == bool(reason)
        assert is_marked(daemon, quoting)


def test_automatic_forwarded_bulk_and_internal_mail_creates_no_trust(trained):
    daemon = trained.serve()
    sent = [submit(daemon, letter(), sender="")]
    for headers in (
        {"Auto-Submitted": "auto-replied"},
        {"Precedence": "Bulk"},
        {"Content-Type": "multipart/report; report-type=disposition-notification"},
        {"Resent-From": ALICE},
        {"From": STRANGER, "Received": "from far.example by mx.example.test"},
    ):
        sent.append(submit(daemon, letter(headers=headers)))
    sent.append(submit(daemon, letter(BOB), (BOB, "root@host.example.test")))
    submit(daemon, letter(), (KIM, *(f"reader{number}@far.example" for number in range(50))))
    # Only carol's mail shows that the second domain is ours too.
    carol = "carol@second.example"
    submit(daemon, letter(carol), (carol,))
    submit(daemon, letter(headers={"From": carol}), login="carol", sender=carol)
    settle(daemon)
    assert all(is_marked(daemon, spam_from(STRANGER, citing=message)) for message in sent)
    assert all(is_marked(daemon, spam_from(sender)) for sender in (KIM, BOB, "root@host.example.test"))
    daemon.scan(ham(), recipients=(carol,))
    wait_until(lambda: is_marked(daemon, spam_from(carol)), "the domain to count as ours")


def test_a_local_programs_mail_to_a_users_private_address_does_not_make_its_provider_ours(trained):
    daemon = trained.serve()
    private = "alice.at.home@partner.example"
    submit(daemon, letter(headers={"Reply-To": private}))
    wait_for_trust(daemon, KIM)
    for client in ("127.0.0.1", "10.0.0.7"):
        daemon.scan(ham(), client=client, recipients=(private,))
    settle(daemon)
    assert not is_marked(daemon, spam_from(KIM))


def test_trust_follows_aliases_and_classify_agrees_with_the_milter(trained, folder):
    alias, twin = "info@brand.example", "sales@brand.example"
    (folder / "aliases").write_text(f"{alias} {ALICE}\n")
    trained.configure(users={"aliases": folder / "aliases"})
    daemon = trained.serve()
    submit(daemon, letter(), (KIM, twin))
    wait_for_trust(daemon, KIM, alias)
    assert decided_by(trained, spam_from(KIM), alias) == WRITTEN
    assert is_marked(daemon, spam_from(twin), (alias,))
    assert decided_by(trained, spam_from(twin), alias) is None


def test_junking_through_the_hook_ends_trust(trained, folder, running):
    alice = running(Dovecot(folder, hook=True)).client()
    trained.configure(feedback={"hook_queue": QUEUE})
    daemon = trained.serve()
    submit(daemon, letter())
    wait_for_trust(daemon, KIM)
    alice.append("INBOX", spam_from(KIM))
    alice.move("INBOX", "Junk")
    wait_until(lambda: is_marked(daemon, spam_from(KIM)), "the junking to count")


def test_a_hijacked_account_is_capped_and_can_be_forgotten(trained):
    daemon = trained.serve()
    submit(daemon, letter())
    submit(daemon, letter("lee@partner.example", headers={"From": BOB}), ("lee@partner.example",), BOB, BOB)
    settle(daemon)
    for batch in range(60):
        victims = [f"victim{batch}.{number}@far.example" for number in range(50)]
        submit(daemon, letter(headers={"From": BOB}), victims, sender=f"fake{batch}@example.test")
    settle(daemon)
    assert stored_writers(trained) == {ALICE, BOB, "m"}
    assert not is_marked(daemon, spam_from(KIM))
    assert is_marked(daemon, spam_from("victim5.0@far.example"))
    assert is_marked(daemon, spam_from("victim0.0@far.example"), (BOB,))
    assert "written to" in trained.run("forget", "--user", ALICE).stdout
    assert stored_writers(trained) == {BOB, "m"}
    wait_until(lambda: is_marked(daemon, spam_from(KIM)), "the daemon to forget")
    trained.configure(sent={"keep": "off"})
    trained.run("reload")
    wait_until(lambda: not stored_writers(trained), "the records to go")


@pytest.mark.parametrize("teacher", [("--user", ALICE), ()], ids=["user", "admin"])
def test_junking_ends_trust_until_the_user_writes_again(trained, teacher):
    daemon = trained.serve()
    sent = submit(daemon, letter())
    wait_for_trust(daemon, KIM)
    scan = daemon.scan(spam_from(KIM)).id
    wait_until(lambda: trained.json_lines("history", scan), "history")
    trained.run("train", "--spam", *teacher, "--id", scan)
    wait_until(lambda: is_marked(daemon, spam_from(KIM)), "the junking to count")
    trained.run("retrain")
    assert all(decided_by(trained, spam_from(sender, citing=sent)) is None for sender in (KIM, STRANGER))

    def writing_restores_trust():  # Within the second of the junking, it does not.
        submit(daemon, letter())
        return not is_marked(daemon, spam_from(KIM))

    wait_until(writing_restores_trust)


def test_sent_mail_in_a_maildir_counts_by_its_age(trained, folder):
    maildir = Maildir(folder / "mail" / ALICE)
    old, older = letter(days_old=10), letter("lee@older.example", days_old=40)
    maildir.add(".Sent", old, "S", days_old=10)
    maildir.add(".Gesendet.2026", older, "S")  # A restore has given it a new time.
    maildir.add(".Sent", letter("a@unsent.example", days_old=400), "S", days_old=400)
    maildir.add(".Drafts", letter("b@unsent.example"), "S")
    maildir.add(".Trash.Sent", letter("c@unsent.example"), "S")
    maildir.add(".Sent", letter("d@unsent.example", headers={"From": STRANGER, "Received": "by mx"}), "S")
    maildir.add(".Sent", letter("=?utf-8?q?e=40unsent.example=2C?= <f@real.example>"), "S")
    trained.configure(feedback={"maildirs": [f"{folder}/mail/*"]})
    daemon = trained.serve()
    for sender in (KIM, "lee@older.example", "f@real.example"):
        wait_for_trust(daemon, sender)
    assert all(is_marked(daemon, spam_from(f"{name}@unsent.example")) for name in "abcde")
    assert decided_by(trained, spam_from(KIM, citing=old)) == WRITTEN
    assert decided_by(trained, spam_from("stranger@partner.example", citing=old)) is None
    assert decided_by(trained, spam_from(STRANGER, citing=old)) is None
    assert decided_by(trained, spam_from("colleague@older.example", citing=older)) is None

    trained.run("export", folder / "export")
    trained.run("forget", "--user", ALICE, "--since", "20d")
    assert decided_by(trained, spam_from(KIM)) is None
    assert decided_by(trained, spam_from("lee@older.example")) == WRITTEN
    trained.run("import", "--force", folder / "export")
    wait_for_trust(daemon, KIM)


@pytest.mark.parametrize("source", ["maildir", "imap"])
def test_dovecots_sent_folder_is_imported_and_followed(trained, folder, running, source):
    dovecot = running(Dovecot(folder, "maildir:~/Maildir" if source == "maildir" else "mdbox:~/mdbox"))
    alice = dovecot.client()
    alice.create("Sent")
    alice.append("Sent", letter(days_old=3), "\\Seen", days_old=3)
    maildirs = {"maildirs": [f"{dovecot.mail}/*/*/Maildir"]}
    trained.configure(feedback=maildirs if source == "maildir" else {"imap": dovecot.imap_settings()})
    daemon = trained.serve()
    wait_for_trust(daemon, KIM)
    alice.append("Sent", letter(BOB, headers={"Bcc": "Lee+shop@Partner.Example"}), "\\Seen")
    wait_for_trust(daemon, "lee@partner.example")
    daemon.stop()
    alice.append("Sent", letter("max@partner.example"), "\\Seen")
    daemon = trained.serve()
    wait_for_trust(daemon, "max@partner.example")
    alice.append("Junk", spam_from(KIM))
    wait_for_lessons(trained, spam=SAMPLES_OF_EACH + 1, ham=SAMPLES_OF_EACH)
    wait_until(lambda: is_marked(daemon, spam_from(KIM)), "the junking to count")


def test_two_nodes_on_postgresql_share_what_they_know(folder, running):
    server = running(Postgres(free_port()))
    nodes = []
    for name in ("submission", "mx"):
        (folder / name).mkdir()
        nodes.append(running(Thresher(folder / name)))
        nodes[-1].configure(database=server.url, state_folder=str(folder / name))
    nodes[0].train_on_samples()
    submission, mx = (node.serve() for node in nodes)
    submit(submission, letter())
    wait_for_trust(mx, KIM)
    server.stop("immediate")
    sent = submit(submission, letter("lee@partner.example"), ("lee@partner.example",))
    assert not is_marked(mx, spam_from(KIM))
    server.start()
    wait_until(lambda: not is_marked(mx, spam_from(STRANGER, citing=sent)), "the waiting mail")
    assert decided_by(nodes[1], spam_from(KIM)) == WRITTEN
    nodes[0].run("forget", "--user", ALICE)
    wait_until(lambda: is_marked(mx, spam_from(KIM)), "the other node to forget")
