#!/usr/bin/python3
"""Times real Postfix under smtp-source with no milter, with one that does nothing, and with Thresher.

The milter that does nothing is a Thresher that skips the client's network: it receives each message and
changes nothing. Postfix discards the mail, and its queue is in memory, so no disk hides the filter's cost.
Needs root, for the namespaces of the end-to-end tests."""

import contextlib
import os
import statistics
import sys
from pathlib import Path

from black_box import INDEX_HELP, argument_parser, read_index
from contenders import Thresher, timed

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/e2e"))
import isolation  # noqa: E402
from mail_servers import Postfix  # noqa: E402

SESSIONS = 16


def rate(port: int, message: Path, count: int) -> float:
    envelope = ["-f", "a@example.net", "-t", "b@example.test"]
    load = ["-s", SESSIONS, "-m", count, "-F", message]
    return count / timed("smtp-source", *load, *envelope, f"127.0.0.1:{port}")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("index", type=Path, help=INDEX_HELP)
    parser.add_argument("--messages", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--tcp", action="store_true", help="reach the milters over TCP")
    options = parser.parse_args()
    corpus = read_index(options.index)
    message = sorted((path for _, path in corpus), key=os.path.getsize)[len(corpus) // 2]
    isolation.enter()

    with contextlib.ExitStack() as stack:
        addresses: dict[str, str | None] = {"no milter": None}
        for port, (name, skipped) in enumerate({"do-nothing": ["127.0.0.1"], "thresher": []}.items(), 8891):
            home = Path("/var/spool", name)
            addresses[name] = f"inet:{port}@127.0.0.1" if options.tcp else f"unix:{home}/milter"
            settings = {
                "web.listen": "off",
                "milter.listen": addresses[name],
                "milter.skip_networks": skipped,
            }
            thresher = Thresher(options.program, home, **settings)
            for label in ("spam", "ham"):
                thresher.train(label, [path for kind, path in corpus[::2] if kind == label])
            stack.enter_context(thresher.serving())
        ports = {}
        for name, address in addresses.items():
            server = Postfix(Path("/var/spool"), address, virtual_transport="discard")
            ports[name] = stack.enter_context(server).port
        rounds = [
            {name: rate(port, message, options.messages) for name, port in ports.items()}
            for _ in range(options.rounds)
        ]
    for name in ports:
        share = statistics.median(rates[name] / rates["do-nothing"] for rates in rounds)
        print(f"{name:11}{statistics.median(rates[name] for rates in rounds):6.0f} a second{share:6.0%}")


if __name__ == "__main__":
    main()
