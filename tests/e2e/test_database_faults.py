"""Whatever happens to the database, mail flows, none is marked wrongly, and service comes back."""
import contextlib
import os
import random
import sqlite3
import subprocess

import pytest

from isolation import mount
from sample_mail import ham, spam, unfamiliar
from waiting import wait_until


def assert_judges_rightly(daemon):
    assert (daemon.scan(spam()).verdict, daemon.scan(ham()).verdict) == ("spam", "ham")


def assert_keeps_history(thresher, daemon):
    wanted = daemon.scan(ham()).id
    wait_until(lambda: wanted in thresher.run("history").stdout, "history")


@pytest.fixture
def small_disk(thresher, folder, running):
    disk = folder / "disk"
    disk.mkdir()
    mount("-t", "tmpfs", "-o", "size=8m", "tmpfs", disk)
    thresher.configure(database=str(disk / "thresher.db"))
    thresher.train_on_samples()
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk(thresher, small_disk):
    daemon = thresher.serve()
    with contextlib.suppress(OSError):
        (small_disk / "filler").write_bytes(bytes(8 << 20))
    assert "disk is full" in thresher.run("train", "--spam", "-", stdin=spam(200), code=74).stderr
    waiting = daemon.scan(ham(300)).id
    daemon.wait_for_log("disk is full")
    assert_judges_rightly(daemon)
    (small_disk / "filler").unlink()
    wait_until(lambda: waiting in thresher.run("history").stdout, "the history that had to wait")
    assert "Learnt 1 new" in thresher.run("train", "--spam", "-", stdin=spam(200)).stdout
    thresher.run("check")


def test_a_read_only_disk(thresher, small_disk):
    mount("-o", "remount,ro", small_disk)
    daemon = thresher.serve()
    assert daemon.scan(ham()).verdict != "spam"
    assert "ead-only" in thresher.run("train", "--spam", "-", stdin=spam(200), code=None).stderr
    mount("-o", "remount,rw", small_disk)
    wait_until(lambda: daemon.scan(spam()).verdict == "spam")
    assert_keeps_history(thresher, daemon)


def test_a_writer_that_holds_the_lock(trained):
    daemon = trained.serve()
    with contextlib.closing(sqlite3.connect(trained.database)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert_judges_rightly(daemon)
        assert trained.json("classify", "-", stdin=spam())["verdict"] == "spam"
        train = subprocess.Popen(trained.command("train", "--spam", trained.folder / "ham.mbox"))
        assert_judges_rightly(daemon)
    assert train.wait() == 0
    assert_keeps_history(trained, daemon)


DAMAGE = {
    "truncated": lambda data: data[: len(data) // 3],
    "overwritten at the start": lambda data: b"x" * 100 + data[100:],
    "overwritten in the middle": lambda data: data[:8192] + random.Random(1).randbytes(len(data) - 8192),
    "not a database": lambda data: b"Dear diary,\n" * 100,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_starting_on_a_damaged_file(trained, folder, damage):
    trained.run("backup", folder / "backup.db")
    damaged = DAMAGE[damage](trained.database.read_bytes())
    trained.database.write_bytes(damaged)
    daemon = trained.serve()
    assert daemon.scan(spam()).verdict is None
    daemon.wait_for_log(str(trained.database))
    for command in (["check"], ["train", "--ham", "-"], ["classify", "-"]):
        assert str(trained.database) in trained.run(*command, stdin=ham(), code=65).stderr
    assert trained.database.read_bytes() == damaged
    os.rename(folder / "backup.db", trained.database)
    wait_until(lambda: daemon.scan(spam()).verdict == "spam")
    assert_keeps_history(trained, daemon)


def test_a_file_that_is_removed_and_restored_under_a_running_daemon(trained, folder):
    trained.run("backup", folder / "backup.db")
    daemon = trained.serve()
    for ending in ("", "-wal", "-shm"):
        os.unlink(f"{trained.database}{ending}")
    daemon.wait_for_log("there is no database")
    assert_judges_rightly(daemon)
    trained.run("restore", folder / "backup.db")
    assert_keeps_history(trained, daemon)
    trained.run("train", "--spam", "-", stdin=unfamiliar())
    wait_until(lambda: daemon.scan(unfamiliar()).verdict == "spam")
