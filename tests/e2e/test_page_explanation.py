"""A row of the page explains its verdict."""
import pytest
from selenium.webdriver.common.by import By

from sample_mail import ham, spam
from web_client import Web


def signed(text):
    return float(text.replace("−", "-"))


@pytest.mark.parametrize("make", [spam, ham])
def test_a_sentence_and_totals_that_add_up_to_the_score(page, web, make):
    web.scan(make())
    (message,) = web.get("history")["messages"]
    page.set_screen(360)
    page.open(web.link)
    page.click("#messages .summary")
    page.wait_for(".why", message["explanation"])
    weights = [signed(text) for text in page.texts(".reasons b")]
    assert len(weights) == len(message["totals"]) > 1 and 0 not in weights
    (heading,) = page.texts(".why + h3")
    score = signed(heading.split()[3])
    assert score == pytest.approx(message["score"], abs=0.011)
    assert sum(weights) == pytest.approx(score)
    for shown, total in zip(page.texts(".reasons li"), message["totals"]):
        assert shown.startswith(total["name"] + "".join(total["examples"]))
    details = page.browser.find_element(By.CSS_SELECTOR, ".details")
    assert details.get_property("scrollWidth") <= details.get_property("clientWidth") < 360
    assert page.errors() == []


def test_mail_from_before_there_were_enough_lessons_says_so(page, thresher):
    thresher.train_on_samples(3)
    web = Web.serve(thresher)
    web.scan(spam())
    thresher.train_on_samples()
    page.open(web.link)
    page.click("#messages .summary")
    page.wait_for(".why", "The filter was still learning, so it was not marked.")


def test_a_verdict_of_the_lists_has_no_probability(page, web):
    web.scan(ham())
    web.post("lists/add", list="block", sender="pest.example")
    web.scan(ham(101, {"From": "kim@pest.example"}))
    page.open(web.link)
    page.click("#messages .summary")
    page.wait_for(".why", "whatever it says")
    assert "Probability" not in page.texts(".details dt")
    page.click("#messages li:nth-child(2) .summary")
    page.wait_for(".details dt", "Probability")
