"""Mail through real checkers, set up as docs/authentication.md says."""
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest

from checkers import (
    add_policyd_spf,
    dkim_record,
    dns_server,
    milter_checker,
    remote_clients,
    rspamd,
    send_from,
    signed,
)
from doctor import Doctor
from isolation import HOST_NAME
from mail_servers import Postfix, Sendmail
from sample_mail import ham, spam
from test_guides import WITHOUT_SYSTEMD, block
from test_same_features import assert_same

pytestmark = pytest.mark.usefixtures("checker_configs")

THEIR_HOST, OTHER_HOST = "192.0.2.1", "192.0.2.66"
OPENDKIM, OPENDMARC, RSPAMD = (f"inet:127.0.0.1:{port}" for port in (8891, 8893, 11332))
# example.com has a DMARC policy, and example.org has none. example.net belongs to the other host.
RECORDS = [
    '_dmarc.example.com TXT "v=DMARC1; p=reject"',
    f'example.com TXT "v=spf1 ip4:{THEIR_HOST} -all"',
    f'example.org TXT "v=spf1 ip4:{THEIR_HOST} ~all"',
    f'example.net TXT "v=spf1 ip4:{OTHER_HOST} -all"',
]
FORGED_RESULTS = (
    f"Authentication-Results: {HOST_NAME}; dkim=pass header.d=example.org\n"
    f"Authentication-Results: {HOST_NAME}; spf=pass smtp.mailfrom=example.org\n"
    f"Authentication-Results: {HOST_NAME.upper()}/1A2B; dmarc=pass header.from=example.org\n"
)
FORGED_SPF = (
    f"Received-SPF: Pass (mailfrom) identity=mailfrom; client-ip={OTHER_HOST};"
    f" envelope-from=ann@example.com; receiver={HOST_NAME}\n"
)


@dataclass
class Mail:
    author: str = "ann@example.com"
    sender: str = "bounces@example.net"
    client: str = OTHER_HOST
    helo: str = "out.example.net"
    signer: str = ""
    more_tags: str = ""
    added_headers: str = ""
    added_text: str = ""

    def send(self, server, message):
        message = re.sub(rb"(?m)^From: .*", f"From: {self.author}".encode(), message, count=1)
        if self.signer:
            message = signed(message, self.signer, self.more_tags)
        message = self.added_headers.encode() + message + self.added_text.encode()
        send_from(self.client, server, message, self.sender, self.helo)


def in_the_name_of_example_org(**details):
    """No DMARC policy would overrule a result that this mail smuggles in."""
    return Mail(author="ann@example.org", **details), "unproven"


# Each case has the proof that Thresher should find, and then some of the results.
CASES = {
    "signed": (Mail(signer="example.com"), "proven dkim=pass dmarc=pass"),
    "signed, no policy": (Mail("ann@example.org", signer="example.org"), "proven dkim=pass dmarc=none"),
    "subdomain": (Mail("ann@news.example.com", signer="example.com"), "proven dkim=pass dmarc=pass"),
    "other signer": (Mail(signer="example.net"), "failed dkim=pass dmarc=fail"),
    "other signer, no policy": (Mail("ann@example.org", signer="example.net"), "unproven dkim=pass"),
    "unsigned": (Mail("ann@example.org"), "unproven dkim=none spf=pass"),
    "broken signature": (Mail(signer="example.com", added_text="More.\n"), "failed dkim=fail"),
    "key out of reach": (Mail("ann@example.org", signer="down.example.org"), "unproven"),
    "SPF passes": (Mail("ann@example.org", "b@example.org", THEIR_HOST), "proven spf=pass dkim=none"),
    "SPF fails": (Mail(sender="ann@example.com"), "failed spf=fail dmarc=fail"),
    "SPF fails softly": (Mail("ann@example.org", "ann@example.org"), "unproven"),
    "forged results": in_the_name_of_example_org(added_headers=FORGED_RESULTS),
    "forged results, key out of reach": in_the_name_of_example_org(
        added_headers=FORGED_RESULTS, signer="down.example.net"
    ),
    "forged SPF": (Mail(sender="ann@example.com", added_headers=FORGED_SPF), "failed spf=fail dmarc=fail"),
    "quoted result": in_the_name_of_example_org(sender='"x; dkim=pass header.d=example.org; a"@example.net'),
    "quoted domain": in_the_name_of_example_org(sender='"a@example.org x"@example.net'),
    "quoted domain and result": in_the_name_of_example_org(
        sender='"a@x;dkim=pass header.d=example.org x"@example.net'
    ),
    "end of a comment": in_the_name_of_example_org(
        sender='"a); dkim=pass header.d=example.org ("@example.net'
    ),
    "encoded sender": in_the_name_of_example_org(
        sender="=?utf-8?q?=3Bdkim=3Dpass_header=2Ed=3Dexample=2Eorg_?=@example.net"
    ),
    "result in HELO": in_the_name_of_example_org(sender="", helo="x;dkim=pass header.d=example.org"),
    "encoded HELO": in_the_name_of_example_org(
        sender="", helo="=?utf-8?q?=3Bdkim=3Dpass_header=2Ed=3Dexample=2Eorg?="
    ),
    "result in a signature": in_the_name_of_example_org(
        signer="example.net",
        more_tags="i==3Bdkim=3Dpass=20header.d=3Dexample.org=20header.i=3D@example.net; ",
    ),
}


def follow_guide(heading):
    subprocess.run(["sh", "-ec", WITHOUT_SYSTEMD + block("authentication.md", heading)], check=True)


def add_to_config(program, *lines):
    with open(f"/etc/{program}.conf", "a") as file:
        file.writelines(line + "\n" for line in lines)


@pytest.fixture
def milter(thresher, folder, running):
    """The address of a daemon that believes this host's results. The senders' domains are in the DNS."""
    keys = [dkim_record(f"example.{ending}") for ending in ("com", "org", "net")]
    running(remote_clients())
    running(dns_server(folder, RECORDS + keys, failing=["down.example.org", "down.example.net"]))
    thresher.configure(authserv_id=HOST_NAME)
    return thresher.serve().address


@pytest.fixture
def checked_by(milter, folder, running):
    """checked_by(name) starts a mail server with those checkers. Only they remove forged results."""

    def start(name, more_config=()):
        if name == "rspamd":
            follow_guide("rspamd")
            checker = running(rspamd(folder))
            return running(Postfix(folder, None, smtpd_milters=f"inet:127.0.0.1:{checker.port} {milter}"))
        follow_guide("Configure the checkers")
        for program in ("opendkim", "opendmarc"):
            add_to_config(program, *more_config)
            running(milter_checker(program))
        if name == "postfix":
            return running(Postfix(folder, None, smtpd_milters=f"{OPENDKIM} {OPENDMARC} {milter}"))
        lines = block("authentication.md", "Sendmail", "m4") + f"INPUT_MAIL_FILTER(`thresher', `S={milter}')"
        return running(Sendmail(folder, "", lines, mailer="F=DFMPnS8"))

    return start


def deliver_all(thresher, server, mails):
    """Takes a (Mail, message) for each name, and returns the file of each name's stored copy."""

    def send(name):
        mail, message = mails[name]
        mail.send(server, f"X-Case: {name}\n".encode() + message)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(send, mails))
    files = {}
    for copy in server.collect(len(mails)):
        name = re.search(rb"(?m)^X-Case: (.*)", copy)[1].decode()
        files[name] = thresher.folder / f"{name}.eml"
        files[name].write_bytes(copy)
    return {name: files[name] for name in mails}


def assert_cases(thresher, server, cases):
    mails = {name: (mail, ham(number)) for number, (name, (mail, _)) in enumerate(cases.items(), 100)}
    files = deliver_all(thresher, server, mails)
    all_tokens = thresher.run("tokens", *files.values()).stdout.split("\n\n")
    for (name, (mail, expected)), tokens in zip(cases.items(), all_tokens, strict=True):
        proof, *results = expected.split()
        found = re.findall(r"authentication:(?:sender )?(.*)", tokens)
        assert {proof, *results} <= set(found), f"{name}: {files[name].read_text()}"
        domain = ".".join(re.split("[.@]", mail.author)[-2:])
        is_credited = f"proven domain:{domain}" in tokens.splitlines()
        assert is_credited == (f"pass for:{domain}" in tokens) == (proof == "proven"), name
    assert_same(thresher, [file.read_bytes() for file in files.values()])
    return files


@pytest.mark.parametrize("name", ["postfix", "sendmail", "rspamd"])
def test_only_the_true_sender_is_proven(thresher, checked_by, name):
    cases = CASES
    if name == "rspamd":  # It alone tells us that the DNS has failed.
        cases = CASES | {"key out of reach": (CASES["key out of reach"][0], "unchecked dkim=temperror")}
    files = assert_cases(thresher, checked_by(name), cases)
    assert "=pass header.from=example.org" not in files["forged results"].read_text()


@pytest.mark.parametrize("name", ["postfix", "sendmail"])
def test_job_ids_hide_no_results(thresher, checked_by, name):
    cases = {case: CASES[case] for case in ("signed", "SPF fails", "forged results")}
    files = assert_cases(thresher, checked_by(name, ["AuthservIDWithJobID yes"]), cases)
    assert f"Authentication-Results: {HOST_NAME}/" in files["signed"].read_text()


def test_the_results_of_policyd_spf_count(thresher, milter, folder, running):
    follow_guide("policyd-spf")
    server = running(add_policyd_spf(Postfix(folder, milter)))
    cases = {
        "pass": (Mail(sender="b@example.com", client=THEIR_HOST), "proven spf=pass"),
        "fail": (Mail(sender="b@example.com"), "failed spf=fail"),
        "other domain": (Mail(), "unproven spf=pass"),
        "forged": (Mail(sender="ann@example.com", added_headers=FORGED_SPF), "failed spf=fail"),
        "quoted": (Mail(sender='"a; envelope-from=ann@example.com;"@example.net'), "unproven"),
    }
    assert_cases(thresher, server, cases)


def test_a_senders_record_counts_for_their_proven_mail_and_against_the_rest(trained, checked_by):
    server = checked_by("postfix")

    def scores(name, author="ann@example.org"):
        """Of a spam-like mail that the author has signed, and of a copy of good mail that they have not."""
        mails = {
            f"{name} proven": (Mail(author, signer="example.org"), spam()),
            f"{name} unproven": (Mail(author), ham()),
        }
        files = deliver_all(trained, server, mails).values()
        return [trained.json("explain", file) for file in files]

    proven_before, unproven_before = scores("before")
    good = {f"good{n}": (Mail("ann@example.org", signer="example.org"), ham(n)) for n in range(200, 208)}
    trained.run(
        "train", *(part for file in deliver_all(trained, server, good).values() for part in ("--ham", file))
    )
    proven_after, unproven_after = scores("after")
    assert proven_after["score"] < proven_before["score"]
    assert unproven_after["score"] > unproven_before["score"]
    assert proven_after["reasons"][0]["feature"] == "it is proven to be from a sender of good mail"
    assert unproven_after["reasons"][0]["feature"].startswith("this sender normally proves their mail")


class TestDoctor:
    @pytest.fixture
    def doctor_for(self, trained, folder):
        """doctor_for(milters, **main_cf) has the guide's config files. "{}" stands for Thresher."""
        follow_guide("Configure the checkers")
        address = trained.serve().address
        trained.configure(authserv_id=HOST_NAME)
        (folder / "rules").write_text("/^Authentication-Results:/ IGNORE\n")

        def make(milters=f"{OPENDKIM} {OPENDMARC} {{}}", **main_cf):
            settings = {"smtpd_milters": milters.format(address), "milter_default_action": "accept"}
            settings["header_checks"] = f"regexp:{folder}/rules"
            make.server = Postfix(folder, None, **settings | main_cf)
            return Doctor(trained, make.server)

        return make

    @staticmethod
    def assert_sound(doctor):
        [finding] = [each for each in doctor.findings() if each["subject"] == "checkers"]
        assert finding["severity"] == "ok", finding

    def mend(self, doctor, text, **options):
        doctor.apply(doctor.fix_for("checkers", text, **options))
        self.assert_sound(doctor)

    def test_a_site_without_a_checker_is_told_how_to_add_one(self, trained, doctor_for):
        add_to_config("opendkim", "Mode s")
        doctor = doctor_for(f"{OPENDKIM} inet:192.0.2.9:8893 {{}}")
        assert "remove authserv_id" in doctor.fix_for("checkers", "any sender can", severity="warning")
        trained.configure(authserv_id="")
        assert "apt install" in doctor.fix_for("checkers", "found no checker", severity="warning")

    def test_it_finds_the_id(self, trained, doctor_for, folder):
        doctor = doctor_for(myhostname="in.example.test")
        assert "authserv_id: in.example.test\n" in doctor.fix_for("checkers", f"authserv_id is {HOST_NAME}")
        (folder / "id.conf").write_text("authservid\tChecks.Example.Test  # Ours.\r\n")
        add_to_config("opendkim", f"Include {folder}/id.conf")
        add_to_config("opendmarc", "AuthservID checks.example.test")
        trained.configure(authserv_id="")
        assert "authserv_id: Checks.Example.Test\n" in doctor.fix_for(
            "checkers", "not set", severity="warning"
        )
        trained.configure(authserv_id="checks.example.test")
        self.assert_sound(doctor)

    def test_checkers_that_disagree(self, doctor_for):
        add_to_config("opendmarc", "AuthservID HOSTNAME")
        self.mend(doctor_for(myhostname="in.example.test"), "OpenDKIM writes in.example.test")

    def test_milters_in_the_wrong_order(self, doctor_for):
        self.mend(doctor_for(f"{OPENDKIM} {{}} {OPENDMARC}"), "Thresher stands before OpenDMARC")
        doctor_for(f"{OPENDMARC} {OPENDKIM} {{}}").fix_for("checkers", "OpenDMARC stands before OpenDKIM")

    def test_forged_results_that_stay(self, doctor_for, folder):
        (folder / "other").write_text("/^Subject:/ WARN\n")
        self.mend(doctor_for(header_checks=f"regexp:{folder}/other"), "nothing removes")
        doctor_for(receive_override_options="no_header_body_checks").fix_for("checkers", "nothing removes")

    def test_a_senders_received_spf_that_is_believed(self, doctor_for):
        add_to_config("opendmarc", "SPFIgnoreResults no")
        self.mend(doctor_for(), "Received-SPF")
        doctor = doctor_for(f"{OPENDKIM} {{}}")
        assert "Add OpenDMARC" in doctor.fix_for("checkers", "Received-SPF")
        add_policyd_spf(doctor_for.server)
        add_to_config("opendkim", "AlwaysAddARHeader no")
        self.mend(doctor, "unsigned mail gets no result", severity="warning")
        add_to_config("postfix-policyd-spf-python/policyd-spf", "Header_Type = AR")
        self.mend(doctor, "policyd-spf writes", severity="warning")

    def test_rspamd(self, doctor_for):
        doctor = doctor_for(f"{RSPAMD} {{}}", header_checks="")
        self.mend(doctor, "no checker", severity="warning")
        with Path("/etc/rspamd/local.d/milter_headers.conf").open("a") as file:
            file.write("routines { authentication-results { remove = 1; } }\n")
        assert "remove = 0" in doctor.fix_for("checkers", "nothing removes")

    def test_sendmail(self, trained, doctor_for, folder):
        checkers = block("authentication.md", "Sendmail", "m4")
        ours = f"INPUT_MAIL_FILTER(`thresher', `S={trained.daemons[0].address}')\n"
        doctor = Doctor(trained)

        def option(lines):
            return "--sendmail", Sendmail(folder, "", lines).folder / "sendmail.cf"

        usual = option(checkers + ours)
        assert doctor.faults(*usual) == []
        for line in ("RemoveARAll no", "KeepAuthResults yes", "RemoveARFrom other.example"):
            add_to_config("opendkim", line)
            doctor.apply(doctor.fix_for("checkers", "nothing removes", *usual))
            doctor.fix_for("checkers", "only OpenDKIM removes", *usual, severity="warning")
        assert "move thresher after" in doctor.fix_for("checkers", "stands before", *option(ours + checkers))
        renamed = option(checkers + ours + "define(`confDOMAIN_NAME', `$w.other.test')")
        assert "authserv_id: mx.other.test\n" in doctor.fix_for("checkers", "authserv_id is", *renamed)
