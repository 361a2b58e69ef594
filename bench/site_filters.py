"""Thresher and bogofilter as the filter of the site that live_site.py simulates."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Protocol

import accuracy_trials
import contenders
from accuracy_trials import Corpus
from site_mailboxes import DOMAIN, Letter, Mailboxes

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/e2e"))
from milter_client import MilterClient  # noqa: E402

# The daemon does not tell when it has caught up with the folders, so it gets this many seconds.
TIME_TO_IMPORT, TIME_TO_START, TIME_TO_LOOK = 4, 0.5, 0.7


class SiteFilter(Protocol):
    def on_day(self, day: int) -> AbstractContextManager[None]:
        """Runs the filter for one day. The first is day 0."""

    def add_headers(self, letters: Sequence[Letter]) -> None:
        ...

    def catch_up(self, lessons: Corpus) -> None:
        """The folders have changed, and `lessons` is what the changes mean."""


def clock_ahead_by(days: int) -> list[str]:
    """Goes before a command. Only the time of day moves; timers and the times of files stay true."""
    libraries = sorted(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
    if not libraries:
        raise SystemExit("libfaketime is missing; `scripts/install-packages bench` installs it")
    variables = {
        "LD_PRELOAD": libraries[0],
        "FAKETIME": f"+{days}d",
        "DONT_FAKE_MONOTONIC": 1,
        "FAKETIME_FORCE_MONOTONIC_FIX": 0,
        "NO_FAKE_STAT": 1,
    }
    return ["env", *(f"{name}={value}" for name, value in variables.items())]


class WatchingThresher:
    """The real daemon, which learns only from what it sees in the Maildirs."""

    def __init__(self, program: Path, home: Path, mailboxes: Mailboxes, trial_days: int = 0) -> None:
        self.trial_days = trial_days
        self.program, self.home = program, home
        self.settings = {"feedback.maildirs": [mailboxes.pattern], "web.listen": "off"}

    @contextmanager
    def on_day(self, day: int) -> Iterator[None]:
        trial = {"milter.trial": day < self.trial_days}
        self.thresher = contenders.Thresher(self.program, self.home, **self.settings, **trial)
        with self.thresher.serving(wrapper=clock_ahead_by(day)):
            time.sleep(TIME_TO_START if day else TIME_TO_IMPORT)
            yield

    def add_headers(self, letters: Sequence[Letter]) -> None:
        for letter in letters:
            message = letter.original.read_bytes()
            with MilterClient(self.thresher.address, client=None) as milter:
                outcome = milter.send(message, recipients=(f"{letter.user}@{DOMAIN}",))
            letter.added_headers = outcome.marked.removesuffix(message)

    def catch_up(self, lessons: Corpus) -> None:
        time.sleep(TIME_TO_LOOK)


class InformedBogofilter:
    """It cannot watch folders, so it is handed every lesson, as a flawless script would do."""

    def __init__(self, home: Path) -> None:
        self.bogofilter = accuracy_trials.Bogofilter(home)
        self.has_lessons = False

    def on_day(self, day: int) -> AbstractContextManager[None]:
        return nullcontext()

    def add_headers(self, letters: Sequence[Letter]) -> None:
        if not self.has_lessons:
            return
        outcomes = self.bogofilter.judge([(letter.label, letter.original) for letter in letters])
        for letter, outcome in zip(letters, outcomes, strict=True):
            letter.added_headers = b"X-Spam-Flag: YES\n" if outcome.marked else b""

    def catch_up(self, lessons: Corpus) -> None:
        self.bogofilter.learn(lessons)
        self.has_lessons |= bool(lessons)
