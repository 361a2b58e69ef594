"""The units, and the daemon's side of systemd's protocols. The tests play systemd."""
import fcntl
import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from isolation import SOURCE
from milter_client import MilterClient
from program import PROGRAM
from sample_mail import spam
from waiting import PATIENCE, wait_until

WATCHDOG_SECONDS = 0.5


@pytest.fixture
def notifications(folder):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as receiver:
        receiver.bind(str(folder / "notify"))
        receiver.settimeout(PATIENCE)
        yield receiver


def supervised(notifications):
    return os.environ | {
        "NOTIFY_SOCKET": notifications.getsockname(),
        "WATCHDOG_USEC": str(int(WATCHDOG_SECONDS * 1e6)),
    }


def analyze(*arguments):
    result = subprocess.run(["systemd-analyze", "--man=no", *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_units_are_valid_and_the_sandbox_scores_2_or_better(folder):
    for name in ("thresher.service", "thresher.socket"):
        text = (SOURCE / "systemd" / name).read_text()
        (folder / name).write_text(text.replace("/usr/bin/thresher", str(PROGRAM)))
    analyze("verify", "--recursive-errors=no", folder / "thresher.service", folder / "thresher.socket")
    analyze("security", "--offline=true", "--threshold=20", folder / "thresher.service")


def test_it_reports_ready_alive_and_stopping(trained, engine, notifications):
    daemon = trained.serve(env=supervised(notifications))
    assert [notifications.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
    daemon.process.terminate()
    wait_until(lambda: notifications.recv(99) == b"STOPPING=1")
    assert daemon.process.wait(PATIENCE) == 0


def test_the_watchdog_goes_hungry_while_a_message_is_stuck(trained, engine, notifications):
    # A log that nobody reads is a real way to be stuck.
    log, log_input = os.pipe()
    size = fcntl.fcntl(log_input, fcntl.F_GETPIPE_SZ)
    daemon = subprocess.Popen(trained.command("serve"), stderr=log_input, env=supervised(notifications))

    def starves():
        notifications.settimeout(2 * WATCHDOG_SECONDS)
        try:
            return not notifications.recv(99)
        except TimeoutError:
            return True

    try:
        assert notifications.recv(99) == b"READY=1"
        os.read(log, size)
        os.write(log_input, bytes(size))
        with MilterClient(trained.config["milter"]["listen"]) as connection, ThreadPoolExecutor() as pool:
            outcome = pool.submit(connection.send, spam())
            wait_until(starves, "the watchdog to starve", patience=10)
            os.read(log, size)
            assert outcome.result().verdict == "spam"
        wait_until(lambda: not starves())
    finally:
        daemon.kill()
        daemon.wait()
        os.close(log)
        os.close(log_input)


def test_with_socket_activation_a_restart_refuses_no_connection(trained, engine):
    path = trained.config["milter"]["listen"].removeprefix("unix:")
    with socket.create_server(path, family=socket.AF_UNIX) as listener, ThreadPoolExecutor() as pool:
        activate = ["bash", "-c", f'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3<&{listener.fileno()}', "bash"]
        first = trained.serve(wrapper=activate, pass_fds=[listener.fileno()])
        with first.connect() as early:
            early.begin(spam())
            first.process.terminate()
            first.wait_for_log("no longer accepting")
            late = pool.submit(first.scan, spam(), queue_id="4Late")
            assert early.finish().verdict == "spam"
        assert first.process.wait(PATIENCE) == 0
        second = trained.serve(wrapper=activate, pass_fds=[listener.fileno()])
        assert late.result().verdict == "spam"
        assert "4Late" in second.log


def test_the_journal_gets_priorities(trained):
    log_file = trained.folder / "daemon0.log"
    log_file.touch()
    stream = f"{log_file.stat().st_dev}:{log_file.stat().st_ino}"
    daemon = trained.serve(env=os.environ | {"JOURNAL_STREAM": stream})
    daemon.scan(spam())
    trained.configure(state_folder=trained.folder / "elsewhere")
    daemon.process.send_signal(signal.SIGHUP)
    daemon.wait_for_log("\n<3>the old config stays")
    assert "\n<6>4Q1: spam" in daemon.log
