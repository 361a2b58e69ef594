#!/usr/bin/python3
"""Compares our reading of the test messages of stalwartlabs/mail-parser with the structure that they expect:
subject, sender, the tree of parts, file names, and the words of every plain text part."""

import argparse
import json
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def header(part: Json, name: str, kind: str) -> Any:
    values = [entry["value"] for entry in part["headers"] if entry["name"] == name]
    return values[0].get(kind) if values and isinstance(values[0], dict) else None


def all_parts(message: Json) -> Iterator[Json]:
    for part in message["parts"]:
        yield part
        if "Message" in part["body"]:
            yield from all_parts(part["body"]["Message"])


def file_name(part: Json) -> str:
    for name, parameter in (("content_disposition", "filename"), ("content_type", "name")):
        for attribute in (header(part, name, "ContentType") or {}).get("attributes") or []:
            if attribute["name"] == parameter:
                return " ".join(attribute["value"].split())
    return ""


def differences(expected: Json, ours: Json) -> Iterator[str]:
    parts = list(all_parts(expected))
    subject = " ".join((header(parts[0], "subject", "Text") or "").split())
    if subject != ours["subject"]:
        yield f"subject {ours['subject']!r}, not {subject!r}"
    for sender in (header(parts[0], "from", "Address") or {}).get("List", [])[:1]:
        if (sender["address"] or "").lower() != ours["sender"]:
            yield f"sender {ours['sender']!r}, not {sender['address']!r}"
    if len(parts) != len(ours["parts"]):
        yield f"{len(ours['parts'])} parts, not {len(parts)}"
        return
    words = " ".join(" ".join(ours[key] for key in ("text", "other_text")).split())
    for part, our_part in zip(parts, ours["parts"]):
        declared = header(part, "content_type", "ContentType")
        if declared and declared["c_subtype"]:
            if our_part["type"] != f"{declared['c_type']}/{declared['c_subtype']}".lower():
                yield f"type {our_part['type']}, not {declared}"
        if file_name(part) != our_part["file_name"]:
            yield f"file name {our_part['file_name']!r}, not {file_name(part)!r}"
        # For a part that it cannot decode, the reference gives the encoded bytes as its text.
        text = " ".join(part["body"].get("Text", "").replace("\0", "").split())
        if not part["is_encoding_problem"] and text not in words:
            yield f"text {text[:60]!r} is missing"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--archive", required=True, help="mime-tests.tar.xz: NAME.eml beside NAME.json")
    parser.add_argument("--reader", default="build/bench_read_mail")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, tarfile.open(options.archive) as archive:
        archive.extractall(folder)
        paths = sorted(Path(folder).rglob("*.eml"))
        agreeing = 0
        for path in paths:
            ours = json.loads(subprocess.check_output([options.reader, "json", path]))
            found = list(differences(json.loads(path.with_suffix(".json").read_bytes()), ours))
            agreeing += not found
            for difference in found:
                print(f"{path.relative_to(folder)}: {difference}")
    print(f"{agreeing} of {len(paths)} messages agree")
    return 0 if paths and agreeing == len(paths) else 1


if __name__ == "__main__":
    sys.exit(main())
