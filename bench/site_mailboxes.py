"""The Maildirs of the site that live_site.py simulates."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from email.utils import formatdate
from pathlib import Path

DOMAIN = "example.test"
INBOX, JUNK, ARCHIVE = "", ".Junk", ".Archive"


@dataclass
class Letter:
    """A message of the corpus, addressed to one user."""

    label: str
    original: Path
    user: str
    added_headers: bytes = b""

    @property
    def marked(self) -> bool:
        return b"X-Spam-Flag: YES\n" in self.added_headers


@dataclass
class Delivered:
    letter: Letter
    folder: str
    file: Path


class Mailboxes:
    def __init__(self, root: Path, users: Sequence[str]) -> None:
        self.root = root
        self.deliveries: list[Delivered] = []
        for user in users:
            for folder in (INBOX, JUNK, ARCHIVE):
                for part in ("tmp", "new", "cur"):
                    (self.path_of(user, folder) / part).mkdir(parents=True)

    @property
    def pattern(self) -> str:
        """For feedback.maildirs."""
        return f"{self.root}/*/*/Maildir"

    def path_of(self, user: str, folder: str) -> Path:
        return self.root / DOMAIN / user / "Maildir" / folder

    def deliver(self, letter: Letter, folder: str, time: float) -> Delivered:
        """Stores it unread, with the headers that the mail server and the milter would have added."""
        name = f"{time:.0f}.M{len(self.deliveries)}.mx"
        draft, file = (self.path_of(letter.user, folder) / part / name for part in ("tmp", "new"))
        lines = [
            f"Return-Path: <sender@example.net>\nDelivered-To: {letter.user}@{DOMAIN}\n".encode(),
            letter.added_headers,
            b"Received: from unknown (unknown) by mx.example.test (Postfix) with ESMTP; ",
            f"{formatdate(time)}\n".encode(),
            letter.original.read_bytes(),
        ]
        draft.write_bytes(b"".join(lines))
        os.utime(draft, (time, time))
        self.deliveries.append(Delivered(letter, folder, draft.rename(file)))
        return self.deliveries[-1]

    def file_as_read(self, message: Delivered, folder: str) -> None:
        unflagged = message.file.name.removesuffix(":2,S")
        target = self.path_of(message.letter.user, folder) / "cur" / f"{unflagged}:2,S"
        message.folder, message.file = folder, message.file.rename(target)

    def contents(self, user: str, folder: str) -> list[Delivered]:
        return [
            message
            for message in self.deliveries
            if (message.letter.user, message.folder) == (user, folder) and message.file.exists()
        ]
