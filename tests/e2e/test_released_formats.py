"""Each database and export in tests/fixtures was made by a release, and must open whole in every later one.

They hold model-written mail: forty samples of each label from the admin, one spam that Pat moved to Junk,
two categories, and one scanned message. The mail is beside them, so that later samples can differ.

A second export has only the lessons of delivered.mbox: mail that went through that release's milter, and that
Postfix and Sendmail then stamped, broke into shorter lines or converted."""

import json
import mailbox
import subprocess

import pytest

from isolation import mount
from postgres import Postgres
from program import BAD_DATA, USAGE
from released import FIXTURES, FORMATS, SqliteFile, load_into_postgresql, unpacked
from waiting import free_port


@pytest.fixture(params=FORMATS)
def version(request):
    return request.param


@pytest.fixture
def released(version, thresher):
    thresher.database.write_bytes(unpacked(f"format-{version}.db"))
    return thresher


@pytest.fixture
def backup(version, folder):
    """The database as `thresher backup` leaves it, in a folder of its own."""
    path = folder / "backups/backup.db"
    path.parent.mkdir()
    path.write_bytes(unpacked(f"format-{version}.db"))
    SqliteFile(path).query("PRAGMA journal_mode = DELETE")
    return path


@pytest.fixture(params=["sqlite", "postgresql"])
def empty(request, thresher, running):
    if request.param == "postgresql":
        thresher.configure(database=running(Postgres(free_port())).url, state_folder=thresher.folder)
    return thresher


def assert_whole(thresher):
    assert "41 spam and 40 ham" in thresher.run("check").stdout
    rows = thresher.json_lines("classify", FIXTURES / "unseen.mbox")
    assert [(row["verdict"], row["category"]) for row in rows] == [("spam", "Offers"), ("ham", "Work")]
    assert thresher.json("history", "4Xk9")["subject"] == "Grafting day"
    exported = [json.loads(line).get("table") for line in thresher.run("export").stdout.splitlines()]
    assert exported.count("folder_messages") == 1
    again = thresher.run("train", "--user", "pat@example.test", "--spam", FIXTURES / "junked.eml")
    assert "1 already known" in again.stdout
    assert "Learnt 1 new" in thresher.run("train", "--ham", "--id", "4Xk9").stdout
    assert "41 spam and 41 ham" in thresher.run("retrain").stdout


def test_it_opens_whole(released):
    assert_whole(released)


def test_it_is_restored_into_postgresql(released, running):
    backup = released.database
    released.configure(database=running(Postgres(free_port())).url, state_folder=released.folder)
    released.run("restore", backup)
    assert_whole(released)


def test_it_opens_whole_in_postgresql(released, running):
    url = running(Postgres(free_port())).url
    load_into_postgresql(released.database, url)
    released.configure(database=url, state_folder=released.folder)
    assert_whole(released)


def test_its_export_is_imported(empty, version):
    empty.run("import", "-", stdin=unpacked(f"format-{version}.jsonl"))
    assert_whole(empty)


def test_delivered_mail_is_recognised_when_it_is_taught_again(thresher, version):
    thresher.run("import", "-", stdin=unpacked(f"format-{version}-delivered.jsonl"))
    assert "8 already known" in thresher.run("train", "--ham", FIXTURES / "delivered.mbox").stdout
    thresher.run("train", "--spam", FIXTURES / "delivered.mbox")
    assert "8 spam and 0 ham" in thresher.run("check").stdout


def test_its_lessons_judge_mail_from_a_client_that_they_know_nothing_of(released, postfix):
    server = postfix(released.serve())
    for message, verdict in zip(mailbox.mbox(FIXTURES / "unseen.mbox"), (b"spam", b"ham"), strict=True):
        with server.smtp() as smtp:
            smtp.docmd("XCLIENT", "ADDR=192.0.2.1 NAME=out.example.net")
            smtp.ehlo()
            assert b"X-Thresher: " + verdict in server.deliver(message.as_bytes(), connection=smtp)


def test_a_backup_is_read_and_restored_without_a_change(thresher, backup):
    before = backup.read_bytes()
    assert "41 spam and 40 ham" in thresher.run("check", "--db", backup).stdout
    assert thresher.json("history", "4Xk9", "--db", backup)["subject"] == "Grafting day"
    thresher.run("export", "--db", backup)
    assert "`thresher restore`" in thresher.run("retrain", "--db", backup, code=USAGE).stderr
    thresher.run("restore", backup)
    assert backup.read_bytes() == before
    assert list(backup.parent.iterdir()) == [backup]
    assert_whole(thresher)


def test_a_backup_is_read_from_a_read_only_place(thresher, backup):
    mount("--bind", "-o", "ro", backup.parent, backup.parent)
    try:
        assert "41 spam and 40 ham" in thresher.run("check", "--db", backup).stdout
        thresher.run("restore", backup)
    finally:
        subprocess.run(["umount", backup.parent], check=True)
    assert_whole(thresher)


def test_check_leaves_a_live_database_as_it_is(released):
    before = released.database.read_bytes()
    released.run("check")
    assert released.database.read_bytes() == before


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE lessons SET label = 1 - label WHERE owner <> ''",
        "DELETE FROM lesson_features WHERE number = (SELECT MAX(number) FROM lessons)",
        "UPDATE lesson_features SET features = x'00'",
        "UPDATE model SET hash_key = 1",
        "UPDATE category_buckets SET checksum = 1",
    ],
)
def test_a_damaged_backup_is_refused(trained, backup, damage):
    SqliteFile(backup).query(damage)
    before = trained.run("export").stdout
    trained.run("check", "--db", backup, code=BAD_DATA)
    assert "damaged" in trained.run("restore", "--force", backup, code=BAD_DATA).stderr
    assert trained.run("export").stdout == before


def test_an_export_that_is_cut_short_is_refused(trained, version):
    before = trained.run("export").stdout
    export = unpacked(f"format-{version}.jsonl")
    result = trained.run("import", "--force", "-", stdin=export[: export.rindex(b"{")], code=BAD_DATA)
    assert "cut short" in result.stderr
    assert trained.run("export").stdout == before
