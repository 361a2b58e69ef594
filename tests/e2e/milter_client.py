"""The mail server's side of the milter protocol."""
import re
import socket
import struct
from dataclasses import dataclass, field

ALL_ACTIONS, ALL_STEPS = 0x1FF, 0x1FFFFF
NO_REPLY = {b"C": 0x1000, b"M": 0x4000, b"R": 0x8000, b"L": 0x80, b"N": 0x40000, b"B": 0x80000}
NO_END_OF_HEADERS = 0x40
CHUNK = 65535


def packet(command: bytes, data: bytes = b"") -> bytes:
    return struct.pack("!I", len(data) + 1) + command + data


def strings(*texts: str) -> bytes:
    return b"".join(text.encode() + b"\0" for text in texts)


def open_socket(address: str) -> socket.socket:
    """`address` is unix:PATH or inet:PORT@HOST."""
    family, _, place = address.partition(":")
    if family == "inet":
        port, _, host = place.partition("@")
        return socket.create_connection((host or "127.0.0.1", int(port)), 30)
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(place)
    connection.settimeout(30)
    return connection


def split_message(message: bytes) -> tuple[list[tuple[bytes, bytes]], bytes]:
    """As a mail server does: folded headers keep bare line feeds, and the body gets CRLF."""
    text = message.replace(b"\r\n", b"\n")
    headers, at = [], 0
    header = re.compile(rb"([!-9;-~]+)[ \t]*: ?(.*(?:\n[ \t].*)*)(?:\n|\Z)")
    while found := header.match(text, at):
        headers.append((found[1], found[2]))
        at = found.end()
    return headers, text[at:].removeprefix(b"\n").replace(b"\n", b"\r\n")


@dataclass
class Outcome:
    """What the milter asked for."""

    original: bytes
    headers: dict[str, str] = field(default_factory=dict)  # Those added.
    changes: list[tuple[str, int, bytes]] = field(default_factory=list)  # An empty value deletes.
    removed: list[str] = field(default_factory=list)  # Recipients.
    quarantine: str | None = None
    rejection: str | None = None

    @property
    def verdict(self) -> str | None:
        return self.headers["X-Thresher"].split(";")[0] if "X-Thresher" in self.headers else None

    @property
    def id(self) -> str:
        return self.headers["X-Thresher"].split("id=")[1].split(";")[0]

    @property
    def marked(self) -> bytes:
        """The message with the added headers, as it would lie in a Maildir."""
        added = "".join(f"{name}: {value}\n" for name, value in reversed(self.headers.items()))
        return added.encode() + self.original


class MilterClient:
    def __init__(
        self, address: str, client: str | None = "192.0.2.1", version: int = 6, steps: int = ALL_STEPS
    ) -> None:
        """`client` is the address of the sending host, or None if it is unknown."""
        self.socket = open_socket(address)
        self.replies = self.socket.makefile("rb")
        self.socket.sendall(packet(b"O", struct.pack("!III", version, ALL_ACTIONS, steps)))
        code, agreed = self.reply()
        if code != b"O":
            raise ConnectionRefusedError("the milter would not negotiate")
        self.steps: int = struct.unpack_from("!III", agreed)[2]
        origin = b"U" if client is None else (b"6" if ":" in client else b"4") + b"\0\x19" + strings(client)
        self.step(b"C", strings("out.example.net") + origin)

    def __enter__(self) -> "MilterClient":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.replies.close()
        self.socket.close()

    def reply(self) -> tuple[bytes, bytes]:
        head = self.replies.read(5)
        if len(head) < 5:
            raise ConnectionResetError("the milter hung up")
        return head[4:], self.replies.read(struct.unpack_from("!I", head)[0] - 1)

    def step(self, command: bytes, data: bytes = b"") -> None:
        self.socket.sendall(packet(command, data))
        if not self.steps & NO_REPLY[command] and (code := self.reply()[0]) != b"c":
            raise ValueError(f"the milter answered {command!r} with {code!r}")

    def begin(
        self,
        message: bytes,
        sender: str = "sender@example.net",
        recipients: tuple[str, ...] = ("alice@example.test",),
        login: str = "",
    ) -> None:
        """Sends all but the end of the message."""
        self.message = message
        self.socket.sendall(packet(b"D", b"M" + (strings("{auth_authen}", login) if login else b"")))
        self.step(b"M", strings(f"<{sender}>"))
        for recipient in recipients:
            self.step(b"R", strings(f"<{recipient}>"))
        headers, body = split_message(message)
        for name, value in headers:
            self.step(b"L", name + b"\0" + value + b"\0")
        if not self.steps & NO_END_OF_HEADERS:
            self.step(b"N")
        for at in range(0, len(body), CHUNK):
            self.step(b"B", body[at : at + CHUNK])

    def finish(self, queue_id: str = "4Q1") -> Outcome:
        self.socket.sendall(packet(b"D", b"E" + strings("i", queue_id)) + packet(b"E"))
        outcome = Outcome(self.message)
        while True:
            code, data = self.reply()
            if code in b"im":
                name, value, _ = data[4:].split(b"\0")
                if code == b"i":
                    outcome.headers[name.decode()] = value.decode()
                else:
                    outcome.changes.append((name.decode(), struct.unpack_from("!I", data)[0], value))
            elif code == b"-":
                outcome.removed.append(data[:-1].decode())
            elif code == b"q":
                outcome.quarantine = data[:-1].decode()
            elif code in b"acy":
                outcome.rejection = data[:-1].decode() if code == b"y" else None
                return outcome
            else:
                raise ValueError(f"the milter ended a message with {code!r}")

    def send(
        self,
        message: bytes,
        queue_id: str = "4Q1",
        sender: str = "sender@example.net",
        recipients: tuple[str, ...] = ("alice@example.test",),
        login: str = "",
    ) -> Outcome:
        self.begin(message, sender, recipients, login)
        return self.finish(queue_id)
