"""Reports by mail, and training on forwards and on SpamAssassin's wrappers."""
import base64
import contextlib
import quopri
import signal
import sqlite3

import pytest

from dovecot import Dovecot
from feedback_site import Maildir, lessons, source_status, teachers, wait_for_lessons
from postgres import Postgres
from sample_mail import SPAM, ham, spam
from waiting import free_port, wait_until
from web_client import Web

ALICE, BOB = "alice@example.test", "bob@example.test"
TO_SPAM, TO_HAM = "spam@example.test", "not-spam@example.test"
EXCHANGE, OUTSIDE = "198.51.100.7", "203.0.113.9"
PROOF = {"Authentication-Results": "mx.example.test; dmarc=pass header.from=example.test"}
OWN_HOP = f"Received: from out.example.net ([{OUTSIDE}]) by mx.example.test with ESMTP\n".encode()
DISPROOF = {"Authentication-Results": "mx.example.test; dmarc=fail header.from=example.test"}


def attached(message):
    return b"Content-Type: message/rfc822\n\n" + message


def eml_file(message):
    head = 'Content-Type: application/octet-stream; name="Offer.EML"\nContent-Transfer-Encoding: base64\n\n'
    return head.encode() + base64.encodebytes(message.replace(b"\n", b"\r\n"))


def quoted_printable(message):
    head = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: quoted-printable\n\n"
    return head + quopri.encodestring(message)


def multipart(text, parts, headers, boundary="=_forward"):
    content = "".join(f"--{boundary}\n{part.decode()}\n" for part in (b"\n" + text.encode(), *parts))
    content_type = {"Content-Type": f'multipart/mixed; boundary="{boundary}"'}
    return ham(900, headers | content_type, f"{content}--{boundary}--\n")


def forward(*parts, to=TO_SPAM, author=ALICE, text="Kind regards, Alice", headers=None):
    return multipart(text, parts, {"From": author, "To": to, "Subject": "Fwd: this"} | (headers or {}))


def inline(delivered, *parts, **options):
    return forward(*parts, text="-------- Forwarded Message --------\n" + delivered.decode(), **options)


def report_safe(original, kind="message/rfc822", text="Spam detection software has identified this."):
    """In the form that SpamAssassin 4.0 writes."""
    part = f"Content-Type: {kind}; x-spam-type=original\nContent-Disposition: inline\n\n".encode() + original
    headers = {"X-Spam-Checker-Version": "SpamAssassin 4.0.1", "X-Spam-Flag": "YES"}
    return multipart(text, [part], headers, "----------=_6B3BF3E8.F476F925")


@pytest.fixture
def site(thresher):
    thresher.configure(
        authserv_id="mx.example.test", reports={"spam": TO_SPAM, "not_spam": TO_HAM, "networks": [EXCHANGE]}
    )
    thresher.run("train", "--ham", "-", stdin=ham(0))
    return thresher


def submit(daemon, message, *recipients, **envelope):
    return daemon.scan(
        message, **({"sender": ALICE, "login": ALICE} | envelope), recipients=recipients or [TO_SPAM]
    )


def train(site, label, message, *options):
    return site.run("train", f"--{label}", "-", *options, stdin=message)


def knows(site, label, message, *options):
    return "Learnt 0 new messages; 0 relabelled, 1 already" in train(site, label, message, *options).stdout


def label_in_history(site, wanted):
    with contextlib.closing(sqlite3.connect(site.database)) as database:
        return database.execute("SELECT label FROM history WHERE id = ?", [int(wanted, 16)]).fetchone()[0]


@pytest.mark.parametrize("header", ["X-Forwarded-Message-Id", "In-Reply-To", "References"])
def test_an_inline_forward_is_matched_by_the_message_id_that_it_cites(site, header):
    daemon = site.serve()
    original = daemon.scan(spam(headers={"Message-ID": "<Offer@far.example>"}))
    report = forward(headers={header: "<earlier@far.example> <Offer@far.example>"})
    submit(daemon, report)
    wait_for_lessons(site, 1, 1)
    assert label_in_history(site, original.id) == 1


def test_a_cited_message_id_teaches_nothing_for_a_stranger_or_if_it_was_copied(site):
    daemon = site.serve()
    for message, recipient in ((spam, ALICE), (ham, ALICE), (spam, "carol@example.test")):
        daemon.scan(message(headers={"Message-ID": "<same@far.example>"}), recipients=[recipient])
    wait_until(lambda: len(site.json_lines("history")) == 3, "history")
    for user in (ALICE, BOB):
        submit(daemon, forward(author=user, headers={"In-Reply-To": "<same@far.example>"}), login=user)
    wait_until(lambda: daemon.log.count("history has no single message") == 2, "both refusals")
    assert teachers(site) == [""]


def test_postfix_and_dovecot(site, engine, folder, running, postfix):
    dovecot = running(Dovecot(folder))
    site.configure(feedback={"maildirs": [f"{dovecot.mail}/*/*/Maildir"]})
    alice, bob = dovecot.client("alice"), dovecot.client("bob")
    alice.append("Junk", spam(999))
    daemon = site.serve()
    wait_for_lessons(site, 1, 1)
    aliases = f"inline:{{{TO_SPAM}={BOB}, {TO_HAM}={BOB}}}"
    server = postfix(daemon, lmtp_port=dovecot.lmtp_port, virtual_alias_maps=aliases)

    def send_as_alice(message, *recipients):
        with server.smtp() as connection:
            assert connection.docmd("XCLIENT", f"LOGIN={ALICE}")[0] == 220
            connection.ehlo()
            server.send(message, recipients, ALICE, connection)

    server.send(spam())
    alice.wait_for("INBOX")
    delivered = alice.imap.fetch("1", "(BODY.PEEK[])")[1][0][1].replace(b"\r\n", b"\n")
    send_as_alice(forward(attached(delivered)), "Spam@example.test")
    wait_for_lessons(site, 2, 1)
    assert teachers(site) == ["", ALICE, ALICE]
    assert [scan["label"] for scan in site.json_lines("history")] == ["spam"]

    # The fallback mailbox is also a recipient in its own right.
    send_as_alice(inline(delivered, to=TO_HAM), TO_HAM, BOB)
    wait_for_lessons(site, 1, 2)
    alice.move("INBOX", "Junk")
    wait_for_lessons(site, 2, 1)

    server.send(forward(attached(spam(101))), (TO_SPAM,), ALICE)
    daemon.wait_for_log("its sender has no login")
    wait_until(lambda: server.log.count(": removed") == 4, "an empty queue")
    assert bob.open("INBOX") == 2 and "bounce" not in server.log
    assert lessons(site) == (2, 1)


def test_sendmail(site, sendmail):
    site.configure(reports={"networks": ["127.0.0.1"]})
    server = sendmail(site.serve())
    server.send(forward(attached(spam(101))), (TO_SPAM,), ALICE)
    wait_for_lessons(site, 1, 1)
    assert b"Reference 102" in server.deliver(
        forward(attached(spam(102))), recipients=(TO_SPAM, BOB), sender=ALICE
    )
    wait_for_lessons(site, 2, 1)
    wait_until(lambda: not list((server.folder / "queue").glob("qf*")), "an empty queue")
    server.collect(0)


def test_each_form_teaches_the_original_and_no_correspondent(site):
    daemon = site.serve()
    parts = attached(spam(1)), eml_file(spam(2)), quoted_printable(spam(3)), attached(report_safe(spam(4)))
    outcome = submit(daemon, forward(*parts), "Spam+tag@Example.test", "friend@example.net")
    assert outcome.removed == ["<Spam+tag@Example.test>"] and not outcome.headers
    redirected = daemon.scan(spam(5))
    assert submit(daemon, f"Resent-From: {ALICE}\n".encode() + redirected.marked).removed
    quoted = daemon.scan(spam(6))
    assert submit(daemon, inline(quoted.marked, attached(ham(7)))).removed
    wait_for_lessons(site, 6, 1)
    assert all(knows(site, "spam", spam(number), "--user", ALICE) for number in range(1, 7))
    assert label_in_history(site, redirected.id) == label_in_history(site, quoted.id) is not None
    assert daemon.stop() == 0
    with contextlib.closing(sqlite3.connect(site.database)) as database:
        assert database.execute("SELECT COUNT(*) FROM sent").fetchone() == (0,)


def test_an_original_that_the_client_has_changed_is_taken_from_history(site):
    daemon = site.serve()
    submit(daemon, forward(attached(daemon.scan(spam()).marked + b"Scanned by the client.\n")))
    wait_for_lessons(site, 1, 1)
    assert knows(site, "spam", spam(), "--user", ALICE)


def test_whose_name_a_report_is_learnt_in(site):
    (site.folder / "aliases").write_text(f"a.smith@example.test {ALICE}\n")
    site.configure(users={"aliases": site.folder / "aliases"})
    daemon = site.serve()
    submit(daemon, forward(attached(spam(1))), login=BOB)
    submit(daemon, forward(attached(spam(2))), login="Alice")
    submit(daemon, forward(attached(spam(3)), author="A.Smith+x@example.test"), login="", client=EXCHANGE)
    submit(daemon, forward(attached(spam(4)), author=BOB, headers=PROOF), login="", client=OUTSIDE)
    submit(daemon, f"Resent-From: {BOB}\n".encode() + spam(5), login="", client=EXCHANGE)
    wait_for_lessons(site, 5, 1)
    assert teachers(site) == ["", BOB, ALICE, ALICE, BOB, BOB]


def test_what_is_not_a_report_goes_on_as_mail_and_says_why(site):
    daemon = site.serve()
    one = attached(spam())
    outsider, exchange = {"login": "", "client": OUTSIDE}, {"login": "", "client": EXCHANGE}
    foreign = {"Authentication-Results": "mx.example.test; dmarc=pass header.from=example.net"}
    cases = [
        (forward(one), outsider, "has no login"),
        (forward(one, to="friend@example.net", headers=PROOF), outsider, "has no login"),
        (forward(one, author="pat@example.net", headers=foreign), outsider, "not in the domain"),
        (forward(one, author="pat@example.net"), exchange, "not in the domain"),
        (forward(one, headers=DISPROOF), exchange, "forged"),
        (forward(one), exchange | {"sender": ""}, "bounce"),
        (forward(one, headers={"Auto-Submitted": "auto-replied"}), {}, "automatic reply"),
        (inline(spam()), {}, "no attached message"),
        (forward(*[one] * 101), {}, "over 100 messages"),
    ]
    for message, envelope, cause in cases:
        outcome = submit(daemon, message, **envelope)
        assert not outcome.removed and (outcome.verdict is not None) == ("login" in envelope)
        assert cause in daemon.log.split("the report teaches nothing: ")[-1].splitlines()[0]
    assert not submit(daemon, forward(one), TO_SPAM, TO_HAM).removed
    status = site.run("status").stdout
    assert "10 reports taught nothing" in status and "4Q1: it goes to both" in status
    assert lessons(site) == (0, 1) and not source_status(site)["problems"]


def test_an_inline_forward_does_not_teach_what_its_original_had_attached(site):
    daemon = site.serve()
    subject = "A very good offer, which is so long that a client has to wrap it"
    headers = {"Subject": f"WG: {subject}"}
    for quoted in (f"Betreff: \t{subject}", f"> *Betreff:* {subject[:50]}\n> {subject[50:]}"):
        text = f"Von: pest@pest.example\n{quoted}\n\nBuy it."
        assert not submit(daemon, forward(attached(ham(1)), text=text, headers=headers)).removed
    signature = f"Look: spam again\nPhone: 1234\nMail: {ALICE}"
    assert submit(daemon, forward(attached(spam(1)), text=signature, headers=headers)).removed
    wait_for_lessons(site, 1, 1)


def test_a_proven_outsider_cannot_pass_for_the_owner_of_a_mailbox(site):
    owner = "pat@strasse.example"
    Maildir(site.folder / "mail" / owner).add(".Junk", spam(999))
    site.configure(feedback={"maildirs": [f"{site.folder}/mail/*"]})
    daemon = site.serve()
    wait_for_lessons(site, 1, 1)

    def is_taken(author, domain):
        proof = {"Authentication-Results": f"mx.example.test; dmarc=pass header.from={domain}"}
        message = forward(attached(spam()), author=author, headers=proof)
        return bool(submit(daemon, message, login="", client=OUTSIDE).removed)

    wait_until(lambda: is_taken(owner, "strasse.example"), "the mailbox to be known")
    cut_short = "pat+".ljust(320 - len("@strasse.example"), "x") + "@strasse.example"
    assert not is_taken(cut_short + ".far.example", "strasse.example.far.example")
    assert not is_taken("pat@straße.example", "xn--strae-oqa.example")


def test_an_outsider_cannot_choose_what_a_move_to_junk_teaches(site):
    queue = site.folder / "queue"
    queue.mkdir(0o700)
    site.configure(feedback={"hook_queue": queue})
    daemon = site.serve()
    pest = "pest@pest.example"
    proof = b"Authentication-Results: mx.example.test; dmarc=pass header.from=pest.example\n"
    imitations = [
        OWN_HOP + forward(attached(ham(1))),
        OWN_HOP + forward(attached(ham(2)), to=TO_HAM),
        proof + OWN_HOP + forward(attached(ham(3, {"To": pest})), author=pest, to=pest),
    ]
    delivered = [f"Delivered-To: {BOB}\n".encode() + daemon.scan(each).marked for each in imitations]
    for message in delivered:
        site.run("hook", "--queue", queue, f"--user={BOB}", "--from=INBOX", "--to=Junk", stdin=message)
    wait_for_lessons(site, 3, 1)
    assert not knows(site, "spam", ham(1), "--user", BOB)
    assert "out of 1 forward" in train(site, "spam", delivered[0]).stdout


def test_refused_mail_cannot_be_named(site):
    site.configure(milter={"reject_above": 1000})
    site.run("block", "pest.example")
    daemon = site.serve()
    refused = daemon.scan(spam(1, {"From": "pest@pest.example"})).rejection.split()[-1]
    submit(daemon, inline(f"X-Thresher: ham; id={refused}\n".encode(), to=TO_HAM), TO_HAM)
    daemon.wait_for_log(f"history has no message {refused} for its sender")


def test_reports_on_postgresql(site, running):
    site.configure(database=running(Postgres(free_port())).url, state_folder=str(site.folder))
    train(site, "ham", ham(0))
    daemon = site.serve()
    submit(daemon, forward(attached(spam(1))))
    submit(daemon, inline(daemon.scan(spam(2)).marked))
    wait_for_lessons(site, 2, 1)
    assert [scan["label"] for scan in site.json_lines("history")] == ["spam"]
    daemon.stop()


def test_a_user_has_an_allowance(site):
    daemon = site.serve()
    full = forward(*[attached(spam())] * 100)
    assert [bool(submit(daemon, full).removed) for _ in range(6)] == [True] * 5 + [False]
    assert submit(daemon, full, login=BOB).removed


def test_another_users_mail_cannot_be_named(site):
    daemon = site.serve()
    private = daemon.scan(ham(1), recipients=[BOB])
    stamp = f"X-Thresher: {private.headers['X-Thresher']}\n".encode()
    submit(daemon, inline(stamp))
    submit(daemon, forward(attached(stamp + spam())))
    daemon.wait_for_log(f"history has no message {private.id} for its sender")
    wait_for_lessons(site, 1, 1)
    assert knows(site, "spam", spam(), "--user", ALICE) and label_in_history(site, private.id) is None


def test_a_report_outlasts_an_outage_and_a_kill(site):
    daemon = site.serve()
    with contextlib.closing(sqlite3.connect(site.database)) as database:
        database.execute("BEGIN IMMEDIATE")
        assert submit(daemon, forward(attached(spam()))).removed
        daemon.stop(signal.SIGKILL)
    assert lessons(site) == (0, 1)
    site.serve()
    wait_for_lessons(site, 1, 1)


@pytest.mark.parametrize("value", ["spam", "Spam <spam@example.test>", "spam+x@example.test", TO_HAM])
def test_a_bad_address_is_named(thresher, value):
    thresher.configure(reports={"not_spam": TO_HAM, "spam": value})
    error = thresher.run("config", "check", code=78).stderr
    assert "reports.spam" in error and value in error


def test_train_learns_the_original_of_a_forward(site):
    assert "out of 1 forward" in train(site, "spam", forward(attached(spam(1)))).stdout
    train(site, "spam", forward(eml_file(spam(2)), to="admin@example.test"))
    train(site, "ham", forward(attached(ham(3)), to="admin@example.test"), "--forwarded")
    assert "other label" in train(site, "ham", forward(attached(spam(1)))).stderr
    assert "no attached message" in train(site, "spam", inline(spam(4))).stderr
    assert lessons(site) == (2, 2)
    assert knows(site, "spam", spam(1)) and knows(site, "spam", spam(2)) and knows(site, "ham", ham(3))
    site.run("forget", "-", stdin=forward(attached(spam(1))))
    assert lessons(site) == (1, 2)


def test_mail_that_only_encloses_a_message_is_learnt_whole(site):
    daemon = site.serve()
    imitation = OWN_HOP + forward(attached(spam(3)), to=ALICE)
    train(site, "ham", forward(attached(spam(1)), to=BOB, text="Is this real?"))
    train(site, "spam", forward(attached(spam(2)), to=ALICE, author=SPAM["senders"][0]))
    train(site, "spam", daemon.scan(imitation).marked)
    train(site, "spam", daemon.scan(forward(attached(spam(4)), author=SPAM["senders"][0])).marked)
    assert lessons(site) == (3, 2)
    assert all("Learnt 1 new" in train(site, "spam", spam(number)).stdout for number in range(1, 5))


def test_the_api_and_the_hook_learn_the_original(site):
    queue = site.folder / "queue"
    queue.mkdir(0o700)
    site.configure(feedback={"hook_queue": queue})
    web = Web.serve(site)
    [scan] = web.scan(spam(1))
    assert web.post("learn", inline(f"X-Thresher: ham; id={scan}".encode()), label="spam")["learnt"] == 1
    web.post("learn", forward(attached(ham(2)), to=BOB), label="ham", forwarded="true")
    web.post("learn", inline(spam(3)), label="spam", status=422)
    for message in (forward(attached(spam(4)), to=BOB), forward(attached(spam(5)))):
        site.run("hook", "--queue", queue, f"--user={BOB}", "--from=INBOX", "--to=Junk", stdin=message)
    wait_for_lessons(site, 2, 2)
    assert knows(site, "spam", spam(1)) and knows(site, "ham", ham(2))
    assert knows(site, "spam", spam(5), "--user", BOB)


def test_a_lesson_about_the_wrapper_gives_way(thresher):
    message = forward(attached(spam()), author="pat@example.net")
    train(thresher, "spam", message)
    train(thresher, "spam", message, "--forwarded")
    assert knows(thresher, "spam", spam()) and lessons(thresher) == (1, 0)


@pytest.mark.parametrize("kind", ["message/rfc822", "text/plain"])
def test_spamassassins_wrapper_is_one_lesson_with_what_the_milter_saw(site, kind):
    daemon = site.serve()
    scan = daemon.scan(spam())
    wait_until(lambda: scan.id in site.run("history").stdout, "history")
    wrapped = report_safe(scan.marked, kind)
    maildir = Maildir(site.folder / "example.test/alice")
    maildir.add(".Junk", wrapped)
    site.configure(feedback={"maildirs": [maildir.path]})
    site.run("reload")
    wait_for_lessons(site, 1, 1)
    assert knows(site, "spam", spam(), "--user", ALICE)
    # spamass-milter keeps the original's headers on the wrapper.
    assert knows(
        site, "spam", f"X-Thresher: {scan.headers['X-Thresher']}\n".encode() + wrapped, "--user", ALICE
    )
    site.run("forget", "-", stdin=wrapped)
    assert lessons(site) == (0, 1)


def test_a_senders_own_wrapper_is_judged_and_learnt_whole(trained):
    fake = report_safe(ham(body="Hello.\n"), text="\n".join(SPAM["sentences"]))
    scan = trained.serve().scan(fake)
    assert scan.verdict != "ham" and trained.json("classify", "-", stdin=fake, code=None)["verdict"] != "ham"
    wait_until(lambda: scan.id in trained.run("history").stdout, "history")
    trained.run("train", "--spam", "--id", scan.id)
    assert knows(trained, "spam", scan.marked)
