#!/usr/bin/python3
"""Times Thresher beside rspamd and bogofilter, and prints the figures for docs/performance.md.

Each filter learns the older half of a corpus and judges the newer half. A ratio is taken within one round,
and the median round is shown. Needs root, and the packages in scripts/packages/bench.txt."""

import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from black_box import argument_parser, read_index
from contenders import Bogofilter, Rspamd, Thresher, enter_private_network, megabytes_of, milter_load

TCP_ADDRESS = "inet:8891@127.0.0.1"
SINGLE_MESSAGES = 21


@dataclass
class Result:
    what: str
    unit: str
    peer: str
    ours: float
    theirs: float

    @property
    def times_better(self) -> float:
        return self.ours / self.theirs if self.unit == "/s" else self.theirs / self.ours

    def shown(self, value: float) -> str:
        return f"{value:,.0f}/s" if self.unit == "/s" else f"{value:.3g} {self.unit}"


class Contest:
    def __init__(self, program: Path, index: Path) -> None:
        corpus = read_index(index.resolve())
        self.program = program
        self.past = {
            label: [path for kind, path in corpus[: len(corpus) // 2] if kind == label]
            for label in ("spam", "ham")
        }
        self.future = [path for _, path in corpus[len(corpus) // 2 :]]

    def train(self, contender: Thresher | Bogofilter | Rspamd) -> float:
        seconds = sum(contender.train(label, paths) for label, paths in self.past.items())
        return sum(map(len, self.past.values())) / seconds

    def batches(self, thresher: Thresher, bogofilter: Bogofilter) -> Iterator[Result]:
        yield Result("train, many messages", "/s", "bogofilter", self.train(thresher), self.train(bogofilter))
        both: list[Thresher | Bogofilter] = [thresher, bogofilter]
        yield Result(
            "classify, many messages",
            "/s",
            "bogofilter",
            *(len(self.future) / each.classify(self.future) for each in both),
        )

    def milters(self, thresher: Thresher, rspamd: Rspamd, rspamd_pids: list[int]) -> Iterator[Result]:
        count = len(self.future)
        with thresher.serving() as daemon:
            busy, alone = thresher.load(self.future, 16, count), thresher.load(self.future, 1, 1000)
            memory = megabytes_of(daemon.pid)
        their_busy = milter_load(self.program, rspamd.address, self.future, 16, count)
        their_alone = milter_load(self.program, rspamd.address, self.future, 1, 1000)
        yield Result("Milter, 16 connections", "/s", "rspamd", busy["rate"], their_busy["rate"])
        for rank in ("p50", "p99"):
            yield Result(f"Milter latency, {rank}", "ms", "rspamd", alone[rank], their_alone[rank])
        yield Result("Daemon memory", "MB", "rspamd", memory, sum(map(megabytes_of, rspamd_pids)))
        with thresher.serving("--listen", TCP_ADDRESS):
            over_tcp = milter_load(self.program, TCP_ADDRESS, self.future, 16, count)
        yield Result("Milter over TCP", "/s", "Unix socket", over_tcp["rate"], busy["rate"])

    def single_messages(self, thresher: Thresher, rspamd: Rspamd, turn: int) -> Iterator[Result]:
        some = self.future[turn * SINGLE_MESSAGES :][:SINGLE_MESSAGES]
        both: list[Thresher | Rspamd] = [thresher, rspamd]
        yield Result(
            "classify, one message",
            "ms",
            "rspamc",
            *(1000 * statistics.median(each.classify([path]) for path in some) for each in both),
        )
        yield Result(
            "train, one message",
            "ms",
            "rspamc",
            *(1000 * statistics.median(each.train("ham", [path]) for path in some) for each in both),
        )

    def medians(self, rounds: int) -> list[Result]:
        results = []
        with tempfile.TemporaryDirectory() as scratch:
            rspamd = Rspamd(Path(scratch, "rspamd"))
            with rspamd.serving() as pids:
                self.train(rspamd)
                rspamd.require_working(self.past["spam"][-1])
                for turn in range(rounds):
                    thresher = Thresher(self.program, Path(scratch, f"thresher{turn}"))
                    results.append(
                        [
                            *self.batches(thresher, Bogofilter(Path(scratch, f"bogofilter{turn}"))),
                            *self.milters(thresher, rspamd, pids),
                            *self.single_messages(thresher, rspamd, turn),
                        ]
                    )
        return [sorted(same, key=attrgetter("times_better"))[rounds // 2] for same in zip(*results)]


def chart(results: list[Result]) -> str:
    """A bar for each ratio, on a background of its own so that it reads in light and dark."""
    rows = [result for result in results if result.peer != "Unix socket"]
    scale = 300 / max(result.times_better for result in rows)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 {30 * len(rows) + 50}" font-size="14" '
        'font-family="sans-serif" fill="#1f2933"><rect width="100%" height="100%" fill="#fff"/>',
        '<text x="200" y="22" font-weight="bold">Times better than the peer (the line)</text>',
    ]
    for row, result in enumerate(rows):
        y, width = 38 + 30 * row, scale * result.times_better
        lines += [
            f'<text x="190" y="{y + 15}" text-anchor="end">{result.what}</text>',
            f'<rect x="200" y="{y}" width="{width:.0f}" height="20" fill="#3b82c4"/>',
            f'<text x="{208 + max(width, scale):.0f}" y="{y + 15}">{result.times_better:.1f} × '
            f"{result.peer}</text>",
        ]
    lines.append(f'<path d="M{200 + scale:.0f} 32v{30 * len(rows) + 4}" stroke="#1f2933"/></svg>')
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument(
        "index", type=Path, nargs="+", help='a line "spam PATH" or "ham PATH" for each message'
    )
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--chart", type=Path, help="write an SVG chart of the first corpus")
    options = parser.parse_args()
    enter_private_network()

    columns = [Contest(options.program, index).medians(options.rounds) for index in options.index]
    print("| | Against |" + "".join(f" `{index.parent.name}` | Ratio |" for index in options.index))
    print("|---|---|" + "---|---|" * len(columns))
    for row in zip(*columns):
        cells = (f" {r.shown(r.ours)} ({r.shown(r.theirs)}) | {r.times_better:.2f} |" for r in row)
        print(f"| {row[0].what} | {row[0].peer} |" + "".join(cells))
    if options.chart:
        options.chart.write_text(chart(columns[0]))


if __name__ == "__main__":
    main()
