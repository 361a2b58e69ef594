"""`forget` undoes one user's lessons, or the admin's, and nobody else's."""
import pytest

from mishaps import age_lessons, database_of, marked, scores, teach, train_junk_as_ham
from program import NO_INPUT, USAGE
from sample_mail import ham, spam, unfamiliar
from waiting import wait_until

PAT = "pat@example.test"


def lessons_of(thresher):
    lessons = thresher.json("status")["lessons"]
    teachers = {"admin": lessons["admin"]} | {user["user"]: user for user in lessons["users"]}
    return {
        name: sum(teacher[act]["lessons"] for act in ("junked", "rescued", "kept"))
        for name, teacher in teachers.items()
    }


@pytest.mark.parametrize("count", [2, 60])
@pytest.mark.parametrize(
    "user, choice",
    [(PAT, ["--user", PAT]), (None, ["--admin", "--since", "1h"]), (None, ["taught.mbox"])],
)
def test_forgetting_leaves_no_trace(trained, user, choice, count):
    trained.run("retrain")
    age_lessons(trained, 1)
    before = scores(trained)
    teach(trained, "ham", [*map(spam, range(1000, 1000 + count)), unfamiliar()], user)
    assert scores(trained) != pytest.approx(before, abs=1e-4)
    assert f"Forgot {count + 1} lessons." in trained.run("forget", *choice, cwd=trained.folder).stdout
    assert scores(trained) == pytest.approx(before, abs=1e-4)
    trained.run("check")


def test_the_admin_undoes_a_mistake_by_time_and_users_keep_their_lessons(trained):
    age_lessons(trained, 1)
    teach(trained, "spam", map(spam, range(200, 205)), PAT)
    train_junk_as_ham(trained)
    assert marked(trained) == 0
    assert "Forgot 200 lessons." in trained.run("forget", "--admin", "--since", "1h").stdout
    assert marked(trained) == 20
    assert lessons_of(trained) == {"admin": 80, PAT: 5}
    trained.run("forget", "--admin")
    assert lessons_of(trained) == {"admin": 0, PAT: 5}


def test_the_admin_undoes_a_lesson_by_message_or_id(trained):
    scanned = trained.serve().scan(spam(200)).id
    wait_until(lambda: trained.json_lines("history"), "history")
    for user in (None, PAT):
        teach(trained, "spam", [spam(200), spam(201), spam(202)], user)
    assert "Forgot 0" in trained.run("forget", "--admin", "--since", "2070-01-01", "--id", scanned).stdout
    assert "Forgot 1 " in trained.run("forget", "--admin", "--since", "1h", "--id", scanned).stdout
    assert "Forgot 1 " in trained.run("forget", "--admin", "-", stdin=spam(201)).stdout
    assert lessons_of(trained) == {"admin": 81, PAT: 3}


@pytest.mark.parametrize("command", ["forget", "status"])
@pytest.mark.parametrize(
    "name, advice",
    [
        ("pta@example.test", f"did you mean {PAT}?"),
        ("pat", f"did you mean {PAT}?"),
        ("quentin@example.test", "`thresher status --all-users` lists"),
    ],
)
def test_a_user_who_does_not_exist_is_an_error(trained, command, name, advice):
    teach(trained, "spam", [spam()], PAT)
    error = trained.run(command, "--user", name, code=NO_INPUT).stderr
    assert f"there is no user {name}" in error and advice in error
    assert lessons_of(trained)[PAT] == 1


def test_a_mailbox_or_a_category_lesson_makes_a_user_known(trained):
    with database_of(trained) as database:
        database.execute("INSERT INTO owners VALUES ('sam', 1, 0)")
    assert "Forgot 0" in trained.run("forget", "--user", "sam@example.test").stdout
    trained.run("train", "--user", PAT, "--category", "Work", "-", stdin=ham())
    assert "Forgot 1 " in trained.run("forget", "--user", PAT).stdout


@pytest.mark.parametrize(
    "labels, answer",
    [
        ([], "81 lessons: 80 of spam or ham, and 1 of categories."),
        (["--spam", "--ham"], "80 lessons."),
        (["--ham"], "40 lessons."),
        (["--spam", "-"], "0 lessons."),
    ],
)
def test_a_label_spares_the_other_lessons(trained, labels, answer):
    trained.run("train", "--category", "Work", "-", stdin=ham(1))
    assert trained.run("forget", "--admin", *labels, stdin=ham(1)).stdout == f"Forgot {answer}\n"


def test_a_pseudonym_stands_for_its_user(trained):
    teach(trained, "spam", [spam()], PAT)
    trained.run("forget", "--user", trained.json("status")["lessons"]["users"][0]["pseudonym"])
    assert lessons_of(trained) == {"admin": 80}


def test_an_alias_does_not_turn_the_command_on_another_user(trained, folder):
    teach(trained, "spam", [spam(200)], PAT)
    teach(trained, "spam", [spam(201), spam(202)], "sam@example.test")
    (folder / "aliases").write_text(f"{PAT} sam@example.test\n")
    trained.configure(users={"aliases": str(folder / "aliases")})
    trained.run("forget", "--user", PAT)
    assert lessons_of(trained) == {"admin": 80, "sam@example.test": 2}


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["--admin", "--user", PAT], "do not go together"),
        (["--since", "1h"], "--since goes with --user or --admin"),
        (["--since", "1h", "-"], "--since goes with --user or --admin"),
        (["--admin", "--since", "1h", "--category", "Work"], "a whole category"),
        (["--ham", "-"], "go with --user or --admin"),
        (["--admin", "--ham", "--category", "Work"], "without --category"),
        (["--user", ""], "name is empty"),
    ],
)
def test_a_muddled_choice_forgets_nothing(trained, arguments, words):
    assert words in trained.run("forget", *arguments, code=USAGE, stdin=spam(0)).stderr
    assert lessons_of(trained) == {"admin": 80}


def test_a_large_model_is_rebuilt_without_a_user_or_many_messages_too(thresher):
    for label, make in (("spam", spam), ("ham", ham)):
        teach(thresher, label, (make(n, body=f"{label} number {n}") for n in range(4200)))
    thresher.run("retrain")
    before = scores(thresher)
    teach(thresher, "spam", [unfamiliar(), ham()], PAT)
    assert scores(thresher) != pytest.approx(before, abs=1e-4)
    thresher.run("forget", "--user", PAT)
    assert scores(thresher) == pytest.approx(before, abs=1e-4)
    teach(thresher, "ham", map(spam, range(5000, 5011)))
    thresher.run("forget", thresher.folder / "taught.mbox")
    assert scores(thresher) == pytest.approx(before, abs=1e-4)
