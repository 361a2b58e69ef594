"""The command line, as an admin uses it."""
import os
import pty
import pwd
import re
import shutil
import subprocess

import pytest

from program import BAD_CONFIG, BAD_DATA, CANNOT_CREATE, IO_ERROR, NO_INPUT, USAGE
from sample_mail import ham, spam, unfamiliar, write_mbox
from waiting import wait_until


def lessons(thresher):
    status = thresher.json("status")
    return status["spam"], status["ham"]


def test_every_command_has_help_with_an_example(thresher):
    commands = re.findall(r"^  (\w+)  ", thresher.run("--help").stdout, re.M)
    assert {"serve", "train", "forget", "classify", "tokens", "status", "config"} <= set(commands)
    for command in commands:
        assert re.search(rf"Examples:\n  thresher {command}\b", thresher.run(command, "--help").stdout)


@pytest.mark.parametrize(
    "arguments, code, words",
    [
        (["trian"], USAGE, "did you mean train?"),
        (["train"], USAGE, "say what to learn"),
        (["train", "--spam"], USAGE, "say what to learn"),
        (["train", "--spam", "--ham", "--id", "1"], USAGE, "--id goes with one of"),
        (["train", "--spam", "-", "--ham", "/nonexistent"], NO_INPUT, "/nonexistent: No such file"),
        (["classify", "-"], NO_INPUT, "`thresher train` creates one"),
        (["history", "--limit", "many"], USAGE, "--limit: expected a whole number"),
        (["forget"], USAGE, "say what to forget"),
    ],
)
def test_a_mistake_is_named_and_creates_nothing(thresher, arguments, code, words):
    assert words in thresher.run(*arguments, code=code, stdin=spam()).stderr
    assert not thresher.database.exists()


def test_config_check_names_file_line_and_key(thresher):
    assert "is valid" in thresher.run("config", "check").stdout
    thresher.config_file.write_text("# Stricter\nthresholds:\n  badd: 3\n")
    assert (
        f"{thresher.config_file}:3: thresholds.badd: unknown key; did you mean thresholds.bad?"
        in thresher.run("config", "check", code=BAD_CONFIG).stderr
    )


def test_classify_prints_a_line_a_message_in_order(trained, folder):
    mbox = write_mbox(folder / "new.mbox", [(spam, ham)[n % 2](100 + n) for n in range(80)])
    rows = trained.json_lines("classify", mbox)
    assert [row["path"] for row in rows] == [f"{mbox}:{n + 1}" for n in range(80)]
    assert [row["verdict"] for row in rows] == ["spam", "ham"] * 40
    assert all((row["probability"] > 0.5) == (row["score"] > 0) for row in rows)


def test_one_sided_training_is_still_learning(thresher, folder):
    thresher.run("train", "--spam", write_mbox(folder / "spam.mbox", map(spam, range(200))))
    row = thresher.json("classify", "-", stdin=spam(1))
    assert row["verdict"] == "unsure" and "ham" in row["still_learning"]
    assert "still learning" in thresher.run("status").stdout


def test_learning_again_relabelling_and_forgetting(trained):
    assert (
        "0 new messages; 0 relabelled, 1 already" in trained.run("train", "--ham", "-", stdin=ham(1)).stdout
    )
    trained.run("train", "--spam", "-", stdin=ham(1))
    assert lessons(trained) == (41, 39)
    assert "Forgot 1 lesson." in trained.run("forget", "-", stdin=ham(1)).stdout
    assert lessons(trained) == (40, 39)
    trained.run("check")


def test_forgetting_a_user_leaves_the_others(trained):
    for number, user in enumerate(("Pat+news@Example.test", "sam@example.test")):
        trained.run("train", "--user", user, "--spam", "-", stdin=spam(100 + number))
    assert "Forgot 0" in trained.run("forget", "--user", "pat@example.test", "--since", "2070-01-01").stdout
    assert "Forgot 1" in trained.run("forget", "--user", "pat@example.test", "--since", "1h").stdout
    assert lessons(trained) == (41, 40)


def test_a_file_that_is_not_mail_is_named_counted_and_not_learnt(thresher, folder):
    (folder / "mail").mkdir()
    (folder / "mail/letter").write_bytes(ham())
    (folder / "mail/sealed\x1b[2J").write_bytes(bytes(range(256)) * 4)
    errors = thresher.run("train", "--ham", folder / "mail").stderr
    assert "sealed\\x1b[2J" in errors and "skipped 1 file" in errors
    assert lessons(thresher) == (0, 1)
    thresher.run("train", "--ham", folder / "mail/sealed\x1b[2J", code=BAD_DATA)


def test_explain_and_tokens_name_the_features(trained):
    features = trained.run("tokens", "-", stdin=spam()).stdout.splitlines()
    reasons = trained.json("explain", "--top", "5", "-", stdin=spam())["reasons"]
    assert len(reasons) == 5 and reasons[0]["weight"] > 0
    assert {reason["feature"] for reason in reasons} <= set(features)
    assert "judged to be spam, mainly because of its text" in trained.run("explain", "-", stdin=spam()).stdout


def test_a_scanned_message_is_found_explained_and_corrected_by_id(trained):
    daemon = trained.serve()
    message = unfamiliar({"Subject": "minutes \x1b[31m"})
    outcome = daemon.scan(message, queue_id="4Xk9")
    listing = wait_until(lambda: trained.run("history", "MINUTES").stdout)
    assert outcome.id in listing and "\x1b" not in listing
    assert "  Text: " in trained.run("explain", "--id", "4Xk9").stdout
    trained.run("train", "--spam", "--id", "4Xk9")
    assert "1 already known" in trained.run("train", "--spam", "--id", outcome.id).stdout
    wait_until(lambda: daemon.scan(message).verdict == "spam")
    assert trained.json("status")["last_30_days"]["misses"] == 1
    trained.run("train", "--spam", "--id", outcome.id, "--user", "pat@example.test")
    trained.run("forget", "--user", "pat@example.test")
    assert "learnt as spam" in trained.run("history", outcome.id).stdout
    trained.run("forget", "--id", outcome.id)
    assert "learnt as" not in trained.run("history", outcome.id).stdout
    assert trained.json("status")["last_30_days"]["misses"] == 0


def test_turning_history_off_leaves_no_subject_in_the_files(trained):
    def is_stored():
        files = (trained.database, trained.folder / "thresher.db-wal")
        return any(b"Confidential Merger Plan" in file.read_bytes() for file in files)

    trained.serve().scan(unfamiliar({"Subject": "Confidential Merger Plan"}))
    wait_until(lambda: trained.run("history").stdout)
    assert is_stored()
    trained.configure(history={"keep": "off"})
    trained.run("reload")
    wait_until(lambda: not is_stored(), "the subject to go")


def test_what_root_creates_belongs_to_the_folders_owner(thresher, folder):
    (folder / "state").mkdir()
    shutil.chown(folder / "state", "thresher", "thresher")
    thresher.configure(database=str(folder / "state/models/thresher.db"))
    thresher.train_on_samples()
    thresher.run("retrain")
    thresher.serve()
    made = [path for path in (folder / "state").rglob("*") if not path.is_socket()]
    assert len(made) >= 5
    assert {path.lstat().st_uid for path in made} == {pwd.getpwnam("thresher").pw_uid}
    assert all(path.stat().st_mode & 0o077 == 0 for path in made if path.is_file())


def test_backup_restore_export_and_import_keep_the_scores(trained, folder):
    def score(*options):
        return trained.json("classify", *options, "-", stdin=ham())["score"]

    daemon, before = trained.serve(), score()
    trained.run("backup", folder / "copy.db")
    trained.run("import", "--db", folder / "imported.db", "-", stdin=trained.run("export").stdout.encode())
    assert score("--db", folder / "copy.db") == score("--db", folder / "imported.db") == before
    trained.run("train", "--spam", "-", stdin=unfamiliar())
    wait_until(lambda: daemon.scan(unfamiliar()).verdict == "spam")
    trained.run("restore", folder / "copy.db", code=CANNOT_CREATE)
    trained.run("restore", "--force", folder / "copy.db")
    wait_until(lambda: daemon.scan(unfamiliar()).verdict != "spam")
    assert score() == before


def test_output_that_cannot_be_written_is_an_error(trained):
    with open("/dev/full", "w") as full:
        for command in ("status", "export"):
            assert subprocess.run(trained.command(command), stdout=full).returncode == IO_ERROR


def test_long_work_shows_a_progress_bar_at_a_terminal(thresher):
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    with subprocess.Popen(
        thresher.command("train", "--ham", "-"), stdin=subprocess.PIPE, stderr=terminal
    ) as train:

        def bar_shows():
            train.stdin.write((b"From a@example.test Mon Jan  5 09:00:00 2026\n" + ham() + b"\n") * 40)
            train.stdin.flush()
            try:
                return b"Learning [" in os.read(screen, 4096)
            except BlockingIOError:
                return False

        wait_until(bar_shows)
    assert train.returncode == 0
