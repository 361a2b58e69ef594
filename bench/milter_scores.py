#!/usr/bin/python3
"""Checks that the milter and `classify` give every message of a corpus exactly the same score.

It trains on every other message."""

import re
import sys
import tempfile
from pathlib import Path

from black_box import INDEX_HELP, argument_parser, read_index, run_json
from contenders import Thresher

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/e2e"))
from milter_client import MilterClient  # noqa: E402


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("index", type=Path, help=INDEX_HELP)
    parser.add_argument("--engine", choices=["asio", "libmilter"], default="asio")
    options = parser.parse_args()
    corpus = read_index(options.index)
    paths = [path for _, path in corpus]

    with tempfile.TemporaryDirectory() as home:
        settings = {"web.listen": "off", "milter.engine": options.engine}
        thresher = Thresher(options.program, Path(home), **settings)
        for label in ("spam", "ham"):
            thresher.train(label, [path for kind, path in corpus[::2] if kind == label])
        with thresher.serving(), MilterClient(thresher.address) as milter:
            ids = [milter.send(re.sub(rb"\AFrom .*\n", b"", path.read_bytes())).id for path in paths]
        history = run_json(*thresher.command("history", "--limit", len(paths)))
        from_milter = {record["id"]: record["score"] for record in history}
        from_files = [row["score"] for row in run_json(*thresher.command("classify", *paths))]

    different = 0
    for path, scan, score in zip(paths, ids, from_files, strict=True):
        if from_milter[scan] != score:
            different += 1
            print(f"{path}: milter {from_milter[scan]}, classify {score}")
    print(f"{len(paths) - different} of {len(paths)} messages have the same score")
    return 1 if different else 0


if __name__ == "__main__":
    sys.exit(main())
