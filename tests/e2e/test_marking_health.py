"""Whose lessons count, and what is said when marking collapses or never starts."""
import re
import time

import pytest

from doctor import Doctor
from mishaps import (
    HOSTILE_NAME,
    HOSTILE_NAME_AS_SHOWN,
    add_traffic,
    age_lessons,
    database_of,
    establish,
    junk,
    marked,
    teach,
    train_junk_as_ham,
)
from postgres import Postgres
from program import BAD_DATA
from sample_mail import ham, spam, write_mbox
from waiting import free_port, wait_until
from web_client import Web


def problem_of(thresher):
    return thresher.json("status")["marking"]["problem"]


def test_status_shows_how_much_each_users_lessons_count(trained):
    teach(trained, "spam", map(spam, range(200, 210)), "careful")
    teach(trained, "ham", map(spam, range(300, 308)), HOSTILE_NAME)
    lessons = trained.json("status")["lessons"]
    assert lessons["admin"]["junked"] == {"lessons": 40, "counted": 40, "error_rate": None}
    careless, careful = lessons["users"]
    assert (careless["user"], careful["user"]) == (HOSTILE_NAME_AS_SHOWN, "careful")
    assert (careful["junked"]["lessons"], careful["junked"]["counted"]) == (10, 10)
    assert (careless["rescued"]["lessons"], careless["rescued"]["counted"]) == (8, 0)
    assert careless["rescued"]["error_rate"] > 0.2 > careful["junked"]["error_rate"]
    text = trained.run("status").stdout
    assert re.search(
        rf"- +0 of 8 \(\d+%\) +- +{careless['pseudonym']} {re.escape(HOSTILE_NAME_AS_SHOWN)}\n", text
    )
    for name in (careless["pseudonym"], careless["user"], HOSTILE_NAME):
        assert trained.json("status", "--user", name)["lessons"]["users"] == [careless]


def test_a_large_site_lists_its_least_reliable_users(trained):
    with database_of(trained) as database:
        rows = [(f"user{number}", act, number) for number in range(5000) for act in range(3)]
        database.executemany("INSERT INTO track_records VALUES (?, ?, 100, 0, ?)", rows)
    listed = [user["user"] for user in trained.json("status")["lessons"]["users"]]
    assert listed == [f"user{number}" for number in range(4999, 4989, -1)]
    assert "10 least reliable of 5000 users" in trained.run("status").stdout
    assert len(trained.json("status", "--all-users")["lessons"]["users"]) == 5000
    metrics = Web.serve(trained).metrics()
    assert metrics["thresher_users"] == 5000
    assert sum(name.startswith("thresher_user_") for name in metrics) == 900


def test_a_collapse_shows_everywhere_and_the_logged_command_mends_it(thresher):
    thresher.train_on_samples(400)
    establish(thresher)
    web = Web.serve(thresher)
    teach(thresher, "ham", map(junk, range(1000, 1030)))
    assert marked(thresher) == 0

    problem = problem_of(thresher)
    assert (problem["state"], problem["cause"]) == ("collapsed", "admin")
    assert "0 spam and 30 ham lessons" in problem["text"]
    web.daemon.wait_for_log(f"to mend it: {problem['fix'][0]}\n")
    for command in ("status", "check"):
        output = thresher.run(command).stdout
        assert problem["text"] in output and problem["fix"][0] in output and "All is well" not in output
    health = web.request("GET", "/healthz")
    assert (health.status, health.text) == (200, "marking has collapsed; run `thresher doctor`\n")
    assert web.metrics()['thresher_marking_fails{state="collapsed",cause="admin"}'] == 1

    teach(thresher, "ham", map(junk, range(1200, 1205)))
    thresher.configure(thresholds={"bad": 200})
    thresher.run("reload")
    Doctor(thresher).apply(problem["fix"][0])
    web.daemon.wait_for_log("marking has recovered")
    assert web.daemon.log.count("Marking has collapsed") == 1
    assert marked(thresher) == 20 and problem_of(thresher) is None
    assert web.request("GET", "/healthz").text == "ok\n"
    assert web.metrics()["thresher_marking_estimate_ratio"] > 0.5
    assert "All is well" in thresher.run("check").stdout


def test_a_large_mistake_of_the_admin_is_named_though_the_rebuilt_model_may_agree_with_it(trained):
    establish(trained)
    train_junk_as_ham(trained)
    problem = problem_of(trained)
    assert (problem["state"], problem["cause"]) == ("collapsed", "admin")
    assert "0 spam and 200 ham lessons" in problem["text"]
    web = Web.serve(trained)
    web.daemon.wait_for_log("Marking has collapsed")
    assert web.metrics()["thresher_marking_estimate_ratio"] < 0.5


def test_a_few_wrong_lessons_are_noticed_before_the_next_rebuild(thresher):
    thresher.train_on_samples(400)
    establish(thresher)
    teach(thresher, "ham", map(junk, range(1000, 1030)))
    assert marked(thresher) == 0
    assert "of the very spam that it has learnt" in problem_of(thresher)["text"]


def test_train_warns_of_lessons_that_contradict_the_model_and_says_how_to_undo_them(thresher):
    thresher.train_on_samples(400)
    age_lessons(thresher, 1)
    assert teach(thresher, "spam", map(spam, range(2000, 2030))).stderr == ""
    warning, command = teach(thresher, "ham", map(junk, range(1000, 1030))).stderr.splitlines()
    assert "of 30 new lessons contradict the model" in warning
    thresher.run("train", "--category", "Work", "-", stdin=ham())
    Doctor(thresher).apply(command.removeprefix("thresher: "))
    status = thresher.json("status")
    assert (status["spam"], status["ham"], status["categories"]) == (430, 400, {"Work": 1})


@pytest.mark.parametrize(
    "change, fault",
    [("standing = 0", "0 waiting lessons, but there are 80"), ("owner = 'pat'", "0 lessons of users")],
)
def test_check_compares_the_summary_with_the_lessons(trained, change, fault):
    with database_of(trained) as database:
        database.execute(f"UPDATE lessons SET {change}")
    assert fault in trained.run("check", code=BAD_DATA).stderr


def test_lessons_that_an_interrupted_train_left_waiting_are_reported(thresher):
    teach(thresher, "ham", (ham(n, body=f"ham number {n}") for n in range(4200)))
    # The rebuild that ends the command is the first to rewrite a lesson's standing.
    with database_of(thresher) as database:
        database.execute(
            "CREATE TRIGGER halt BEFORE UPDATE ON lessons BEGIN SELECT RAISE(ABORT, 'halt'); END"
        )
    mbox = write_mbox(thresher.folder / "spam.mbox", (spam(n, body=f"spam number {n}") for n in range(4200)))
    assert "halt" in thresher.run("train", "--spam", mbox, code=None).stderr
    with database_of(thresher) as database:
        database.execute("DROP TRIGGER halt")
    for command in ("check", "status", "doctor"):
        output = thresher.run(command, code=None).stdout
        assert "4200 lessons are stored but not learnt" in output and " retrain\n" in output
    assert "Forgot 0" in thresher.run("forget", "-", stdin=spam(9000)).stdout
    assert thresher.json("status")["waiting"] == 0


def test_it_works_on_postgresql(thresher, folder, running):
    thresher.configure(database=running(Postgres(free_port())).url, state_folder=str(folder))
    thresher.train_on_samples(400)
    trained_at = int(time.time())
    web = Web.serve(thresher)
    web.scan(*map(spam, range(100, 160)))
    teach(thresher, "spam", [spam()], "pat")
    wait_until(lambda: time.time() > trained_at + 1.1, "the next second, which tells the lessons apart")
    teach(thresher, "ham", map(junk, range(1000, 1030)))
    problem = problem_of(thresher)
    assert (problem["state"], problem["cause"]) == ("collapsed", "admin")
    assert "Forgot 1 " in thresher.run("forget", "--user", "pat").stdout


def test_a_threshold_that_is_too_high_is_named_after_a_reload(trained):
    establish(trained)
    daemon = trained.serve()
    trained.configure(thresholds={"bad": 1e30})
    trained.run("reload")
    daemon.wait_for_log("set thresholds.bad: 150")
    assert marked(trained) == 0 and problem_of(trained)["cause"] == "threshold"


def test_misses_in_place_of_catches_are_a_collapse_whatever_the_model_thinks(trained):
    add_traffic(trained, range(3, 30), caught=90, missed=5)
    add_traffic(trained, [1, 2], caught=1, missed=40)
    assert (
        "Marking has collapsed: of the latest 41 known spams, 40 got through." in problem_of(trained)["text"]
    )


@pytest.mark.parametrize(
    "label, feedback, cause",
    [
        ("spam", None, "no_feedback"),
        ("spam", {"kept_for": "off"}, "no_kept_mail"),
        ("ham", {}, "no_junk_folder"),
    ],
)
def test_a_site_that_never_starts_is_told_what_it_lacks(thresher, folder, label, feedback, cause):
    for part in ("cur", "new", "tmp"):
        (folder / "pat/Maildir" / part).mkdir(parents=True)
    if feedback is not None:
        thresher.configure(feedback={"maildirs": [f"{folder}/*/Maildir"]} | feedback)
    teach(thresher, label, map({"spam": spam, "ham": ham}[label], range(40)))
    add_traffic(thresher, range(1, 15))
    web = Web.serve(thresher)
    web.daemon.wait_for_log("Marking has not started: the model needs 10 more")
    wait_until(lambda: problem_of(thresher)["cause"] == cause, cause)
    assert web.request("GET", "/healthz").text == "marking has not started; run `thresher doctor`\n"


def test_a_new_site_raises_no_alarm(thresher):
    thresher.train_on_samples(3)
    add_traffic(thresher, [1, 2], good=1000, missed=3)
    assert problem_of(thresher) is None


def test_spam_that_dries_up_and_a_discounted_user_raise_no_alarm(trained):
    add_traffic(trained, range(6, 30), caught=90, missed=5)
    add_traffic(trained, range(1, 6))
    teach(trained, "ham", map(spam, range(300, 315)), "careless")
    assert problem_of(trained) is None and marked(trained) == 20
