#!/usr/bin/python3
"""What learning from Maildirs costs: a mass move, many idle mailboxes, and a restart. Needs root."""

import ctypes
import os
import statistics
import struct
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from black_box import argument_parser, cpu_seconds, write_folder
from contenders import Thresher, enter_private_network
from synthetic_mail import Writer, labelled_mboxes

IN_OPEN, IN_ISDIR = 0x20, 0x40000000
TRAINED = 2000


def make_maildir(path: Path) -> Path:
    for folder in ("", ".Junk", ".Archive", ".Sent", ".Trash"):
        for part in ("cur", "new", "tmp"):
            (path / folder / part).mkdir(parents=True)
    return path


def megabytes(pid: int, field: str = "VmRSS") -> float:
    words = Path(f"/proc/{pid}/status").read_text().split()
    return int(words[words.index(f"{field}:") + 1]) / 1024


def seconds_until(condition: Callable[[], bool]) -> float:
    start = time.monotonic()
    while not condition():
        time.sleep(0.05)
    return time.monotonic() - start


def wait_until_idle(pid: int) -> None:
    """Until it has used next to no CPU for two seconds, and none of its threads is waiting for one."""
    while True:
        before = cpu_seconds(pid)
        time.sleep(2)
        states = [
            task.read_text().rpartition(") ")[2][0] for task in Path(f"/proc/{pid}/task").glob("*/stat")
        ]
        if cpu_seconds(pid) - before < 0.03 and set(states) == {"S"}:
            return


def taught(thresher: Thresher) -> int:
    return int(thresher.json("status")["daemon"]["feedback"]["sources"][0]["spam"])


def seconds_to_learn_one(thresher: Thresher, maildir: Path, writer: Writer) -> float:
    before = taught(thresher)
    (maildir / "tmp/one").write_bytes(writer.letter("spam", 0))
    (maildir / "tmp/one").rename(maildir / f".Junk/new/{time.time_ns()}")
    return seconds_until(lambda: taught(thresher) > before)


def mass_move(thresher: Thresher, writer: Writer, count: int) -> None:
    thresher.time("train", *labelled_mboxes(writer, thresher.home, TRAINED))
    mail = sorted(write_folder(thresher.home / "in", (writer.letter("ham", n) for n in range(500))).iterdir())
    maildir = make_maildir(thresher.home / "mail/pat")
    for number in range(count):
        (maildir / f"cur/{number}:2,").write_bytes(writer.letter("spam", number))

    def p99() -> float:
        time.sleep(0.2)
        return float(thresher.load(mail, connections=1, count=1000)["p99"])

    with thresher.serving() as daemon:
        wait_until_idle(daemon.pid)
        idle = statistics.median(p99() for _ in range(9))
        memory, start, cpu = megabytes(daemon.pid), time.monotonic(), cpu_seconds(daemon.pid)
        for file in os.listdir(maildir / "cur"):
            os.rename(maildir / "cur" / file, maildir / ".Junk/cur" / file)
        busy = [p99()]
        while taught(thresher) < count:
            busy.append(p99())
        seconds = time.monotonic() - start
        wait_until_idle(daemon.pid)
        print(
            f"{count} moved at once: learnt in {seconds:.0f} s "
            f"({cpu_seconds(daemon.pid) - cpu:.0f} s of CPU, with the milter's); "
            f"memory {memory:.0f} MB before, {megabytes(daemon.pid, 'VmHWM'):.0f} MB at its peak, "
            f"{megabytes(daemon.pid):.0f} MB after; "
            f"milter p99 {idle:.2f} ms idle, {statistics.median(busy):.2f} ms meanwhile "
            f"(median of {len(busy)} runs; the worst {max(busy):.2f} ms)"
        )


def idle_mailboxes(thresher: Thresher, writer: Writer, count: int) -> None:
    period = 65  # Covers the search for new mailboxes, once a minute.
    maildirs = [make_maildir(thresher.home / f"mail/user{number}") for number in range(count)]
    with thresher.serving() as daemon:
        wait_until_idle(daemon.pid)
        before = cpu_seconds(daemon.pid)
        time.sleep(period)
        print(
            f"{count} mailboxes: {100 * (cpu_seconds(daemon.pid) - before) / period:.2f}% of a core idle, "
            f"{megabytes(daemon.pid):.0f} MB, {before:.1f} s of CPU for the first start; "
            f"a move is learnt in {seconds_to_learn_one(thresher, maildirs[-1], writer):.2f} s"
        )


def count_opened_files(folders: list[Path], action: Callable[[], None]) -> int:
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as inotify:
        for folder in folders:
            libc.inotify_add_watch(inotify.fileno(), bytes(folder), IN_OPEN)
        action()
        events, opened, at = inotify.read() or b"", 0, 0
    while at < len(events):
        _, mask, _, length = struct.unpack_from("iIII", events, at)
        opened += not mask & IN_ISDIR
        at += 16 + length
    return opened


def restart(thresher: Thresher, writer: Writer, count: int) -> None:
    maildir = make_maildir(thresher.home / "mail/pat")
    for number in range(count):
        folder = ".Junk/cur" if number % 100 == 0 else "cur"
        (maildir / folder / f"{1_700_000_000 + number}.M{number}P1.mail.example:2,S").write_bytes(
            writer.letter("spam" if number % 100 == 0 else "ham", number, sentences=2)
        )
    with thresher.serving() as daemon:
        wait_until_idle(daemon.pid)
        print(
            f"{count} files: {cpu_seconds(daemon.pid):.1f} s of CPU for the first start, "
            f"{megabytes(daemon.pid, 'VmHWM'):.0f} MB at its peak, "
            f"a database of {thresher.json('status')['size_bytes'] / 2**20:.0f} MB; "
            f"a move is learnt in {seconds_to_learn_one(thresher, maildir, writer):.2f} s"
        )
    (maildir / "cur/while-down:2,").write_bytes(writer.letter("ham", count))

    def serve_again() -> None:
        with thresher.serving() as again:
            wait_until_idle(again.pid)
            print(f"a restart, with one new message: {cpu_seconds(again.pid):.1f} s of CPU", end=", ")

    folders = [maildir / part for part in ("cur", "new", ".Junk/cur", ".Junk/new")]
    print(f"{count_opened_files(folders, serve_again)} opened")


SCENARIOS = {"move": (mass_move, 50_000), "idle": (idle_mailboxes, 5000), "restart": (restart, 200_000)}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("scenario", choices=SCENARIOS)
    parser.add_argument("--count", type=int, help="messages or mailboxes")
    options = parser.parse_args()
    enter_private_network()
    scenario, count = SCENARIOS[options.scenario]
    with tempfile.TemporaryDirectory() as home:
        thresher = Thresher(options.program, Path(home), feedback={"maildirs": [f"{home}/mail/*"]})
        scenario(thresher, Writer(), options.count or count)


if __name__ == "__main__":
    main()
