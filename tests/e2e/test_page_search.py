"""Finding a message, and what its row says: in Chromium, and behind real Postfix."""
import re

from sample_mail import ham, spam
from test_page import MARKUP
from waiting import wait_until
from web_client import Web

ALICE, SALES = "alice@example.test", "sales@example.test"


def search(page, text):
    """Pastes it."""
    page.wait_for("#text")
    page.browser.execute_script(
        "const box = document.getElementById('text'); box.value = arguments[0];"
        "box.dispatchEvent(new Event('input', { bubbles: true }))",
        text,
    )


def wait_for_subjects(page, *subjects):
    wait_until(lambda: page.texts("#messages .subject") == list(subjects), f"the subjects {subjects}")


def test_what_an_admin_pastes_finds_the_message(page, web):
    headers = {"From": "Ivan Petrov <ivan@xn--mnchen-3ya.example>", "Message-ID": "<Bill.7@mail.example>"}
    web.daemon.scan(ham(headers=headers | {"Subject": "Счёт за\u00a0май"}), client="203.0.113.77")
    web.scan(ham(101, {"Subject": "Seedlings"}))
    page.open(web.link)
    for text in (
        "счет за май",
        "Ivan Petrov <ivan@münchen.example>",
        "petrov счет",
        "<Bill.7@mail.example>",
        "203.0.113.77",
    ):
        search(page, "seedlings")
        wait_for_subjects(page, "Seedlings")
        search(page, text)
        wait_for_subjects(page, "Счёт за\u00a0май")


def test_it_says_how_many_matches_the_filter_hides(page, web):
    web.scan(*(ham(number, {"Subject": "Seedlings"}) for number in (100, 101)))
    page.open(web.link)
    page.click("#verdict label:nth-child(2)")
    page.requests.delay("api/history", 0.3)
    search(page, "seedlings")
    page.wait_for("#history-note", "2 matches are hidden")
    page.requests.fail("api/history", 503, "the database is down")
    search(page, "seed")
    wait_until(lambda: page.texts("#history-note") == ["the database is down"], "the error alone")
    page.requests.release()
    page.click("#verdict label:first-child")
    wait_for_subjects(page, "Seedlings", "Seedlings")
    assert "hidden" not in "".join(page.texts("#history-note"))


def test_a_phone_shows_the_whole_sender_and_the_address_used(page, web):
    address = "notifications-for-the-accounts-department@billing.subsidiary.example"
    web.daemon.scan(ham(headers={"From": f"{MARKUP} <{address}>"}), recipients=["alice+shop@example.test"])
    page.set_screen(360)
    web.scan(ham(101))
    page.open(web.link)
    page.wait_for(".sender", f"{MARKUP} <{address}>")
    page.wait_for(".addressed", "alice+shop@example.test")
    assert page.browser.execute_script(
        "return [...document.querySelectorAll('.about, .about *')].every(node =>"
        " node.scrollWidth <= node.clientWidth + 1 && node.getBoundingClientRect().right <= innerWidth)"
    )
    assert page.texts("main img, main script") == [] and page.errors() == []


def test_a_row_says_what_happened(page, trained):
    trained.configure(
        recipients={"held@example.test": {"quarantine_above": 150}, "no@example.test": {"reject_above": 150}}
    )
    web = Web.serve(trained)
    for recipient in ("no@example.test", "held@example.test", ALICE):
        web.daemon.scan(spam(), recipients=[recipient])
    web.scan(ham())
    page.open(web.link)
    wait_until(lambda: page.texts(".fate") == ["delivered", "marked", "held", "refused"], "the four rows")


def test_mail_that_passed_in_an_outage_is_listed_afterwards_and_teaches_nothing(page, trained):
    saved = trained.folder / "saved.db"
    trained.run("backup", saved)
    for file in trained.folder.glob("thresher.db*"):
        file.unlink()
    trained.database.write_bytes(b"This is not a database. " * 500)
    web = Web.serve(trained)
    assert web.daemon.scan(spam(headers={"Subject": "In the dark"})).verdict is None
    saved.replace(trained.database)
    wait_until(lambda: trained.json_lines("history", "dark"), "the record")
    page.open(web.link)
    page.wait_for(".fate", "passed unjudged")
    page.click("#messages .summary")
    page.wait_for(".why", "without being judged")
    assert page.texts("#messages .actions button") == [] and page.errors() == []
    assert "passed unjudged" in trained.run("train", "--spam", "--id", "4Q1", code=None).stderr
    assert web.get("history", verdict="unsure")["messages"] == []
    assert '"tallies"' not in trained.run("export", "-").stdout


def test_the_queue_id_and_the_alias_behind_postfix(trained, postfix):
    (trained.folder / "aliases").write_text(f"{SALES} {ALICE}\n")
    trained.configure(users={"aliases": trained.folder / "aliases"})
    server = postfix(
        trained.serve(),
        virtual_alias_maps=f"inline:{{{SALES}={ALICE}}}",
        recipient_delimiter="+",
        enable_long_queue_ids="yes",
    )
    server.deliver(ham(100, {"Subject": "By tag"}), recipients=("alice+shop@example.test",))
    server.deliver(ham(101, {"Subject": "By alias"}), recipients=(SALES,))
    wait_until(lambda: len(trained.json_lines("history", ALICE)) == 2, "history")
    line = wait_until(lambda: re.search(rf"(\w+): to=.*orig_to=<{SALES}>.*", server.log), "the log's line")
    for text in (SALES, line[1].lower(), line[1] + ":", line[0]):
        found = trained.json("history", text)
        assert (found["subject"], found["addressed_to"], found["recipients"]) == ("By alias", SALES, ALICE)
    assert trained.json("history", "alice+shop")["subject"] == "By tag"
    assert f"to {SALES}  By alias" in trained.run("history", SALES).stdout
    assert "hides 1 match" in trained.run("history", SALES, "--verdict", "spam").stderr
    assert trained.json("explain", "--id", line[1].lower() + ":")["subject"] == "By alias"
    assert "Learnt 1" in trained.run("train", "--ham", "--id", line[1].lower() + ":").stdout
