"""What the tests of feedback share: a Maildir on disk, and a view of what has been learnt."""
import contextlib
import itertools
import os
import sqlite3
import time

from waiting import wait_until


def source_status(thresher, index=0):
    return thresher.json("status")["daemon"]["feedback"]["sources"][index]


def lessons(thresher):
    """(spam, ham)"""
    status = thresher.json("status")
    return status["spam"], status["ham"]


def teachers(thresher):
    """Whose each lesson is, oldest first."""
    with contextlib.closing(sqlite3.connect(thresher.database)) as database:
        return [owner for (owner,) in database.execute("SELECT owner FROM lessons ORDER BY number")]


def wait_for_lessons(thresher, spam, ham):
    try:
        wait_until(lambda: lessons(thresher) == (spam, ham))
    except AssertionError:
        assert lessons(thresher) == (spam, ham), source_status(thresher)


def wait_for_problem(thresher, text):
    def matching():
        return [problem for problem in source_status(thresher)["problems"] if text in problem["cause"]]

    return wait_until(matching, f"the problem {text!r}")[0]


class Maildir:
    """Does on disk what Dovecot does. A folder is named by its directory, and "" is the inbox."""

    names = itertools.count()

    def __init__(self, path):
        self.path = path
        self.create("")

    def create(self, folder):
        for part in ("tmp", "new", "cur"):
            (self.path / folder / part).mkdir(parents=True, exist_ok=True)
        return self.path / folder

    def add(self, folder, message, flags=None, days_old=0):
        name = f"{next(self.names)}.host"
        draft = self.create(folder) / "tmp" / name
        draft.write_bytes(message)
        os.utime(draft, (time.time() - days_old * 86400,) * 2)
        return draft.rename(
            self.path / folder / (f"new/{name}" if flags is None else f"cur/{name}:2,{flags}")
        )

    def copy(self, file, folder):
        draft = self.create(folder) / "tmp" / file.name
        os.link(file, draft)
        return draft.rename(self.path / folder / file.parent.name / file.name)

    def move(self, file, folder):
        moved = self.copy(file, folder)
        file.unlink()
        return moved

    @staticmethod
    def set_flags(file, flags):
        return file.rename(file.parent.parent / "cur" / f"{file.name.split(':')[0]}:2,{flags}")
