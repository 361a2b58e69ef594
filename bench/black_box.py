"""What the measurements share: their options, corpora, and running a program from outside."""

import argparse
import json
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

INDEX_HELP = 'a line "spam PATH" or "ham PATH" for each message, oldest first'


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--program", type=Path, default=Path("build/thresher"))
    return parser


def run(*command: object) -> str:
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout


def run_json(*command: object) -> list[Any]:
    return [json.loads(line) for line in run(*command, "--json").splitlines()]


def cpu_seconds(pid: int) -> float:
    """Of a process and of its children that have ended."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def read_index(index: Path) -> list[tuple[str, Path]]:
    return [(label, index.parent / path) for label, path in map(str.split, index.read_text().splitlines())]


def write_folder(folder: Path, messages: Iterable[bytes]) -> Path:
    folder.mkdir(parents=True)
    for number, message in enumerate(messages):
        (folder / f"{number:06}.eml").write_bytes(message)
    return folder


def as_mail(text: str) -> bytes:
    return f"Content-Type: text/plain; charset=utf-8\n\n{text}\n".encode()


def percent(flags: Iterable[bool]) -> str:
    counted = list(flags)
    return f"{100 * sum(counted) / max(1, len(counted)):.1f}% ({sum(counted)} of {len(counted)})"


def row(*cells: object) -> None:
    """Prints a row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table_head(*titles: str) -> None:
    row(*titles)
    print("|---" * len(titles) + "|")
