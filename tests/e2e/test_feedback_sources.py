"""Which mail the sources see and whose it is, when servers and disks are not laid out in the usual way."""
import subprocess

from dovecot import Dovecot
from feedback_site import Maildir, lessons, source_status, teachers, wait_for_lessons, wait_for_problem
from isolation import mount
from sample_mail import ham, spam
from test_feedback_imap import serve_against
from waiting import wait_until
from web_client import Web


def serve_users(thresher, *users):
    """Returns their Maildirs, each of which has taught one spam and is being watched."""
    thresher.configure(feedback={"maildirs": [f"{thresher.folder}/mail/*/*/Maildir"]})
    maildirs = [Maildir(thresher.folder / "mail/example.test" / user / "Maildir") for user in users]
    for number, maildir in enumerate(maildirs):
        maildir.add(".Junk", spam(900 + number))
    thresher.serve()
    wait_for_lessons(thresher, spam=len(users), ham=0)
    return maildirs


def test_home_folders_that_change_places_are_both_followed(thresher):
    pat, sam = serve_users(thresher, "pat", "sam")
    aside = pat.path.parent.rename(thresher.folder / "aside")
    sam.path.parent.rename(pat.path.parent)
    aside.rename(sam.path.parent)
    for count, (user, maildir) in enumerate([("sam", sam), ("pat", pat)] * 2, 1):
        maildir.add(".Not junk", ham(count))
        wait_until(lambda: lessons(thresher)[1] == count, f"{user}'s lesson")
        assert teachers(thresher)[-1] == f"{user}@example.test"


def test_a_disk_that_is_mounted_over_a_mailbox_is_followed(thresher):
    (pat,) = serve_users(thresher, "pat")
    home = pat.path.parent
    mount("-t", "tmpfs", "tmpfs", str(home))
    try:
        pat.add(".Junk", spam(1))
        (home.parent / "newcomer").mkdir()  # This brings the next search for mailboxes forward.
        wait_for_lessons(thresher, spam=2, ham=0)
        pat.add(".Junk", spam(2))
        wait_for_lessons(thresher, spam=3, ham=0)
    finally:
        subprocess.run(["umount", "--no-mtab", "--lazy", home], check=True)


def test_a_junk_keyword_is_not_ham_when_dovecot_keeps_its_name_elsewhere(thresher, running):
    dovecot = running(Dovecot(thresher.folder, "maildir:~/Maildir:CONTROL=~/control"))
    alice = dovecot.client()
    alice.append("INBOX", spam(1), "(\\Seen $Junk)", days_old=9)
    alice.append("INBOX", ham(1), "\\Seen", days_old=9)
    assert [file.relative_to(dovecot.mail).parts[2] for file in dovecot.mail.rglob("dovecot-keywords")] == [
        "control"
    ]
    thresher.configure(feedback={"maildirs": [f"{dovecot.mail}/*/*/Maildir"]})
    thresher.serve()
    wait_until(lambda: lessons(thresher)[1] > 0, "the import")
    assert lessons(thresher) == (0, 1)
    assert "feedback.imap" in wait_for_problem(thresher, "CONTROL=")["fix"]
    alice.move("INBOX", "Junk", uids=["1"])
    wait_for_lessons(thresher, spam=1, ham=1)
    alice.move("Junk", "INBOX")
    wait_for_lessons(thresher, spam=0, ham=2)


def test_shared_folders_with_an_empty_prefix_are_left_alone(thresher):
    names = [b"INBOX", b"INBOX.Spam", b"INBOXES", b"Spam", b"user.sam.Spam"]
    server, _ = serve_against(
        thresher,
        {
            b"CAPABILITY": [b"* CAPABILITY IMAP4rev1 NAMESPACE\r\nTAG OK\r\n"],
            b"NAMESPACE": [b'* NAMESPACE (("INBOX." ".")) (("user." ".")) (("" "."))\r\nTAG OK\r\n'],
            b"LIST": [b'* LIST () "." %s\r\n' % name for name in names] + [b"TAG OK\r\n"],
            b"STATUS": [b"TAG NO not today\r\n"],
        },
    )
    problems = wait_until(lambda: source_status(thresher)["problems"], "the refusals")
    assert [problem["where"] for problem in problems] == ["pat, INBOX/Spam", "pat, INBOX"]


def test_notifications_are_renewed_after_an_overflow_and_polling_covers_the_next(thresher):
    server, _ = serve_against(
        thresher,
        {
            b"CAPABILITY": [b"* CAPABILITY IMAP4rev1 NOTIFY\r\nTAG OK\r\n"],
            b"NOTIFY": [b"TAG OK\r\n* OK [NOTIFICATIONOVERFLOW] too many\r\n"],
        },
    )
    wait_until(lambda: server.heard.count(b" LIST ") >= 3, "a sync that no report asked for")
    assert server.heard.count(b" NOTIFY ") == 2


def test_the_user_called_mail_owns_their_mailbox(thresher):
    serve_users(thresher, "mail")
    assert teachers(thresher) == ["mail@example.test"]


def test_the_api_and_the_commands_name_a_user_alike(trained):
    trained.configure(feedback={"maildirs": [f"{trained.folder}/home/*/Maildir"]})
    Maildir(trained.folder / "home/pat/Maildir")
    web = Web.serve(trained)
    address = "Pat+news@example.test"
    wait_until(lambda: trained.run("status", "--user", "pat", code=None).returncode == 0, "the owner")
    trained.run("train", "--user", address, "--spam", "-", stdin=ham(500))
    assert teachers(trained)[-1] == "pat"
    own = trained.json("classify", "--user", address, "-", stdin=ham(500))["score"]
    assert own != trained.json("classify", "-", stdin=ham(500))["score"]
    wait_until(lambda: web.post("classify", ham(500), user=address)["score"] == own, "pat's own score")
    assert web.post("learn", ham(500), label="spam", user=address)["known"] == 1
