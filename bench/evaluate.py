#!/usr/bin/python3
"""Measures how the time and memory of `thresher evaluate` grow. See docs/evaluate.md."""

import re
import tempfile
from pathlib import Path

from black_box import argument_parser, read_index, run

LONG_WORD = re.compile(rb"(?<= )[a-z]{9,}(?= )")
SEPARATOR = b"From bench@example.org Mon Jan  5 09:00:00 2026\n"


def write_mailboxes(folder: Path, corpus: list[tuple[str, bytes]], size: int) -> None:
    """Each round through the corpus gets its own subjects and long words, so the vocabulary keeps growing."""
    with open(folder / "spam", "wb") as spam, open(folder / "ham", "wb") as ham:
        for number in range(size):
            label, message = corpus[number % len(corpus)]
            mark = b"%d" % (number // len(corpus))
            message = message.replace(b"\nSubject:", b"\nSubject: " + mark, 1)
            message = LONG_WORD.sub(rb"\g<0>" + mark, message).replace(b"\nFrom ", b"\n>From ")
            (spam if label == "spam" else ham).write(SEPARATOR + message + b"\n")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--index", type=Path, required=True, help="the corpus to multiply")
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000, 200_000])
    options = parser.parse_args()
    corpus = [(label, path.read_bytes()) for label, path in read_index(options.index)]
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write_mailboxes(folder, corpus, size)
            timer = ["time", "-o", folder / "used", "-f", "%U %S %M"]
            mail = ["--spam", folder / "spam", "--ham", folder / "ham"]
            run(*timer, options.program, "evaluate", *mail, "--html", folder / "report.html")
            user, system, kilobytes = map(float, (folder / "used").read_text().split())
            print(
                f"{size} messages: {user + system:.1f} s of CPU, {kilobytes / 1024:.0f} MB, "
                f"a report of {(folder / 'report.html').stat().st_size // 1024} KB",
                flush=True,
            )


if __name__ == "__main__":
    main()
