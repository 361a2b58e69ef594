"""Categories, language, campaigns and writing style, through the command line and the milter."""
import pytest

from program import BAD_DATA, NO_INPUT, USAGE
from sample_mail import HAM, SPAM, ham, spam, write_mbox
from waiting import wait_until

OFFER = " ".join(SPAM["sentences"])


def teach_categories(thresher, *options):
    for name, make in (("Offers", spam), ("Work", ham)):
        mbox = write_mbox(thresher.folder / name, map(make, range(10)))
        thresher.run("train", *options, "--category", name, mbox)


def category_of(thresher, message):
    return thresher.json("classify", "-", stdin=message)["category"]


def test_categories_reach_the_header_and_history_of_a_running_daemon(trained):
    daemon = trained.serve()
    forged = ham(headers={"X-Thresher-Category": "Urgent"})
    before = daemon.scan(forged)
    assert "X-Thresher-Category" not in before.headers
    assert before.changes == [("x-thresher-category", 1, b"")]
    teach_categories(trained)
    wait_until(lambda: daemon.scan(forged).headers.get("X-Thresher-Category") == "Work", "the category")
    scan = daemon.scan(spam())
    [record] = wait_until(lambda: trained.json_lines("history", scan.id), "history")
    assert (record["category"], record["language"]) == ("Offers", "en")


def test_a_category_has_its_own_threshold(thresher):
    teach_categories(thresher)
    assert category_of(thresher, ham()) == "Work"
    thresher.configure(categories={"thresholds": {"work": 1e30}})
    assert (category_of(thresher, ham()), category_of(thresher, spam())) == ("unknown", "Offers")


def test_category_lessons_are_forgotten_by_message_category_or_user(thresher):
    teach_categories(thresher, "--user", "pat@example.test")
    assert b"caretaker" not in thresher.database.read_bytes()
    thresher.run("forget", "-", stdin=ham(0))
    assert thresher.json("status")["categories"] == {"Offers": 10, "Work": 9}
    thresher.run("forget", "--category", "offers")
    assert thresher.json("status")["categories"] == {"Work": 9}
    thresher.run("forget", "--user", "pat@example.test")
    assert category_of(thresher, ham()) is None
    thresher.run("check")


@pytest.mark.parametrize("arguments", [["Work"], ["Work\r\nBcc: x", "-"], ["unknown", "-"]])
def test_a_bad_category_lesson_changes_nothing(thresher, arguments):
    thresher.run("train", "--category", *arguments, stdin=ham(), code=USAGE)
    assert not thresher.database.exists()


def test_language_is_that_of_the_senders_own_words(trained):
    reply = "Ja, am Donnerstag habe ich leider keine Zeit für die Besprechung.\n"
    quoted = "".join(f"> {sentence}\n" for sentence in HAM["sentences"])
    assert trained.json("classify", "-", stdin=ham(body=quoted + reply))["language"] == "de"
    assert trained.json("classify", "-", stdin=ham(body="OK\n"))["language"] is None


def test_a_campaign_that_partly_got_through_is_pointed_out_and_labelled(thresher):
    copies = [spam(100 + n, body=f"Dear number {n},\n{OFFER}\n") for n in range(3)]
    daemon = thresher.serve()
    assert daemon.scan(copies[0]).verdict == "unsure"
    daemon.stop()
    thresher.train_on_samples()
    daemon = thresher.serve()
    assert [daemon.scan(message).verdict for message in (*copies[1:], ham())] == ["spam", "spam", "ham"]
    daemon.stop()

    campaign = thresher.json("campaigns", "--mixed")
    assert campaign["verdicts"] == {"spam": 2, "unsure": 1, "ham": 0}
    assert "MIXED" in thresher.run("campaigns").stdout
    assert len(thresher.json("campaigns", campaign["id"])["messages"]) == 3
    assert len(thresher.json_lines("similar", "-", stdin=spam(body=OFFER))) == 3
    thresher.run("campaigns", "--spam", code=USAGE)
    thresher.run("campaigns", "--spam", "0" * 16, code=NO_INPUT)
    assert thresher.json("campaigns", "--spam", campaign["id"])["learnt"] == 3
    assert thresher.json("campaigns")["labels"] == {"spam": 3, "ham": 0}


def test_similar_shows_passages_but_not_quotations(thresher, folder):
    passage = HAM["sentences"][4]
    others = write_mbox(folder / "others", [ham(body=f"> {passage}\nYes.\n"), ham(body=f"See: {passage}\n")])
    [match] = thresher.json_lines("similar", "-", others, stdin=ham(body=passage))
    assert (match["path"], match["share"], match["passages"]) == (f"{others}:2", 1, [passage.rstrip(".")])
    assert "several messages" in thresher.run("similar", others, code=USAGE).stderr


def test_author_ranks_the_candidates_on_the_senders_own_words(thresher, folder):
    known = [
        f"{name}={write_mbox(folder / name, map(make, range(20)))}"
        for name, make in (("Seller", spam), ("Colleague", ham))
    ]
    message = ham(body=" ".join(HAM["sentences"]) + f"\n> {OFFER}\n> {OFFER}\n")
    result = thresher.json("author", "-", "--known", *known, stdin=message)
    assert result["author"] == "Colleague" and result["markers"]
    assert "Reads like Colleague" in thresher.run("author", "-", "--known", *known, stdin=message).stdout
    short = ham(body=f"Pay this today.\n-- \n{OFFER}")
    assert thresher.json("author", "-", "--known", *known, stdin=short)["answer"] == "too short to tell"


def test_a_message_does_not_vouch_for_itself(thresher, folder):
    path = folder / "forged.eml"
    path.write_bytes(spam(body=OFFER * 5))
    assert "0 words" in thresher.run("author", path, "--known", f"Boss={path}", code=BAD_DATA).stderr
