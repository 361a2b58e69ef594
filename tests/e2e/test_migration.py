"""A live database of format 1 migrates at its first use, behind a backup, whatever else is going on."""
import contextlib
import json
import os
import pwd
import shutil
import sqlite3
import subprocess
import time

import pytest

from isolation import mount
from postgres import Postgres
from program import BAD_DATA, IO_ERROR
from released import FIXTURES, SqliteFile, load_into_postgresql, unpacked
from waiting import free_port, wait_until

JUNKED = FIXTURES / "junked.eml"
VERSION = "SELECT schema_version FROM thresher"
REBUILT_TABLES = {"lessons", "model", "buckets", "model_changes", "category_model", "thresher"}
ADDED_COLUMNS = {"folders": 2, "folder_messages": 2, "history": 7, "trails": 1}


@pytest.fixture
def original(folder):
    """The database as it was before the test."""
    (folder / "original.db").write_bytes(unpacked("format-1.db"))
    return SqliteFile(folder / "original.db")


@pytest.fixture
def state(folder):
    """A small disk for the host's own files."""
    path = folder / "state"
    path.mkdir()
    mount("-t", "tmpfs", "-o", "size=48m,mode=755", "tmpfs", path)
    yield path
    subprocess.run(["umount", "--lazy", path], check=True)


@pytest.fixture
def sqlite(thresher, original, state):
    thresher.configure(database=shutil.copy(original.path, state / "thresher.db"))
    return SqliteFile(state / "thresher.db")


@pytest.fixture
def postgresql(thresher, original, state, running):
    url = running(Postgres(free_port())).url
    thresher.configure(database=url, state_folder=state)
    return load_into_postgresql(original.path, url)


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    return request.getfixturevalue(request.param)


def backups_in(folder):
    """Partial ones too."""
    return sorted(folder.glob("*format-1*"))


def fill_disk(folder, bytes_left):
    (folder / "filler").write_bytes(bytes(shutil.disk_usage(folder).free - bytes_left))


def wait_until_judging(daemon):
    wait_until(lambda: daemon.scan(JUNKED.read_bytes()).verdict is not None, "a verdict")


def test_a_command_migrates_it_behind_a_backup_of_every_row(thresher, database, original, state):
    nobody = pwd.getpwnam("nobody")
    os.chown(state, nobody.pw_uid, nobody.pw_gid)
    said = thresher.run("history").stderr
    [backup] = backups_in(state)
    assert f"its backup in format 1 is {backup}" in said
    assert (backup.stat().st_mode & 0o777, backup.owner()) == (0o600, "nobody")
    assert SqliteFile(backup).schema() == original.schema()
    assert SqliteFile(backup).content() == original.content()
    assert thresher.run("history").stderr == ""
    assert "41 spam and 40 ham" in thresher.run("check").stdout


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_history_is_found_by_all_that_it_held(thresher, original, request, kind):
    scan = ("4Xk9Ab", "счёт за май bounce@lists.example jürgen groß  j@xn--mnchen-3ya.example pat")
    with contextlib.closing(sqlite3.connect(original.path)) as old, old:
        old.execute(
            "UPDATE history SET queue_id = ?, searched = ?, subject = 'Счёт за май', recipients = 'pat',"
            " sender = 'j@xn--mnchen-3ya.example' WHERE id = (SELECT MIN(id) FROM history)",
            scan,
        )
    request.getfixturevalue(kind)
    for text in ("4xk9ab:", "jurgen счет", "bounce@lists", "münchen.example"):
        found = thresher.json("history", text)
        assert (found["sender_name"], found["envelope_sender"]) == ("jürgen groß", "bounce@lists.example")


def test_all_that_does_not_derive_from_lessons_stays(thresher, database, original, folder):
    thresher.run("backup", folder / "new.db")
    new = SqliteFile(folder / "new.db")
    content = new.content()
    for table, rows in original.content().items():
        if table == "history":
            rows = {row[:3] + row[4:] for row in rows}  # The searched text has a table of its own.
        old_columns = {row[: len(row) - ADDED_COLUMNS.get(table, 0)] for row in content[table]}
        assert table in REBUILT_TABLES or old_columns == rows, table
    for kept in (
        "SELECT number, digest, owner, label, time FROM lessons ORDER BY number",
        "SELECT hash_key FROM model",
        "SELECT version, hash_key, entries, recent FROM category_model",
    ):
        assert new.query(kept) == original.query(kept)
    assert new.integer("SELECT version FROM model") > original.integer("SELECT version FROM model")


def test_a_correction_still_counts_once_and_can_be_taken_back(thresher, sqlite):
    hour = int(time.time()) // 3600 * 3600 - 3600
    scan = (hour + 3000) * 10**6 << 11
    junked = "SELECT digest FROM lessons WHERE label = 1"
    sqlite.query(f"UPDATE history SET id = ?, label = 1, digest = ({junked})", scan)
    sqlite.query("UPDATE history_features SET id = ?", scan)
    sqlite.query("UPDATE tallies SET hour = ?, label = 1", hour)
    sqlite.query("INSERT INTO tallies SELECT hour, verdict, score_bin, -1, 5 FROM tallies")
    thresher.run("train", "--spam", "--id", f"{scan:016x}")
    assert thresher.json("status")["last_30_days"]["misses"] == 1
    thresher.run("forget", "--id", f"{scan:016x}")
    assert thresher.json("status")["last_30_days"]["misses"] == 0


def test_it_gets_the_tables_of_a_new_database(thresher, sqlite, folder):
    thresher.run("history")
    thresher.run("train", "--db", folder / "new.db", "--spam", JUNKED)
    layout = """SELECT item.name, field.* FROM sqlite_schema AS item
                LEFT JOIN pragma_table_info(item.name) AS field ORDER BY item.name, field.cid"""
    assert sqlite.query(layout) == SqliteFile(folder / "new.db").query(layout)


def test_a_daemon_of_format_1_cannot_take_the_new_models_for_its_own(thresher, sqlite, original):
    """It reads the schema version only when it connects, but with each change it asks for the summary."""
    thresher.run("history")
    for table in ("model", "category_model"):
        summaries = f"SELECT COUNT(*) FROM pragma_table_info('{table}') WHERE name = 'summary'"
        assert (original.integer(summaries), sqlite.integer(summaries)) == (1, 0)


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_users_ham_was_kept_unless_history_shows_a_rescue(thresher, original, kind, request):
    scans = {"rescued": (2, 0), "marked": (2, None), "confirmed": (0, 0), "unscanned": None}
    hams = original.query("SELECT number, digest FROM lessons WHERE label = 0 ORDER BY number")
    for (user, scan), (number, digest) in zip(scans.items(), hams):
        original.query("UPDATE lessons SET owner = ? WHERE number = ?", user, number)
        if scan:
            original.query(
                "INSERT INTO history (id, digest, verdict, label) VALUES (?, ?, ?, ?)", number, digest, *scan
            )
    request.getfixturevalue(kind)
    lines = map(json.loads, thresher.run("export").stdout.splitlines())
    lessons = [line["row"] for line in lines if line.get("table") == "lessons"]
    assert [row["owner"] for row in lessons if row["manner"] == "1"] == ["marked", "confirmed", "unscanned"]


def test_a_backup_that_was_copied_into_place_migrates(thresher, sqlite):
    sqlite.query("PRAGMA journal_mode = DELETE")
    assert "migrated" in thresher.run("history").stderr
    assert sqlite.query("PRAGMA journal_mode") == [("wal",)]


def test_an_earlier_backup_stays(thresher, sqlite, original, state):
    earlier = state / "thresher.db.format-1.backup"
    earlier.write_text("from the first upgrade")
    assert str(state / "thresher.db.format-1.2.backup") in thresher.run("history").stderr
    assert earlier.read_text() == "from the first upgrade"


def test_without_room_for_the_backup_nothing_changes_until_there_is(thresher, database, state):
    fill_disk(state, bytes_left=64 << 10)
    said = thresher.run("history", code=IO_ERROR).stderr
    assert "nothing was changed: its backup failed" in said and "disk is full" in said
    assert backups_in(state) == []
    daemon = thresher.serve()
    daemon.wait_for_log("its backup failed")
    assert daemon.scan(JUNKED.read_bytes()).verdict is None
    assert database.integer(VERSION) == 1
    (state / "filler").unlink()
    wait_until_judging(daemon)
    assert len(backups_in(state)) == 1


def test_a_failure_after_the_backup_changes_nothing(thresher, sqlite, state):
    sqlite.query("UPDATE lesson_features SET features = x'00'")
    before = sqlite.content()
    assert "nothing was changed" in thresher.run("history", code=BAD_DATA).stderr
    assert sqlite.content() == before
    assert backups_in(state) == []


def test_damaged_counts_are_mended(thresher, sqlite):
    sqlite.query("UPDATE buckets SET checksum = 1")
    thresher.run("history")
    assert "41 spam and 40 ham" in thresher.run("check").stdout


def test_a_daemon_judges_from_the_first_message_on_a_small_database(thresher, database, state):
    daemon = thresher.serve()
    assert daemon.scan(JUNKED.read_bytes()).verdict is not None
    assert f"its backup in format 1 is {backups_in(state)[0]}" in daemon.log


def test_mail_flows_while_several_processes_wait_to_migrate_and_one_does(thresher, database, state):
    with database.writer():
        commands = [subprocess.Popen(thresher.command("history")) for _ in range(3)]
        daemon = thresher.serve()
        daemon.wait_for_log("is being migrated")
        assert daemon.scan(JUNKED.read_bytes()).verdict is None
    assert [command.wait() for command in commands] == [0, 0, 0]
    wait_until_judging(daemon)
    assert len(backups_in(state)) == 1
    assert "41 spam and 40 ham" in thresher.run("check").stdout


def test_a_daemon_stops_without_waiting_for_the_migration(thresher, sqlite):
    with sqlite.writer():
        daemon = thresher.serve()
        daemon.process.terminate()
        assert daemon.process.wait(timeout=10) == 0  # The migration would wait 20 seconds for the lock.


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_kill_in_the_middle_leaves_the_old_database(thresher, original, state, kind, request):
    # So many more lessons that the kill cannot come too late.
    copies = "WITH RECURSIVE copies(n) AS (SELECT 1 UNION SELECT n + 1 FROM copies WHERE n < 99)"
    for table, rest in (
        ("lessons", "randomblob(16), owner, label, time, note"),
        ("lesson_features", "features"),
    ):
        original.query(f"{copies} INSERT INTO {table} SELECT number + 100 * n, {rest} FROM {table}, copies")
    database = request.getfixturevalue(kind)
    with subprocess.Popen(thresher.command("history"), stderr=subprocess.PIPE) as command:
        assert b"migrating" in command.stderr.readline()
        command.kill()
    assert database.integer(VERSION) == 1
    assert [path for path in backups_in(state) if path.suffix == ".backup"] == []
    thresher.run("history")
    [backup] = backups_in(state)
    assert SqliteFile(backup).content() == original.content()
    assert "4100 spam and 4000 ham" in thresher.run("check").stdout
