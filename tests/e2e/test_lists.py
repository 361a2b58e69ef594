"""Allowed and blocked senders."""
import smtplib

import pytest

from feedback_site import Maildir, wait_for_lessons
from postgres import Postgres
from program import BAD_DATA, CANNOT_CREATE, NO_INPUT, SAMPLES_OF_EACH, USAGE, Thresher
from sample_mail import GTUBE, ham, spam
from test_feedback import Site
from waiting import free_port, wait_until
from web_client import Web

ALICE, BOB = "alice@example.test", "bob@example.test"
KIM, PEST = "kim@partner.example", "pest@pest.example"
ALLOWED, BLOCKED = f"allowed by the site's entry {KIM}", f"blocked by the site's entry {PEST}"


def decided_by(thresher, sender, *options):
    return thresher.json("classify", *options, "-", stdin=ham(headers={"From": sender})).get("decided_by")


def listed(thresher, *arguments):
    return thresher.run("lists", *arguments).stdout.splitlines()


def verdict(daemon, sender, *recipients):
    return daemon.scan(ham(headers={"From": sender}), recipients=recipients or (ALICE,)).verdict


def list_both(thresher):
    thresher.run("allow", KIM)
    thresher.run("block", PEST)


def checked(result, sender):
    header = f"Authentication-Results: mx.example.test; dmarc={result} header.from={sender.split('@')[1]}\n"
    return header.encode() + spam(headers={"From": sender})


def test_entries_decide_the_folder_and_only_a_move_teaches(trained, running, postfix):
    site = Site("maildir", trained, running, postfix)
    daemon, alice = site.daemon, site.alice
    list_both(trained)
    wait_until(lambda: verdict(daemon, PEST) == "spam", "the entries")
    site.receive(spam(200, {"From": KIM, "Subject": "one"}), "INBOX")
    site.receive(ham(200, {"From": PEST, "Subject": "two"}), "Junk")
    delivered = site.dovecot.mail.glob("*/alice/Maildir/**/[nc][eu][wr]/*")
    assert [b"entry" in file.read_bytes() for file in delivered] == [False] * 3  # One is the marker.

    for subject, reason in (("one", ALLOWED), ("two", BLOCKED)):
        [scan] = wait_until(lambda: trained.json_lines("history", subject), "history")
        assert scan["decided_by"] == reason and f"({reason})" in daemon.log
        assert reason in trained.run("history").stdout
        assert f"whatever it says: {reason}." in trained.run("explain", "--id", scan["id"]).stdout

    alice.create("Saved")
    site.expect(spam=0, ham=0)
    alice.move("Junk", "Saved")
    site.expect(spam=0, ham=1)
    alice.move("INBOX", "Junk")
    site.expect(spam=1, ham=1)
    rates = trained.json("status")["last_30_days"]
    assert (rates["false_positives"], rates["misses"]) == (0, 0) and rates["spam"] >= 2


@pytest.mark.parametrize("history", ["30d", "0"])
def test_allowed_mail_that_is_read_and_kept_teaches_nothing(trained, folder, history):
    maildir = Maildir(folder / "mail/example.test/alice/Maildir")
    maildir.add(".Junk", spam(999))
    trained.configure(feedback={"maildirs": [str(maildir.path)]}, history={"keep": history})
    list_both(trained)
    daemon = trained.serve()
    wait_for_lessons(trained, SAMPLES_OF_EACH + 1, SAMPLES_OF_EACH)
    allowed, usual = daemon.scan(spam(200, {"From": KIM})), daemon.scan(ham(200))
    wait_until(lambda: trained.json("status")["last_30_days"]["ham"] == 2, "the tallies")
    if history != "0":
        trained.run("unlist", KIM)
    for outcome in (allowed, usual):
        maildir.add("", outcome.marked, "S", days_old=8)
    wait_for_lessons(trained, SAMPLES_OF_EACH + 1, SAMPLES_OF_EACH + 1)
    maildir.add(".Junk", spam(998))
    wait_for_lessons(trained, SAMPLES_OF_EACH + 2, SAMPLES_OF_EACH + 1)


def test_unfiltered_mail_that_is_read_and_kept_teaches_nothing(trained, folder):
    maildir = Maildir(folder / "mail/example.test/alice/Maildir")
    maildir.add("", ham(999), "S", days_old=8)
    trained.configure(feedback={"maildirs": [str(maildir.path)]}, recipients={ALICE: {"filter": "off"}})
    daemon = trained.serve()
    wait_for_lessons(trained, SAMPLES_OF_EACH, SAMPLES_OF_EACH + 1)
    kept, junked = daemon.scan(spam(200)), daemon.scan(spam(201))
    wait_until(lambda: trained.json_lines("history", junked.id), "history")
    maildir.add("", kept.marked, "S", days_old=8)
    maildir.add(".Junk", junked.marked)
    wait_for_lessons(trained, SAMPLES_OF_EACH + 1, SAMPLES_OF_EACH + 1)
    maildir.add(".Junk", spam(998))
    wait_for_lessons(trained, SAMPLES_OF_EACH + 2, SAMPLES_OF_EACH + 1)
    assert trained.json("status")["last_30_days"]["misses"] == 0


def test_a_block_meets_the_harshest_action_even_before_any_training(thresher, postfix):
    thresher.configure(
        milter={"reject_above": "score 30"},
        recipients={BOB: {"reject_above": "off", "quarantine_above": 1000}, "open.test": {"filter": "off"}},
    )
    list_both(thresher)
    daemon = thresher.serve()
    server = postfix(daemon)
    for body in (None, GTUBE):
        with pytest.raises(smtplib.SMTPDataError, match="550"):
            server.send(ham(headers={"From": PEST}, body=body))
    blocked = ham(headers={"From": PEST})
    assert b"X-Spam-Flag: YES" in server.deliver(blocked, recipients=("postmaster@example.test",))
    assert daemon.scan(blocked, recipients=(BOB,)).quarantine
    assert [verdict(daemon, PEST, "a@open.test"), verdict(daemon, KIM)] == ["ham", "ham"]
    assert daemon.scan(ham(headers={"From": KIM}, body=GTUBE)).verdict == "spam"


def test_the_most_specific_entry_wins_and_several_recipients_get_the_mildest(thresher):
    entries = f"""block partner.example
        allow eu.partner.example {BOB}
        block {KIM}
        allow {KIM} {ALICE}
        allow pest.example
        block pest.example {ALICE}
        allow sales@pest.example
        block nag.example {ALICE}
        block both.example {ALICE}
        block a@both.example {BOB}"""
    thresher.run("lists", "--import", "-", stdin=entries.encode())
    daemon = thresher.serve()
    for sender, expected in {
        "lee@mail.eu.partner.example": ["spam", "ham", "ham"],
        KIM: ["ham", "spam", "ham"],
        PEST: ["spam", "ham", "ham"],
        "sales@pest.example": ["ham", "ham", "ham"],
        "a@nag.example": ["spam", "unsure", "unsure"],
        "a@both.example": ["spam", "spam", "spam"],
        "a@notpartner.example": ["unsure", "unsure", "unsure"],
    }.items():
        assert [verdict(daemon, sender, *to) for to in ([ALICE], [BOB], [ALICE, BOB])] == expected, sender


def test_only_the_address_in_from_matches(thresher):
    list_both(thresher)
    thresher.run("allow", "Bücher.example")
    for sender in ("KIM+news@Partner.Example.", f"Lee, Kim <{KIM}>", f'"{PEST}" <{KIM}>', f"{KIM} (Kim)"):
        assert decided_by(thresher, sender) == ALLOWED, sender
    for sender in ("a@xn--bcher-kva.example", "a@shop.BÜCHER.example"):
        assert decided_by(thresher, sender) == "allowed by the site's entry xn--bcher-kva.example"
    for sender in (
        f"{KIM} <x@far.example>",
        f'"<{KIM}>" x@far.example',
        "=?utf-8?q?kim=40partner.example?=",
        "x@far.example =?utf-8?q?=3Ckim=40partner.example=3E?=",
        "x@a.kim＠partner.example",
        f"{KIM}, x@far.example",
        f"x@far.example, <{KIM}>",
        f"{KIM}\nFrom: x@far.example",
        "<xn--bcher-kva.example>",
        f"{KIM}.far.example",
    ):
        assert decided_by(thresher, sender) is None, sender
    for sender in (f"{KIM}\nFrom: {PEST}", f"{PEST} =?utf-8?q?=3Cx=40far.example=3E?="):
        assert decided_by(thresher, sender) == BLOCKED, sender


def test_a_forgery_is_judged_as_usual_and_our_own_domain_needs_proof(trained):
    trained.configure(authserv_id="mx.example.test")
    trained.run("allow", KIM)
    assert "one of our own domains" in trained.run("allow", "--user", ALICE, BOB).stderr
    daemon = trained.serve()
    assert [daemon.scan(checked(result, KIM)).verdict for result in ("pass", "none", "fail")] == [
        "ham",
        "ham",
        "spam",
    ]
    assert "appears to be forged" in trained.run("explain", "-", stdin=checked("fail", KIM)).stdout
    assert daemon.scan(checked("pass", BOB)).verdict == "ham"
    unproven = daemon.scan(spam(headers={"From": BOB}))
    assert unproven.verdict == "spam"
    wait_until(lambda: trained.json_lines("history", unproven.id), "history")
    assert f"not allowed by {ALICE}'s entry {BOB}, since mail from our own domain needs proof" in (
        trained.run("explain", "--id", unproven.id).stdout
    )
    assert "one of our own domains" in trained.run("allow", "example.test").stderr


def test_a_disguised_domain_is_not_allowed(thresher):
    thresher.run("allow", KIM)
    cut_short = "kim+".ljust(320 - len("@partner.example"), "x") + "@partner.example!"
    for sender in (
        "kim@part\u200dner.example",
        "kim@part\u00adner.example",
        "kim@ｐartner.example",
        cut_short,
    ):
        assert decided_by(thresher, sender) is None, sender


def test_a_bad_entry_is_named_and_changes_nothing(thresher, folder):
    thresher.run("allow", KIM)
    for bad in (
        "com",
        "co.uk",
        "a@",
        "a@@b.example",
        "*.kim@b.example",
        "Kim <k@b.example>",
        "x*.example",
        "192.0.2.1",
        "a\xa0b@c.example",
    ):
        assert f'"{bad}"' in thresher.run("block", PEST, bad, code=BAD_DATA).stderr
    for unreadable in ("åsa@b.example".encode("latin-1"), "½".encode() * 100 + b"@b.example"):
        assert "line 1" in thresher.run("block", "--file", "-", stdin=unreadable, code=BAD_DATA).stderr
    (folder / "senders").write_text(f"{PEST}\n\nno good\n")
    assert f"{folder}/senders, line 3: expected" in (
        thresher.run("block", "--file", folder / "senders", code=BAD_DATA).stderr
    )
    lines = f"block {PEST}\npermit {PEST}\n".encode()
    assert "line 2" in thresher.run("lists", "--import", "-", stdin=lines, code=BAD_DATA).stderr
    assert PEST in thresher.run("unlist", KIM, PEST, code=NO_INPUT).stderr
    thresher.run("block", "--user", "", PEST, code=USAGE)
    assert listed(thresher) == [f"allow {KIM}"]


def test_entries_are_replaced_listed_read_back_and_backed_up(thresher, folder):
    file = f"\ufeff# Pests\r\n{PEST.upper()}  # since May\r\n\r\n*.top\r\n<#1@a.example>\r\n{KIM}"
    assert thresher.run("block", "--file", "-", stdin=file.encode()).stdout == "Added 4 entries.\n"
    assert thresher.json("allow", KIM) == {"added": 0, "replaced": 1, "known": 0, "notes": []}
    thresher.run("allow", "--user", "Alice+x@example.test", "@pest.example")
    lines = listed(thresher)
    of_alice = f"allow pest.example {ALICE}"
    assert lines == ["block <#1@a.example>", f"allow {KIM}", f"block {PEST}", "block *.top", of_alice]
    assert listed(thresher, PEST) == [f"block {PEST}", of_alice] and listed(thresher, "--site") == lines[:-1]
    assert thresher.json("lists", "--user", ALICE) == {
        "list": "allow",
        "sender": "pest.example",
        "user": ALICE,
    }

    (folder / "listing").write_text("\n".join(lines))
    thresher.run("backup", folder / "backup")
    thresher.run("restore", folder / "backup", code=CANNOT_CREATE)
    thresher.run("export", folder / "export")
    for *command, file in (("lists", "--import", "listing"), ("restore", "backup"), ("import", "export")):
        copy = ("--db", folder / f"{file}.db")
        thresher.run(*command, folder / file, *copy)
        assert listed(thresher, *copy) == lines and decided_by(thresher, PEST, *copy) == BLOCKED


def test_a_users_entries_follow_aliases_and_a_mailbox_that_is_seen_later(thresher, folder):
    (folder / "aliases").write_text(f"sales@example.test {BOB}\n")
    thresher.configure(users={"aliases": folder / "aliases"})
    thresher.run("block", "--user", "sales@example.test", PEST)
    thresher.run("block", "--user", ALICE, PEST)
    assert listed(thresher) == [f"block {PEST} {ALICE}", f"block {PEST} {BOB}"]
    maildir = Maildir(folder / "home/alice/Maildir")
    maildir.add(".Junk", spam())
    thresher.configure(feedback={"maildirs": [str(maildir.path)]})
    daemon = thresher.serve()
    wait_for_lessons(thresher, 1, 0)
    assert [verdict(daemon, PEST, to) for to in (ALICE, BOB, "sales@example.test")] == ["spam"] * 3
    thresher.run("allow", "--user", ALICE, PEST)
    assert listed(thresher, "--user", ALICE) == [f"allow {PEST} alice"]


def test_spamassassins_lists_are_imported_and_nothing_is_widened_silently(thresher):
    config = f"""required_score 5.0
        whitelist_from {KIM}\t*@shop.example *@*.shop.example#customers
        Welcomelist_From *@narrow.example gone@a.example
        unwhitelist_from gone@a.example
        ifplugin Mail::SpamAssassin::Plugin::WLBLEval
        blocklist_from {PEST} *@*.top *pills* sales?@a.example bare.example
        endif
        blacklist_from {KIM}
        whitelist_from_rcvd *@bank.example bank.example
        all_spam_to {BOB}
        # blacklist_from old@a.example"""
    result = thresher.run("lists", "--user", ALICE, "--import-spamassassin", "-", stdin=config.encode())
    entries = [f"allow {KIM}", "allow narrow.example", f"block {PEST}", "allow shop.example", "block *.top"]
    assert listed(thresher) == [f"{entry} {ALICE}" for entry in entries]
    notes = [
        'line 3: "*@narrow.example" now also matches the subdomains',
        'line 6: left out "*pills*"',
        'line 6: left out "bare.example"',
        'line 6: left out "sales?@a.example"',
        f'line 8: left out "{KIM}"',
        "line 9: left out whitelist_from_rcvd",
        f'line 10: left out all_spam_to "{BOB}"; spare recipients under "recipients"',
    ]
    assert all(note in line for note, line in zip(notes, result.stderr.splitlines(), strict=True))


def test_the_api_edits_the_lists(thresher):
    web = Web.serve(thresher)
    assert web.post("lists/add", list="block", sender=PEST)["added"] == 1
    web.post("lists/add", list="allow", sender=PEST, user=ALICE)
    assert web.post("classify", ham(headers={"From": PEST}))["decided_by"] == BLOCKED
    assert verdict(web.daemon, PEST) == "ham"
    entry = {"list": "allow", "sender": PEST, "user": ALICE}
    assert web.get("lists", offset=1) == {"entries": [entry], "total": 2}
    assert web.get("lists", user=ALICE)["entries"] == [entry]
    for bad in ({"sender": "com"}, {"list": "deny"}, {"user": ""}, {"sender": ""}):
        web.post("lists/add", status=400, **{"list": "block", "sender": KIM} | bad)
    assert web.post("lists/remove", sender=PEST, user=ALICE) == {"removed": 1}
    web.post("lists/remove", sender=PEST, user=ALICE, status=404)
    assert verdict(web.daemon, PEST) == "spam"


def test_two_nodes_on_postgresql_follow_the_lists_and_a_restore(folder, running):
    server = running(Postgres(free_port()))
    nodes = []
    for name in ("one", "two"):
        (folder / name).mkdir()
        nodes.append(running(Thresher(folder / name)))
        nodes[-1].configure(database=server.url, state_folder=str(folder / name))
    daemons = [node.serve() for node in nodes]

    def wait_for(expected):
        wait_until(lambda: [verdict(daemon, PEST) for daemon in daemons] == [expected] * 2, expected)

    nodes[0].run("block", PEST)
    wait_for("spam")
    nodes[0].run("backup", folder / "backup")
    nodes[1].run("allow", PEST)
    wait_for("ham")
    nodes[0].run("unlist", PEST)
    wait_for("unsure")
    nodes[1].run("restore", "--force", folder / "backup")
    wait_for("spam")
    server.stop("immediate")
    assert verdict(daemons[0], PEST) == "spam"
    server.start()
