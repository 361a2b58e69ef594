"""kill -9 at random moments: `check` passes each time, and each acknowledged lesson is there once."""
import itertools
import random
import subprocess
import time

import pytest

from sample_mail import ham, spam, write_mbox

KILLS_OF_EACH = 40
BATCH = 10


@pytest.fixture
def batches(folder):
    """Yields mboxes of messages that have not come before."""
    return (
        write_mbox(folder / f"batch{first}.mbox", map(ham, range(first, first + BATCH)))
        for first in itertools.count(1000, BATCH)
    )


def kill_at_random(thresher, next_arguments):
    """Yields whether each run was acknowledged, until enough have been killed before that."""
    chance, kills = random.Random(1), 0
    start = time.monotonic()
    thresher.run(*next_arguments())
    usual = time.monotonic() - start
    yield True
    while kills < KILLS_OF_EACH:
        with subprocess.Popen(thresher.command(*next_arguments()), stdout=subprocess.DEVNULL) as process:
            time.sleep(chance.uniform(0.2, 1.2) * usual)
            process.kill()
        assert process.returncode in (0, -9)
        kills += process.returncode != 0
        usual *= 0.9 if process.returncode == 0 else 1.03  # Keeps the kills near the end, where writes are.
        thresher.run("check")
        yield process.returncode == 0


def test_training(trained, batches):
    known = trained.json("status")["ham"]
    for acknowledged in kill_at_random(trained, lambda: ["train", "--ham", next(batches)]):
        before, known = known, trained.json("status")["ham"]
        assert known - before in ([BATCH] if acknowledged else [0, BATCH])


def test_training_in_bulk_and_alone(trained, folder):
    firsts = itertools.count(1000, 250)

    def next_arguments():
        first = next(firsts)
        return ["train", "--ham", write_mbox(folder / "bulk.mbox", map(ham, range(first, first + 250)))]

    known = trained.json("status")["ham"]
    for acknowledged in kill_at_random(trained, next_arguments):
        before, known = known, trained.json("status")["ham"]
        assert known - before in ([250] if acknowledged else [0, 250])
    assert trained.serve().scan(spam()).verdict == "spam"
    assert trained.database.with_name(trained.database.name + "-wal").exists()


def test_pruning(trained, batches, folder):
    wordy = (spam(number, body=" ".join(f"m{number}w{word}" for word in range(250))) for number in range(400))
    trained.run("train", "--spam", write_mbox(folder / "many.mbox", wordy))
    budget = 4096
    assert trained.json("status")["size_bytes"] > budget * 1024
    trained.run("backup", folder / "full.db")
    trained.configure(size_budget=f"{budget}KB")

    def over_budget_again():
        trained.run("restore", "--force", folder / "full.db")
        return ["train", "--ham", next(batches)]

    for acknowledged in kill_at_random(trained, over_budget_again):
        assert not acknowledged or trained.json("status")["size_bytes"] <= budget * 1024


def test_retraining(trained):
    for _ in kill_at_random(trained, lambda: ["retrain"]):
        status = trained.json("status")
        assert (status["spam"], status["ham"]) == (40, 40)


def test_backing_up(trained, folder):
    for _ in kill_at_random(trained, lambda: ["backup", "--force", folder / "copy.db"]):
        assert "40 spam and 40 ham" in trained.run("check", "--db", folder / "copy.db").stdout
