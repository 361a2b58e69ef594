#!/usr/bin/python3
"""Checks that the milter and `classify` give every message of a corpus exactly the same score.

It trains on every other message."""

import argparse
import json
import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/e2e"))
from milter_client import MilterClient  # noqa: E402
from scratch_daemon import scratch_daemon  # noqa: E402


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path, help='a line "spam PATH" or "ham PATH" for each message')
    parser.add_argument("--program", type=Path, default=Path("build/thresher"))
    parser.add_argument("--engine", choices=["asio", "libmilter"], default="asio")
    options = parser.parse_args()
    rows = [line.split() for line in options.index.read_text().splitlines()]
    paths = [options.index.parent / name for _, name in rows]

    with scratch_daemon(options.program, engine=options.engine) as thresher:
        for label in ("spam", "ham"):
            chosen = [path for path, row in zip(paths[::2], rows[::2]) if row[0] == label]
            thresher.run("train", f"--{label}", *chosen)
        with thresher.serving(), MilterClient(thresher.address) as milter:
            ids = [milter.send(re.sub(rb"\AFrom .*\n", b"", path.read_bytes())).id for path in paths]
        history = map(json.loads, thresher.run("history", "--json", "--limit", len(paths)).splitlines())
        from_milter = {record["id"]: record["score"] for record in history}
        classified = thresher.run("classify", "--json", *paths).splitlines()
        from_files = [json.loads(line)["score"] for line in classified]

    different = 0
    for path, scan, score in zip(paths, ids, from_files, strict=True):
        if from_milter[scan] != score:
            different += 1
            print(f"{path}: milter {from_milter[scan]}, classify {score}")
    print(f"{len(paths) - different} of {len(paths)} messages have the same score")
    return 1 if different else 0


if __name__ == "__main__":
    sys.exit(main())
