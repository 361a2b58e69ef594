"""The filters, scenarios and measures that accuracy.py puts together."""

import math
import subprocess
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Protocol

import contenders
from black_box import run_json

ROUND = 100  # Messages judged between lessons.
WARM_UP = 1000  # Messages that are only learnt.
LABELS = ("spam", "ham")

Corpus = Sequence[tuple[str, Path]]


class Outcome(NamedTuple):
    label: str
    score: float
    marked: bool


class Filter(Protocol):
    def learn(self, mail: Corpus) -> None:
        ...

    def judge(self, mail: Corpus) -> list[Outcome]:
        ...


def paths_of(mail: Corpus, wanted: str | None = None) -> list[Path]:
    return [path for label, path in mail if wanted in (None, label)]


class Thresher(contenders.Thresher):
    def learn(self, mail: Corpus, user: str = "") -> None:
        sources: list[object] = []
        for label in LABELS:
            if paths := paths_of(mail, label):
                sources += [f"--{label}", *paths]
        if sources:
            self.time("train", *(["--user", user] if user else []), *sources)

    def judge(self, mail: Corpus, user: str = "") -> list[Outcome]:
        if not mail:
            return []
        rows = run_json(*self.command("classify", *(["--user", user] if user else []), *paths_of(mail)))
        return [
            Outcome(label, row["score"], row["verdict"] == "spam")
            for (label, _), row in zip(mail, rows, strict=True)
        ]


class Bogofilter(contenders.Bogofilter):
    def learn(self, mail: Corpus) -> None:
        for label in LABELS:
            if paths := paths_of(mail, label):
                self.train(label, paths)

    def judge(self, mail: Corpus) -> list[Outcome]:
        # Its exit code is the last verdict.
        command = [*self.command, "-TT"]
        done = subprocess.run(command, input=contenders.as_lines(paths_of(mail)), capture_output=True)
        scores = dict(line.split() for line in done.stdout.decode().splitlines())
        default_cutoff = 0.99
        return [
            Outcome(label, score := float(scores[str(path)]), score >= default_cutoff) for label, path in mail
        ]


@dataclass
class Figures:
    roca: float
    missed: float
    lost: float
    caught: float

    def __str__(self) -> str:
        return f"{self.roca:.4f} | {self.missed:.1f} | {self.lost:.3g} | {self.caught:.1f}"


def figures_of(outcomes: Sequence[Outcome]) -> Figures:
    ham = [outcome for outcome in outcomes if outcome.label == "ham"]
    spam = [outcome for outcome in outcomes if outcome.label == "spam"]
    scores = sorted(-outcome.score for outcome in ham)
    # Twice the number of ham that outscore each spam, so that a tie can count half.
    ahead = [bisect_left(scores, -outcome.score) + bisect_right(scores, -outcome.score) for outcome in spam]
    cut_off = -scores[math.floor(0.001 * len(ham))]
    return Figures(
        roca=100 * fmean(ahead) / 2 / len(ham),
        missed=100 * fmean(outcome.score <= cut_off for outcome in spam),
        lost=sum(outcome.marked for outcome in ham),
        caught=100 * fmean(outcome.marked for outcome in spam),
    )


def mean_of(runs: Sequence[Figures]) -> Figures:
    return Figures(*map(fmean, zip(*(vars(figures).values() for figures in runs))))


def rounds_of(mail: Corpus) -> list[Corpus]:
    """The rounds after the warm-up."""
    return [mail[start:][:ROUND] for start in range(WARM_UP, len(mail), ROUND)]


def stream_outcomes(subject: Filter, mail: Corpus) -> list[Outcome]:
    for start in range(0, WARM_UP, ROUND):
        subject.learn(mail[start:][:ROUND])
    outcomes = []
    for arrivals in rounds_of(mail):
        outcomes += subject.judge(arrivals)
        subject.learn(arrivals)
    return outcomes


def stream(new: Callable[[], Filter], mail: Corpus) -> Figures:
    return figures_of(stream_outcomes(new(), mail))


def bulk(new: Callable[[], Filter], mail: Corpus) -> Figures:
    subject, half = new(), len(mail) // 2
    for label in LABELS:
        subject.learn([item for item in mail[:half] if item[0] == label])
    return figures_of(subject.judge(mail[half:]))


def cold(new: Callable[[], Filter], mail: Corpus) -> Figures:
    starts, lessons, judged = 5, 50, 2000
    runs = []
    for number in range(starts):
        start = WARM_UP + number * (len(mail) - WARM_UP - judged) // starts
        subject = new()
        past = mail[:start]
        subject.learn([(label, path) for label in LABELS for path in paths_of(past, label)[-lessons:]])
        runs.append(figures_of(subject.judge(mail[start:][:judged])))
    return mean_of(runs)
