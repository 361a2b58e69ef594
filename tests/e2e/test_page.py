"""The web page, in Chromium."""
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from mishaps import HOSTILE_NAME, HOSTILE_NAME_AS_SHOWN, teach
from sample_mail import ham, spam
from waiting import wait_until

MARKUP = """<img src=x onerror="document.title='run'"><script>document.title='run'</script>&amp;</bdi>"""


def test_history_says_what_overruled_the_classifier(page, web, trained):
    trained.daemons[-1].scan(ham(), recipients=("kim@partner.example",), login="alice@example.test")
    answer = spam(headers={"From": "kim@partner.example"})
    wait_until(lambda: "decided_by" in web.post("classify", answer, user="alice@example.test"), "trust")
    web.scan(answer)
    page.open(web.link)
    page.click("#messages .summary")
    page.wait_for(".details .facts dd", "the recipient has written to this sender")


def test_history_names_the_entry_that_decided(page, web):
    web.post("lists/add", list="block", sender="pest.example")
    web.scan(ham(headers={"From": "pest@pest.example"}))
    page.open(web.link)
    page.click("#messages .summary")
    page.wait_for(".details .facts dd", "blocked by the site's entry pest.example")


def test_markup_in_mail_shows_as_text(page, web):
    web.scan(*(spam(headers={"Subject": MARKUP, "Message-ID": f"<{n}@mail.example>"}) for n in range(2)))
    page.open(web.link)
    page.click("#messages .summary")
    page.wait_for(".reasons li")
    assert page.texts(".subject") == [MARKUP] * 2
    page.choose("view", "campaigns")
    page.wait_for("#campaign-list .subject", MARKUP)
    assert page.texts("main img, main script") == [] and page.browser.title == "Thresher"
    assert page.errors() == []


def test_a_button_changes_the_model(page, web, trained):
    web.scan(spam())
    before = trained.json("classify", "-", stdin=spam())["score"]
    page.open(web.link)
    page.click(".actions .ham")
    page.wait_for("#toast", "Learnt as ham")
    assert trained.json("status")["ham"] == 41
    assert trained.json("classify", "-", stdin=spam())["score"] < before
    page.wait_for("#figures", "Good mail marked100%")
    page.browser.refresh()
    page.wait_for(".actions [aria-pressed=true]", "Not junk")


def test_one_button_labels_a_campaign(page, web, trained):
    body = " ".join(f"word{number}" for number in range(200))
    web.scan(*(ham(number, body=f"Dear customer {number}, {body}") for number in range(100, 105)))
    page.open(web.link)
    page.choose("view", "campaigns")
    page.click("#campaign-list .actions .spam")
    page.wait_for("#toast", "Learnt 5 messages as spam")
    assert trained.json("status")["spam"] == 45


def test_it_works_from_the_keyboard(page, web, trained):
    web.scan(ham(headers={"Subject": "Seedlings to share"}), *map(spam, range(100, 130)))
    page.open(web.link)
    page.click("#older")
    wait_until(lambda: len(page.texts(".subject")) == 31, "the second page")
    page.type("/", "seedlings")
    wait_until(lambda: page.texts(".subject") == ["Seedlings to share"], "the search")
    page.type(Keys.DOWN, Keys.ENTER)
    page.wait_for(".details", "Languageen")
    page.type(Keys.TAB, Keys.SPACE)
    page.wait_for("#toast", "Learnt as spam")
    page.browser.find_element(By.CSS_SELECTOR, "#timeline .plot").send_keys(Keys.END)
    page.wait_for("#timeline .title", "from")
    assert page.errors() == []


def test_charts_show_the_verdicts_and_thresholds_and_fit_a_phone(page, web):
    web.scan(spam(headers={"Subject": "W" * 200}), spam(101), ham())
    screen = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    page.open(web.link)
    for chart in ("#timeline", "#histogram"):
        page.wait_for(f"{chart} .legend", "1 ham0 unsure2 spam")
        assert page.texts(f"{chart} .bar.spam") and page.texts(f"{chart} .bar.ham")
    spam_score = web.get("statistics")["threshold_scores"]["spam"]
    assert page.texts(".threshold.spam") == [f"spam > +{spam_score:.1f}\n(odds 150)"]
    page.click("#messages li:last-child .summary")
    assert page.browser.execute_script("return document.documentElement.scrollWidth") <= screen["width"]
    page.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_a_broken_feedback_source_shows_its_fix(page, web, trained):
    trained.configure(feedback={"hook_queue": str(trained.folder / "queue")})
    trained.run("reload")
    source = wait_until(
        lambda: [s for s in web.get("status")["daemon"]["feedback"]["sources"] if s["problems"]]
    )
    page.open(web.link)
    page.wait_for("#sources code", source[0]["problems"][0]["fix"])
    assert page.texts("#health") == ["Feedback needs attention"]


def test_each_users_lessons_show_as_text_and_fit_a_phone(page, web, trained):
    teach(trained, "ham", map(spam, range(300, 308)), "w" * 200 + HOSTILE_NAME)
    for number in range(10):
        web.post("learn", spam(200 + number), label="spam", user=f"user{number}")
    screen = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    page.open(web.link)
    page.wait_for("#users-note", "10 least reliable of 11 users")
    admin, careless, *_ = page.texts("#users tr")
    assert admin == "The admin40 of 4040 of 40–"
    assert HOSTILE_NAME_AS_SHOWN in careless and "0 of 8" in careless and "% wrong" in careless
    assert page.texts("main img") == [] and page.errors() == []
    assert page.browser.execute_script("return document.documentElement.scrollWidth") <= screen["width"]
    page.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_a_model_that_marks_nothing_shows_the_cause_and_the_fix(page, web, trained):
    trained.configure(thresholds={"bad": 1e30})
    trained.run("reload")
    page.open(web.link)
    page.wait_for("#health", "Marking has not started")
    page.wait_for("#notices", "thresholds.bad is too high")
    assert page.texts("#notices code")[1] == f"thresher --config {trained.config_file} reload"


def test_without_the_right_token_it_asks_for_one(page, web):
    web.scan(ham(headers={"Subject": "Private"}))
    page.open(web.link + "0")
    page.wait_for("#sign-in", "thresher web")
    assert "Private" not in page.browser.page_source and "token" not in page.browser.current_url
    page.click("#token")
    page.type(web.link, Keys.ENTER)
    page.wait_for(".subject", "Private")


def test_a_trial_is_announced_and_its_disagreements_are_listed(page, web, trained):
    trained.configure(milter={"trial": True})
    trained.run("reload")
    _, theirs, _ = web.scan(spam(), ham(headers={"X-Spam-Flag": "YES", "Subject": MARKUP}), ham(101))
    web.post("learn", id=theirs, label="ham")
    page.open(web.link)
    page.wait_for("#health", "Trial: marking nothing")
    page.wait_for("#figures dt", "Would be marked")
    page.click("#trial-tab")
    page.wait_for("#trial-totals dd", "Thresher 1, the other filter 0")
    page.wait_for("#disagreements .tag", "Thresher was right")
    assert len(page.texts("#disagreements .subject")) == 2
    assert page.texts("#disagreements .subject")[0] == MARKUP
    assert page.errors() == []
