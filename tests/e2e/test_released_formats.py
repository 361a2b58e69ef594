"""Each database in tests/fixtures was made by a release, and must open whole in every later one.

They hold model-written mail: forty samples of each label from the admin, one spam that Pat moved to Junk,
two categories, and one scanned message. The mail is beside them, so that later samples can differ."""

import gzip
import json

import pytest

from isolation import SOURCE
from postgres import Postgres
from waiting import free_port

FIXTURES = SOURCE / "tests/fixtures"
FORMATS = [1]


@pytest.fixture(params=FORMATS)
def released(request, thresher):
    thresher.database.write_bytes(gzip.decompress((FIXTURES / f"format-{request.param}.db.gz").read_bytes()))
    return thresher


def assert_whole(thresher):
    assert "41 spam and 40 ham" in thresher.run("check").stdout
    rows = thresher.json_lines("classify", FIXTURES / "unseen.mbox")
    assert [(row["verdict"], row["category"]) for row in rows] == [("spam", "Offers"), ("ham", "Work")]
    assert thresher.json("history", "4Xk9")["subject"] == "Grafting day"
    exported = [json.loads(line).get("table") for line in thresher.run("export").stdout.splitlines()]
    assert exported.count("folder_messages") == 1
    again = thresher.run("train", "--user", "pat@example.test", "--spam", FIXTURES / "junked.eml")
    assert "1 already known" in again.stdout
    assert "Learnt 1 new" in thresher.run("train", "--ham", "--id", "4Xk9").stdout
    assert "41 spam and 41 ham" in thresher.run("retrain").stdout


def test_it_opens_whole(released):
    assert_whole(released)


def test_it_is_restored_into_postgresql(released, running):
    backup = released.database
    released.configure(database=running(Postgres(free_port())).url, state_folder=released.folder)
    released.run("restore", backup)
    assert_whole(released)
