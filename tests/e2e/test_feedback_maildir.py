"""The daemon watching Maildirs: layouts, outages, and its work with the other commands."""
import os
import random
import shutil
import signal
import sqlite3
import time
from pathlib import Path

import pytest

from feedback_site import Maildir, source_status, wait_for_lessons, wait_for_problem
from postgres import Postgres
from program import SAMPLES_OF_EACH as TRAINED
from program import Thresher
from sample_mail import ham, spam
from waiting import wait_until


@pytest.fixture
def pat(thresher):
    thresher.configure(feedback={"maildirs": [f"{thresher.folder}/mail/*/*/Maildir"]})
    return Maildir(thresher.folder / "mail/example.test/pat/Maildir")


def serve_and_import(thresher, maildir, spam_before=0, ham_before=0, **options):
    """Leaves one more spam lesson, and a daemon for which all that follows is an event."""
    maildir.add(".Junk", spam(999))
    daemon = thresher.serve(**options)
    wait_for_lessons(thresher, spam_before + 1, ham_before)
    return daemon


def test_new_users_and_folders_are_picked_up_in_both_layouts(thresher, pat):
    serve_and_import(thresher, pat)
    sam = Maildir(thresher.folder / "mail/other.test/sam/Maildir")
    sam.add("Spam", spam(1))
    wait_for_lessons(thresher, spam=2, ham=0)
    sam.add("Spam/2026/May", spam(2))
    sam.add("Lists/Not junk", ham(1))
    pat.add(".&BCEEPwQwBDw-", spam(3))
    pat.add(os.fsdecode(b".Junk.\xff"), spam(4))
    wait_for_lessons(thresher, spam=5, ham=1)


def test_a_renamed_folder_takes_its_new_meaning(thresher, pat):
    serve_and_import(thresher, pat)
    (pat.path / ".Junk").rename(pat.path / ".Trash.Junk")
    pat.add(".Trash.Junk", spam(1))
    pat.add(".Junk", spam(2))
    pat.add(".Ham", ham(1))
    wait_for_lessons(thresher, spam=2, ham=1)


def test_links_are_not_followed_and_nothing_is_written(thresher, pat):
    outside = Maildir(thresher.folder / "outside")
    secret = outside.add("", spam(1), "S")
    junk = pat.create(".Junk")
    (junk / "cur/link:2,").symlink_to(secret)
    os.mkfifo(junk / "cur/pipe:2,")
    (pat.path / ".Spam").symlink_to(outside.path)
    (pat.path / ".Junk.Sub").mkdir()
    (pat.path / ".Junk.Sub/cur").symlink_to(outside.path / "cur")
    thief = thresher.folder / "mail/example.test/thief/Maildir"
    thief.parent.mkdir()
    thief.symlink_to(outside.path)
    os.lchown(thief, 12345, 12345)
    pat.add(".Junk", spam(2))

    def snapshot():
        return {path: path.lstat().st_ctime_ns for path in pat.path.rglob("*")}

    before = snapshot()
    thresher.serve()
    wait_for_lessons(thresher, spam=1, ham=0)
    assert wait_for_problem(thresher, "link")["where"] == str(thief)
    assert snapshot() == before
    (junk / "new/late").symlink_to(secret)
    os.mkfifo(junk / "new/pipe")
    pat.add(".Ham", ham(1))
    wait_for_lessons(thresher, spam=1, ham=1)


def test_a_keyword_counts_when_dovecot_lists_it_after_the_rename(thresher, pat):
    file = pat.add(".Junk", spam(1, {"X-Thresher": "spam"}), "")
    serve_and_import(thresher, pat)
    pat.set_flags(file, "a")
    pat.add(".Junk", spam(2))
    wait_for_lessons(thresher, spam=2, ham=0)
    (pat.path / ".Junk/keywords.lock").write_text("0 NonJunk\n")
    (pat.path / ".Junk/keywords.lock").rename(pat.path / ".Junk/dovecot-keywords")
    wait_for_lessons(thresher, spam=2, ham=1)


def test_read_mail_becomes_ham_with_no_further_event(thresher, pat):
    thresher.configure(feedback={"kept_for": "2s"})
    serve_and_import(thresher, pat)
    pat.add("", ham(1))
    pat.add("", ham(2), "S")
    wait_for_lessons(thresher, spam=1, ham=1)


def test_events_that_overflow_the_kernels_queue_are_made_up_for(thresher, pat):
    daemon = serve_and_import(thresher, pat)
    daemon.process.send_signal(signal.SIGSTOP)
    one, other = pat.path / "noise", pat.path / "din"
    one.touch()
    for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2 + 1):
        one, other = one.rename(other), one
    pat.add(".Junk", spam(1))
    daemon.process.send_signal(signal.SIGCONT)
    wait_for_lessons(thresher, spam=2, ham=0)


def test_without_inotify_watches_it_still_learns_and_says_how_to_fix_it(thresher, pat):
    thresher.configure(feedback={"kept_for": "2s"})
    pat.add("", ham(1), "S")
    limit = 'echo 3 >/proc/sys/user/max_inotify_watches && exec "$@"'
    thresher.serve(wrapper=["unshare", "--user", "--map-root-user", "sh", "-c", limit, "sh"])
    assert "fs.inotify.max_user_watches" in wait_for_problem(thresher, "inotify")["fix"]
    wait_for_lessons(thresher, spam=0, ham=1)


def test_a_pattern_without_matches_and_an_encrypted_store_are_reported(thresher):
    thresher.configure(feedback={"maildirs": [f"{thresher.folder}/mail/*"]})
    thresher.serve()
    wait_for_problem(thresher, "no mailbox matches")
    Maildir(thresher.folder / "mail/pat").add(".Junk", b"CRYPTED\3\7\0" + random.Random(1).randbytes(2000))
    assert "imap" in wait_for_problem(thresher, "encrypted")["fix"]


def test_kill_9_neither_loses_nor_repeats_a_lesson(thresher, pat):
    chance = random.Random(9)
    files = [pat.add("", spam(number)) for number in range(200)]
    daemon = serve_and_import(thresher, pat)
    while files:
        for _ in range(4):
            pat.move(files.pop(), ".Junk")
            time.sleep(chance.random() * 0.04)
        daemon.stop(signal.SIGKILL)
        thresher.run("check")
        pat.move(files.pop(), ".Junk")
        daemon = thresher.serve()
    wait_for_lessons(thresher, spam=201, ham=0)
    wait_until(lambda: source_status(thresher)["spam"] == 201, "each lesson to be counted once")
    thresher.run("check")


def test_moves_made_while_the_database_is_locked_are_learnt_afterwards(thresher, pat):
    serve_and_import(thresher, pat)
    lock = sqlite3.connect(thresher.database, isolation_level=None, timeout=30)
    lock.execute("BEGIN IMMEDIATE")
    pat.add(".Junk", spam(1))
    time.sleep(0.3)
    pat.add(".Junk", spam(2))
    lock.close()
    wait_for_lessons(thresher, spam=3, ham=0)


def test_two_nodes_learn_an_event_once_and_outlast_their_database(thresher, pat, running):
    server = running(Postgres())
    (thresher.folder / "second").mkdir()
    second = running(Thresher(thresher.folder / "second"))
    for node in (thresher, second):
        node.configure(database=server.url, state_folder=node.folder, feedback=thresher.config["feedback"])
    serve_and_import(thresher, pat)
    second.serve()
    files = [pat.add(".Junk", spam(number)) for number in range(20)]
    pat.add("", ham(1), "S", days_old=8)
    pat.add("", ham(2), "S")
    wait_for_lessons(thresher, spam=21, ham=1)
    server.stop()
    for file in files[:5]:
        pat.move(file, "")
    wait_until(lambda: "learning from maildir" in thresher.daemons[0].log, "the outage to be noticed")
    server.start()
    wait_for_lessons(thresher, spam=16, ham=6)
    for node in (thresher, second):
        node.run("reload")
        wait_until(lambda: [source_status(node)[label] for label in ("spam", "ham")] == [21, 6], "the totals")
    thresher.run("check")


def test_a_rescue_while_the_daemon_is_stopped_is_learnt_at_its_start(thresher, pat):
    filed = pat.add(".Junk", spam(1, {"X-Thresher": "spam"}))
    serve_and_import(thresher, pat).stop()
    pat.move(filed, "")
    thresher.serve()
    wait_for_lessons(thresher, spam=1, ham=1)


def test_forgotten_lessons_stay_forgotten_until_the_user_acts_again(thresher, pat):
    junked = pat.add(".Junk", spam(1))
    kept = pat.add("", ham(1), "S", days_old=8)
    daemon = serve_and_import(thresher, pat, spam_before=1, ham_before=1)
    assert "Forgot 3" in thresher.run("forget", "--user", "Pat+x@example.test").stdout
    daemon.stop()
    pat.move(kept, ".Archive")
    junked = pat.set_flags(junked, "S")
    pat.add(".Junk", spam(2))
    thresher.serve()
    wait_for_lessons(thresher, spam=1, ham=0)
    pat.move(junked, "")
    wait_for_lessons(thresher, spam=1, ham=1)


def test_the_admins_correction_by_id_stands_against_kept_mail_and_beside_a_move(trained, pat):
    daemon = serve_and_import(trained, pat, TRAINED, TRAINED)
    missed = daemon.scan(ham(200), recipients=["pat@example.test"])
    wait_until(
        lambda: trained.run("train", "--spam", "--id", missed.id, code=None).returncode == 0, "history"
    )
    file = pat.add("", missed.marked, "S", days_old=8)
    pat.add(".Junk", spam(200))
    wait_for_lessons(trained, TRAINED + 3, TRAINED)
    pat.move(file, ".Junk")
    wait_for_lessons(trained, TRAINED + 4, TRAINED)
    assert trained.json("status")["last_30_days"]["misses"] == 1


def test_a_forged_id_does_not_reach_another_messages_record(trained, pat):
    daemon = serve_and_import(trained, pat, TRAINED, TRAINED)
    good = daemon.scan(ham(200))
    wait_until(lambda: trained.json("status")["last_30_days"]["ham"] == 1, "history")
    pat.add(".Junk", spam(200, {"X-Thresher": f"ham; id={good.id}"}))
    wait_for_lessons(trained, TRAINED + 2, TRAINED)
    assert trained.json("status")["last_30_days"]["misses"] == 0
    assert daemon.scan(ham(200)).verdict == "ham"


@pytest.mark.parametrize("layout", ["home/{}/Maildir", "vmail/example.test/{}"])
def test_one_user_junks_a_newsletter_that_another_keeps(trained, layout):
    def issue(number):
        return ham(
            number,
            {"From": "news@gazette.example", "Subject": "The weekly gazette"},
            f"Lunch after the workshop: the seedlings, the heating and the minutes. Issue {number}\n",
        )

    pat, sam = (Maildir(trained.folder / layout.format(name)) for name in ("pat", "sam"))
    trained.configure(feedback={"maildirs": [trained.folder / layout.format("*")]})
    for number in range(200, 203):
        pat.add(".Junk", issue(number))
        sam.add("", issue(number), "S", days_old=8)
    daemon = trained.serve()
    wait_for_lessons(trained, TRAINED + 3, TRAINED + 3)

    def verdict(*recipients):
        return daemon.scan(issue(204), recipients=recipients).verdict

    wait_until(lambda: verdict("Pat+news@Example.test") == "spam", "pat's own verdict")
    assert verdict("sam@example.test") == verdict("pat@example.test", "sam@example.test") == "ham"


def test_a_mapped_folder_teaches_its_category_unless_our_header_filed_the_mail(thresher, pat):
    thresher.configure(feedback={"categories": {"Projects": "Work", "Offers": "Deals"}})
    for number in range(15):
        pat.add(".Projects", ham(number))
    serve_and_import(thresher, pat)
    for number in range(15):
        pat.add(".Offers.2026", spam(number))
    pat.add(".Offers", spam(50, {"X-Thresher-Category": "Deals"}))
    pat.add(".Junk", spam(60))
    wait_for_lessons(thresher, spam=2, ham=0)
    for message, category in ((ham(100), "Work"), (spam(100), "Deals")):
        assert thresher.json("classify", "-", stdin=message)["category"] == category
    with sqlite3.connect(thresher.database) as database:
        assert database.execute("SELECT COUNT(*) FROM category_lessons").fetchone() == (30,)


def test_a_keyword_that_came_with_a_move_to_junk_is_no_decision(thresher, pat):
    serve_and_import(thresher, pat)
    pat.add(".Junk", spam(1), "a")
    wait_for_lessons(thresher, spam=2, ham=0)
    (pat.path / ".Junk/keywords.new").write_text("0 NonJunk\n")
    (pat.path / ".Junk/keywords.new").rename(pat.path / ".Junk/dovecot-keywords")
    for number in (2, 3):
        pat.add(".Junk", spam(number))
        wait_for_lessons(thresher, spam=number + 1, ham=0)


def test_our_spam_that_is_read_and_left_in_the_inbox_is_not_ham(trained, pat):
    daemon = serve_and_import(trained, pat, TRAINED, TRAINED)
    pat.add("", daemon.scan(spam(500)).marked, "S", days_old=8)
    pat.add("", ham(500), "S", days_old=8)
    pat.add(".Junk", spam(501))
    wait_for_lessons(trained, spam=TRAINED + 2, ham=TRAINED + 1)


def test_a_rescue_during_a_database_outage_is_learnt_afterwards(thresher, pat, running):
    server = running(Postgres())
    thresher.configure(database=server.url, state_folder=thresher.folder)
    thresher.train_on_samples()
    daemon = serve_and_import(thresher, pat, TRAINED, TRAINED)
    server.stop()
    filed = pat.add(".Junk", daemon.scan(spam(500)).marked)
    daemon.wait_for_log("learning from maildir")
    pat.move(filed, "")
    server.start()
    wait_for_lessons(thresher, spam=TRAINED + 1, ham=TRAINED + 1)


def test_a_maildir_that_was_unreadable_at_first_still_gets_its_import(thresher, pat):
    pat.add(".Junk", spam(1, {"X-Spam-Flag": "YES"}), "", days_old=20)
    shutil.chown(thresher.folder, "thresher")
    pat.path.chmod(0o700)
    daemon = thresher.serve(user="thresher")
    wait_for_problem(thresher, "Permission denied")
    daemon.stop()
    pat.path.chmod(0o755)
    thresher.serve(user="thresher")
    wait_for_lessons(thresher, spam=1, ham=0)


@pytest.mark.parametrize("path", ["example.test/pat/Maildir", "example.test/pat/mail", "hosts/a.test/pat"])
def test_a_pattern_that_stops_above_the_maildirs_is_reported(thresher, path):
    pat = Maildir(thresher.folder / "mail" / path)
    pat.create(".Junk")
    pat.add("", ham(1), "S", days_old=20)
    thresher.configure(feedback={"maildirs": [f"{thresher.folder}/mail/*/*"]})
    thresher.serve()
    assert "/Maildir" in wait_for_problem(thresher, "above the Maildirs")["fix"]
    assert thresher.json("status")["ham"] == 0
