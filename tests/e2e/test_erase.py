"""`erase` leaves nothing of a user, in any table, and takes nothing from others."""
import contextlib
import json
import shutil
import sqlite3

import pytest

from feedback_site import Maildir, lessons, source_status, teachers, wait_for_lessons
from postgres import Postgres
from program import NO_INPUT, SAMPLES_OF_EACH, USAGE
from sample_mail import ham, spam
from test_feedback import Site
from waiting import free_port, wait_until
from web_client import Web

USER, BOB = "quillon@example.test", "bob@example.test"
ALIAS, SENT_AS, LOGIN = "quillon.alias@example.test", "quillon@second.example", "quillon-login"
# A table that is empty before the erasure could hide a name from this test.
MAY_BE_EMPTY = {"erasures", "category_buckets", "category_model_changes", "model_changes"}


def export(thresher):
    return thresher.run("export", "-").stdout


def rows_of(thresher, table):
    return [
        line["row"] for line in map(json.loads, export(thresher).splitlines()) if line.get("table") == table
    ]


def names_user(text):
    """Exports have binary values in hexadecimal."""
    return "quillon" in text.lower() or b"quillon".hex() in text


def all_tables(thresher):
    """The export of PostgreSQL has the same ones."""
    backup = thresher.folder / "tables.db"
    thresher.run("backup", backup)
    with contextlib.closing(sqlite3.connect(backup)) as database:
        return {name for (name,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")}


def queue_move(thresher, user, message):
    queue = thresher.folder / "queue"
    thresher.run("hook", "--queue", queue, "--user", user, "--from", "INBOX", "--to", "Junk", stdin=message)


def fill_every_table(thresher):
    folder = thresher.folder
    (folder / "queue").mkdir(0o770)
    (folder / "aliases").write_text(f"{ALIAS} {USER}\n")
    thresher.configure(
        milter={"trial": True},
        users={"aliases": folder / "aliases"},
        recipients={USER: {"thresholds": {"bad": 5000}}},
        feedback={
            "maildirs": [f"{folder}/mail/*/*/Maildir"],
            "hook_queue": folder / "queue",
            "categories": {"Bills": "bills"},
        },
    )
    thresher.train_on_samples()
    maildirs = [Maildir(folder / "mail/example.test" / user) for user in ("quillon/Maildir", "bob/Maildir")]
    for number, maildir in enumerate(maildirs):
        maildir.add(".Junk", spam(900 + number))
        maildir.add(".Bills", ham(900 + number))
    thresher.run("block", "pest@far.example", "--user", USER)
    thresher.run("allow", "friend@far.example", "--user", USER)
    thresher.run("allow", ALIAS, "friend@far.example", "--user", BOB)
    web = Web.serve(thresher)
    wait_for_lessons(thresher, SAMPLES_OF_EACH + 2, SAMPLES_OF_EACH)
    scan = web.daemon.scan
    scan(ham(200, {"From": SENT_AS}), recipients=["kim@partner.example"], login=USER, sender=SENT_AS)
    scan(ham(202, {"From": USER}), recipients=["lee@partner.example"], login=BOB, sender=BOB)
    scan(ham(203), recipients=["Quillon+tag@Example.Test"])
    scan(
        ham(204, {"Subject": f"Shared with <{ALIAS}>", "To": USER, "From": "friend@far.example"}),
        recipients=[ALIAS, "bob+shop@example.test"],
        sender="bounce-quillon=example.test@far.example",
    )
    scan(ham(205, {"From": f"Quillon Q <{SENT_AS}>", "Subject": "Sent"}), recipients=[BOB], sender=SENT_AS)
    forged = {"Subject": "Unrelated", "From": "a@far.example, b@far.example"}
    last = scan(ham(206, forged), recipients=[BOB]).id
    wait_until(lambda: len(rows_of(thresher, "history")) == 4 and len(rows_of(thresher, "sent")) == 2)
    thresher.run("campaigns", "--pull", last)
    web.post("learn", ham(203), label="spam", user=USER)
    return web, maildirs


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_no_table_file_or_answer_names_an_erased_user(database, thresher, running):
    if database == "postgres":
        thresher.configure(database=running(Postgres(free_port())).url, state_folder=str(thresher.folder))
    web, (own, bobs) = fill_every_table(thresher)
    filled = {json.loads(line).get("table") for line in export(thresher).splitlines()}
    assert all_tables(thresher) - filled - {"thresher"} <= MAY_BE_EMPTY, "give the user a row there"
    assert names_user(export(thresher))

    assert f"Erased {USER}: 3 lessons and 1 message" in thresher.run("erase", "--user", ALIAS).stdout
    assert rows_of(thresher, "corrections") == []
    if database == "sqlite":
        for file in (thresher.database, thresher.folder / "thresher.db-wal"):
            assert b"quillon" not in file.read_bytes().lower(), file

    # Whatever reaches the daemon now is like what it still had in its queues.
    own.add(".Junk", spam(910))
    queue_move(thresher, USER, spam(911))
    web.daemon.scan(ham(210, {"From": USER}), recipients=["kim@partner.example"], login=USER, sender=USER)
    web.daemon.scan(ham(211), recipients=[USER])
    web.daemon.scan(ham(212, {"Subject": "Later"}), recipients=[USER, BOB])
    web.daemon.scan(ham(213, {"From": "info@example.test"}), recipients=["lee@partner.example"], login=BOB)
    bobs.add(".Junk", spam(912))
    wait_until(lambda: not any((thresher.folder / "queue").iterdir()), "the queue")
    wait_until(lambda: source_status(thresher)["mailboxes"] == 1, "the mailbox to be left")
    wait_until(lambda: "Later" in export(thresher) and "info@example.test" in export(thresher))
    wait_for_lessons(thresher, SAMPLES_OF_EACH + 2, SAMPLES_OF_EACH)

    assert [line for line in export(thresher).splitlines() if names_user(line)] == []
    thresher.run("backup", thresher.folder / "after.db")
    assert b"quillon" not in (thresher.folder / "after.db").read_bytes().lower()
    answers = [web.get(name) for name in ("status", "history", "campaigns", "statistics")]
    assert not names_user(f"{answers} {web.metrics()} {thresher.json('status', '--all-users')}")
    assert [(row["subject"], row["recipients"]) for row in rows_of(thresher, "history")] == [
        (subject, BOB) for subject in ("Shared with (erased)", "Sent", "Unrelated", "Later")
    ]
    assert thresher.json("history", "bob+shop")["addressed_to"] == "bob+shop@example.test"
    assert thresher.json("history", "Sent")["client"] is None
    for table in ("sent", "users", "category_lessons", "folders", "list_entries"):
        assert {row["owner"] for row in rows_of(thresher, table)} == {BOB}
    thresher.run("check")
    assert "0 lessons and 0 messages" in thresher.run("erase", "--user", USER).stdout


@pytest.mark.parametrize("source", ["maildir", "imap"])
def test_a_mailbox_that_stays_is_left_alone_for_a_day_and_then_learnt_anew(source, trained, running, postfix):
    site = Site(source, trained, running, postfix)
    site.receive(ham(200), "INBOX")
    wait_until(lambda: trained.json_lines("history"), "history")
    trained.run("erase", "--user", "alice@example.test")
    site.receive(spam(200), "Junk")
    site.dovecot.client("bob").append("Junk", spam(201))
    wait_until(lambda: teachers(trained)[SAMPLES_OF_EACH * 2 :] == [BOB], "bob's lesson")
    site.daemon.stop()
    assert "alice" not in export(trained)
    with contextlib.closing(sqlite3.connect(trained.database)) as database, database:
        database.execute("UPDATE erasures SET time = time - 86400")
    trained.serve()
    wait_until(lambda: "alice@example.test" in teachers(trained), "the import")


def test_a_user_with_a_bare_name_loses_their_addresses_and_what_they_have_queued(trained):
    (trained.folder / "queue").mkdir(0o770)
    trained.configure(
        feedback={"maildirs": [f"{trained.folder}/home/*/Maildir"], "hook_queue": trained.folder / "queue"}
    )
    trained.configure(reports={"spam": "spam@example.test"})
    Maildir(trained.folder / "home/quillon/Maildir").add(".Junk", spam(900))
    daemon = trained.serve()
    wait_for_lessons(trained, SAMPLES_OF_EACH + 1, SAMPLES_OF_EACH)
    daemon.scan(ham(200, {"From": USER}), recipients=[BOB, USER])
    daemon.stop()
    shutil.rmtree(trained.folder / "home")
    for user in ("quillon", "bob"):
        queue_move(trained, user, spam(901))
    reports = trained.folder / "thresher.db.reports"
    assert reports.is_dir()
    trained.run("hook", "--queue", reports, "--user", "quillon", "--to", "spam", stdin=spam(902))
    assert "Erased quillon:" in trained.run("erase", "--user", USER).stdout
    assert not names_user(export(trained))
    assert not any(reports.iterdir())
    [left] = (trained.folder / "queue").iterdir()
    assert b"\0bob\0" in left.read_bytes()


def test_a_user_who_is_only_in_history_or_the_lists_is_erased_and_unknown_names_are_refused(trained):
    trained.run("train", "--user", BOB, "--spam", "-", stdin=spam(900))
    daemon = trained.serve()
    for user in (USER, "x" + USER):
        daemon.scan(ham(200), recipients=[user])
    daemon.stop()
    before = export(trained)
    assert f"did you mean {BOB}?" in trained.run("erase", "--user", "bop@example.test", code=NO_INPUT).stderr
    trained.run("erase", "--user", "%", code=NO_INPUT)
    assert "empty" in trained.run("erase", "--user", " ", code=USAGE).stderr
    assert export(trained) == before
    trained.run("block", "pest@far.example", "--user", "lister@example.test")
    for user in (USER, "lister@example.test"):
        trained.run("erase", "--user", user)
    assert not rows_of(trained, "list_entries")
    assert [row["recipients"] for row in rows_of(trained, "history")] == ["x" + USER]
    assert lessons(trained) == (SAMPLES_OF_EACH + 1, SAMPLES_OF_EACH)


def test_an_erasure_that_stopped_after_its_first_step_is_completed(trained):
    trained.run("train", "--user", USER, "--spam", "-", stdin=spam(900))
    daemon = trained.serve()
    daemon.scan(ham(200), recipients=[USER])
    daemon.stop()
    with contextlib.closing(sqlite3.connect(trained.database, isolation_level=None)) as database:
        database.execute("CREATE TRIGGER stop BEFORE DELETE ON history BEGIN SELECT RAISE(FAIL, 'stop'); END")
        assert trained.run("erase", "--user", USER, code=None).returncode != 0
        database.execute("DROP TRIGGER stop")
    assert rows_of(trained, "erasures") and names_user(export(trained))
    trained.run("erase", "--user", USER)
    assert not names_user(export(trained))


def test_a_login_that_sends_only_as_the_user_goes_and_what_others_share_stays(trained):
    daemon = trained.serve()
    shared = "info@example.test"
    for login, address in ((LOGIN, USER), (USER, shared), (BOB, shared), (BOB, USER)):
        daemon.scan(
            ham(200, {"From": address}), recipients=["kim@partner.example"], login=login, sender=address
        )
    daemon.stop()
    assert LOGIN in trained.run("erase", "--user", USER).stdout
    assert not names_user(export(trained))
    assert (BOB, shared) in [(row["owner"], row["name"]) for row in rows_of(trained, "sent_names")]
