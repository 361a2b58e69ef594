#!/usr/bin/python3
"""Measures PostgreSQL beside SQLite: the figures in bench/README.md. Needs root.

The server runs on this machine, with its default settings and with fsync on."""

import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from black_box import INDEX_HELP, argument_parser, cpu_seconds, read_index
from contenders import Thresher, enter_private_network

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/e2e"))
from postgres import PROGRAMS, Postgres  # noqa: E402

MESSAGES = 20_000
SINGLE_LESSONS = 40


class Meter:
    """What the server has spent. A connection's CPU counts once it has closed."""

    def __init__(self, server: Postgres) -> None:
        self.server = server
        self.start = self.read()

    def read(self) -> list[float]:
        time.sleep(0.3)
        cpu = cpu_seconds(int((self.server.home / "data/postmaster.pid").read_text().split()[0]))
        query = "SELECT pg_database_size(current_database()), pg_current_wal_insert_lsn() - '0/0'"
        sizes = subprocess.check_output([str(PROGRAMS / "psql"), "-Atc", query, self.server.url]).split(b"|")
        return [1000 * cpu, *(int(size) / 1024 for size in sizes)]

    def spent(self, thing: str, count: int) -> Iterator[tuple[str, float]]:
        for unit, start, end in zip(("server CPU, ms", "disk, KB", "WAL, KB"), self.start, self.read()):
            yield f"{thing}: {unit}", (end - start) / count


def measure(thresher: Thresher, index: Path, server: Postgres | None) -> Iterator[tuple[str, float]]:
    corpus = read_index(index.resolve())
    past, future = corpus[: len(corpus) // 2], [path for _, path in corpus[len(corpus) // 2 :]]
    thresher.time("train", "--ham", future[-1])
    seconds = sum(
        thresher.train(label, [path for kind, path in past if kind == label]) for label in ("spam", "ham")
    )
    yield "Lessons a second, in bulk", len(past) / seconds

    meter = server and Meter(server)
    yield "Lessons a second, one command each", SINGLE_LESSONS / sum(
        thresher.train("ham", [path]) for path in future[:SINGLE_LESSONS]
    )
    if meter:
        yield from meter.spent("A single lesson", SINGLE_LESSONS)

    meter = server and Meter(server)
    with thresher.serving() as daemon:
        before = cpu_seconds(daemon.pid)
        yield "Milter, messages a second", thresher.load(future, 16, MESSAGES)["rate"]
        yield "A message: daemon CPU, ms", 1000 * (cpu_seconds(daemon.pid) - before) / MESSAGES
    if meter:
        yield from meter.spent("A message", MESSAGES)
    kept = subprocess.check_output(thresher.command("history", "--limit", MESSAGES)).count(b"\n")
    yield "Messages in history afterwards", kept


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("index", type=Path, help=INDEX_HELP)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    enter_private_network()
    rounds: dict[str, list[dict[str, float]]] = {"SQLite": [], "PostgreSQL": []}
    for _ in range(options.rounds):
        for name, results in rounds.items():
            with contextlib.ExitStack() as stack:
                home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                server = stack.enter_context(Postgres(durable=True)) if name == "PostgreSQL" else None
                thresher = Thresher(options.program, home, **({"database": server.url} if server else {}))
                results.append(dict(measure(thresher, options.index, server)))
    for name, results in rounds.items():
        medians = {
            what: round(statistics.median(result[what] for result in results), 3) for what in results[0]
        }
        print(name, json.dumps(medians, indent=2))


if __name__ == "__main__":
    main()
