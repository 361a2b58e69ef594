"""The page's figures, timeline and campaigns, and the report of `evaluate`, in Chromium."""
import time

import pytest

from mishaps import DAY, HAM, HOUR, SPAM, UNLABELLED, database_of, teach
from sample_mail import ham, spam, write_mbox
from waiting import wait_until
from web_client import Web

QUARTER = HOUR // 4
CAMPAIGNS = "#view [value=campaigns] + span"
# Draws a timeline of its own, and gives the legend of each bar.
READ_TIMELINE = """
const [statistics, days] = arguments;
return import("./charts.js").then(({ Timeline }) => {
  const box = document.createElement("div");
  new Timeline(box).update(statistics, days);
  return [...box.querySelectorAll(".column")].map((column) => {
    column.dispatchEvent(new Event("pointerenter"));
    return [box.querySelector(".title").textContent, Number(box.querySelector(".ham b").textContent)];
  });
});
"""


@pytest.fixture
def set_zone(browser):
    yield lambda zone: browser.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": zone})
    browser.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": ""})


def tally(thresher, *rows):
    """Each row has a time, a verdict and a number of messages."""
    with database_of(thresher) as database:
        database.executemany(
            f"INSERT INTO tallies VALUES (?, ?, 0, {UNLABELLED}, ?)",
            [(int(seconds) // QUARTER * QUARTER, *rest) for seconds, *rest in rows],
        )


def choose_period(page, days):
    page.click(f"#period [value='{days}'] + span")


def bars(page, until, days):
    """The timeline of one message in each quarter of an hour."""
    times = range(until - days * DAY, until + 1, QUARTER)
    starts = [time.strftime("%FT%TZ", time.gmtime(each)) for each in times]
    counts = [{"start": start, "ham": 1, "unsure": 0, "spam": 0} for start in starts]
    statistics = {"since": starts[0], "until": starts[-1], "quarter_hours": counts}
    return [tuple(bar) for bar in page.browser.execute_script(READ_TIMELINE, statistics, days)]


def copies(wave, count, sender="news@wave.example"):
    body = " ".join(f"w{wave}x{number}" for number in range(60))
    headers = {"From": sender, "Subject": f"Wave {wave}"}
    return [ham(number, headers, f"Dear {sender} {number}, {body}") for number in range(count)]


def test_corrections_show_with_history_off(page, trained):
    trained.configure(history={"keep": "off"})
    web = Web.serve(trained)
    delivered = [web.daemon.scan(make(number)).marked for make in (ham, spam) for number in range(100, 103)]
    teach(trained, "spam", delivered[:1])
    wait_until(lambda: web.get("statistics")["totals"]["spam"] == 3, "the tallies")
    page.open(web.link)
    page.wait_for("#figures .card", "Spam missed25%1 correction")


def test_a_period_covers_what_it_says(page, trained):
    now = time.time()
    tally(trained, (now - DAY + 2 * QUARTER, HAM, 1), (now - DAY - QUARTER, SPAM, 249))
    page.open(Web.serve(trained).link)
    page.wait_for("#figures .card", "Marked as spam24999.6% of all mail")
    choose_period(page, 1)
    page.wait_for("#timeline .legend", "1 ham0 unsure0 spam")
    assert page.texts("#figures dt + dd")[0] == "1"


@pytest.mark.parametrize("zone, midnight", [("Asia/Kolkata", 18.5), ("Asia/Kathmandu", 18.25)])
def test_mail_after_midnight_is_drawn_on_its_own_day(page, trained, set_zone, zone, midnight):
    start = time.time() // DAY * DAY - 3 * DAY + midnight * HOUR
    tally(trained, (start - 600, HAM, 1), (start + 600, SPAM, 1))
    web = Web.serve(trained)
    set_zone(zone)
    page.open(web.link)
    drawn = page.browser.execute_script(READ_TIMELINE, web.get("statistics"), 30)
    day_before = time.gmtime(start)
    assert [bar for bar in drawn if bar[1]] == [[time.strftime("%b %-d", day_before), 1]]


def test_bars_follow_the_clock_when_it_changes(page, web, set_zone):
    spring, autumn = 1774746000, 1792890000  # 01:00 UTC on 29 March and 25 October 2026.
    set_zone("Europe/Berlin")
    page.open(web.link)
    assert ("Mar 29", 23 * 4) in bars(page, spring + 2 * DAY, 30)
    assert ("Oct 25", 25 * 4) in bars(page, autumn + 2 * DAY, 30)
    assert ("Oct 25, from 00:00", 7 * 4) in bars(page, autumn + 2 * DAY, 7)
    for change, hours_from_two in ((spring, 0), (autumn, 2)):
        hours = bars(page, change + 6 * HOUR - QUARTER, 1)
        assert [count for _, count in hours] == [1] + [4] * 24
        assert sum(title.endswith("02:00") for title, _ in hours) == hours_from_two


def test_only_none_and_all_read_as_0_and_100_percent(page, web):
    shown = {0: "0%", 1e-9: "<0.0001%", 0.00004: "0.004%", 0.256: "26%", 0.996: "99.6%", 0.99996: "99.996%"}
    shown |= {1 - 1e-9: ">99.9999%", 1: "100%"}
    page.open(web.link)
    script = "return import('./format.js').then(({ percent }) => arguments[0].map(percent))"
    assert page.browser.execute_script(script, list(shown)) == list(shown.values())


def test_campaigns_that_partly_got_through_come_first_and_the_rest_is_paged(page, web, trained):
    web.post("lists/add", list="block", sender="pest.example")
    web.scan(*copies("small", 1), *copies("small", 1, "pest@pest.example"))
    web.scan(*(copy for wave in range(22) for copy in copies(wave, 3)))
    page.open(web.link)
    page.click(CAMPAIGNS)
    page.wait_for("#campaign-note", "23 campaigns")
    assert page.texts("#campaign-list .subject")[0] == "Wave small"
    assert page.texts("#campaign-list .tag") == ["partly got through"]
    page.requests.fail("before=")
    page.click("#campaigns .list-end button")
    page.wait_for("#campaigns .list-end button", "Try again")
    page.requests.release()
    page.click("#campaigns .list-end button")
    wait_until(lambda: len(page.texts("#campaign-list .subject")) == 23, "the second page")
    assert len(set(page.texts("#campaign-list .subject"))) == 23
    assert page.texts("#campaigns .list-end button") == []
    listing = trained.run("campaigns")
    assert "Wave small" in listing.stdout.splitlines()[1] and "20 of 23" in listing.stderr


def test_campaigns_follow_the_period(page, web, trained):
    web.scan(*copies("old", 2))
    web.daemon.stop()
    with database_of(trained) as database:
        database.execute("UPDATE history SET id = id - ?", [2 * DAY * 10**6 << 11])
    page.open(Web.serve(trained).link)
    page.click(CAMPAIGNS)
    page.wait_for("#campaign-list .subject", "Wave old")
    page.requests.delay("api/campaigns", 0.2)
    choose_period(page, 1)
    page.wait_for("#campaign-note", "no near-copies")
    assert page.texts("#campaign-list li") == []


def test_a_taught_campaign_shows_as_taught(page, web, trained):
    web.scan(*copies("one", 3))
    page.open(web.link)
    page.click(CAMPAIGNS)
    page.click("#campaign-list .actions .spam")
    page.wait_for("#campaign-list .tag", "taught as spam")
    assert web.get("campaigns")["campaigns"][0]["label"] == "spam"
    assert "taught as spam" in trained.run("campaigns").stdout
    web.scan(copies("one", 4)[-1])
    choose_period(page, 1)
    page.wait_for("#campaign-list .tag", "3 of 4 taught as spam")


def test_the_reports_of_evaluate_fit_a_phone(page, thresher, folder):
    boxes = [write_mbox(folder / f"{n}.mbox", map((ham, spam)[n % 2], range(n, 200, 6))) for n in range(6)]
    categories = ["--category", *(f"Correspondence{n}={box}" for n, box in enumerate(boxes))]
    page.set_screen(360)
    for mail in (["--spam", *boxes[1::2], "--ham", *boxes[::2]], categories):
        thresher.run("evaluate", *mail, "--html", folder / "report.html")
        page.open((folder / "report.html").as_uri())
        page.wait_for("h2", "Confusion matrix")
        cut = "return [...document.querySelectorAll('section')].filter(s => s.scrollWidth > s.clientWidth)"
        assert [section.text for section in page.browser.execute_script(cut)] == [] and page.fits_screen()
