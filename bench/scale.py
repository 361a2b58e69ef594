#!/usr/bin/python3
"""Times each interface on made-up mail at two sizes, the second ten times the first. Needs root.

Nothing should cost more than ten times as much, and what does not depend on the size should not grow."""

import json
import resource
import socket
import statistics
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

from black_box import argument_parser, write_folder
from contenders import Thresher, enter_private_network, megabytes_of
from synthetic_mail import CHINESE, RUSSIAN, Writer, labelled_mboxes, write_mbox

Figures = Iterator[tuple[str, float]]


def cost_of(command: list[str]) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    report = subprocess.run(
        ["time", "-f", "%e %M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    ).stderr.split()
    return float(report[-2]), int(report[-1]) / 1024


class Trial:
    """One installation that has learnt 1,000 messages. `share` is 0.1 or 1 of the full size."""

    def __init__(self, program: Path, home: Path, share: float) -> None:
        self.thresher, self.home, self.share = Thresher(program, home), home, share
        self.writer = Writer()
        self.thresher.time("train", *labelled_mboxes(self.writer, home, 1000))
        self.letters = self.files("letters", [self.writer.letter("ham", number) for number in range(500)])

    def size(self, full: int) -> int:
        return round(full * self.share)

    def files(self, name: str, messages: list[bytes]) -> list[Path]:
        return sorted(write_folder(self.home / name, messages).iterdir())

    def command_cost(self, what: str, *arguments: object) -> Figures:
        seconds, megabytes = cost_of(self.thresher.command(*arguments))
        yield f"{what}, s", seconds
        yield f"{what}, MB", megabytes

    def messages(self) -> Figures:
        russian, chinese = Writer(RUSSIAN), Writer(CHINESE)
        kinds = {
            "HTML newsletter of 1 MB": [self.writer.newsletter(n, self.size(1_000_000)) for n in range(20)],
            "Russian mail of 2,000 words": [
                russian.letter("ham", n, self.size(200), "koi8-r") for n in range(200)
            ],
            "Chinese mail of 2,000 words": [
                chinese.letter("ham", n, self.size(200), "gbk") for n in range(200)
            ],
            "Attachment of 25 MB": [self.writer.with_attachment(self.size(25_000_000))] * 3,
        }
        with self.thresher.serving():
            for kind, mail in kinds.items():
                yield f"{kind}, milter, ms", self.thresher.load(self.files(kind, mail), 1, 3 * len(mail))[
                    "p50"
                ]

    def connections(self) -> Figures:
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        with self.thresher.serving() as daemon:
            idle = [socket.socket(socket.AF_UNIX) for _ in range(self.size(5000))]
            for connection in idle:
                connection.connect(str(self.home / "milter"))
            yield "Beside 5,000 open connections, milter, ms", self.thresher.load(self.letters, 1, 2000)[
                "p50"
            ]
            yield "Beside 5,000 open connections, MB", megabytes_of(daemon.pid)
            for connection in idle:
                connection.close()

    def users(self) -> Figures:
        start = time.monotonic()
        for user in range(self.size(5000)):
            self.thresher.time(
                "train", "--user", f"user{user}@example.org", "--ham", self.letters[user % 500]
            )
        yield "One lesson from each of 5,000 users, s", time.monotonic() - start
        with self.thresher.serving():
            yield "With 5,000 users, milter, ms", self.thresher.load(self.letters, 1, 2000)["p50"]
            yield "1,000 recipients with lessons, milter, ms", self.thresher.load(
                self.letters, 1, 50, self.size(1000)
            )["p50"]

    def mailboxes(self) -> Figures:
        mail = [self.writer.letter("ham", n, 100) for n in range(900)]
        mail += [self.writer.newsletter(n, 100_000) for n in range(100)]
        mbox = write_mbox(self.home / "mbox", mail * round(self.size(2 << 30) / sum(map(len, mail))))
        yield from self.command_cost("`classify`, mbox of 2 GB", "classify", mbox)
        mbox.unlink()
        write_folder(self.home / "Maildir/cur", (mail[n % 900][:2000] for n in range(self.size(200_000))))
        (self.home / "Maildir/new").mkdir()
        yield from self.command_cost("`classify`, Maildir of 200,000", "classify", self.home / "Maildir")

    def one_message(self) -> Figures:
        if self.share == 1:
            self.thresher.time("train", *labelled_mboxes(self.writer, self.home, 99_000))
        for verb, *options in (["classify"], ["train", "--ham"]):
            times = [self.thresher.time(verb, *options, letter) for letter in self.letters[:41]]
            yield f"`{verb}` one message, on 1,000 and 100,000 lessons, ms", 1000 * statistics.median(times)

    def beside_milter(self, what: str, work: Callable[[], object]) -> Figures:
        """Times the work, and the slowest reply that a trickle of mail gets meanwhile."""
        worker = threading.Thread(target=work)
        start, slowest = time.monotonic(), 0.0
        worker.start()
        while worker.is_alive():
            slowest = max(slowest, self.thresher.load(self.letters[:20], 1, 20)["max"])
            worker.join(0.05)
        yield f"{what}, s", time.monotonic() - start
        yield f"{what}, slowest milter reply, ms", slowest

    def model(self) -> Figures:
        thresher, mail = self.thresher, labelled_mboxes(self.writer, self.home, self.size(200_000))
        yield from self.command_cost("`train`, 200,000 messages", "train", *mail)
        size = thresher.json("status")["size_bytes"]
        yield "That database, MB", size / 2**20
        times = [1000 * thresher.train("spam", [letter]) for letter in self.letters[:200]]
        yield "One new lesson on it, median, ms", statistics.median(times)
        yield "One new lesson on it, mean, ms", statistics.mean(times)
        yield "One new lesson on it, slowest of 200, ms", max(times)
        start = time.monotonic()
        with thresher.serving() as daemon:
            yield "Daemon start-up on it, s", time.monotonic() - start
            yield "Daemon on it, MB", megabytes_of(daemon.pid)
            for verb, *arguments in (["retrain"], ["backup", str(self.home / "copy")], ["check"]):
                yield from self.beside_milter(f"`{verb}`", lambda: thresher.time(verb, *arguments))
            Thresher(thresher.program, self.home, size_budget=f"{size // 2048}KB").time("reload")

            def pruned() -> None:
                while thresher.json("status")["size_bytes"] > size // 2:
                    time.sleep(0.2)

            yield from self.beside_milter("Pruning it to half", pruned)

    def evaluation(self) -> Figures:
        mail = labelled_mboxes(self.writer, self.home, self.size(50_000))
        yield from self.command_cost("`evaluate`, 50,000 messages", "evaluate", *mail)

    def history(self) -> Figures:
        thresher = Thresher(self.thresher.program, self.home, size_budget="off")
        mail = self.files("many", [self.writer.letter("ham", number) for number in range(20_000)])
        with thresher.serving():
            yield "Milter, 1,000,000 messages, a second", thresher.load(mail, 16, self.size(1_000_000))[
                "rate"
            ]
            time.sleep(1)
            site, token = subprocess.check_output(thresher.command("web"), text=True).strip().split("#token=")
            for what, call in (
                ("first page", "history"),
                ("search by queue id", "history?text=0000000007"),
                ("search that finds nothing", "history?text=0nothing"),
                ("the same again", "history?text=0nothing"),
                ("charts", "statistics"),
                ("campaigns", "campaigns"),
            ):
                request = urllib.request.Request(
                    f"{site}api/{call}", headers={"Authorization": f"Bearer {token}"}
                )
                start = time.monotonic()
                with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
                    json.load(answer)
                yield f"Web page on 1,000,000 history rows, {what}, ms", 1000 * (time.monotonic() - start)
            yield from self.command_cost("`campaigns` on them", "campaigns")


PARTS = {
    part.__name__: part
    for part in (
        Trial.messages,
        Trial.connections,
        Trial.users,
        Trial.mailboxes,
        Trial.one_message,
        Trial.model,
        Trial.evaluation,
        Trial.history,
    )
}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    enter_private_network()
    print("| | A tenth | Full size |\n|---|---|---|")
    for name in options.only:
        sizes = []
        for share in (0.1, 1):
            with tempfile.TemporaryDirectory() as home:
                sizes.append(dict(PARTS[name](Trial(options.program, Path(home), share))))
        for what in sizes[0]:
            cells = (f"{size[what]:,.0f}" if size[what] >= 100 else f"{size[what]:.3g}" for size in sizes)
            print(f"| {what} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
