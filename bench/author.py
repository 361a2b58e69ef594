#!/usr/bin/python3
"""Measures `thresher author` on the Federalist Papers and on real mail. See bench/README.md."""

import email
import email.utils
import lzma
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from black_box import argument_parser, as_mail, percent, read_index, run_json, write_folder

Known = dict[str, list[Path]]

SENDERS = 10
DISPUTED = {*range(49, 59), 62, 63}
LONG_MESSAGE_WORDS = 200


def ask(thresher: Path, message: Path, known: Known) -> Any:
    values = [f"{name}={path}" for name, paths in known.items() for path in paths if path != message]
    return run_json(thresher, "author", message, "--known", *values)[0]


def answers_of(results: list[Any]) -> dict[str, int]:
    return dict(Counter(result["author"] or result["answer"] for result in results))


def report(title: str, results: list[tuple[str, Any]]) -> None:
    print(title)
    print("  ranked first:", percent(got["candidates"][0]["name"] == name for name, got in results))
    print("  a candidate is named:", percent(got["author"] is not None for _, got in results))
    print("  and rightly:", percent(got["author"] == name for name, got in results if got["author"]))
    print("  none of them:", percent(got["answer"] == "none of them" for _, got in results))


def measure_federalist(thresher: Path, text: str, scratch: Path) -> None:
    parts = re.split(r"(?m)^(?:THE )?FEDERALIST\.? No\. (\d+)\s*$", text.split("*** END OF")[0])
    papers: Known = defaultdict(list)
    for number, paper in dict(zip(map(int, parts[1::2]), parts[2::2])).items():
        found = re.search(r"(?ms)^((?:HAMILTON|MADISON|JAY)[A-Z ]*)$.*?To the People[^:.]*[:.](.*)", paper)
        assert found, number
        path = scratch / f"{number}.eml"
        path.write_bytes(as_mail(found[2].split("PUBLIUS")[0]))
        papers["disputed" if number in DISPUTED else found[1].strip().title()].append(path)
    known = {name: papers[name] for name in ("Hamilton", "Madison")}
    report("Hamilton and Madison", [(name, ask(thresher, p, known)) for name in known for p in known[name]])
    for group in ("disputed", "Jay"):
        results = [ask(thresher, path, known) for path in papers[group]]
        first = Counter(result["candidates"][0]["name"] for result in results)
        print(f"{group}: ranked first {dict(first)}; answers {answers_of(results)}")


def measure_mail(thresher: Path, index: Path, scratch: Path) -> None:
    by_sender: Known = defaultdict(list)
    for label, path in read_index(index):
        if label == "ham":
            head = email.message_from_bytes(path.read_bytes().partition(b"\n\n")[0])
            by_sender[email.utils.parseaddr(str(head["from"]))[1].lower()].append(path)
    frequent = sorted(by_sender.values(), key=len, reverse=True)[:SENDERS]
    known: Known = {}
    newer = []
    for number, paths in enumerate(frequent):
        name = f"sender{number}"
        known[name] = [write_folder(scratch / name, (path.read_bytes() for path in paths[: len(paths) // 2]))]
        newer += [(name, path) for path in paths[len(paths) // 2 :]]
    results = [(name, path, ask(thresher, path, known)) for name, path in newer]
    print("Mail too short to tell:", percent(not got["candidates"] for _, _, got in results))
    results = [result for result in results if result[2]["candidates"]]
    report("The other mail", [(name, got) for name, _, got in results])
    report("Long mail", [(name, got) for name, _, got in results if got["words"] >= LONG_MESSAGE_WORDS])

    names = list(known)
    others = {name: {other: known[other] for other in names if other != name} for name in names}
    absent = [ask(thresher, path, others[name])["answer"] for name, path, _ in results]
    print("The sender is not among nine candidates:", dict(Counter(absent)))
    for title, shift in (("the sender", 0), ("someone else", 1)):
        claimed = {name: names[(number + shift) % len(names)] for number, name in enumerate(names)}
        alone = [ask(thresher, path, {"one": known[claimed[name]]})["answer"] for name, path, _ in results]
        print(f"One candidate, who is {title}:", dict(Counter(alone)))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--federalist", type=Path, help="Project Gutenberg's text no. 18, compressed with xz")
    parser.add_argument("--index", type=Path, help="the SpamAssassin corpus")
    options = parser.parse_args()
    if not options.index and not options.federalist:
        parser.error("give --federalist, --index or both")
    with tempfile.TemporaryDirectory() as scratch:
        if options.federalist:
            with lzma.open(options.federalist, "rt", encoding="utf-8") as file:
                measure_federalist(options.program, file.read(), Path(scratch))
        if options.index:
            measure_mail(options.program, options.index, Path(scratch))


if __name__ == "__main__":
    main()
