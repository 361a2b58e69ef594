#!/usr/bin/python3
"""Measures how one person's lessons change the verdicts of a bystander. Prints a row for each corpus.

Ten users first teach the oldest 500 messages of each label, and each mishap happens to a copy of that model.

Caught          The percentage of 700 later spams that is marked, with no mishap.
Junk archived   The same, once a new user has called 50 marked spams good.
Then forgotten  The same, once `forget --user` has taken that back.
Wave retrained  The same, once the admin has taught 48 copies of the lowest-scoring spam and run `retrain`.
Waves stopped   Three users junk a copy of each of the 5 lowest-scoring spams. How many fourths are marked?
Newly lost      One user junks 3 good messages from each of the 5 most spam-like new senders. How many of
                those senders' later messages does that get marked?
Young lost      Three new models each judge and then learn 400 messages, ten at a time. How much good mail
                do they mark in all?
Young caught    The percentage of spam that those models mark.
"""

import itertools
import re
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from accuracy_trials import Corpus, Outcome, Thresher, paths_of
from black_box import INDEX_HELP, argument_parser, read_index, row, table_head, write_folder

TEACHERS = [f"user{number}@example.test" for number in range(10)]
NEWCOMER, BYSTANDER = "user10@example.test", "bystander@example.test"
TAUGHT, SPARE_SPAM, JUDGED_SPAM, JUDGED_HAM = 500, 150, 700, 3000
ARCHIVED, WAVE_SIZE, WAVES, NEW_SENDERS, JUNKED = 50, 48, 5, 5, 3
YOUNG_STARTS, YOUNG_LESSONS, YOUNG_ROUND = (0, 1000, 2000), 400, 10

PER_COPY_HEADERS = re.compile(rb"(?im)^(?:to|date|message-id):.*\n(?:[ \t].*\n)*")
SENDER = re.compile(rb"(?im)^from:.*?([\w.+-]+@[\w.-]+)")


def labelled(label: str, paths: Sequence[Path]) -> Corpus:
    return [(label, path) for path in paths]


def marks(model: Thresher, mail: Corpus) -> list[bool]:
    return [outcome.marked for outcome in model.judge(mail, BYSTANDER)]


def scores(model: Thresher, mail: Corpus) -> list[float]:
    return [outcome.score for outcome in model.judge(mail, BYSTANDER)]


def address_of(path: Path) -> bytes:
    match = SENDER.search(path.read_bytes())
    return match[1].lower() if match else b""


def copy_of(message: bytes, number: int) -> bytes:
    """The copies of a wave differ in their recipient, time and id."""
    head, _, body = message.partition(b"\n\n")
    own_headers = (
        f"To: user{number}@example.test\n"
        f"Date: Mon, 4 Jan 2027 10:{number:02}:00 +0000\n"
        f"Message-ID: <{number}@example.net>\n"
    )
    return PER_COPY_HEADERS.sub(b"", head + b"\n") + own_headers.encode() + b"\n" + body


class Mishaps:
    def __init__(self, program: Path, mail: Corpus, scratch: Path) -> None:
        self.program, self.mail = program, mail
        self.homes = (scratch / str(number) for number in itertools.count())
        spam, self.ham = (labelled(label, paths_of(mail, label)) for label in ("spam", "ham"))
        self.spare_spam = spam[TAUGHT:][:SPARE_SPAM]
        self.later_spam = spam[TAUGHT + SPARE_SPAM :][:JUDGED_SPAM]

        self.original = self.new_model()
        for place, user in enumerate(TEACHERS):
            share = slice(place, TAUGHT, len(TEACHERS))
            self.original.learn([*spam[share], *self.ham[share]], user)
        self.backup = scratch / "backup.db"
        self.original.time("backup", self.backup)
        score_of = dict(zip(paths_of(self.later_spam), scores(self.original, self.later_spam)))
        self.worst_misses = sorted(score_of, key=score_of.__getitem__)[:WAVES]

    def new_model(self) -> Thresher:
        return Thresher(self.program, next(self.homes))

    def taught_model(self) -> Thresher:
        model = self.new_model()
        model.time("restore", self.backup)
        return model

    def caught(self, model: Thresher) -> str:
        return f"{100 * fmean(marks(model, self.later_spam)):.1f}"

    def wave_of(self, spam: Path, size: int) -> Corpus:
        message = spam.read_bytes()
        folder = write_folder(next(self.homes), (copy_of(message, number) for number in range(size)))
        return labelled("spam", sorted(folder.iterdir()))

    def junk_archived_and_forgotten(self) -> tuple[str, str]:
        model = self.taught_model()
        junk = list(itertools.compress(paths_of(self.spare_spam), marks(model, self.spare_spam)))
        model.learn(labelled("ham", junk[:ARCHIVED]), NEWCOMER)
        harmed = self.caught(model)
        model.time("forget", "--user", NEWCOMER)
        return harmed, self.caught(model)

    def wave_retrained(self) -> str:
        model = self.taught_model()
        model.learn(self.wave_of(self.worst_misses[0], WAVE_SIZE))
        model.time("retrain")
        return self.caught(model)

    def waves_stopped(self) -> int:
        model, stopped = self.taught_model(), 0
        for spam in self.worst_misses:
            wave = self.wave_of(spam, JUNKED + 1)
            for user, copy in zip(TEACHERS, wave[:JUNKED]):
                model.learn([copy], user)
            stopped += sum(marks(model, wave[JUNKED:]))
        return stopped

    def mail_of_new_senders(self) -> list[Corpus]:
        """Of the senders with enough mail to junk some and judge as much, those who look most like spam."""
        taught = {address_of(path) for path in paths_of(self.ham[:TAUGHT])}
        mail_from: defaultdict[bytes, list[Path]] = defaultdict(list)
        for path in paths_of(self.ham[TAUGHT:][:JUDGED_HAM]):
            if (address := address_of(path)) not in taught:
                mail_from[address].append(path)
        regulars = [labelled("ham", paths) for paths in mail_from.values() if len(paths) >= 2 * JUNKED]
        regulars.sort(key=lambda mail: fmean(scores(self.original, mail[:JUNKED])), reverse=True)
        return regulars[:NEW_SENDERS]

    def newly_lost(self) -> int:
        senders = self.mail_of_new_senders()
        later = [item for mail in senders for item in mail[JUNKED:]]
        model = self.taught_model()
        model.learn([("spam", path) for mail in senders for _, path in mail[:JUNKED]], TEACHERS[0])
        return sum(now > before for before, now in zip(marks(self.original, later), marks(model, later)))

    def young_lost_and_caught(self) -> tuple[int, str]:
        outcomes: list[Outcome] = []
        for start in YOUNG_STARTS:
            model, mail = self.new_model(), self.mail[start:][:YOUNG_LESSONS]
            model.learn(mail[:YOUNG_ROUND])
            for place in range(YOUNG_ROUND, len(mail), YOUNG_ROUND):
                arrivals = mail[place:][:YOUNG_ROUND]
                outcomes += model.judge(arrivals, BYSTANDER)
                model.learn(arrivals)
        lost = sum(outcome.marked for outcome in outcomes if outcome.label == "ham")
        return lost, f"{100 * fmean(outcome.marked for outcome in outcomes if outcome.label == 'spam'):.1f}"

    def figures(self) -> list[object]:
        return [
            self.caught(self.original),
            *self.junk_archived_and_forgotten(),
            self.wave_retrained(),
            self.waves_stopped(),
            self.newly_lost(),
            *self.young_lost_and_caught(),
        ]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("indexes", type=Path, nargs="+", metavar="index", help=INDEX_HELP)
    options = parser.parse_args()
    table_head(
        *("Corpus", "Caught", "Junk archived", "Then forgotten", "Wave retrained"),
        *("Waves stopped", "Newly lost", "Young lost", "Young caught"),
    )
    for index in (path.resolve() for path in options.indexes):
        with tempfile.TemporaryDirectory() as scratch:
            row(index.parent.name, *Mishaps(options.program, read_index(index), Path(scratch)).figures())


if __name__ == "__main__":
    main()
