"""Each fault is made, found, and where the fix is a command, mended by running it."""
import contextlib
import os
import resource
import shutil
import signal
import socket
import sqlite3
from pathlib import Path

import pytest

from doctor import Doctor
from mail_servers import Postfix, Sendmail
from mishaps import HOSTILE_NAME, add_traffic, age_lessons, establish, marked, teach, train_junk_as_ham
from sample_mail import ham, spam
from waiting import free_port, wait_until

AS_SERVICE_USER = {"user": "thresher", "group": "thresher", "extra_groups": []}
DKIM = "inet:localhost:8891"


@pytest.fixture
def site(trained, folder):
    """site(**main_cf) is a sound installation with a chrooted Postfix, which is not yet started."""

    def make(**main_cf):
        server = Postfix(
            folder, "unix:thresher/milter.sock", chroot=True, **{"milter_default_action": "accept"} | main_cf
        )
        trained.configure(milter={"listen": f"unix:{server.queue}/thresher/milter.sock"})
        trained.serve()
        return Doctor(trained, server), server

    return make


@pytest.fixture
def doctor(thresher):
    return Doctor(thresher)


def mend(doctor, server, subject, text):
    doctor.apply(doctor.fix_for(subject, text))
    assert doctor.faults() == []
    with server:
        assert b"X-Spam-Flag: YES" in server.deliver(spam())


def test_a_sound_installation_passes_and_gains_only_the_one_message(engine, site, trained):
    doctor, _ = site()
    output = trained.run("doctor", env=doctor.environment).stdout
    passed = [line.split()[1] for line in output.splitlines() if line.startswith("ok")]
    assert passed == ["config", "daemon", "database", "milter", "postfix", "training", "web"]
    (record,) = wait_until(lambda: trained.json_lines("history"))
    assert record["subject"] == "Test message from thresher doctor"
    status = trained.json("status")
    assert (status["spam"], status["ham"], status["last_30_days"]["spam"]) == (40, 40, 1)


@pytest.mark.parametrize(
    "milter", [{"reject_above": 150}, {"quarantine_above": 1}, {"skip_networks": ["0.0.0.0/0", "::/0"]}]
)
def test_the_test_message_passes_under_any_policy(trained, site, milter):
    trained.configure(milter=milter)
    assert site()[0].faults() == []


def test_a_mistake_in_the_config(thresher, doctor):
    thresher.configure(threshold={"bad": 5})
    assert "config check" in doctor.fix_for("config", "threshold")


def test_no_daemon_and_no_database(thresher, doctor):
    assert "systemctl enable --now thresher" in doctor.fix_for("daemon", "not running")
    assert " train " in doctor.fix_for("database", str(thresher.database))
    assert not thresher.database.exists()


@pytest.mark.parametrize("subject", ["daemon", "database", "feedback"])
def test_a_folder_outside_the_sandbox(trained, doctor, folder, subject):
    (folder / "srv").mkdir()
    if subject == "feedback":
        trained.configure(feedback={"hook_queue": folder / "srv"})
    else:
        trained.configure(database=trained.database.rename(folder / "srv/thresher.db"))
    if subject == "database":  # The control socket is then in reach.
        trained.configure(state_folder=folder)
    read_only = f'mount --bind -o ro {folder}/srv {folder}/srv && exec "$@"'
    trained.serve(wrapper=["unshare", "--mount", "sh", "-c", read_only, "sh"])
    assert f"ReadWritePaths={folder}/srv\n" in doctor.fix_for(subject, "")


def test_a_daemon_that_hangs(trained, doctor):
    daemon = trained.serve()
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        assert "systemctl restart" in doctor.fix_for("daemon", "does not answer")
    finally:
        daemon.process.send_signal(signal.SIGCONT)


def test_a_user_who_may_not_ask(trained, doctor):
    trained.serve()
    assert doctor.fix_for("daemon", "may not", user="nobody").startswith("sudo thresher ")


def test_a_daemon_that_listens_elsewhere(trained, doctor):
    trained.serve("--listen", f"inet:{free_port()}")
    assert "systemctl restart" in doctor.fix_for("daemon", "but milter.listen says", severity="warning")


def test_too_little_training(thresher, doctor):
    thresher.train_on_samples(3)
    fix = doctor.fix_for("training", "3 spam and 3 ham")
    thresher.train_on_samples()
    doctor.apply(
        fix.replace("SPAM_PATH", f"{thresher.folder}/spam.mbox").replace(
            "HAM_PATH", f"{thresher.folder}/ham.mbox"
        )
    )
    assert "40 spam" in next(each["text"] for each in doctor.findings() if each["subject"] == "training")


def test_junk_that_the_admin_trained_as_ham(trained, doctor):
    establish(trained)
    train_junk_as_ham(trained)
    doctor.apply(doctor.fix_for("marking", "Marking has collapsed"))
    assert "marking" not in {finding["subject"] for finding in doctor.findings()}
    assert marked(trained) == 20


def test_a_user_who_is_blamed_is_forgotten_whatever_their_name(trained, doctor):
    age_lessons(trained, 30)
    add_traffic(trained, range(2, 30), caught=90)
    add_traffic(trained, [1], missed=50)
    teach(trained, "ham", map(ham, range(200, 230)), "-" + HOSTILE_NAME)
    doctor.apply(doctor.fix_for("marking", "called good in bulk"))
    assert trained.json("status")["ham"] == 40


def test_a_damaged_database_and_the_unjudged_test_message(trained, doctor):
    trained.run("backup", trained.folder / "backup")
    trained.database.write_bytes(b"not a database" * 1000)
    trained.serve()
    assert "journalctl" in doctor.fix_for("milter", "unjudged")
    doctor.apply(doctor.fix_for("database", "not a").replace("BACKUP", f"{trained.folder}/backup"))
    wait_until(lambda: {fault["subject"] for fault in doctor.faults()} == {"postfix"}, "the recovery")


@pytest.mark.parametrize("serving", [False, True])
def test_damage_deep_in_the_database(trained, doctor, serving):
    trained.run("backup", trained.folder / "backup")
    with contextlib.closing(sqlite3.connect(trained.database)) as database:
        (page,) = database.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'history'").fetchone()
        (size,) = database.execute("PRAGMA page_size").fetchone()
    with open(trained.database, "r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    if serving:
        trained.serve().scan(spam())
    move, restore = doctor.fix_for("database", "").splitlines()
    doctor.apply(move)
    assert not serving or Path(f"{trained.database}.damaged-wal").exists()
    doctor.apply(restore.replace("BACKUP", f"{trained.folder}/backup"))
    wait_until(lambda: "database" not in {fault["subject"] for fault in doctor.faults()}, "the recovery")


@pytest.mark.parametrize(
    "change, text, fix",
    [
        ("UPDATE thresher SET schema_version = 999", "newer", "upgrade"),
        ("DROP TABLE thresher", "another program", "set database"),
    ],
)
def test_a_sound_database_that_it_cannot_read_is_not_moved_away(trained, doctor, change, text, fix):
    with contextlib.closing(sqlite3.connect(trained.database)) as database:
        database.executescript(change)
    assert fix in doctor.fix_for("database", text)


def test_a_database_that_the_daemon_cannot_grow(trained, doctor):
    daemon = trained.serve()
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (2000, resource.RLIM_INFINITY))
    daemon.scan(spam())
    wait_until(lambda: trained.json("status", code=None)["daemon"]["database_problem"], "the failure")
    assert "df -h" in doctor.fix_for("database", "the daemon cannot use it")


def test_a_database_server_that_is_down(thresher, doctor):
    port = free_port()
    thresher.configure(
        database=f"postgresql://filter:hunter2@127.0.0.1:{port}/mail", state_folder=str(thresher.folder)
    )
    assert "pg_isready" in doctor.fix_for("database", str(port))
    assert "hunter2" not in str(doctor.findings())


def test_a_database_that_root_left_behind(trained, doctor):
    shutil.chown(trained.folder, "thresher")
    trained.serve(**AS_SERVICE_USER)
    doctor.apply(doctor.fix_for("database", "thresher, cannot write"))
    wait_until(lambda: not {"database", "milter"} & {fault["subject"] for fault in doctor.faults()})


def test_a_shared_folder_is_never_given_to_the_daemon(trained, doctor, folder):
    shutil.chown(folder, "thresher")
    (folder / "shared").mkdir()
    trained.configure(database=f"{folder}/shared/thresher.db", state_folder=str(folder))
    trained.serve(**AS_SERVICE_USER)
    fix = doctor.fix_for("database", "cannot write")
    assert "/var/lib/thresher" in fix and "chown" not in fix


def test_a_database_that_anyone_can_read(trained, doctor):
    trained.database.chmod(0o644)
    doctor.apply(doctor.fix_for("database", "every local user", severity="warning"))
    assert "every local user" not in str(doctor.findings())


def test_a_socket_that_was_deleted(trained, doctor):
    os.unlink(trained.serve().address.removeprefix("unix:"))
    assert "systemctl restart" in doctor.fix_for("milter", "no answer")


@pytest.mark.parametrize(
    "path, text", [("thresher/milter.sock", "may not use"), ("thresher", "may not enter")]
)
def test_a_socket_that_postfix_may_not_reach(site, path, text):
    doctor, server = site()
    os.chown(server.queue / path, 0, 0)
    (server.queue / path).chmod(0o700)
    mend(doctor, server, "socket", text)


def test_postfix_without_the_milter(site):
    mend(*site(smtpd_milters=""), "postfix", "does not name Thresher")


def test_other_milters_and_their_default_action_are_kept(site):
    doctor, server = site(smtpd_milters=DKIM, milter_default_action="tempfail")
    doctor.apply(doctor.fix_for("postfix", "does not name Thresher"))
    assert doctor.faults() == []
    assert server.tool("postconf", "-h", "smtpd_milters", "milter_default_action").splitlines() == [
        DKIM + ", { unix:thresher/milter.sock, default_action=accept }",
        "tempfail",
    ]


@pytest.mark.parametrize(
    "main_cf",
    [
        {"milter_default_action": "tempfail"},
        {"smtpd_milters": "{ unix:/thresher/milter.sock, {default_action = reject} }"},
    ],
)
def test_mail_would_stop_without_the_daemon(site, main_cf):
    mend(*site(**main_cf), "postfix", "mail stops")


def test_a_path_that_ignores_the_chroot(site):
    mend(
        *site(smtpd_milters="unix:$queue_directory/thresher/milter.sock"), "postfix", "because of its chroot"
    )


def test_a_socket_outside_the_chroot(trained, folder):
    address = trained.serve().address
    fix = Doctor(trained, Postfix(folder, address, chroot=True)).fix_for("postfix", "lies outside")
    assert "/queue/thresher/milter.sock" in fix and "smtpd_milters = unix:thresher/milter.sock" in fix
    assert Doctor(trained, Postfix(folder, address, milter_default_action="accept")).faults() == []


def test_a_milter_on_a_port(trained, folder):
    trained.configure(milter={"listen": f"inet:{free_port()}"})
    trained.serve()
    server = Postfix(folder, None, chroot=True, milter_default_action="accept")
    mend(Doctor(trained, server), server, "postfix", "does not name Thresher")


@pytest.mark.parametrize(
    "option, text",
    [
        ("smtpd_milters=", "does not name Thresher"),
        ("smtpd_milters=inet:127.0.0.1:9", "does not name Thresher"),
        ("receive_override_options=no_milters,no_address_mappings", "no_milters"),
    ],
)
def test_master_cf_overrides_main_cf(site, option, text):
    doctor, server = site()
    server.tool("postconf", "-P", f"{server.port}/inet/{option}")
    mend(doctor, server, "postfix", text)


def test_a_proxy_that_hides_the_content(site):
    doctor, _ = site(smtpd_proxy_filter="127.0.0.1:10025")
    assert "takes mail back" in doctor.fix_for("postfix", "no content", severity="warning")


def test_postfix_without_smtpd_or_with_a_broken_config(site):
    doctor, server = site()
    server.tool("postconf", "-MX", f"{server.port}/inet")
    doctor.apply(doctor.fix_for("postfix", "no smtpd"))
    assert doctor.faults() == []
    (server.config / "main.cf").write_text("not a setting\n")
    assert "postfix check" in doctor.fix_for("postfix", "postconf")


@pytest.mark.parametrize(
    "lines, text",
    [
        (f"INPUT_MAIL_FILTER(`dkim', `S={DKIM}')", "no filter has"),
        ("MAIL_FILTER(`spam', `S=ADDRESS')", "leaves out spam"),
        ("INPUT_MAIL_FILTER(`spam', `S=ADDRESS, F=T, T=S:1m;R:1m')", "F=T"),
    ],
)
def test_sendmail(trained, doctor, folder, lines, text):
    address = trained.serve().address

    def config_with(filter_lines):
        return "--sendmail", Sendmail(folder, address, filter_lines).folder / "sendmail.cf"

    fix = doctor.fix_for("sendmail", text, *config_with(lines.replace("ADDRESS", address)))
    assert "T=S:30s;R:30s" in fix
    assert doctor.faults(*config_with(fix.splitlines()[1].lstrip("# "))) == []


def test_without_postfix_it_looks_for_sendmail(trained, doctor, running):
    undo = running(contextlib.ExitStack())
    postconf, sendmail_cf = Path("/usr/sbin/postconf"), Path("/etc/mail/sendmail.cf")  # Isolation's copies.
    undo.callback(postconf.rename(postconf.with_suffix(".away")).rename, postconf)
    assert "another host" in doctor.fix_for("postfix", "neither", severity="warning")
    sendmail_cf.parent.mkdir(exist_ok=True)
    sendmail_cf.touch()
    undo.callback(sendmail_cf.unlink)
    assert "/etc/mail/sendmail.mc" in doctor.fix_for("sendmail", "no filter has")


def test_maildirs_that_the_daemon_cannot_read(trained, doctor, folder):
    maildir = Path(folder, "vmail/example.test/alice/Maildir")
    for name in ("cur", "new", "tmp"):
        (maildir / name).mkdir(parents=True)
    maildir.chmod(0o700)
    for path in (folder, trained.database):
        shutil.chown(path, "thresher")
    trained.serve(**AS_SERVICE_USER)
    assert "feedback.maildirs" in doctor.fix_for("feedback", "no source", severity="warning")

    def feedback():
        return next(finding for finding in doctor.findings() if finding["subject"] == "feedback")

    trained.configure(feedback={"maildirs": [f"{folder}/vmail/*/*/Maildir"]})
    trained.run("reload")
    doctor.apply(doctor.fix_for("feedback", "Permission denied"))
    assert feedback()["severity"] == "ok"


def test_a_source_that_has_yet_to_show_a_mailbox(trained, doctor, folder):
    (folder / "password").write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"imap://127.0.0.1:{silent.getsockname()[1]}"
        trained.configure(feedback={"imap": {"url": url, "user": "pat", "password_file": "password"}})
        trained.serve()
        assert " status " in doctor.fix_for("feedback", "no mailbox yet", severity="warning")


def test_a_web_port_that_is_taken(trained, doctor):
    with socket.create_server(("127.0.0.1", 8425)):
        trained.serve()
        assert "web.listen" in doctor.fix_for("web", "already in use", severity="warning")
