"""Seeded, made-up mail in any amount, for timing. It is never used to measure accuracy."""

import base64
import itertools
import random
import string
from collections.abc import Iterable
from email.utils import formatdate
from pathlib import Path

LATIN = string.ascii_lowercase
RUSSIAN = "".join(map(chr, range(0x430, 0x450)))
CHINESE = "".join(map(chr, range(0x4E00, 0x5A00)))


class Writer:
    """Writes from a stock of sentences and adds some words that never recur, so the model keeps growing."""

    def __init__(self, alphabet: str = LATIN) -> None:
        self.chance = random.Random(1)
        self.alphabet = alphabet
        self.space = "" if alphabet == CHINESE else " "
        words = [self.word() for _ in range(30_000)]
        zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
        self.stock = [
            self.space.join(self.chance.choices(words, cum_weights=zipf, k=10)) for _ in range(20_000)
        ]

    def word(self) -> str:
        return "".join(self.chance.choices(self.alphabet, k=self.chance.randint(3, 8) if self.space else 2))

    def sentences(self, label: str, count: int) -> list[str]:
        start = 0 if label == "spam" else 8000
        return [
            f"{self.stock[start + self.chance.randrange(12_000)]}{self.space}{self.word()}."
            for _ in range(count)
        ]

    def headers(self, label: str, number: int, content_type: str) -> bytes:
        site = f"{label[0]}{self.chance.randrange(500)}.example"
        return (
            f"From: Sender <user{self.chance.randrange(20)}@{site}>\nTo: user0@example.org\n"
            f"Subject: {self.sentences(label, 1)[0]}\nDate: {formatdate(1_700_000_000 + 60 * number)}\n"
            f"Message-ID: <{number}@{site}>\nMIME-Version: 1.0\nContent-Type: {content_type}\n"
            f"DKIM-Signature: v=1; d={site}; b={self.chance.randbytes(128).hex()}\n\n"
        ).encode()

    def letter(self, label: str, number: int, sentences: int = 20, charset: str = "utf-8") -> bytes:
        body = "\n".join(self.sentences(label, sentences)) + "\n"
        return self.headers(label, number, f"text/plain; charset={charset}") + body.encode(charset)

    def newsletter(self, number: int, size: int) -> bytes:
        rules = "".join(
            f".c{i} td {{ padding: {i % 9}px; font-family: Arial; color: #333; }}\n" for i in range(300)
        )
        html = [f"<html><head><style>{rules}</style></head><body><table>\n"]
        for sentence in self.sentences("ham", (size - len(rules)) // 500):
            html.append(
                f'<tr><td class="c7" style="font-size: 16px; line-height: 22px; padding: 0 24px">{sentence}\n'
                f'<a href="https://click.news.example/t/{self.chance.randbytes(100).hex()}">\n'
                '<img src="https://img.news.example/a.png" alt="" width="600">Read on &rarr;</a></td></tr>\n'
            )
        return self.headers("ham", number, "text/html; charset=utf-8") + "".join(html).encode()

    def with_attachment(self, size: int) -> bytes:
        return (
            self.headers("ham", 0, "multipart/mixed; boundary=b") + b"--b\n\nThe scans are attached.\n--b\n"
            b"Content-Type: application/pdf; name=scans.pdf\nContent-Transfer-Encoding: base64\n\n"
            + base64.encodebytes(self.chance.randbytes(size * 57 // 77))
            + b"--b--\n"
        )


def write_mbox(path: Path, messages: Iterable[bytes]) -> Path:
    with path.open("wb") as mbox:
        for message in messages:
            mbox.write(b"From made-up@example.org Mon Jan  5 09:00:00 2026\n" + message + b"\n")
    return path


def labelled_mboxes(writer: Writer, folder: Path, count: int) -> list[object]:
    """The arguments that give `train` or `evaluate` this many letters."""
    arguments: list[object] = []
    for label in ("spam", "ham"):
        letters = (writer.letter(label, number) for number in range(count // 2))
        arguments += [f"--{label}", write_mbox(folder / f"{label}.mbox", letters)]
    return arguments
