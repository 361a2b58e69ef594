#!/usr/bin/python3
"""Prints the rows of the accuracy tables in bench/README.md, for one corpus."""

import email
import itertools
import math
import random
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import accuracy_trials as trials
from accuracy_trials import Corpus, Filter, figures_of, mean_of, paths_of
from black_box import INDEX_HELP, argument_parser, percent, read_index, row, write_folder


def plain_text_of(path: Path) -> str:
    parts = email.message_from_bytes(path.read_bytes()).walk()
    payloads = (part.get_payload(decode=True) for part in parts if part.get_content_type() == "text/plain")
    return "".join(payload.decode("latin-1") for payload in payloads if isinstance(payload, bytes))


def subject_and_body(message: bytes) -> bytes:
    head, _, body = message.partition(b"\n\n")
    subject = re.search(rb"(?im)^subject:.*", head)
    return (subject[0] if subject else b"Subject:") + b"\n\n" + body


def padded(message: bytes, padding: list[str], place: str) -> bytes:
    """Puts the words in a part of their own, which works whatever the message's type and encoding."""
    head, _, body = message.partition(b"\n\n")
    about_body = re.compile(rb"(?im)^content-.*\n(?:[ \t].*\n)*")
    own = b"".join(about_body.findall(head + b"\n")) + b"\n" + body
    words = " ".join(padding)
    extra = f"\n{words}"
    if place == "hidden":
        extra = f"Content-Type: text/html\n\n<div style='display:none'>{words}</div>"
    parts = [extra.encode(), own] if place == "before" else [own, extra.encode()]
    return (
        about_body.sub(b"", head + b"\n")
        + b"Content-Type: multipart/mixed; boundary=pad\n\n--pad\n"
        + b"\n--pad\n".join(parts)
        + b"\n--pad--\n"
    )


class Experiments:
    def __init__(self, program: Path, mail: Corpus, scratch: Path, keys: int) -> None:
        self.program, self.mail, self.keys = program, mail, keys
        self.homes = (scratch / str(number) for number in itertools.count())
        self.random = random.Random(1)

    def thresher(self, **settings: object) -> trials.Thresher:
        return trials.Thresher(self.program, next(self.homes), **settings)

    def bogofilter(self) -> trials.Bogofilter:
        return trials.Bogofilter(next(self.homes))

    def rewritten(self, mail: Corpus, change: Callable[[bytes], bytes]) -> Corpus:
        folder = write_folder(next(self.homes), (change(path.read_bytes()) for _, path in mail))
        return [(label, path) for (label, _), path in zip(mail, sorted(folder.iterdir()))]

    def table(self) -> None:
        """Each scenario, once for each of several hash keys."""
        for scenario in (trials.stream, trials.bulk, trials.cold):
            for _ in range(self.keys):
                row(scenario.__name__, "Thresher", scenario(self.thresher, self.mail))
            bayes = scenario(lambda: self.thresher(classifier="bayes"), self.mail)
            row(scenario.__name__, "Bayes alone", bayes)
            row(scenario.__name__, "bogofilter", scenario(self.bogofilter, self.mail))

    def variants(self) -> None:
        spam = len(paths_of(self.mail, "spam"))
        ham_kept = spam * 30 / 70 / (len(self.mail) - spam)
        variants = {
            "subject and body only": self.rewritten(self.mail, subject_and_body),
            "newest Received removed": self.rewritten(
                self.mail, lambda message: re.sub(rb"(?im)^received:.*\n([ \t].*\n)*", b"", message, count=1)
            ),
            "70% spam": [item for item in self.mail if item[0] == "spam" or self.random.random() < ham_kept],
        }
        for name, mail in variants.items():
            row(name, "Thresher", trials.stream(self.thresher, mail))
            row(name, "bogofilter", trials.stream(self.bogofilter, mail))

    def calibration(self) -> None:
        outcomes = trials.stream_outcomes(self.thresher(), self.mail)
        for low, high in itertools.pairwise([0, 0.001, 0.01, 0.1, 0.5, 0.9, 150 / 151, 1]):
            chances = [(1 / (1 + math.exp(-outcome.score)), outcome.label == "spam") for outcome in outcomes]
            band = [(chance, is_spam) for chance, is_spam in chances if low < chance <= high]
            said = fmean(chance for chance, _ in band) if band else math.nan
            row(f"{low:.1%} to {high:.1%}", f"{said:.2%}", percent(is_spam for _, is_spam in band))

    def padding(self) -> None:
        """The words come from the site's own good mail, which a spammer can only guess at."""
        past, future = self.mail[: len(self.mail) // 2], self.mail[len(self.mail) // 2 :]
        prose = re.findall(r"\b[a-z]+\b[,.]?", " ".join(map(plain_text_of, paths_of(past, "ham"))))
        sources: dict[str, Callable[[], list[str]]] = {
            "random words": lambda: self.random.choices(prose, k=500),
            "running text": lambda: prose[(start := self.random.randrange(len(prose) - 500)) : start + 500],
        }
        spam = [item for item in future if item[0] == "spam"]
        attacks: dict[str, Corpus] = {"none": spam}
        for (name, words), place in itertools.product(sources.items(), ("before", "after", "hidden")):
            attacks[f"{name}, {place}"] = self.rewritten(spam, lambda raw: padded(raw, words(), place))
        subjects: list[Filter] = [self.thresher(), self.bogofilter()]
        for subject in subjects:
            subject.learn(past)
        for name, mail in attacks.items():
            row(name, *(percent(outcome.marked for outcome in subject.judge(mail)) for subject in subjects))

    def budget(self) -> None:
        """The mean over several hash keys."""
        wholes = [self.thresher() for _ in range(self.keys)]
        figures = mean_of([figures_of(trials.stream_outcomes(whole, self.mail)) for whole in wholes])
        size = (wholes[0].home / "model.db").stat().st_size
        row(f"{size / 1e6:.1f} MB, unpruned", figures)
        pruned = [self.thresher(size_budget=f"{size // 4 // 1024}KB") for _ in range(self.keys)]
        figures = mean_of([figures_of(trials.stream_outcomes(subject, self.mail)) for subject in pruned])
        row(f"{size / 4e6:.1f} MB", figures)


def main() -> None:
    names = ["table", "variants", "calibration", "padding", "budget"]
    parser = argument_parser(__doc__)
    parser.add_argument("index", type=Path, help=INDEX_HELP)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--keys", type=int, default=3, help="how many databases, each with its own hash key")
    options = parser.parse_args()
    for name in options.only:
        print(f"\n{name}")
        with tempfile.TemporaryDirectory() as scratch:
            experiments = Experiments(options.program, read_index(options.index), Path(scratch), options.keys)
            getattr(experiments, name)()


if __name__ == "__main__":
    main()
