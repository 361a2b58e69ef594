"""The page's feedback panel, with a real Dovecot behind each source."""
import pytest

from dovecot import QUEUE, Dovecot
from feedback_site import source_status
from sample_mail import spam
from waiting import wait_until
from web_client import Web


@pytest.mark.parametrize(
    "kind, heading",
    [("maildir", "Maildir, 1 mailbox"), ("imap", "IMAP, 1 mailbox"), ("hook", "Dovecot’s hook, 1 mailbox")],
)
def test_a_working_source_shows_what_it_has_taught(page, trained, running, kind, heading):
    location = "maildir:~/Maildir" if kind == "maildir" else "mdbox:~/mdbox"
    dovecot = running(Dovecot(trained.folder, location, hook=kind == "hook"))
    alice = dovecot.client()
    alice.append("INBOX", spam(200))
    sources = {
        "maildir": {"maildirs": [f"{dovecot.mail}/*/*/Maildir"]},
        "imap": {"imap": dovecot.imap_settings()},
        "hook": {"hook_queue": QUEUE},
    }
    trained.configure(feedback=sources[kind])
    page.open(Web.serve(trained).link)
    page.wait_for("#sources", "Taught 0 spam and 0 ham")

    alice.move("INBOX", "Junk")
    wait_until(lambda: source_status(trained)["spam"] == 1, "the lesson")
    page.browser.refresh()
    page.wait_for("#sources", "Taught 1 spam and 0 ham; last event ")
    assert page.texts("#sources .key.ham") == [heading]
    assert source_status(trained)["name"] in page.texts("#sources p")
    assert page.texts("#sources .notice") == [] and page.texts("#health") == ["Filtering"]
    page.wait_for("#users", "alice@example.test")
    assert page.errors() == []
