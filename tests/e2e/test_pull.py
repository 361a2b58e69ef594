"""`campaigns --pull`, with its script run by a real shell against real Dovecot."""
import subprocess

import pytest

from dovecot import PASSWORD, Dovecot
from feedback_site import teachers
from mail_servers import crlf
from program import USAGE
from sample_mail import ham, message_id, spam
from test_feedback import Site, newsletter
from waiting import wait_until

ALICE, BOB = "alice@example.test", "bob@example.test"


def wave_id(thresher, size):
    def found():
        return [wave["id"] for wave in thresher.json_lines("campaigns") if wave["size"] == size]

    return wait_until(found, "the wave")[0]


def script_for(thresher, size, *options):
    return thresher.run("campaigns", "--pull", wave_id(thresher, size), *options).stdout


def run_script(script, folder):
    """Returns the users that it names."""
    result = subprocess.run(["sh"], input=script, cwd=folder, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return set(result.stdout.splitlines())


def uid_of(client, folder, message):
    return [uid for uid, name in client.message_ids(folder).items() if name == message_id(message)]


def contents(client, folder):
    return sorted(client.message_ids(folder).values())


def ids(*messages):
    return sorted(map(message_id, messages))


@pytest.mark.parametrize("source", ["maildir", "imap", "hook"])
def test_unread_copies_are_pulled_and_only_users_own_moves_teach(source, trained, running, postfix):
    site = Site(source, trained, running, postfix)
    alice, bob = site.alice, site.dovecot.client("bob")
    unread, read, filed, rescued = wave = [newsletter(number) for number in range(200, 204)]
    for message in wave:
        site.postfix.send(message, recipients=(ALICE, BOB))
    alice.wait_for("INBOX", 4)
    bob.wait_for("INBOX", 4)
    stamp = f"X-Thresher: ham; id={wave_id(trained, 4)}\n"
    forward = ham(300, {"Content-Type": "message/rfc822"}, stamp + "Subject: Look\n\nAt this\n")
    site.postfix.send(stamp.encode() + forward)
    alice.wait_for("INBOX", 5)
    uids = uid_of(alice, "INBOX", read)
    alice.open("INBOX")
    alice.imap.uid("STORE", uids[0], "+FLAGS", "(\\Seen)")
    alice.create("Later")
    alice.move("INBOX", "Later", uids=uid_of(alice, "INBOX", filed))
    alice.move("INBOX", "Junk", uids=uid_of(alice, "INBOX", rescued))
    site.expect(spam=1, ham=0)
    alice.move("Junk", "INBOX")
    site.expect(spam=0, ham=1)

    script = script_for(trained, 4)
    assert run_script(script, trained.folder) == {ALICE, BOB}
    assert contents(alice, "Junk") == ids(unread)
    assert contents(alice, "INBOX") == ids(read, rescued, forward)
    assert contents(bob, "Junk") == ids(*wave)
    bob.create("Junk.Marker")
    bob.append("Junk.Marker", b"Subject: bob's\n\nShows that his folders have been read.\n")
    site.expect(spam=1, ham=1)

    bob.move("Junk", "INBOX", uids=uid_of(bob, "Junk", unread))
    site.expect(spam=1, ham=2)
    assert teachers(trained).count(BOB) == 2
    assert run_script(script, trained.folder) == set()
    assert contents(bob, "INBOX") == ids(unread)
    labels = [row["label"] for row in trained.json_lines("history")]
    assert [label for label in labels if label] == ["ham", "ham"]

    alice.move("INBOX", "Junk", uids=uid_of(alice, "INBOX", read))
    bob.move("INBOX", "Junk")
    site.expect(spam=3, ham=1)


def test_a_pulled_copy_that_is_read_before_the_daemon_looks_teaches_nothing(trained, running, postfix):
    site = Site("maildir", trained, running, postfix)
    for number in (200, 201):
        site.postfix.send(newsletter(number))
    site.alice.wait_for("INBOX", 2)
    site.daemon.scan(newsletter(202), recipients=["$(x)@example.test", "*", "-A"])  # Dovecot refuses these.
    script = script_for(trained, 3)
    site.daemon.stop()
    assert run_script(script, trained.folder) == {ALICE}
    site.alice.flag("Junk", "\\Seen")
    trained.serve()
    site.expect(spam=0, ham=0)


def test_odd_names_unknown_logins_and_large_waves_are_pulled(trained, running):
    odd = ["o'neil", "$(>ran)", "`>ran`", "-a", "a*", "b?b", 'x";>ran;"']
    any_login = {"home": "%d/%n allow_all_users=yes", "extra": "auth_username_chars =\n"}
    dovecot = running(Dovecot(trained.folder, **any_login))
    trained.configure(feedback={"junk_folders": ["Bah's $mail"]})
    daemon = trained.serve()
    for number in range(1000, 1600):
        daemon.scan(newsletter(number), recipients=["nobody@example.test"])
    last = daemon.scan(newsletter(200), recipients=[f"{user}@example.test" for user in odd])

    def doveadm(command, user, *arguments, **options):
        logins = trained.folder / "login"
        logins.write_text(f"{user}@example.test\n")
        command = ["doveadm", command, "-F", logins, *arguments]
        return subprocess.run(command, check=True, capture_output=True, **options).stdout

    for user in [*odd, "bob"]:
        doveadm("save", user, input=crlf(last.marked))
    script = script_for(trained, 601)
    assert run_script(script, trained.folder) == {f"{user}@example.test" for user in odd}
    assert all(doveadm("search", user, "mailbox", "Bah's $mail") for user in odd)
    assert not (trained.folder / "ran").exists()

    # History does not name bob, as if he were behind an alias. A userdb that lists its users finds him.
    assert doveadm("search", "bob", "mailbox", "INBOX")
    dovecot.stop()
    (dovecot.folder / "listed").write_text(f"{BOB}:{PASSWORD}:vmail:vmail::{dovecot.mail}/example.test/bob\n")
    with open("/etc/dovecot/dovecot.conf", "r+") as config:
        text = config.read().replace("driver = static", "driver = passwd-file")
        text = text.replace("args = uid=vmail", f"args = {dovecot.folder}/listed\n#")
        config.seek(0)
        config.write(text)
    dovecot.start()
    assert run_script(script, trained.folder) == {BOB}


def test_marked_mail_is_left_out_and_bad_options_are_refused(trained):
    daemon = trained.serve()
    missed = daemon.scan(newsletter(200)).id
    trained.run("train", "--spam", "-", stdin=newsletter(201))
    trained.configure(thresholds={"bad": 1.01, "good": 1.01})
    trained.run("reload")
    marked = wait_until(lambda: (scan := daemon.scan(newsletter(201))).verdict == "spam" and scan.id)
    wait_until(lambda: trained.json_lines("history", marked), "history")
    result = trained.run("campaigns", "--pull", missed, "--junk", "INBOX.Spam")
    assert missed in result.stdout and marked not in result.stdout and "junk=INBOX.Spam\n" in result.stdout
    assert "leave out 1 message" in result.stderr
    for options in (["--pull"], ["--pull", missed, "--spam"], ["--pull", missed, "--junk", "*"]):
        assert not trained.run("campaigns", *options, code=USAGE).stdout


def test_in_a_trial_the_other_filters_verdict_says_what_reached_the_inbox(trained):
    trained.configure(milter={"trial": True})
    daemon = trained.serve()
    missed, marked = (
        daemon.scan(spam(200, {"X-Spam-Status": f"{said}, score=5"})).id for said in ("No", "Yes")
    )
    script = script_for(trained, 2)
    assert [row["verdict"] for row in trained.json_lines("history")] == ["spam", "spam"]
    assert missed in script and marked not in script
