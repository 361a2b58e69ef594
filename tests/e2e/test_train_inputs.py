"""What `train` takes from the folders that it is given, and what it leaves."""
import pytest

from feedback_site import Maildir, lessons
from program import BAD_DATA
from sample_mail import ham, spam, write_mbox


def test_the_deleted_originals_of_junked_mail_are_not_ham(thresher):
    pat = Maildir(thresher.folder / "Maildir")
    for number in range(3):
        deleted = pat.add("", spam(number), "ST")
        pat.add(".Junk", spam(number), "S")
        pat.add("", ham(number), "S")
    pat.add("", ham(9, {"X-Status": "D", "X-Mozilla-Status": "0009"}), "S")  # The sender wrote these.
    result = thresher.run("train", "--spam", pat.path / ".Junk", "--ham", pat.path)
    assert lessons(thresher) == (3, 4)
    assert result.stderr == "thresher: skipped 3 messages: deleted, or a mailbox's own data\n"

    thresher.run("train", "--ham", deleted)
    assert lessons(thresher) == (3, 4)
    assert len(thresher.json_lines("classify", deleted)) == 1


def test_what_an_mbox_no_longer_shows_is_skipped(thresher):
    hidden = [
        b"Subject: DON'T DELETE THIS MESSAGE -- FOLDER INTERNAL DATA\nX-IMAP: 17 3\n\nNot mail.\n",
        b"X-Mozilla-Status: 0009\n" + ham(1),
        b"X-Mozilla-Status: 0001\nX-Mozilla-Status2: 00200000\n" + ham(2),
        ham(3, {"X-Status": "AD"}),
    ]
    shown = [
        b"X-Mozilla-Status: 0001\n" + ham(4, {"X-Mozilla-Status": "0008"}),
        ham(5, {"X-Status": "AF", "X-IMAPbase": "17 3"}),
        ham(6, {"X-Status": "Delivered"}),
    ]
    result = thresher.run("train", "--ham", write_mbox(thresher.folder / "mbox", hidden + shown))
    assert lessons(thresher) == (0, 3)
    assert "skipped 4 messages" in result.stderr


def test_mail_with_both_labels_is_named_and_learnt_as_ham(thresher):
    junk = write_mbox(thresher.folder / "junk", [spam(1), spam(2), spam(2)])
    inbox = write_mbox(thresher.folder / "inbox", [ham(1), spam(1), spam(1)])
    errors = thresher.run("train", "--ham", inbox, "--spam", junk).stderr
    assert lessons(thresher) == (1, 2)
    assert f"{inbox}:2 was also given as spam" in errors and "1 message given with both labels" in errors


DUMPS = {
    "bogoutil -d": ".ENCODING 2 0 20260105\n.MSG_COUNT 9 7 20260105\nfrom:ann 1 0 20260105\n",
    "sa-learn --backup": "v\t3\tdb_version # this must be the first line!!!\nv\t9\tnum_spam\n"
    + "v\t7\tnum_nonspam\n"
    + "t\t1\t0\t1767600000\ta1b2c3d4e5\n" * 400,
    "sa-learn --dump": "0.000  0  3  0  non-token data: bayes db version\n"
    + "0.987  1  0  1767600000  a1b2c3d4e5\r\n" * 5,
    "JSON": '{"tokens": {"walrus": [1, 0]}}\n',
}


@pytest.mark.parametrize("kind", DUMPS)
def test_a_token_dump_is_refused(thresher, kind):
    result = thresher.run("train", "--spam", "-", stdin=DUMPS[kind].encode(), code=BAD_DATA)
    assert "token dump" in result.stderr
    assert lessons(thresher) == (0, 0)


def test_mail_is_read_whatever_its_name_and_control_files_are_not(thresher):
    mail = thresher.folder / "mail"
    (mail / "dovecot").mkdir(parents=True)
    names = ["courier-delivery.eml", "dovecot/1", "dovecot-users", "cyrus.2026", "subscriptions"]
    for number, name in enumerate(names):
        write_mbox(mail / name, [ham(number)])
    (mail / "courier notice").write_text("Your parcel is waiting.\n")
    (mail / "figures").write_bytes(ham(9, body="walrus 1 2\n" * 500))
    for name in ("dovecot-uidlist", "dovecot-keywords", "courierimapuiddb", "dovecot/subscriptions"):
        (mail / name).write_text(f"3 V1767600000 N2 {name}\n")
    (mail / "dovecot.index.log").write_bytes(bytes(range(32)))
    assert thresher.run("train", "--ham", mail).stderr == ""
    assert lessons(thresher) == (0, 7)
