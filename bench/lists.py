#!/usr/bin/python3
"""Measures what 100,000 list entries and 10,000 recipient policies cost the milter.

Two daemons learn the older half of a corpus, and one also gets the entries and the policies. They take turns
to judge the newer half, and the CPU time of all their threads is compared within each round."""

import re
import statistics
import subprocess
import tempfile
from email.parser import BytesHeaderParser
from pathlib import Path

from black_box import argument_parser, read_index
from contenders import Thresher, megabytes_of

ENTRIES = 100_000
POLICIES = 10_000


def cpu_microseconds(pid: int) -> float:
    return (
        sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1000
    )


def entries_for(corpus: list[tuple[str, Path]]) -> str:
    """One in twenty of the corpus's senders, and then made-up addresses and domains, half of them users'."""
    lists = {}
    for label, path in corpus:
        author = str(BytesHeaderParser().parsebytes(path.read_bytes())["From"])
        for address in re.findall(r"<([a-z][a-z0-9.]*@(?:[a-z0-9-]+\.)+[a-z]+)>", author):
            lists[address] = "block" if label == "spam" else "allow"
    lines = [f"{listing} {address}" for address, listing in list(lists.items())[::20]]
    for number in range(ENTRIES - len(lines)):
        sender = f"{f'sender{number}@' if number % 3 else ''}domain{number}.example"
        user = f"user{number % POLICIES}@example.org" if number % 2 else ""
        lines.append(f"{'block' if number % 5 else 'allow'} {sender} {user}")
    return "\n".join(lines)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("index", type=Path, help='a line "spam PATH" or "ham PATH" for each message')
    parser.add_argument("--rounds", type=int, default=41)
    parser.add_argument("--recipients", type=int, default=1, help="of each message; each has a policy")
    options = parser.parse_args()
    corpus = read_index(options.index.resolve())
    past, future = corpus[: len(corpus) // 2], corpus[len(corpus) // 2 :]
    mail = [path for _, path in future]
    policies = {f"user{number}@example.org": {"thresholds": {"bad": 151}} for number in range(POLICIES)}
    with tempfile.TemporaryDirectory() as scratch:
        plain = Thresher(options.program, Path(scratch, "plain"))
        listed = Thresher(options.program, Path(scratch, "listed"), recipients=policies)
        for each in (plain, listed):
            for label in ("spam", "ham"):
                each.train(label, [path for kind, path in past if kind == label])
        Path(scratch, "entries").write_text(entries_for(future))
        print(f"Importing the entries: {listed.time('lists', '--import', Path(scratch, 'entries')):.1f} s")
        print(f"Adding one more: {1000 * listed.time('block', 'one.example'):.0f} ms")

        def cost(thresher: Thresher, daemon: "subprocess.Popen[bytes]") -> float:
            before = cpu_microseconds(daemon.pid)
            thresher.load(mail, 4, len(mail), options.recipients)
            return (cpu_microseconds(daemon.pid) - before) / len(mail)

        with plain.serving() as one, listed.serving() as other:
            rounds = []
            for _ in range(options.rounds):
                first, second = cost(plain, one), cost(listed, other)
                rounds.append(((cost(listed, other) + second) / 2, (cost(plain, one) + first) / 2))
            print(f"Memory: {megabytes_of(one.pid):.0f} MB without, {megabytes_of(other.pid):.0f} MB with")
        with_lists, without = map(statistics.median, zip(*rounds))
        low, middle, high = statistics.quantiles(ours / theirs - 1 for ours, theirs in rounds)
        print(f"CPU for a message: {without:.1f} µs without, {with_lists:.1f} µs with")
        print(f"Cost in the median round: {middle:+.1%}, with quartiles {low:+.1%} and {high:+.1%}")


if __name__ == "__main__":
    main()
