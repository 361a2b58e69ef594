"""Mishaps on the host cost no lesson, and filtering comes back by itself."""
import configparser
import contextlib
import os
import resource
import signal
import socket
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest

from isolation import SERVERS, SOURCE
from postgres import PROGRAMS, Postgres
from program import BAD_CONFIG, BAD_DATA, IO_ERROR
from sample_mail import ham, spam, unfamiliar, write_mbox
from waiting import PATIENCE, wait_until


def change(database, *statements):
    with contextlib.closing(sqlite3.connect(database, isolation_level=None)) as connection:
        for statement in statements:
            connection.execute(statement)


@pytest.mark.parametrize(
    "damage",
    [
        ["UPDATE model_summary SET spam = 1"],
        ["UPDATE calibrations SET spam_scores = x'00'"],
        ["UPDATE model SET hash_key = 7"],
        ["DELETE FROM model"],
        ["UPDATE model SET checksum = 1", "UPDATE category_model SET bucket_bits = 99"],
    ],
)
def test_retrain_mends_a_damaged_head(trained, damage):
    trained.run("retrain")
    before = trained.json("classify", "-", stdin=spam())["score"]
    change(trained.database, *damage)
    assert "thresher retrain" in trained.run("classify", "-", stdin=spam(), code=BAD_DATA).stderr
    trained.run("retrain")
    trained.run("check")
    assert trained.json("classify", "-", stdin=spam())["score"] == before


@pytest.mark.parametrize(
    "damage",
    ["UPDATE user_texts SET sample = x'01000000'", "DELETE FROM user_senders", "DELETE FROM junked_senders"],
)
def test_retrain_mends_the_records_of_users_and_senders(trained, damage):
    trained.run("train", "--user", "pat", "--spam", "-", stdin=spam(500))
    change(trained.database, damage)
    assert "users and senders" in trained.run("check", code=BAD_DATA).stderr
    trained.run("retrain")
    trained.run("check")


def test_retrain_does_not_guess_a_lost_key(trained):
    change(trained.database, "UPDATE model SET hash_key = 7", "UPDATE category_model SET hash_key = 8")
    advice = trained.run("retrain", code=BAD_DATA).stderr
    assert "restore" in advice and "retrain" not in advice


def test_retrain_works_on_a_file_from_backup(trained, folder):
    trained.run("backup", folder / "copy.db")
    assert "40 spam and 40 ham" in trained.run("retrain", "--db", folder / "copy.db").stdout


@pytest.mark.parametrize("killed", [False, True])
def test_a_file_that_is_moved_into_place_does_not_get_the_old_log(trained, folder, killed):
    other = folder / "other.db"
    trained.run("backup", other)
    trained.run("train", "--db", other, "--spam", "-", stdin=unfamiliar())
    daemon = trained.serve()
    trained.run("train", "--ham", write_mbox(folder / "more.mbox", map(ham, range(200, 230))))
    assert os.path.getsize(f"{trained.database}-wal") > 0
    if killed:
        daemon.stop(signal.SIGKILL)
    other.rename(trained.database)
    assert "41 spam and 40 ham" in trained.run("check").stdout
    daemon = trained.serve() if killed else daemon
    wait_until(lambda: daemon.scan(unfamiliar()).verdict == "spam")
    wanted = daemon.scan(ham()).id
    wait_until(lambda: wanted in trained.run("history").stdout, "history")
    assert daemon.stop() == 0
    assert "41 spam and 40 ham" in trained.run("check").stdout


def test_a_file_that_is_moved_away_keeps_its_newest_lessons(trained, folder):
    daemon = trained.serve()
    trained.run("train", "--spam", "-", stdin=unfamiliar())
    trained.database.rename(folder / "old.db")
    assert daemon.stop() == 0
    assert "41 spam and 40 ham" in trained.run("check", "--db", folder / "old.db").stdout


def test_a_log_that_is_copied_along_with_its_file_still_counts(trained, folder):
    daemon = trained.serve()
    trained.run("train", "--spam", "-", stdin=unfamiliar())
    daemon.stop(signal.SIGKILL)
    (folder / "copy").mkdir()
    for ending in ("", "-wal", "-shm", ".lock"):
        (folder / f"copy/thresher.db{ending}").write_bytes(Path(f"{trained.database}{ending}").read_bytes())
    assert "41 spam and 40 ham" in trained.run("check", "--db", folder / "copy/thresher.db").stdout


def test_history_follows_a_clock_that_is_put_right(trained, folder):
    [library] = SERVERS.glob("usr/lib/*/faketime/libfaketimeMT.so.1")
    offset = folder / "offset"
    offset.write_text("+400d")
    clock = {"FAKETIME_TIMESTAMP_FILE": offset, "FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    daemon = trained.serve(env=os.environ | clock | {"LD_PRELOAD": library})

    def days_ahead():
        return round(((int(daemon.scan(ham()).id, 16) >> 11) / 1e6 - time.time()) / 86400)

    assert days_ahead() == 400
    (folder / "right").write_text("+0")
    (folder / "right").rename(offset)
    assert days_ahead() == 0


def test_a_failed_backup_leaves_nothing(thresher, folder):
    """The database is larger than SQLite's cache, so that the copy fails before its commit."""
    wordy = (spam(number, body=" ".join(f"m{number}w{word}" for word in range(250))) for number in range(300))
    thresher.run("train", "--spam", write_mbox(folder / "many.mbox", wordy))
    (folder / "copies").mkdir()
    thresher.run(
        "backup",
        folder / "copies/copy.db",
        code=IO_ERROR,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
    )
    assert not os.listdir(folder / "copies")


def test_a_daemon_that_cannot_start_is_tried_for_ever_and_holds_up_no_mail(thresher, folder):
    unit = configparser.ConfigParser(strict=False, interpolation=None)
    unit.read(SOURCE / "systemd/thresher.service")
    assert unit["Unit"]["StartLimitIntervalSec"] == "0" and "RestartPreventExitStatus" not in unit["Service"]
    thresher.configure(milter={"x_spma": True})
    path = str(folder / "milter.sock")
    with socket.create_server(path, family=socket.AF_UNIX) as listener, socket.socket(socket.AF_UNIX) as mail:
        mail.connect(path)
        mail.settimeout(PATIENCE)
        activate = ["bash", "-c", f'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3<&{listener.fileno()}', "bash"]
        start = subprocess.run([*activate, *thresher.command("serve")], pass_fds=[listener.fileno()])
        assert start.returncode == BAD_CONFIG
        assert mail.recv(1) == b""


def test_an_existing_latin1_database_keeps_history_in_any_script(thresher, running):
    server = running(Postgres())
    thresher.configure(database=server.url, state_folder=thresher.folder)
    thresher.train_on_samples()
    latin = server.url.removesuffix("postgres") + "latin"
    create = "CREATE DATABASE latin ENCODING LATIN1 LOCALE 'C' TEMPLATE template0"
    subprocess.run([PROGRAMS / "psql", "--command", create, server.url], check=True)
    dump = subprocess.check_output([PROGRAMS / "pg_dump", server.url])
    subprocess.run([PROGRAMS / "psql", "--quiet", latin], input=dump, check=True)
    thresher.configure(database=latin)
    thresher.serve().scan("Subject: Счёт für 東京\n\nHello\n".encode())
    wait_until(lambda: "Счёт für 東京" in thresher.run("history", "счёт").stdout, "history")
