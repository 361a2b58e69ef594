"""Gives an installation a past, and makes the mistakes that stop it marking spam."""
import contextlib
import sqlite3
import time
from datetime import timedelta
from email.utils import format_datetime

from program import SAMPLES_OF_EACH
from sample_mail import FIRST_DATE, ham, spam, unfamiliar, write_mbox

HOUR, DAY = 3600, 86400
HAM, UNSURE, SPAM = range(3)
UNLABELLED, CALLED_SPAM = -1, 1
HOSTILE_NAME = "o'b\"$(false)\\<img src=x>\x1b[2j@example.test"
HOSTILE_NAME_AS_SHOWN = HOSTILE_NAME.replace("\x1b", "\\x1b")


@contextlib.contextmanager
def database_of(thresher):
    """Only while no daemon runs."""
    with contextlib.closing(sqlite3.connect(thresher.database)) as database, database:
        yield database


def age_lessons(thresher, days):
    with database_of(thresher) as database:
        database.execute("UPDATE lessons SET time = time - ?", [days * DAY])


def add_traffic(thresher, days_ago, good=200, caught=0, missed=0):
    """Tallies this much mail on each of those days."""
    this_hour = int(time.time()) // HOUR * HOUR
    kinds = [(HAM, UNLABELLED, good), (SPAM, UNLABELLED, caught), (UNSURE, CALLED_SPAM, missed)]
    with database_of(thresher) as database:
        database.executemany(
            "INSERT INTO tallies VALUES (?, ?, 0, ?, ?)",
            [(this_hour - day * DAY, *kind) for day in days_ago for kind in kinds],
        )


def establish(trained):
    """The site was trained a month ago, and has marked spam since."""
    age_lessons(trained, 30)
    add_traffic(trained, range(1, 30), caught=90, missed=5)


def teach(thresher, label, messages, user=None):
    mbox = write_mbox(thresher.folder / "taught.mbox", messages)
    return thresher.run("train", f"--{label}", mbox, *([f"--user={user}"] if user else []))


def junk(number):
    """New spam with the date and reference of a learnt sample, so that no model can tell the two apart."""
    learnt = number % SAMPLES_OF_EACH
    message = spam(number, headers={"Date": format_datetime(FIRST_DATE + timedelta(minutes=learnt))})
    return message.replace(b"Reference %d" % number, b"Reference %d" % learnt)


def train_junk_as_ham(thresher):
    teach(thresher, "ham", map(junk, range(1000, 1200)))


def marked(thresher):
    """How many of 20 new spams it marks."""
    mbox = write_mbox(thresher.folder / "unseen.mbox", map(spam, range(500, 520)))
    return sum(line["verdict"] == "spam" for line in thresher.json_lines("classify", mbox))


def scores(thresher):
    return [thresher.json("classify", "-", stdin=each)["score"] for each in (spam(), ham(), unfamiliar())]
