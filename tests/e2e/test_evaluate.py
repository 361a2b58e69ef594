"""The dry run, as an admin uses it."""
import os
import signal
import subprocess

import pytest

from sample_mail import ham, spam, write_mbox
from waiting import PATIENCE, wait_until

EX_USAGE, EX_DATAERR, EX_CANTCREAT = 64, 65, 73


@pytest.fixture
def mail(folder):
    return [
        "--spam",
        write_mbox(folder / "junk", map(spam, range(80))),
        "--ham",
        write_mbox(folder / "inbox", map(ham, range(80))),
    ]


@pytest.fixture
def scratch(folder, monkeypatch):
    (folder / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder / "scratch"))
    return folder / "scratch"


def test_reports_the_same_every_time_and_leaves_nothing_behind(thresher, mail, scratch):
    result = thresher.json("evaluate", *mail)
    assert result["messages"] == 160
    assert sum(sum(row.values()) for row in result["confusion"].values()) == result["judged"]
    assert result["specificity"] == 1 and result["recall"] > 0.5 and result["roca_percent"] < 1
    [current] = [row for row in result["thresholds"] if row["current"]]
    assert current["spam_caught"] == result["confusion"]["spam"]["spam"]
    assert thresher.json("evaluate", *mail) == result
    assert not thresher.database.exists() and not list(scratch.iterdir())


def test_judges_each_message_before_learning_it(thresher, folder):
    halves = [write_mbox(folder / f"half{start}", map(ham, range(start, 300, 2))) for start in (0, 1)]
    twice = ["--spam", halves[0], halves[0], "--ham", halves[1]]
    result = thresher.json("evaluate", *twice)
    assert result["repeats"] == 150
    assert result["roca_percent"] > 30


def test_goes_by_date_and_shows_a_mistake_by_its_path_as_text(thresher, mail, folder):
    misfiled = folder / "<script>&\x1b.eml"
    misfiled.write_bytes(spam(500))
    oldest = folder / "oldest.eml"
    oldest.write_bytes(spam(-5))
    report = folder / "report.html"
    arguments = ["evaluate", *mail[:2], oldest, "--ham", misfiled, mail[3], "--warm-up", "1"]
    worst = thresher.json(*arguments, "--html", report)["worst"]
    assert worst["ham"][0]["path"] == str(misfiled)
    assert str(oldest) not in [mistake["path"] for mistake in worst["spam"]]
    page = report.read_text()
    assert page.count("<svg") == 3 and "<script" not in page and "&#60;script&#62;&#38;\\x1b.eml" in page
    assert "<script>&\\x1b.eml" in thresher.run(*arguments, "--html", report).stdout


def test_gives_the_confusion_of_categories(thresher, mail):
    result = thresher.json(
        "evaluate", "--category", f"Offers={mail[1]}", f"Work={mail[3]}", "--warm-up", "20"
    )
    assert result["judged"] == 140
    assert result["confusion"]["Work"] == {"Offers": 0, "Work": 70, "unknown": 0}


def test_refuses_what_it_cannot_measure_or_would_destroy(thresher, mail, folder):
    assert "--ham" in thresher.run("evaluate", *mail[:2], code=EX_USAGE).stderr
    assert "NAME=PATH" in thresher.run("evaluate", "--category", "Work", mail[3], code=EX_USAGE).stderr
    few = write_mbox(folder / "few", [spam()])
    assert "warm-up" in thresher.run("evaluate", "--spam", few, *mail[2:], code=EX_DATAERR).stderr
    before = mail[3].read_bytes()
    thresher.run("evaluate", *mail, "--html", mail[3], code=EX_CANTCREAT)
    assert mail[3].read_bytes() == before


def test_replaces_its_own_report_but_no_other_page(thresher, mail, folder):
    page = folder / "index.html"
    for _ in range(2):
        thresher.run("evaluate", *mail, "--html", page)
    other = '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>Our club</title>\n'
    page.write_text(other)
    thresher.run("evaluate", *mail, "--html", page, code=EX_CANTCREAT)
    assert page.read_text() == other


def test_names_the_files_that_it_could_not_read(thresher, mail, folder):
    picture = folder / "<b>.png"
    picture.write_bytes(b"\x89PNG\0\0")
    result = thresher.json("evaluate", *mail, picture, "--html", folder / "report.html")
    assert result["unread"] == 1 and result["unread_files"][0]["path"] == str(picture)
    assert "&#60;b&#62;.png" in (folder / "report.html").read_text()
    assert str(picture) in thresher.run("evaluate", *mail, picture).stdout


def test_says_which_mistakes_came_from_the_first_lessons(thresher, folder):
    early, late = folder / "early.eml", folder / "late.eml"
    early.write_bytes(ham(40, {"Subject": "Misfiled"}))
    late.write_bytes(ham(140, {"Subject": "Misfiled"}))
    junk = write_mbox(folder / "junk", map(spam, range(150)))
    mail = ["--spam", junk, early, late, "--ham", write_mbox(folder / "inbox", map(ham, range(150)))]
    result = thresher.json("evaluate", *mail)
    is_early = {mistake["path"]: mistake["early"] for mistake in result["worst"]["spam"]}
    assert is_early[str(early)] and not is_early[str(late)]
    assert 0 < result["early_confusion"]["spam"]["spam"] < result["confusion"]["spam"]["spam"]
    assert f"early   {early}" in thresher.run("evaluate", *mail).stdout


def test_removes_its_scratch_files_when_interrupted(thresher, mail, scratch):
    with subprocess.Popen(
        thresher.command("evaluate", "--spam", "-", *mail[2:]), stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        wait_until(lambda: os.listdir(scratch), "the scratch folder")
        process.send_signal(signal.SIGTERM)
        assert b"interrupted" in process.communicate(spam(), PATIENCE)[1]
    assert not os.listdir(scratch)
