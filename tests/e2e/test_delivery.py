"""Mail through real Postfix and Sendmail, on both engines."""
import base64
import email.policy
import random
import re
import smtplib

import pytest

from sample_mail import ham, spam
from waiting import wait_until

FORGED = (
    b"X-Spam-Flag: YES\nx-spam-flag: NO\nX-SPAM-FLAG: maybe\n"
    b"X-Spam-Status: Yes,\n forged\nX-Spam-Status: No, forged\n"
    b"X-Thresher: forged\nX-Thresher : forged\nX-Thresher-Category: forged\nX-Thresher-Next: forged\n"
)


@pytest.fixture(params=["postfix", "sendmail"])
def start_server(request, engine, trained):
    def start(**milter_settings):
        trained.configure(milter=milter_settings)
        return request.getfixturevalue(request.param)(trained.serve())

    return start


def verdict_of(delivered):
    """Also checks that the headers agree, and that there is one of each."""
    message = email.message_from_bytes(delivered)
    [stamp], [status] = message.get_all("X-Thresher"), message.get_all("X-Spam-Status")
    verdict = stamp.split(";")[0]
    assert status.startswith("Yes, score=" if verdict == "spam" else "No, score=")
    assert message.get_all("X-Spam-Flag") == (["YES"] if verdict == "spam" else None)
    return verdict


def body_of(message):
    return message.partition(b"\n\n")[2]


def test_each_message_of_a_connection_gets_its_own_verdict(start_server, trained):
    server = start_server()
    with server.smtp() as smtp:
        for message, verdict in ((spam(100), "spam"), (ham(100), "ham"), (spam(101), "spam")):
            smtp.mail("abandoned@example.net")
            smtp.rcpt("abandoned@example.test")
            smtp.rset()
            delivered = server.deliver(message, connection=smtp)
            assert verdict_of(delivered) == verdict
            assert body_of(delivered) == body_of(message)
    lines = [line for line in trained.daemons[0].log.splitlines() if "score=" in line]
    assert len(lines) == 3
    assert "abandoned" not in "".join(lines)
    assert f"id {lines[-1].split(':')[0]}" in delivered.decode()  # The queue id, in Received.


def test_forged_verdicts_are_deleted_from_spam_and_ham(start_server):
    server = start_server()
    for message, verdict in ((spam(), "spam"), (ham(), "ham")):
        delivered = server.deliver(FORGED + message)
        assert verdict_of(delivered) == verdict
        assert b"forged" not in delivered


def test_a_message_without_a_body_is_judged(start_server):
    server = start_server()
    for message in (ham(body=""), ham(body="").rstrip() + b"\n"):
        assert verdict_of(server.deliver(message)) != "spam"


def test_a_message_is_learnt_once_though_the_server_adds_headers(start_server, trained):
    server = start_server()
    for number, headers in enumerate(
        ({"Date": None}, {"Date": None, "From": None}, {"X-Thresher": "ham; lacked=date"}), 200
    ):
        delivered = server.deliver(spam(number, headers))
        scan = email.message_from_bytes(delivered)["X-Thresher"].split("id=")[1][:16]
        wait_until(lambda: trained.run("train", "--spam", "--id", scan, code=None).returncode == 0)
        assert "1 already known" in trained.run("train", "--spam", "-", stdin=delivered).stdout


def test_a_25_mb_attachment_arrives_whole_and_judged(start_server):
    attachment = base64.encodebytes(random.Random(1).randbytes(25 << 20)).decode()
    message = spam(
        headers={"MIME-Version": "1.0", "Content-Type": "multipart/mixed; boundary=b"},
        body=f"--b\n\n{body_of(spam()).decode()}\n--b\nContent-Type: application/octet-stream\n"
        f"Content-Transfer-Encoding: base64\n\n{attachment}--b--\n",
    )
    delivered = start_server().deliver(message)
    assert verdict_of(delivered[:4096]) == "spam"
    assert hash(body_of(delivered)) == hash(body_of(message))


def test_the_subject_tag_leaves_encoded_words_readable(start_server):
    server = start_server(subject_tag="[SPAM]")
    subject = "=?UTF-8?B?0J/RgNC40Lc=?=\n =?UTF-8?B?0Ys=?="
    for written, shown in ((subject, "[SPAM] Призы"), (None, "[SPAM]"), ("[SPAM] once", "[SPAM] once")):
        delivered = server.deliver(spam(headers={"Subject": written}))
        assert email.message_from_bytes(delivered, policy=email.policy.default).get_all("Subject") == [shown]
    assert b"[SPAM]" not in server.deliver(ham())


def test_rejection_reaches_the_sender_and_spares_the_next_message(start_server):
    server = start_server(reject_above=150)
    with server.smtp() as smtp:
        with pytest.raises(smtplib.SMTPDataError, match="550.*5.7.1 Message refused as spam"):
            server.send(spam(), connection=smtp)
        assert verdict_of(server.deliver(ham(), connection=smtp)) == "ham"


def test_postfix_passes_on_the_login_and_the_client(trained, engine, postfix):
    trained.configure(milter={"skip_networks": ["2001:db8::/32"]})
    server = postfix(trained.serve(), inet_protocols="all")
    for client, judged in (
        ("ADDR=192.0.2.1 LOGIN=alice", False),
        ("ADDR=IPV6:2001:db8::1", False),
        ("ADDR=192.0.2.1", True),
    ):
        with server.smtp() as smtp:
            assert smtp.docmd("XCLIENT", client)[0] == 220
            smtp.ehlo()
            assert (b"X-Thresher" in server.deliver(spam(), connection=smtp)) == judged


def test_quarantined_spam_is_held_with_its_id(start_server):
    server = start_server(quarantine_above=1)
    server.send(spam())
    assert verdict_of(server.deliver(ham())) == "ham"
    [held] = [*server.folder.glob("queue/hold/*"), *server.folder.glob("queue/hf*")]
    assert re.search(rb"X-Thresher: unsure; probability=[\d.]+; id=\w{16}; held", held.read_bytes())


def test_a_flood_of_forged_headers_does_not_bury_the_verdict(trained, postfix):
    server = postfix(trained.serve())
    assert verdict_of(server.deliver(b"X-Spam-Flag: NO\n" * 1000 + spam())) == "spam"
    delivered = server.deliver(b"X-Pad: 1\n" * 50_000 + b"X-Spam-Status: forged\n" * 50_000 + spam())
    assert delivered.index(b"X-Thresher") < delivered.index(b"forged")
