"""Thresher beside another spam filter."""
import email

from amavis import Amavis
from doctor import Doctor
from dovecot import Dovecot
from mail_servers import Postfix, Sendmail
from sample_mail import ham, spam

THEIRS = {"X-Spam-Flag": "YES", "X-Spam-Status": "Yes, score=12.0", "X-Spam-Level": "************"}


def test_until_it_can_judge_it_leaves_another_filters_verdict_alone(thresher, postfix):
    thresher.configure(milter={"x_spam_level": True})
    server = postfix(thresher.serve())
    delivered = email.message_from_bytes(server.deliver(spam(headers=THEIRS | {"X-Thresher": "ham; forged"})))
    assert {name: delivered.get_all(name) for name in THEIRS} == {k: [v] for k, v in THEIRS.items()}
    [stamp] = delivered.get_all("X-Thresher")
    assert "still learning" in stamp


def test_spam_is_filed_although_amavis_deletes_the_flag(trained, folder, running):
    dovecot, amavis = running(Dovecot(folder)), running(Amavis(folder))
    server = running(amavis.connect(Postfix(folder, trained.serve().address, lmtp_port=dovecot.lmtp_port)))
    server.send(spam())
    server.send(ham(headers={"X-Thresher": "spam; forged"}))
    alice = dovecot.client()
    alice.wait_for("Junk")
    alice.wait_for("INBOX")
    [junked] = dovecot.mail.glob("*/alice/Maildir/.Junk/*/*")
    assert b"X-Thresher: spam; probability" in junked.read_bytes()
    assert b"X-Spam-Flag: YES" not in junked.read_bytes()


def named_filters(findings):
    return [each["text"].split(" is in")[0] for each in findings if each["subject"] == "filters"]


def test_doctor_names_the_other_spam_filters_of_postfix(trained, folder):
    milters = f"unix:opendkim/opendkim.sock unix:spamass/spamass.sock {trained.serve().address}"
    server = Postfix(folder, None, smtpd_milters=milters, content_filter="smtp-amavis:[127.0.0.1]:10024")
    assert named_filters(Doctor(trained, server).findings()) == ["SpamAssassin", "Amavis"]


def test_doctor_names_the_other_spam_filters_of_sendmail(trained, folder):
    sockets = {"opendkim": "unix:/run/dkim", "rspamd": "unix:/run/other", "thresher": trained.serve().address}
    lines = "\n".join(f"INPUT_MAIL_FILTER(`{name}', `S={socket}')" for name, socket in sockets.items())
    config = Sendmail(folder, "", lines).folder / "sendmail.cf"
    assert named_filters(Doctor(trained).findings("--sendmail", config)) == ["rspamd"]
