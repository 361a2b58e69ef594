"""The page's lists keep their place through slow and failing requests, and through a reload."""
import pytest
from selenium.webdriver import Keys

from sample_mail import ham, spam
from waiting import wait_until

PAGE_SIZE = 25
NEWEST_FIRST = [f"{'Offer' if number % 2 else 'Notes'} {number}" for number in range(159, 99, -1)]
OFFERS = NEWEST_FIRST[::2]


@pytest.fixture
def listed(page, web):
    """The page, open on a history of spam and ham in turns."""
    make = {"Offer": spam, "Notes": ham}
    web.scan(*(make[text[:5]](int(text[6:]), {"Subject": text}) for text in reversed(NEWEST_FIRST)))
    page.open(web.link)
    wait_for_rows(page, NEWEST_FIRST[:PAGE_SIZE])
    return page


def wait_for_rows(page, subjects):
    def is_settled():
        return page.texts("#messages .subject") == subjects and not page.texts("#messages[aria-busy=true]")

    wait_until(is_settled, f"{len(subjects)} rows")


def focused_subject(page):
    return page.browser.execute_script("return document.activeElement.querySelector('.subject')?.textContent")


def test_a_second_press_of_show_older_changes_nothing(listed):
    listed.requests.hold("before=")
    listed.click("#older")
    listed.click("#older[aria-busy=true]")
    listed.requests.release()
    wait_for_rows(listed, NEWEST_FIRST[: 2 * PAGE_SIZE])
    assert len(listed.requests.sent("api/history")) == 2


def test_a_failed_page_keeps_the_rows_and_can_be_tried_again(listed):
    listed.requests.fail("before=", 502)
    listed.click("#older")
    listed.wait_for("#history-note", "HTTP 502")
    assert listed.texts("#messages .subject") == NEWEST_FIRST[:PAGE_SIZE]
    assert listed.texts("#older") == ["Try again"]
    listed.requests.release()
    listed.click("#older")
    wait_for_rows(listed, NEWEST_FIRST[: 2 * PAGE_SIZE])
    assert listed.texts("#older") == ["Show older"]


def test_a_failed_refresh_keeps_the_rows(listed):
    listed.requests.hold("api/history")
    listed.click("#search button")
    listed.wait_for("#search button[aria-busy=true]")
    listed.requests.time_out()
    listed.wait_for("#history-note", "did not answer within 10 seconds")
    wait_for_rows(listed, NEWEST_FIRST[:PAGE_SIZE])
    listed.wait_for_none("#search [aria-busy=true]")


def test_a_failed_change_of_filter_leaves_no_old_rows_and_skips_no_mail(listed):
    listed.click("#older")
    wait_for_rows(listed, NEWEST_FIRST[: 2 * PAGE_SIZE])
    listed.requests.fail("api/history")
    listed.choose("verdict", "spam")
    listed.wait_for("#history-note", "did not answer")
    assert listed.texts("#messages li") == []
    listed.requests.release()
    listed.click("#older")
    wait_for_rows(listed, OFFERS[:PAGE_SIZE])
    listed.click("#older")
    wait_for_rows(listed, OFFERS)
    assert listed.texts("#older") == []


def test_a_page_that_comes_after_the_filter_changed_is_dropped(listed):
    listed.requests.hold("before=")
    listed.requests.hold("verdict=spam")
    listed.click("#older")
    listed.choose("verdict", "spam")
    listed.click("#search button")
    assert listed.requests.sent("verdict=spam") == []
    listed.requests.release("before=")
    listed.requests.wait_for("verdict=spam")
    assert listed.texts("#messages[aria-busy=true] .subject") == NEWEST_FIRST[:PAGE_SIZE]
    listed.requests.release()
    wait_for_rows(listed, OFFERS[:PAGE_SIZE])


def test_j_goes_on_past_the_last_loaded_row(listed):
    listed.requests.delay("before=", 0.2)
    listed.type("j" * PAGE_SIZE)
    assert focused_subject(listed) == NEWEST_FIRST[PAGE_SIZE - 1]
    listed.type("j")
    wait_for_rows(listed, NEWEST_FIRST[: 2 * PAGE_SIZE])
    assert focused_subject(listed) == NEWEST_FIRST[PAGE_SIZE]
    listed.type("j" * PAGE_SIZE)
    wait_for_rows(listed, NEWEST_FIRST)
    listed.type("j" * PAGE_SIZE, "k")
    assert focused_subject(listed) == NEWEST_FIRST[-2]


def test_a_slow_page_does_not_take_the_focus_from_the_search(listed):
    listed.requests.hold("before=")
    listed.click("#older")
    listed.type("/")
    listed.requests.release()
    wait_for_rows(listed, NEWEST_FIRST[: 2 * PAGE_SIZE])
    assert listed.browser.switch_to.active_element.get_attribute("id") == "text"


def test_a_reload_keeps_the_search_filter_tab_and_period(listed):
    found = [subject for subject in OFFERS if subject.startswith("Offer 15")]
    listed.choose("verdict", "spam")
    listed.type("/", "offer 15", Keys.ENTER)
    wait_until(lambda: set(found) <= set(listed.texts("#messages .subject")), "the search")
    listed.choose("period", "30")
    listed.choose("view", "campaigns")
    listed.browser.refresh()
    listed.wait_for("#campaigns")
    assert listed.texts("#period :checked + span") == ["30 days"]
    listed.choose("view", "history")
    listed.wait_for("#messages .subject", found[0])
    (request,) = listed.requests.sent("api/history")
    assert "text=offer+15" in request and "verdict=spam" in request


def test_neither_the_search_nor_the_token_is_in_an_address_or_outlasts_the_tab(listed, web):
    listed.type("/", "seedlings", Keys.ENTER)
    wait_for_rows(listed, [])
    listed.browser.refresh()
    listed.wait_for("#history-note", "No message matches")
    addresses = listed.browser.execute_script(
        "return [location.href, ...performance.getEntriesByType('resource').map((each) => each.name)].join()"
    )
    assert "api/history" in addresses
    for secret in ("seedlings", web.token):
        assert secret not in addresses and secret not in web.daemon.log
    assert listed.browser.execute_script("return [localStorage.length, document.cookie]") == [0, ""]
