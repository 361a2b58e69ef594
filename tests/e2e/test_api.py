import math

from mishaps import teach
from sample_mail import ham, spam


def test_classify_agrees_with_the_command_and_leaves_no_trace(trained, web):
    answer = web.post("classify", spam())
    assert answer["verdict"] == "spam" and answer["reasons"][0]["weight"] > 0
    assert answer["score"] == trained.json("classify", "-", stdin=spam())["score"]
    assert web.post("classify", b"\xef\xbb\xbf" + spam().replace(b"\n", b"\r\n"))["score"] == answer["score"]
    assert not any(web.get("status")["daemon"]["scanned"].values())


def test_a_posted_message_is_learnt_once_and_used_at_once(web):
    message = ham(body="A wombat sells trombones by the estuary.")
    before = web.post("classify", message)["score"]
    assert web.post("learn", message, label="spam") == {"learnt": 1, "relabelled": 0, "known": 0}
    assert web.post("classify", message)["score"] > before
    assert web.post("learn", message, label="spam")["known"] == 1
    assert web.post("learn", message, label="ham")["relabelled"] == 1
    assert [web.get("status")[label] for label in ("spam", "ham")] == [40, 41]


def test_a_lesson_belongs_to_the_user_named(trained, web):
    web.post("learn", spam(), label="spam", user="Bob+news@example.test")
    assert trained.json("status")["spam"] == 41
    trained.run("forget", "--user", "bob@example.test")
    assert trained.json("status")["spam"] == 40


def test_a_correction_by_id_shows_in_history_and_statistics(web):
    marked, *_ = web.scan(spam(), spam(101), ham())
    web.post("learn", id=marked, label="ham")
    assert web.get("history", text=marked)["messages"][0]["label"] == "ham"
    statistics = web.get("statistics", since="1d")
    assert statistics["totals"]["false_positive_rate"] == 0.5
    assert statistics["threshold_scores"]["spam"] == math.log(web.get("status")["thresholds"]["bad"])
    for series in ("hours", "scores"):
        assert [sum(row[verdict] for row in statistics[series]) for verdict in ("spam", "ham")] == [2, 1]


def test_history_is_searched_and_paged(web):
    ids = web.scan(*(ham(n, {"Subject": f"Grüße & 100% {n}"}) for n in range(100, 103)), spam())
    first = web.get("history", text="grüße & 100%", limit=2)
    second = web.get("history", text="grüße & 100%", limit=2, before=first["next"])
    assert [message["id"] for message in first["messages"] + second["messages"]] == ids[2::-1]
    assert second["next"] is None
    assert [message["id"] for message in web.get("history", verdict="spam")["messages"]] == ids[3:]
    assert web.get("history", text=b"\0\xff' OR 1=1 --")["messages"] == []


def test_mistakes_are_named_and_teach_nothing(web):
    for method, name, body, parameters, status, cause in [
        ("POST", "learn", spam(), {}, 400, "label"),
        ("POST", "learn", spam(), {"label": "unsure"}, 400, "label"),
        ("POST", "learn", spam(), {"label": "spam", "usr": "bob"}, 400, "usr"),
        ("POST", "learn", spam(), {"label": "spam", "user": ""}, 400, "user"),
        ("POST", "learn", spam(), {"label": "spam", "id": "4Q1"}, 400, "either"),
        ("POST", "learn", None, {"label": "spam"}, 400, "either"),
        ("POST", "learn", None, {"label": "spam", "id": "4Q1"}, 404, "4Q1"),
        ("POST", "learn", bytes(range(256)) * 9, {"label": "spam"}, 422, "message"),
        ("POST", "classify", None, {}, 422, "message"),
        ("GET", "learn", None, {"label": "spam"}, 405, "POST"),
        ("GET", "history", None, {"limit": "1001"}, 400, "limit"),
        ("GET", "history", None, {"before": "x"}, 400, "before"),
        ("GET", "statistics", None, {"since": "soon"}, 400, "since"),
        ("GET", "nothing", None, {}, 404, "path"),
    ]:
        assert cause in web.call(method, name, body, status, **parameters)["error"]
    assert web.get("status")["spam"] == 40


def test_status_lists_the_users_asked_for(trained, web):
    for number in range(3):
        teach(trained, "spam", [spam(200 + number)], f"user{number}")
    for part in ("lessons", "marking"):
        assert web.get("status")[part] == trained.json("status")[part]
    assert [len(web.get("status", users=count)["lessons"]["users"]) for count in (2, "all")] == [2, 3]
    (user,) = web.get("status", user="User1")["lessons"]["users"]
    assert (user["user"], user["junked"]["lessons"]) == ("user1", 1)
    assert "there is no user nobody" in web.get("status", user="nobody", status=404)["error"]
    for mistake in ({"users": "many"}, {"user": ""}, {"user": "user1", "users": "all"}):
        web.get("status", status=400, **mistake)
