"""The live error rates count each correction once, however it comes."""
import re
import time

import pytest

from feedback_site import Maildir, wait_for_lessons
from mishaps import DAY, HAM, HOUR, SPAM, UNLABELLED, database_of, teach
from sample_mail import ham, spam
from waiting import wait_until
from web_client import Web

WITH_AND_WITHOUT_HISTORY = pytest.mark.parametrize("keep", ["14d", "off"])


def rates(thresher):
    return thresher.json("status")["last_30_days"]


def mistakes(thresher):
    return rates(thresher)["misses"], rates(thresher)["false_positives"]


def deliver(thresher, *messages):
    """Returns the stored copies, once their verdicts are counted."""

    def scanned():
        return sum(map(rates(thresher).get, ("spam", "unsure", "ham")))

    expected = scanned() + len(messages)
    copies = [thresher.daemons[-1].scan(message).marked for message in messages]
    wait_until(lambda: scanned() == expected, "the tallies")
    return copies


def stamped(message, seconds, verdict="ham", probability=0.6):
    stamp = f"X-Thresher: {verdict}; probability={probability}; id={int(seconds * 1e6) << 11:016x}\n"
    return stamp.encode() + message


@WITH_AND_WITHOUT_HISTORY
def test_files_bodies_and_moves_count_once_whoever_repeats_them(trained, folder, keep):
    maildir = Maildir(folder / "example.test" / "alice" / "Maildir")
    maildir.create(".Junk")
    trained.configure(history={"keep": keep}, feedback={"maildirs": [str(maildir.path)]})
    web = Web.serve(trained)
    by_file, by_body, by_move, marked, _ = deliver(trained, *map(ham, range(100, 103)), spam(), spam(101))
    teach(trained, "spam", [by_file])
    assert mistakes(trained) == (1, 0)
    web.post("learn", by_body, label="spam")
    web.post("learn", marked, label="ham")
    assert mistakes(trained) == (2, 1)
    maildir.move(maildir.add("", by_move), ".Junk")
    wait_for_lessons(trained, 43, 41)
    assert mistakes(trained) == (3, 1)

    teach(trained, "spam", [by_file, by_body, by_move], "bob@example.test")
    web.post("learn", marked, label="ham", user="bob@example.test")
    assert mistakes(trained) == (3, 1)
    assert web.get("statistics")["totals"]["miss_rate"] == 0.75
    wait_until(lambda: web.metrics()["thresher_miss_ratio"] == 0.75, "the metrics")


@WITH_AND_WITHOUT_HISTORY
def test_the_hook_and_a_report_count_once(trained, folder, keep):
    alice, address, queue = "alice@example.test", "spam@example.test", folder / "queue"
    queue.mkdir(0o770)
    trained.configure(history={"keep": keep}, feedback={"hook_queue": queue}, reports={"spam": address})
    daemon = trained.serve()
    moved, reported, _ = deliver(trained, *map(ham, range(100, 103)))
    trained.run("hook", "--queue", queue, "--user", "bob", "--from", "INBOX", "--to", "Junk", stdin=moved)
    wait_for_lessons(trained, 41, 40)
    assert mistakes(trained) == (1, 0)
    for original in (moved, reported):
        report = ham(900, {"From": alice, "To": address, "Content-Type": "message/rfc822"}, original.decode())
        daemon.scan(report, sender=alice, login=alice, recipients=[address])
    wait_for_lessons(trained, 43, 40)
    assert mistakes(trained) == (2, 0)


@WITH_AND_WITHOUT_HISTORY
def test_a_correction_stands_while_a_lesson_does(trained, keep):
    trained.configure(history={"keep": keep})
    trained.serve()
    missed = deliver(trained, ham())
    for label, misses in (("spam", 1), ("ham", 0), ("spam", 1)):
        teach(trained, label, missed)
        assert mistakes(trained) == (misses, 0)
    teach(trained, "spam", missed, "bob@example.test")
    teach(trained, "ham", missed)
    assert mistakes(trained) == (1, 0)
    trained.run("forget", "--user", "bob@example.test")
    assert mistakes(trained) == (0, 0)


def test_a_file_without_our_header_is_found_in_history_and_counts_once(web, trained):
    first, _ = web.scan(ham(), ham())
    web.post("learn", id=first, label="spam")
    deliver(trained, ham(101))
    teach(trained, "spam", [ham(), ham(101), ham(102)])
    assert mistakes(trained) == (2, 0)


def test_undo_takes_a_correction_back_and_restores_an_earlier_one(web, trained):
    first, _ = web.scan(ham(), ham())
    for path, label, misses in (
        ("learn", "spam", 1),
        ("undo", "spam", 0),
        ("learn", "spam", 1),
        ("learn", "ham", 0),
        ("undo", "ham", 1),
    ):
        web.post(path, id=first, label=label)
        assert mistakes(trained) == (misses, 0)


def test_held_mail_that_is_rescued_is_a_false_positive(trained):
    trained.configure(history={"keep": "off"}, milter={"quarantine_above": 150})
    trained.serve()
    [held] = deliver(trained, spam())
    assert b"; held" in held
    teach(trained, "ham", [held])
    assert mistakes(trained) == (0, 1)


def test_old_and_foreign_mail_counts_only_as_far_as_verdicts_were_tallied(trained):
    hour = int(time.time()) // HOUR * HOUR - 20 * DAY
    with database_of(trained) as database:  # By the hour, as in format 1.
        rows = [(hour, HAM, UNLABELLED, 3), (hour, SPAM, UNLABELLED, 1)]
        database.executemany("INSERT INTO tallies VALUES (?, ?, 0, ?, ?)", rows)
    teach(trained, "spam", [stamped(ham(100), hour + 3000)])
    assert mistakes(trained) == (1, 0)
    foreign = [
        stamped(ham(101), hour + HOUR),
        stamped(ham(102), hour, "unsure"),
        stamped(ham(103), hour, probability=0.001),
        stamped(ham(104), hour, probability="nan"),
    ]
    teach(trained, "spam", foreign)
    assert mistakes(trained) == (1, 0)
    teach(trained, "spam", [stamped(ham(number), hour + number) for number in range(110, 130)])
    assert mistakes(trained) == (3, 0) and rates(trained)["miss_rate"] == 0.75


def test_a_header_that_history_belies_counts_for_nothing(web, trained):
    first, _ = deliver(trained, ham(), ham(101))
    stamp = re.search(rb"X-Thresher: .*\n", first)[0]
    scan = re.search(rb"id=(\w+)", stamp)[1]
    unknown = stamp.replace(scan, b"%016x" % (int(scan, 16) + 1))
    teach(trained, "spam", [stamp + ham(102), unknown + ham(103)])
    assert mistakes(trained) == (0, 0)
