#!/usr/bin/python3
"""Sends a million made-up messages through the milter, with feedback, reloads and restarts. Needs root.

Meanwhile real Postfix takes mail without a pause. The run fails unless each of those messages is delivered
once with its body unchanged, `check` passes, and memory, descriptors and the database level off."""

import itertools
import os
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from black_box import argument_parser, write_folder
from contenders import Thresher, megabytes_of, milter_load
from synthetic_mail import Writer, labelled_mboxes

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/e2e"))
import isolation  # noqa: E402
from mail_servers import Postfix  # noqa: E402

ROUNDS = 40
# The daemon restarts after each of these rounds. The last life is long, so that a leak would show.
LIVES = (2, 4, 6, 8, 10, ROUNDS)
MOVES_A_ROUND = 100
ADDRESS = "inet:8891@127.0.0.1"
ALLOWED_GROWTH = 1.25


def body_of(message: bytes) -> bytes:
    return message.partition(b"\n\n")[2]


def send_until(stop: threading.Event, postfix: Any) -> list[bytes]:
    writer, sent = Writer(), []
    for number in itertools.count():
        if stop.wait(0.01):
            break
        sent.append(writer.letter(("spam", "ham")[number % 2], number))
        postfix.send(sent[-1])
    return sent


def move_to_junk(maildir: Path, writer: Writer, first: int) -> None:
    for number in range(first, first + MOVES_A_ROUND):
        draft = maildir / f".Junk/tmp/{number}"
        draft.write_bytes(writer.letter("spam", number))
        draft.rename(maildir / f".Junk/cur/{number}:2,S")


def footprint(thresher: Thresher, pid: int) -> dict[str, float]:
    figures = {
        "memory under load, MB": megabytes_of(pid),
        "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
        "database files, MB": sum(file.stat().st_size for file in thresher.home.glob("model.db*")) / 2**20,
    }
    time.sleep(0.8)  # For history to be written. A reload then hands freed memory back.
    thresher.time("reload")
    time.sleep(0.3)
    return figures | {"memory at rest, MB": megabytes_of(pid)}


def run_rounds(thresher: Thresher, maildir: Path, messages: int) -> list[dict[str, float]]:
    writer = Writer()
    thresher.time("train", *labelled_mboxes(writer, thresher.home, 2000))
    letters = (writer.letter(("spam", "ham")[number % 2], number) for number in range(5000))
    mail = sorted(write_folder(thresher.home / "mail", letters).iterdir())
    samples: list[dict[str, float]] = []
    for last_round in LIVES:
        with thresher.serving() as daemon, ThreadPoolExecutor() as threads:
            while len(samples) < last_round:
                load = threads.submit(milter_load, thresher.program, ADDRESS, mail, 16, messages // ROUNDS)
                move_to_junk(maildir, writer, len(samples) * MOVES_A_ROUND)
                thresher.time("reload")
                if load.result()["marked"] != messages // ROUNDS:
                    raise SystemExit("some messages were not judged")
                samples.append(footprint(thresher, daemon.pid))
    return samples


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--messages", type=int, default=1_000_000)
    options = parser.parse_args()
    isolation.enter()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as threads:
        home, stop = Path(scratch), threading.Event()
        home.chmod(0o755)
        maildir = home / "example.org/pat/Maildir"
        for folder, part in itertools.product(("", ".Junk"), ("tmp", "new", "cur")):
            (maildir / folder / part).mkdir(parents=True)
        settings = {"size_budget": "200MB", "milter.listen": ADDRESS, "feedback.maildirs": str(maildir)}
        thresher = Thresher(options.program, home, **settings)
        with Postfix(home, ADDRESS, milter_default_action="accept") as postfix:
            sender = threads.submit(send_until, stop, postfix)
            try:
                samples = run_rounds(thresher, maildir, options.messages)
            finally:
                stop.set()
            sent = sender.result()
            delivered = postfix.collect(len(sent))
            postfix.log_file.write_text("")  # It is printed at the end, and nothing went wrong.
        thresher.time("check")
        faults = []
        if Counter(map(body_of, sent)) != Counter(map(body_of, delivered)):
            faults.append("what Postfix delivered differs from what was sent")
        learnt = thresher.json("status")["spam"] - 1000
        if learnt != ROUNDS * MOVES_A_ROUND:
            faults.append(f"{learnt} of {ROUNDS * MOVES_A_ROUND} moves were learnt")

    judged = sum(b"\nX-Thresher: " in message for message in delivered)
    print(f"Postfix delivered {len(delivered)} of {len(sent)}, {judged} judged; {learnt} moves were learnt")
    for what in samples[0]:
        series = [sample[what] for sample in samples]
        # Medians, since a sample now and then meets pruning.
        middle, end = statistics.median(series[15:25]), statistics.median(series[30:])
        print(f"{what}: {middle:.0f} in the middle quarter, {end:.0f} in the last, at most {max(series):.0f}")
        print("  after each round:", *(round(value) for value in series))
        if end > ALLOWED_GROWTH * middle:
            faults.append(f"{what} keeps growing")
    if faults:
        raise SystemExit("\n".join(faults))


if __name__ == "__main__":
    main()
