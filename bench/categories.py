#!/usr/bin/python3
"""Measures categories on mailing lists and on sentiment. See bench/README.md."""

import email
import re
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from black_box import argument_parser, as_mail, percent, read_index, run, run_json, write_folder

Labelled = list[tuple[str, bytes]]

FOLDS = 10
LISTS = 5
# To, Cc, Sender, Reply-To, Received and the rest all name the list, so only these stay.
KEPT_HEADERS = {"from", "subject", "date", "content-type", "content-transfer-encoding"}
RULE = re.compile(rb"[> ]*(_{30,}|-{50,}|-- ?)\s*$")
FOOTER_SIGN = re.compile(rb"(?i)mailman|listinfo|mailing list|sponsored by|list maintainer|un/?subscri")
LONGEST_FOOTER_LINES = 7


def without_footers(body: bytes, address: bytes) -> bytes:
    """Drops footers, quoted ones too, and each other line with the list's address or web page."""
    lines = body.split(b"\n")
    kept = []
    at = 0
    while at < len(lines):
        following = lines[at + 1 : at + 1 + LONGEST_FOOTER_LINES]
        if RULE.match(lines[at]) and FOOTER_SIGN.search(b" ".join(following[:3])):
            ends = (n for n, row in enumerate(following) if n and (not row.strip(b"> ") or RULE.match(row)))
            at += next(ends, len(following))
        elif not FOOTER_SIGN.search(lines[at]) and address not in lines[at].lower():
            kept.append(lines[at])
        at += 1
    return b"\n".join(kept)


def list_mail(index: Path) -> Iterator[tuple[str, bytes]]:
    for label, path in read_index(index):
        head, _, body = path.read_bytes().partition(b"\n\n")
        found = re.search(r"<([\w-]+)\.", str(email.message_from_bytes(head)["list-id"]))
        if label != "ham" or not found:
            continue
        name = found[1]
        tag = re.compile(rb"\[[\w-]+\] ?")
        fields = re.split(rb"\n(?![ \t])", head)
        fields = [field for field in fields if field.split(b":")[0].lower().decode() in KEPT_HEADERS]
        head = b"\n".join(tag.sub(b"", field) for field in fields)
        yield name, head + b"\n\n" + tag.sub(b"", without_footers(body, name.encode() + b"@"))


def trial(thresher: Path, taught: Labelled, tested: Labelled) -> list[tuple[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        database = Path(scratch, "db")
        for name in {name for name, _ in taught}:
            folder = write_folder(Path(scratch, "taught", name), (mail for of, mail in taught if of == name))
            run(thresher, "train", "--db", database, "--category", name, folder)
        folder = write_folder(Path(scratch, "tested"), (mail for _, mail in tested))
        answers = run_json(thresher, "classify", "--db", database, *sorted(folder.iterdir()))
    return list(zip((name for name, _ in tested), answers, strict=True))


def report(title: str, results: list[tuple[str, Any]]) -> None:
    print(title)
    print("  winning category right:", percent(name == got["best_category"] for name, got in results))
    print("  with thresholds, right:", percent(name == got["category"] for name, got in results))
    print("  with thresholds, unknown:", percent(got["category"] == "unknown" for _, got in results))


def measure_lists(thresher: Path, index: Path) -> None:
    mail = list(list_mail(index))
    largest = dict(Counter(name for name, _ in mail).most_common(LISTS))
    mail = [item for item in mail if item[0] in largest]
    print(largest)
    by_list = [[item for item in mail if item[0] == name] for name in largest]
    report(
        "The older half of each list",
        trial(
            thresher,
            [m for one in by_list for m in one[: len(one) // 2]],
            [m for one in by_list for m in one[len(one) // 2 :]],
        ),
    )
    report("The older half of all", trial(thresher, mail[: len(mail) // 2], mail[len(mail) // 2 :]))


def measure_sentiment(thresher: Path, archive: Path) -> None:
    lines: Labelled = []
    with tarfile.open(archive) as tar:
        for member in tar:
            if file := tar.extractfile(member):
                lines += [(member.name[-3:], as_mail(line.decode("latin-1"))) for line in file]
    results = []
    for fold in range(FOLDS):
        taught = [line for number, line in enumerate(lines) if number % FOLDS != fold]
        results += trial(thresher, taught, lines[fold::FOLDS])
    report("Sentiment, ten-fold", results)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--index", type=Path, help="the SpamAssassin corpus")
    parser.add_argument("--polarity", type=Path, help="a tar file of rt-polarity.pos and rt-polarity.neg")
    options = parser.parse_args()
    if not options.index and not options.polarity:
        parser.error("give --index, --polarity or both")
    if options.index:
        measure_lists(options.program, options.index)
    if options.polarity:
        measure_sentiment(options.program, options.polarity)


if __name__ == "__main__":
    main()
