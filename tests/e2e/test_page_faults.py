"""The page says what is wrong, and what to do next."""
import contextlib
import resource
import signal

import pytest
from selenium.webdriver import Keys

from program import SAMPLES_OF_EACH
from sample_mail import ham, spam
from waiting import free_port, wait_until
from web_client import Web

JUNK, NOT_JUNK = "#messages .actions .spam", "#messages .actions .ham"


@pytest.fixture
def opened(page, web):
    """The page, showing one spam and its figures."""
    web.scan(spam())
    page.open(web.link)
    page.wait_for("#messages .subject")
    wait_for_figures(page)
    return page


def has_figures(page):
    script = """return [...document.querySelectorAll("#figures dd, .plot")]
        .some((node) => node.checkVisibility({ visibilityProperty: true }))"""
    return page.browser.execute_script(script)


def wait_for_figures(page):
    wait_until(lambda: has_figures(page), "the figures")


def assert_gives_doctors_fix(page, thresher, subject):
    """So do `status` and the API, from which the page has it."""
    findings = thresher.json_lines("doctor", code=None)
    (fix,) = [finding["fix"] for finding in findings if finding["subject"] == subject and finding["fix"]]
    assert page.texts("#notices > :first-child code") == fix
    assert thresher.json("status", code=None)[f"{subject}_fix"] == fix
    assert "".join(f"Fix        {line}\n" for line in fix) in thresher.run("status", code=None).stdout
    return "\n".join(fix)


@contextlib.contextmanager
def stopped(daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        daemon.process.send_signal(signal.SIGCONT)


def test_still_learning_gives_the_next_step(page, thresher):
    page.open(Web.serve(thresher).link)
    page.wait_for("#health", "Still learning")
    page.wait_for("#notices", "needs 10 more spam and 10 more ham")
    assert "train --spam" in assert_gives_doctors_fix(page, thresher, "training")


def test_a_damaged_database_lets_mail_pass_unjudged_and_that_is_remembered(page, trained, folder):
    trained.run("backup", folder / "backup.db")
    trained.database.write_text("Dear diary,\n" * 100)
    web = Web.serve(trained)
    assert [web.daemon.scan(spam(number)).verdict for number in (100, 101)] == [None, None]
    page.open(web.link)
    page.wait_for("#health", "Mail passes unjudged")
    page.wait_for("#history-note", str(trained.database))
    assert "restore BACKUP" in assert_gives_doctors_fix(page, trained, "database")

    (folder / "backup.db").rename(trained.database)
    wait_until(lambda: not web.get("status")["daemon"]["database_problem"], "the recovery")
    page.browser.refresh()
    page.wait_for("#health", "Some mail passed unjudged")
    page.wait_for("#notices", "3 messages passed unjudged")  # With the one that doctor sent.
    assert "the last unjudged message passed at" in trained.run("status").stdout

    page.browser.execute_script("const now = Date.now(); Date.now = () => now + 25 * 3600 * 1000")
    page.choose("period", "1")
    page.wait_for("#health", "Filtering")
    assert page.texts("#notices .notice") == []


def test_status_gives_the_next_step_without_a_daemon(trained):
    trained.database.write_text("Dear diary,\n" * 100)
    assert "restore BACKUP" in trained.run("status", code=65).stdout


def test_a_database_server_that_is_down(page, thresher):
    url = f"postgresql://filter:hunter2@127.0.0.1:{free_port()}/mail"
    thresher.configure(database=url, state_folder=str(thresher.folder))
    page.open(Web.serve(thresher).link)
    page.wait_for("#health", "Mail passes unjudged")
    assert "pg_isready" in assert_gives_doctors_fix(page, thresher, "database")
    assert "hunter2" not in page.browser.page_source


def test_a_database_that_cannot_be_written(opened, web, trained):
    resource.prlimit(web.daemon.process.pid, resource.RLIMIT_FSIZE, (2000, resource.RLIM_INFINITY))
    web.daemon.scan(spam(101))
    wait_until(lambda: web.get("status")["daemon"]["database_problem"], "the failure")
    opened.click(NOT_JUNK)
    opened.wait_for("#toast", "Your change was not saved")
    opened.choose("period", "1")
    opened.wait_for("#health", "Database fails")
    opened.wait_for("#notices", "Mail is still judged")
    assert "df -h" in assert_gives_doctors_fix(opened, trained, "database")


def test_no_old_figures_stand_under_a_new_period_during_an_outage(opened, web, trained, folder):
    trained.run("backup", folder / "backup.db")
    for file in folder.glob("thresher.db*"):
        file.unlink()
    opened.choose("period", "30")
    opened.wait_for("#health", "Database fails")
    assert not has_figures(opened)
    trained.run("restore", folder / "backup.db")
    wait_until(lambda: not web.get("status")["daemon"]["database_problem"], "the recovery")
    opened.choose("period", "7")
    wait_for_figures(opened)
    assert opened.texts("#health") == ["Filtering"]


def test_nor_while_the_new_ones_are_slow_or_fail(opened):
    opened.requests.fail("api/statistics", 503, "the server is busy")
    opened.requests.hold("since=30d")
    opened.choose("period", "30")
    opened.requests.wait_for("since=30d")
    assert not has_figures(opened)
    opened.requests.release("since=30d")
    opened.wait_for("#figures-note", "the server is busy")
    assert not has_figures(opened) and opened.texts("#health") == ["Filtering"]


def test_late_figures_of_another_period_are_dropped(opened):
    opened.requests.hold("since=30d")
    opened.requests.hold("since=1d")
    opened.choose("period", "30")
    opened.requests.wait_for("since=30d")
    opened.choose("period", "1")
    opened.requests.release("since=30d")
    opened.requests.wait_for("since=1d")
    assert not has_figures(opened)
    opened.requests.release()
    wait_for_figures(opened)


def test_a_hung_daemon(opened, web):
    with stopped(web.daemon):
        opened.click(JUNK)
        opened.wait_for(f"{JUNK}[aria-busy=true]")
        opened.requests.time_out()
        opened.wait_for("#toast", "Your change may not have been saved")
        assert opened.texts(".actions [aria-busy=true], .actions [aria-pressed=true]") == []
        opened.wait_for("#health", "Waiting for the daemon")
        opened.wait_for("#health", "No answer")
        opened.wait_for("#notices", "mail passes unjudged")
        assert opened.texts("#notices code") == ["sudo thresher doctor"] and not has_figures(opened)
    opened.wait_for("#health", "Filtering")
    wait_for_figures(opened)
    opened.wait_for("#toast", "may not have been saved")
    opened.click("#toast button")
    assert opened.texts("#toast") == [""]


def test_a_busy_button_and_its_neighbour_send_nothing_more(opened):
    opened.requests.hold("api/learn")
    for button in (NOT_JUNK, NOT_JUNK, JUNK):
        opened.click(button)
    assert len(opened.requests.sent("api/learn")) == 1
    opened.requests.release()
    opened.wait_for(f"{NOT_JUNK}[aria-pressed=true]")


def test_a_daemon_that_has_ended(opened, web):
    web.daemon.stop()
    opened.click("#search button")
    opened.wait_for("#history-note", "The daemon did not answer")
    opened.wait_for("#health", "No answer")


def test_an_out_of_date_link_shows_an_error(page, web, trained):
    page.open(web.link.split("#")[0])
    page.wait_for("#sign-in", "thresher web")
    assert page.texts("#refusal") == []
    web.daemon.stop()
    trained.serve()
    page.open(web.link)
    page.wait_for("#refusal", "The link is out of date")
    page.open(Web(trained).link)
    page.wait_for("#health", "Filtering")


def test_a_click_after_a_restart_says_that_the_lesson_was_not_saved(opened, web, trained):
    opened.requests.hold("api/status")
    opened.choose("verdict", "spam")
    opened.requests.wait_for("verdict=spam")
    opened.wait_for("#messages[aria-busy=false]")
    web.daemon.stop()
    trained.serve()
    opened.click(NOT_JUNK)
    opened.wait_for("#toast", "Your change was not saved. The link is out of date")
    assert trained.json("status")["ham"] == SAMPLES_OF_EACH
    opened.requests.release()
    opened.click("#token")
    opened.type(Web(trained).link, Keys.ENTER)
    opened.wait_for("#messages[aria-busy=false] .subject")
    assert opened.texts("#verdict :checked + span") == ["Spam"]
    opened.click(NOT_JUNK)
    opened.wait_for(f"{NOT_JUNK}[aria-pressed=true]")
    assert trained.json("status")["ham"] == SAMPLES_OF_EACH + 1


def test_reports_that_taught_nothing_are_listed(page, trained):
    trained.configure(reports={"spam": "spam@example.test"})
    web = Web.serve(trained)
    web.daemon.scan(ham(), recipients=["spam@example.test"], client="203.0.113.9")
    page.open(web.link)
    page.wait_for("#sources .notice", "1 report taught nothing")
    (listed,) = page.texts("#sources .notice li")
    assert listed.startswith("4Q1: ") and listed in trained.run("status").stdout
    assert page.texts("#sources .key") == ["Reports by mail"] and page.texts("#health") == ["Filtering"]
