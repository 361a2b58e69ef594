#!/usr/bin/python3
"""Runs `thresher tokens` on hostile and outsized mail, and checks that each message is read within the caps
on CPU time and memory, and that the word behind the trick is still found."""

import argparse
import gzip
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

MAX_SECONDS = 1.0
MAX_MEGABYTES = 512
MB = 1_000_000
PAYLOAD = "\npayload\n"
HTML = "Content-Type: text/html\n\n"
MIXED = "Content-Type: multipart/mixed; boundary=b\n\n"
ENCODED = "Content-Transfer-Encoding: base64\n\ncGF5bG9hZA==\n"


def numbered(pattern: str, count: int) -> str:
    return "".join(pattern.format(n) for n in range(count))


def nested(count: int) -> str:
    return numbered("Content-Type: multipart/mixed; boundary={0}\n\n--{0}\n", count)


CASES: dict[str, Callable[[], str]] = {
    "10,000 nested parts": lambda: nested(10_000) + ENCODED,
    "500,000 nested parts": lambda: nested(500_000) + ENCODED,
    "10,000 attached messages": lambda: "Content-Type: message/rfc822\n\n" * 10_000 + ENCODED,
    "10,000 encoded attached messages": lambda: (
        "Content-Type: message/rfc822\nContent-Transfer-Encoding: quoted-printable\n\n" * 10_000 + PAYLOAD
    ),
    "a million tiny parts": lambda: MIXED + "--b\n\n \n" * MB + "--b\n" + ENCODED,
    "four million tiny parts": lambda: MIXED + "--b\n\n.\n" * 4 * MB + "--b\n" + ENCODED,
    "a million HTML parts": lambda: MIXED + "--b\nContent-Type:text/html\n\n<b>\n" * MB + "--b\n" + ENCODED,
    "100,000 headers": lambda: numbered("X-{0}: {0}\n", 100_000) + ENCODED,
    "nested address groups": lambda: "To: " + "g:" * MB + "\n" + PAYLOAD,
    "unclosed encoded words": lambda: "To: " + "=?utf-8?q?a" * MB + "\n" + PAYLOAD,
    "a huge charset name": lambda: "Content-Type: text/plain; charset=" + "x" * 10 * MB + "\n" + PAYLOAD,
    "ever-new charset names": lambda: "To: " + numbered("=?c{}?q?=e9?=", MB) + "\n" + PAYLOAD,
    "a million attributes": lambda: HTML + "<p " + numbered("a{}=1 ", MB) + ">" + PAYLOAD,
    "a million stray end tags": lambda: HTML + "<b>" * 1000 + "</i>" * MB + PAYLOAD,
    "ten million open tags": lambda: HTML + "<p>" * 10 * MB + PAYLOAD,
    "unclosed comments and styles": lambda: HTML + "<!-- x><style>" * MB + PAYLOAD,
    "a million style rules": lambda: (
        HTML + "<style>" + numbered(".c{}{{color:red}}", MB) + "</style>" + PAYLOAD
    ),
    "a million late style sheets": lambda: HTML + "<b class=a>" * 1000 + "<style></style>" * MB + PAYLOAD,
    "five million nested rules": lambda: HTML + "<style>" + "a{b;" * 5 * MB + "</style>" + PAYLOAD,
    "ten million selectors": lambda: HTML + "<style>" + "*," * 10 * MB + "*{}</style>" + PAYLOAD,
    "ten million classes": lambda: (
        HTML + "<style>" + numbered(".c{}{{}}", 4000) + "</style><p class='" + "a " * 10 * MB + "'>" + PAYLOAD
    ),
    "a million styles in SVG": lambda: HTML + "<svg>" + "<style><g>" * MB + "</style>" + PAYLOAD,
    "eight million near boundaries": lambda: nested(50)
    + "Content-Type: a/b\n\n"
    + "--x\n" * 8 * MB
    + "--0\n"
    + ENCODED,
    "two charsets in turn": lambda: "To: " + "=?l1?q?a?==?l2?q?a?=" * 1_500_000 + "\n" + PAYLOAD,
    "33 MB that triple in UTF-8": lambda: (
        "Content-Type: text/html; charset=tis-620\n\npayload<p hidden>&lt;"
        + "ม" * 11 * MB
        + "<b>x<style></style>"
    ),
    "a million frames": lambda: HTML + "<iframe>" * MB + "</iframe>" + PAYLOAD,
    "five million entities": lambda: HTML + "&shy;" * 5 * MB + PAYLOAD,
    "a 10 MB line": lambda: "\n" + "a" * 10 * MB + PAYLOAD,
    "a 30 MB Russian word": lambda: "\n" + "я" * 15 * MB + PAYLOAD,
    "30 MB of accents": lambda: "\na" + "\u0301" * 15 * MB + PAYLOAD,
    "NULs and bare CRs": lambda: "\n" + "\0\r" * 10 * MB + PAYLOAD,
    "a 25 MB attachment": lambda: (
        MIXED + "--b\nContent-Type: image/png\n\n" + ("QUJD" * 19 + "\n") * 325_000 + "--b\n" + ENCODED
    ),
    "a compression bomb": lambda: PAYLOAD,
}


def write_case(name: str, path: Path) -> None:
    content = ("Subject: test\n" + CASES[name]()).encode()
    if name == "a compression bomb":
        content = gzip.compress(content) + gzip.compress(b" " * 10 * MB) * 1000
    path.write_bytes(content)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", default="build/thresher tokens", help="prints the words of a file")
    command = parser.parse_args().command.split()
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "message")
        for name in CASES:
            write_case(name, path)
            run = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *command, path], capture_output=True)
            user, system, kilobytes = map(float, run.stderr.split()[-3:])
            seconds, megabytes = user + system, kilobytes / 1024
            found = run.returncode == 0 and b"payload" in run.stdout
            good = found and seconds <= MAX_SECONDS and megabytes <= MAX_MEGABYTES
            failures += not good
            outcome = "ok" if good else "OVER THE CAP" if found else "PAYLOAD MISSED"
            print(f"{name:34} {seconds:5.2f} s {megabytes:4.0f} MB  {outcome}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
