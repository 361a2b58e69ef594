import json
import re
import subprocess

import pytest

from isolation import SOURCE
from mishaps import HOSTILE_NAME, HOSTILE_NAME_AS_SHOWN, teach
from sample_mail import ham, spam
from waiting import wait_until
from web_client import Web

ALERTS = SOURCE / "config/alerts.yaml"


@pytest.fixture
def web(trained):
    trained.configure(feedback={"hook_queue": str(trained.folder / "alice-queue")})
    return Web.serve(trained)


def promtool(*arguments, stdin=""):
    result = subprocess.run(["promtool", *arguments], input=stdin, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_metrics_count_what_happened_and_name_nobody(web):
    marked, *_ = web.scan(spam(), spam(101), ham())
    web.post("learn", id=marked, label="ham")
    wait_until(lambda: web.metrics()['thresher_feedback_problems{source="hook"}'] == 1, "the missing queue")
    assert (
        web.metrics().items()
        >= {
            'thresher_messages_total{verdict="spam"}': 2,
            'thresher_messages_total{verdict="ham"}': 1,
            'thresher_lessons{label="ham"}': 41,
            "thresher_false_positive_ratio": 0.5,
            "thresher_database_up": 1,
            "thresher_trained": 1,
        }.items()
    )
    text = web.request("GET", "/metrics").text
    promtool("check", "metrics", stdin=text)
    assert not re.search("alice|example|@|/tmp", text)


def test_users_go_by_pseudonyms_unless_the_scraper_has_the_token(trained, web):
    teach(trained, "spam", [spam(200), spam(201)], HOSTILE_NAME)
    pseudonym = trained.json("status")["lessons"]["users"][0]["pseudonym"]
    labels = f'user="{pseudonym}",act="junked"'
    assert web.metrics()[f"thresher_user_counted_lessons{{{labels}}}"] == 2
    assert web.metrics()['thresher_admin_lessons{act="junked"}'] == 40
    for headers in ({}, {"Authorization": "Bearer " + "0" * len(web.token)}):
        assert "example" not in web.request("GET", "/metrics", **headers).text
    named = web.request("GET", "/metrics", Authorization=f"Bearer {web.token}").text
    assert f"thresher_user_lessons{{{labels},name={json.dumps(HOSTILE_NAME_AS_SHOWN)}}} 2\n" in named
    promtool("check", "metrics", stdin=named)


def test_an_outage_shows_and_ends(trained):
    sound = trained.database.read_bytes()
    trained.database.write_bytes(b"not a database" * 1000)
    web = Web.serve(trained)
    health = web.request("GET", "/healthz")
    assert health.status == 503 and str(trained.folder) not in health.text
    assert web.metrics()["thresher_database_up"] == 0
    promtool("check", "metrics", stdin=web.request("GET", "/metrics").text)
    assert str(trained.database) in web.get("status")["daemon"]["database_problem"]
    web.get("history", status=503)
    web.post("classify", spam(), status=503)

    trained.database.write_bytes(sound)
    wait_until(lambda: web.request("GET", "/healthz").status == 200, "the recovery")
    assert web.metrics()["thresher_database_up"] == 1


def test_alerts_and_docs_name_the_metrics_that_exist(web):
    promtool("check", "rules", ALERTS)
    web.post("learn", spam(), label="spam", user="pat")
    served = {name.split("{")[0] for name in web.metrics()}
    assert set(re.findall(r"thresher_\w+", ALERTS.read_text())) <= served
    assert set(re.findall(r"thresher_\w+", (SOURCE / "docs/monitoring.md").read_text())) == served


def test_the_alert_fires_in_an_outage_and_not_for_a_blip(folder):
    summary = "Thresher cannot use its database, so it learns nothing and keeps no history."
    firing = [{"exp_labels": {"severity": "critical"}, "exp_annotations": {"summary": summary}}]
    (folder / "test.yaml").write_text(
        json.dumps(
            {
                "rule_files": [str(ALERTS)],
                "tests": [
                    {
                        "interval": "1m",
                        "input_series": [{"series": "thresher_database_up", "values": "1 0 1 0x9"}],
                        "alert_rule_test": [
                            {"eval_time": "1m", "alertname": "ThresherDatabaseFails"},
                            {"eval_time": "9m", "alertname": "ThresherDatabaseFails", "exp_alerts": firing},
                        ],
                    }
                ],
            }
        )
    )
    promtool("test", "rules", folder / "test.yaml")


def test_the_alert_for_a_collapse_names_the_cause_and_the_command(folder):
    labels = {"state": "collapsed", "cause": "admin"}
    annotations = {
        "summary": "Thresher marks almost no spam (collapsed). The likely cause is admin.",
        "description": "Look at the admin's latest lessons. " "`thresher doctor` prints the exact command.",
    }
    firing = [{"exp_labels": labels | {"severity": "critical"}, "exp_annotations": annotations}]
    test = {
        "interval": "1m",
        "input_series": [
            {"series": 'thresher_marking_fails{state="ok",cause="none"}', "values": "0x40 stale"},
            {"series": 'thresher_marking_fails{state="collapsed",cause="admin"}', "values": "_x41 1x40"},
        ],
        "alert_rule_test": [
            {"eval_time": "39m", "alertname": "ThresherMarksNoSpam"},
            {"eval_time": "60m", "alertname": "ThresherMarksNoSpam", "exp_alerts": firing},
        ],
    }
    (folder / "test.yaml").write_text(json.dumps({"rule_files": [str(ALERTS)], "tests": [test]}))
    promtool("test", "rules", folder / "test.yaml")
