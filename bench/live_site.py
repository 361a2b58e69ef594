#!/usr/bin/python3
"""Simulates a site whose users are the filter's only teachers. Prints a row for each start and filter.

The corpus arrives from its 1,001st message on, 100 messages a day for up to 60 days. Marked mail goes to
Junk. Users then sort the day's mail by the habits below, and delete what they neither junk nor keep.

empty     The mailboxes are new.
inbox     The inboxes hold the good mail of the first 1,000 messages, already read.
junk      Junk also holds the spam of those.
careless  The start is that of `junk`, and six users misbehave. Three keep whatever reaches their inbox. One
          junks every mailing list. One archives their Junk on day 10. On day 20, one drags their inbox into
          Junk and then everything in Junk back. Only the other users' mail counts in the figures.
trial     The mailboxes are new. For 14 days Thresher is on trial beside a made-up filter, which marks
          nine tenths of the spam and a hundredth of the good mail. Only the week after the switch counts.
          bogofilter has no such start.

"Lost" is the good mail that was marked, and "caught" the percentage of spam. "First day" is the first on
which at least half of the spam was marked. It needs root, and takes up to two minutes for each of
Thresher's rows.
"""

import argparse
import random
import re
import tempfile
import time
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import Enum, auto
from pathlib import Path

from accuracy_trials import WARM_UP, Corpus
from black_box import INDEX_HELP, argument_parser, read_index, row, table_head
from contenders import enter_private_network
from site_filters import InformedBogofilter, SiteFilter, WatchingThresher
from site_mailboxes import ARCHIVE, INBOX, JUNK, Delivered, Letter, Mailboxes

STARTS = ("empty", "inbox", "junk", "careless", "trial")
FILTERS = ("thresher", "bogofilter")
DAY = 24 * 60 * 60
MESSAGES_A_DAY, DAYS, DAYS_KEPT, AGE_OF_OLD_MAIL, SETTLING_DAYS = 100, 60, 7, 20, 14

DAYS_AFTER_TRIAL = 7
MARKED_BY_OLD_FILTER = {"spam": 0.9, "ham": 0.01}

HOARDERS, JUNKS_LISTS, ARCHIVES_JUNK, DRAGS_INBOX = ("user0", "user1", "user2"), "user3", "user4", "user5"
CARELESS_USERS = (*HOARDERS, JUNKS_LISTS, ARCHIVES_JUNK, DRAGS_INBOX)
DAY_OF_ARCHIVING, DAY_OF_DRAGGING = 10, 20


@dataclass
class Habits:
    misses_junked: float = 0.5
    spam_kept: float = 0.05
    ham_kept: float = 0.9
    false_positives_rescued: float = 0.8


class Act(Enum):
    JUNK = auto()
    RESCUE = auto()
    KEEP = auto()
    DELETE = auto()
    IGNORE = auto()


def usual_act(letter: Letter, habits: Habits, roll: float) -> Act:
    """`roll` is a random number from 0 to 1."""
    if letter.label == "ham" and letter.marked:
        return Act.RESCUE if roll < habits.false_positives_rescued else Act.IGNORE
    if letter.label == "ham":
        return Act.KEEP if roll < habits.ham_kept else Act.DELETE
    if letter.marked:
        return Act.IGNORE
    if roll < habits.misses_junked:
        return Act.JUNK
    return Act.KEEP if roll < habits.misses_junked + habits.spam_kept else Act.DELETE


def careless_act(letter: Letter) -> Act | None:
    """What a careless user does in place of the usual, if anything."""
    if letter.marked:
        return None
    if letter.user == JUNKS_LISTS and re.search(rb"(?im)^list-", letter.original.read_bytes()):
        return Act.JUNK
    return Act.KEEP if letter.user in HOARDERS else None


class Site:
    def __init__(self, start: str, users: int, habits: Habits, seed: int, root: Path) -> None:
        self.start, self.habits, self.random = start, habits, random.Random(seed)
        self.users = [f"user{number}" for number in range(users)]
        self.mailboxes = Mailboxes(root, self.users)
        self.kept_until: defaultdict[int, list[tuple[str, Path]]] = defaultdict(list)

    def addressed(self, label: str, path: Path) -> Letter:
        """Good mail from one sender always goes to one user, and spam to anybody."""
        if label == "ham" and (sender := re.search(rb"(?im)^from:.*", path.read_bytes())):
            return Letter(label, path, self.users[zlib.crc32(sender[0]) % len(self.users)])
        return Letter(label, path, self.random.choice(self.users))

    def fill_folders(self, past: Corpus) -> Corpus:
        """Returns the mail that lies in the folders at the start."""
        labels = {"empty": (), "trial": (), "inbox": ("ham",)}.get(self.start, ("ham", "spam"))
        present = [(label, path) for label, path in past if label in labels]
        arrival = time.time() - AGE_OF_OLD_MAIL * DAY
        for label, path in present:
            folder = JUNK if label == "spam" else INBOX
            message = self.mailboxes.deliver(self.addressed(label, path), folder, arrival)
            self.mailboxes.file_as_read(message, folder)
        return present

    def sort_mail(self, messages: Sequence[Delivered], day: int) -> Corpus:
        """Returns the day's lessons, with those from mail that has now been kept long enough."""
        lessons = []
        for message in messages:
            act = usual_act(message.letter, self.habits, self.random.random())
            if self.start == "careless":
                act = careless_act(message.letter) or act
            if act is Act.DELETE:
                message.file.unlink()
            elif act is Act.KEEP:
                self.mailboxes.file_as_read(message, INBOX)
                self.kept_until[day + DAYS_KEPT].append(("ham", message.letter.original))
            elif act is not Act.IGNORE:
                lessons.append(self.move(message, JUNK if act is Act.JUNK else INBOX))
        return lessons + self.kept_until.pop(day, [])

    def move(self, message: Delivered, folder: str) -> tuple[str, Path]:
        """Returns the lesson of a move into or out of Junk."""
        self.mailboxes.file_as_read(message, folder)
        return "spam" if folder == JUNK else "ham", message.letter.original

    def have_accidents(self, subject: SiteFilter, date: int) -> None:
        def move_everything(user: str, source: str, target: str) -> None:
            subject.catch_up([self.move(each, target) for each in self.mailboxes.contents(user, source)])

        if date == DAY_OF_ARCHIVING:
            move_everything(ARCHIVES_JUNK, JUNK, ARCHIVE)
        if date == DAY_OF_DRAGGING:
            move_everything(DRAGS_INBOX, INBOX, JUNK)
            move_everything(DRAGS_INBOX, JUNK, INBOX)

    def live_day(self, subject: SiteFilter, day: int, arrivals: Corpus) -> list[Letter]:
        """Returns the letters that count in the figures."""
        letters = [self.addressed(label, path) for label, path in arrivals]
        subject.add_headers(letters)
        is_trial = self.start == "trial" and day < SETTLING_DAYS
        for letter in letters if is_trial else ():
            if self.random.random() < MARKED_BY_OLD_FILTER[letter.label]:
                letter.added_headers += b"X-Spam-Flag: YES\n"
        now = time.time() + day * DAY
        messages = [self.mailboxes.deliver(each, JUNK if each.marked else INBOX, now) for each in letters]
        subject.catch_up([])
        subject.catch_up(self.sort_mail(messages, day))
        if self.start != "careless":
            return [] if is_trial else letters
        self.have_accidents(subject, date=day + 1)
        return [letter for letter in letters if letter.user not in CARELESS_USERS]

    def live(self, subject: SiteFilter, mail: Corpus) -> list[list[Letter]]:
        subject.catch_up(self.fill_folders(mail[:WARM_UP]))
        days = []
        length = SETTLING_DAYS + DAYS_AFTER_TRIAL if self.start == "trial" else DAYS
        for day, first in enumerate(range(WARM_UP, len(mail), MESSAGES_A_DAY)[:length]):
            with subject.on_day(day):
                days.append(self.live_day(subject, day, mail[first:][:MESSAGES_A_DAY]))
        return days


def marks_of(label: str, days: Sequence[Sequence[Letter]]) -> list[bool]:
    return [letter.marked for day in days for letter in day if letter.label == label]


def caught(days: Sequence[Sequence[Letter]]) -> float:
    marks = marks_of("spam", days)
    return 100 * sum(marks) / len(marks) if marks else 0


def figures_of(days: Sequence[Sequence[Letter]]) -> list[object]:
    ham = marks_of("ham", days)
    good_days = [date for date, day in enumerate(days, 1) if caught([day]) >= 50]
    return [
        f"{sum(ham)} of {len(ham)}",
        f"{caught(days):.1f}",
        f"{caught(days[SETTLING_DAYS:]):.1f}",
        good_days[0] if good_days else "never",
    ]


def parse_options() -> argparse.Namespace:
    parser = argument_parser(__doc__)
    parser.add_argument("indexes", type=Path, nargs="+", metavar="index", help=INDEX_HELP)
    parser.add_argument("--starts", nargs="+", choices=STARTS, default=STARTS)
    parser.add_argument("--filters", nargs="+", choices=FILTERS, default=FILTERS)
    parser.add_argument("--seed", type=int, default=1, help="decides who gets a spam and what users do")
    parser.add_argument("--users", type=int, default=10, help="%(default)s by default")
    for habit in fields(Habits):
        option = "--" + habit.name.replace("_", "-")
        parser.add_argument(
            option, type=float, default=habit.default, metavar="SHARE", help="%(default)s by default"
        )
    options = parser.parse_args()
    options.habits = Habits(*(getattr(options, habit.name) for habit in fields(Habits)))
    if not all(0 <= share <= 1 for share in vars(options.habits).values()):
        parser.error("a share must lie between 0 and 1")
    if options.misses_junked + options.spam_kept > 1:
        parser.error(
            "--misses-junked and --spam-kept are shares of the missed spam, so their sum is 1 at most"
        )
    if options.users < 1:
        parser.error("a site needs a user")
    if "careless" in options.starts and options.users <= len(CARELESS_USERS):
        parser.error(f"the careless start needs more than {len(CARELESS_USERS)} users; choose other --starts")
    return options


def measure(options: argparse.Namespace, mail: Corpus, start: str, name: str) -> list[object]:
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(start, options.users, options.habits, options.seed, Path(scratch, "mail"))
        home = Path(scratch, name)
        if name == "thresher":
            trial_days = SETTLING_DAYS if start == "trial" else 0
            return figures_of(
                site.live(WatchingThresher(options.program, home, site.mailboxes, trial_days), mail)
            )
        return figures_of(site.live(InformedBogofilter(home), mail))


def main() -> None:
    options = parse_options()
    enter_private_network()
    late = f"Caught from day {SETTLING_DAYS + 1}"
    table_head("Corpus", "Start", "Filter", "Lost", "Caught", late, "First day")
    for index in (path.resolve() for path in options.indexes):
        mail = read_index(index)
        for start in options.starts:
            for name in options.filters:
                if (start, name) != ("trial", "bogofilter"):
                    row(index.parent.name, start, name, *measure(options, mail, start, name))


if __name__ == "__main__":
    main()
