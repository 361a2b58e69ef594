"""Taking back a lesson or an entry of the lists, on the page, by the API and by commands."""
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from program import SAMPLES_OF_EACH
from sample_mail import ham, spam, unfamiliar, write_mbox
from waiting import wait_until
from web_client import Web

JUNK, NOT_JUNK, PRESSED = ".actions .spam", ".actions .ham", ".actions [aria-pressed=true]"
UNDO = "#toast .undo"
PAT, KIM = "pat@example.test", "kim@partner.example"
WAVE = " ".join(f"word{number}" for number in range(200))


def state(web, thresher):
    """All that a click can change."""
    status = thresher.json("status")
    probes = thresher.folder / "probes.mbox"
    write_mbox(probes, [spam(), ham(), spam(7), unfamiliar()])
    return {
        "lessons": (status["spam"], status["ham"]),
        "scores": [result["score"] for result in thresher.json_lines("classify", probes)],
        "labels": [
            (row["label"], row["admin_label"], row["user_labels"]) for row in web.get("history")["messages"]
        ],
        "rates": web.get("statistics")["totals"],
    }


def wait_for_ticks(page, *names):
    wait_until(lambda: page.texts(PRESSED) == list(names), f"the ticks {names}")


def entries(web):
    return [(entry["list"], entry["sender"], entry["user"]) for entry in web.get("lists")["entries"]]


def show(page, web, view):
    page.open(web.link)
    page.choose("view", view)


def wave(*numbers):
    return [ham(number, body=f"Dear customer {number}, {WAVE}") for number in numbers]


def test_undoing_a_first_click_leaves_no_trace(page, web, trained):
    web.scan(spam())
    before = state(web, trained)
    page.open(web.link)
    page.click(NOT_JUNK)
    page.wait_for(".taught", "Rescued by the admin")
    assert all(value != before[name] for name, value in state(web, trained).items())
    page.click(UNDO)
    page.wait_for("#toast", "Took back 1 lesson.")
    assert state(web, trained) == before and page.texts(PRESSED) == [] and page.errors() == []


def test_after_a_reload_releasing_a_button_brings_the_earlier_label_back(page, web, trained):
    web.post("learn", id=web.scan(unfamiliar())[0], label="spam")
    trained.run("retrain")
    before = state(web, trained)
    page.open(web.link)
    page.click(NOT_JUNK)
    wait_for_ticks(page, "Not junk")
    page.browser.refresh()
    page.click(PRESSED)
    page.wait_for("#toast", "restored 1 earlier label")
    assert page.texts(PRESSED) == ["Junk"] and state(web, trained) == before
    page.click(PRESSED)
    wait_for_ticks(page)
    assert trained.json("status")["spam"] == SAMPLES_OF_EACH


@pytest.mark.parametrize("grows", [False, True])
def test_undoing_a_campaign_takes_back_only_what_that_click_changed(page, web, trained, grows):
    junked, rescued, *_ = web.scan(*wave(100, 101, 102, 103))
    web.post("learn", id=junked, label="spam")
    web.post("learn", id=rescued, label="ham")
    trained.run("retrain")
    before = state(web, trained)
    show(page, web, "campaigns")
    page.click(f"#campaign-list {JUNK}")
    page.wait_for("#toast", "Learnt 3 messages as spam")
    if grows:
        web.scan(*wave(104))
    page.open("about:blank")
    show(page, web, "campaigns")
    page.click("#campaign-list .undo" if grows else f"#campaign-list {PRESSED}")
    page.wait_for("#toast", "Took back 3 lessons, and restored 1 earlier label")
    assert page.texts(f"{PRESSED}, .undo") == []
    page.wait_for("#campaign-list .tag", f"1 of {4 + grows} taught as spam")
    assert web.post("campaigns/undo", id=junked, label="spam")["forgotten"] == 0
    after = state(web, trained)
    assert (after["scores"], after["labels"][-4:]) == (before["scores"], before["labels"])


def test_a_wrong_click_and_the_other_button_are_undone_in_turn(page, web, trained):
    web.scan(*wave(100, 101, 102, 102))
    trained.run("train", "--ham", "-", stdin=wave(100)[0])
    trained.run("retrain")
    before = state(web, trained)
    show(page, web, "campaigns")
    for button, tick in ((JUNK, "All junk"), (NOT_JUNK, "None junk"), (PRESSED, "All junk")):
        page.click(f"#campaign-list {button}")
        wait_for_ticks(page, tick)
    page.click(f"#campaign-list {PRESSED}")
    wait_for_ticks(page)
    assert state(web, trained) == before


def test_a_users_decision_between_two_undone_clicks_keeps_the_label(web):
    (scan,) = web.scan(unfamiliar())
    web.post("learn", id=scan, label="spam")
    web.post("learn", id=scan, label="ham", user=PAT)
    web.post("learn", id=scan, label="ham")
    assert web.post("undo", id=scan, label="ham")["admin_label"] == "spam"
    answer = web.post("undo", id=scan, label="spam")
    assert (answer["label"], answer["admin_label"]) == ("ham", None)


def test_a_users_lesson_is_named_overrides_the_admins_and_outlasts_an_undo(page, web, trained):
    (scan,) = web.scan(unfamiliar())
    web.post("learn", id=scan, label="spam", user=PAT)
    trained.run("retrain")
    before = state(web, trained)
    page.open(web.link)
    page.wait_for(".taught", f"Junked by {PAT}")
    assert page.texts(PRESSED) == []
    page.click(NOT_JUNK)
    page.wait_for("#toast", f"For {PAT}, their own lesson overrides the admin")
    page.wait_for(".taught", "which overrides the admin")
    assert web.post("classify", unfamiliar(), user=PAT)["verdict"] == "spam"
    assert web.post("classify", unfamiliar())["verdict"] == "ham"
    assert web.post("learn", unfamiliar(), label="ham")["overridden_for"] == [PAT]
    said = trained.run("train", "--ham", "-", stdin=unfamiliar()).stdout
    assert f"For {PAT}'s mail, their own lesson overrides" in said
    page.click(UNDO)
    wait_for_ticks(page)
    assert state(web, trained) == before


def test_a_users_later_decision_keeps_the_label(web):
    (scan,) = web.scan(unfamiliar())
    web.post("learn", id=scan, label="ham")
    web.post("learn", id=scan, label="spam", user=PAT)
    answer = web.post("undo", id=scan, label="ham")
    assert (answer["label"], answer["admin_label"]) == ("spam", None)


def test_copies_agree_in_the_open_page_and_on_the_next_page(page, web, trained):
    web.scan(unfamiliar(), *map(spam, range(100, 123)), unfamiliar(), unfamiliar())
    page.open(web.link)
    page.click(JUNK)
    wait_for_ticks(page, "Junk", "Junk")
    page.click(f"#messages li:nth-child(2) {NOT_JUNK}")
    wait_for_ticks(page, "Not junk", "Not junk")
    page.click("#toast button:last-child")
    trained.run("train", "--spam", "-", stdin=unfamiliar())
    page.click("#older")
    wait_for_ticks(page, "Junk", "Junk", "Junk")


def test_every_way_of_teaching_labels_every_copy(trained):
    maildir = trained.folder / "mail/pat/Maildir"
    for folder in ("cur", "new", "tmp", ".Junk/cur", ".Junk/new", ".Junk/tmp"):
        (maildir / folder).mkdir(parents=True)
    (maildir / "cur/1.a:2,").write_bytes(unfamiliar())
    (maildir / ".Junk/cur/2.a:2,").write_bytes(spam(200))
    trained.configure(feedback={"maildirs": [str(trained.folder / "mail/*/Maildir")]})
    web = Web.serve(trained)
    wait_until(lambda: trained.json("status")["spam"] == SAMPLES_OF_EACH + 1, "the first look at the mailbox")
    first, second = web.scan(unfamiliar(), unfamiliar())

    def labels():
        return {row["label"] for row in web.get("history")["messages"]}

    trained.run("train", "--spam", "--id", first)
    assert labels() == {"spam"}
    web.post("learn", unfamiliar(), label="ham")
    assert labels() == {"ham"}
    assert "restored 1 earlier label" in trained.run("train", "--undo", "--id", second).stdout
    assert labels() == {"spam"}
    trained.run("train", "--ham", "-", stdin=unfamiliar())
    assert labels() == {"ham"}
    (maildir / "cur/1.a:2,").rename(maildir / ".Junk/cur/1.a:2,")
    wait_until(lambda: labels() == {"spam"}, "the move")
    trained.run("forget", "--user", "pat")
    assert labels() == {"ham"}


def test_a_repeated_undo_changes_nothing_and_bad_requests_are_refused(web, trained):
    first, _ = web.scan(*wave(100, 101))
    for label in ("spam", "ham"):
        web.post("learn", id=first, label=label)
    assert [web.post("undo", id=first, label="ham")["restored"] for _ in range(2)] == [1, 0]
    assert web.post("undo", id=first, label="spam", user=PAT)["admin_label"] == "spam"
    web.post("undo", status=400, id=first)
    web.post("undo", status=400, label="ham")
    web.post("undo", status=404, id="4Q9", label="ham")
    trained.run("train", "--undo", "--spam", "--id", first, code=64)
    trained.run("campaigns", "--undo", code=64)
    trained.run("campaigns", "--ham", first)
    assert trained.json("campaigns", "--undo", first) == {"forgotten": 1, "restored": 1}


def test_slow_failing_and_double_clicks_show_only_what_is_saved(page, web, trained):
    web.scan(spam())
    page.open(web.link)
    page.requests.hold("api/learn")
    for button in (JUNK, JUNK, NOT_JUNK):
        page.click(button)
    page.wait_for(".actions [aria-busy=true]", "Junk")
    assert len(page.requests.sent("api/learn")) == 1 and page.texts(PRESSED) == []
    page.requests.release()
    wait_for_ticks(page, "Junk")

    page.requests.fail("api/undo", 503, "the database fails")
    page.click(UNDO)
    page.wait_for("#toast", "was not saved. the database fails")
    assert page.texts(PRESSED) == ["Junk"]
    page.requests.release()
    page.click(UNDO)
    wait_for_ticks(page)

    ActionChains(page.browser).double_click(page.browser.find_element(By.CSS_SELECTOR, JUNK)).perform()
    wait_for_ticks(page, "Junk")
    assert len(page.requests.sent("api/undo")) == 2


def test_allow_and_block_take_one_click_and_can_be_undone(page, web):
    web.scan(spam(headers={"From": f"Kim <{KIM}>"}))
    page.open(web.link)
    page.click(".actions .block")
    page.wait_for("#toast", f"Blocked {KIM} for everybody")
    page.click(UNDO)
    page.wait_for("#toast", "off the list again")
    assert entries(web) == []
    page.click(".actions .block")
    page.wait_for("#toast", "Blocked")
    page.click(".actions .allow")
    page.wait_for("#toast", "Allowed")
    assert entries(web) == [("allow", KIM, None)]
    page.click(UNDO)
    page.wait_for("#toast", "blocked again")
    page.click(".actions .block")
    page.wait_for("#toast", "was already blocked")
    assert entries(web) == [("block", KIM, None)] and page.texts(UNDO) == []


def test_it_says_when_an_entry_will_not_apply(page, trained):
    trained.configure(authserv_id="mx.example.test")
    web = Web.serve(trained)
    disowned = "mx.example.test; dmarc=fail header.from=partner.example"
    honest, nameless, forged, _ = web.scan(
        ham(headers={"From": KIM}),
        ham(headers={"From": "*@partner.example"}),
        spam(headers={"Authentication-Results": disowned, "From": KIM}),
        spam(headers={"From": "bob@example.test"}),
    )
    page.open(web.link)
    page.click(".actions .allow")
    page.wait_for("#toast", "one of our own domains")
    page.click("#messages li:nth-child(2) .allow")
    page.wait_for("#toast", "appears to be forged, so the entry does not apply")
    assert "also blocks real mail" in web.post("lists/add", list="block", id=forged)["notes"][0]
    assert web.post("lists/add", list="block", id=honest)["notes"] == []
    web.post("lists/add", list="allow", sender=KIM, user="alice@example.test")
    assert "own entry allows this sender" in web.post("lists/add", list="block", id=honest)["notes"][0]
    web.post("lists/add", status=422, list="block", id=nameless)
    web.post("lists/add", status=400, list="block", id=honest, sender=KIM)


@pytest.mark.parametrize("sender", ["", "kim@" + "partner." * 40 + "example"], ids=["no From", "cut"])
def test_a_sender_whom_no_entry_would_match_is_not_listed(web, sender):
    (scan,) = web.scan(spam(headers={"From": sender}))
    assert "no address in From" in web.post("lists/add", status=422, list="block", id=scan)["error"]
    assert entries(web) == []


def test_a_long_list_is_paged_and_searched(page, web, trained):
    senders = [f"pest{number}@wave.example" for number in range(100_000)] + ["bücher.example"]
    trained.run("block", "--file", "-", stdin="\n".join(senders).encode())
    show(page, web, "lists")
    page.wait_for("#list-note", "50 of 100,001 entries")
    page.click("#lists .list-end button")
    page.wait_for("#list-note", "100 of 100,001")
    assert len(set(page.texts("#entries .subject"))) == 100
    page.click("#list-text")
    page.type("PEST99999")
    wait_until(lambda: page.texts("#entries .subject") == ["pest99999@wave.example"], "the search")
    assert web.get("lists", text="Shop <Sales@mail.Bücher.example>")["total"] == 1


def test_the_lists_are_edited_on_a_phone_and_names_stay_text(page, web):
    user = "<i>&amp;" + "w" * 100 + "@example.test"
    page.set_screen(360)
    show(page, web, "lists")
    page.wait_for("#list-note", "Nobody is allowed or blocked yet")
    page.click("#new-entry [name=sender]")
    page.type("com", Keys.ENTER)
    page.click("#new-entry [value=block]")
    page.wait_for("#toast", "nobody's own domain")
    assert len(page.requests.sent("api/lists/add")) == 1
    page.click("#new-entry [name=sender]")
    page.type(Keys.END, "ic.example", Keys.TAB, user)
    page.click("#new-entry [value=allow]")
    page.wait_for("#entries .entry", f"allowcomic.examplefor {user}")
    assert page.texts("#entries i, #toast i") == []
    card = page.browser.find_element(By.CSS_SELECTOR, ".mail")
    assert card.get_property("scrollWidth") <= card.get_property("clientWidth")
    page.click("#toast button:last-child")

    page.requests.fail("api/lists/remove")
    page.click("#entries .remove")
    page.wait_for("#toast", "may not have been saved")
    page.click("#toast button:last-child")
    page.requests.release()
    page.click("#entries .remove")
    page.wait_for("#list-note", "Nobody")
    page.click(UNDO)
    page.wait_for("#entries .entry", "comic.example")
    assert entries(web) == [("allow", "comic.example", user)]
