"""The daemon under strain, and its control socket."""
import contextlib
import re
import resource
import socket
import subprocess
import time
from pathlib import Path

import pytest

from milter_client import CHUNK, open_socket, packet
from sample_mail import ham, spam
from waiting import wait_until


def milter_status(thresher):
    return thresher.json("status")["daemon"]["milter"]


def is_closed(connection):
    try:
        return connection.recv(1, socket.MSG_PEEK) == b""
    except ConnectionResetError:
        return True


def test_5000_open_connections_are_fine(trained, engine, running):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    daemon = trained.serve(wrapper=["prlimit", "--nofile=1024:"])
    # libmilter polls every connection at each packet, so it is given fewer.
    connections = [running(daemon.connect()) for _ in range(5000 if engine == "asio" else 1100)]
    assert milter_status(trained)["connections"] == len(connections)
    assert daemon.scan(spam()).verdict == connections[0].send(spam()).verdict == "spam"


def test_a_silent_connection_is_closed(trained):
    trained.configure(milter={"idle_timeout": "1s"})
    daemon = trained.serve()
    with open_socket(daemon.address) as mute, daemon.connect() as idle:
        assert is_closed(mute) and is_closed(idle.socket)


def test_a_trickle_does_not_keep_a_message_open(trained):
    trained.configure(milter={"idle_timeout": "1s"})
    daemon = trained.serve()
    with daemon.connect() as slow, pytest.raises(ConnectionError):
        slow.begin(spam())
        for _ in range(300):
            slow.socket.sendall(packet(b"B", b"x"))
            time.sleep(0.1)
    assert "too slow" in daemon.log


def test_buffered_mail_is_bounded_and_other_mail_is_still_judged(trained):
    daemon = trained.serve()
    pool = 256 << 20
    with contextlib.ExitStack() as stack:
        for _ in range(10):
            hoarder = stack.enter_context(daemon.connect())
            hoarder.begin(ham())
            hoarder.socket.sendall(packet(b"B", b"x" * CHUNK) * 480)
        assert pool - 2 * CHUNK < milter_status(trained)["pooled_bytes"] <= pool
        assert daemon.scan(spam() + b" \n" * 200_000).verdict == "spam"
        assert "judged on its first" in daemon.log
    wait_until(lambda: milter_status(trained)["pooled_bytes"] == 0)


def test_a_message_that_finds_no_memory_still_gets_its_answer(trained, engine):
    daemon = trained.serve()
    with daemon.connect() as connection:
        connection.send(ham())
        used = int(re.search(r"VmData:\s*(\d+)", Path(f"/proc/{daemon.process.pid}/status").read_text())[1])
        resource.prlimit(daemon.process.pid, resource.RLIMIT_DATA, ((used << 10) + (30 << 20), -1))
        assert connection.send(spam() + (b" " * 998 + b"\n") * 30_000).verdict in ("spam", None)
        assert "judged on its first" in daemon.log or "unjudged" in daemon.log
        resource.prlimit(daemon.process.pid, resource.RLIMIT_DATA, (-1, -1))
        assert connection.send(ham()).verdict == "ham"


def test_connections_cannot_take_the_descriptors_that_the_rest_needs(trained):
    daemon = trained.serve(wrapper=["prlimit", "--nofile=128:128"])
    with contextlib.ExitStack() as stack:
        for _ in range(200):
            stack.enter_context(open_socket(daemon.address))
        daemon.wait_for_log("the limit on open files")
        assert milter_status(trained)["connections"] < 128


def test_it_recovers_from_running_out_of_descriptors(trained):
    daemon = trained.serve()
    usual = resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE)
    with daemon.connect() as early:
        resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (3, usual[1]))
        with open_socket(daemon.address), open_socket(f"unix:{trained.database}.control.sock"):
            daemon.wait_for_log("Too many open files")
            resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, usual)
        assert early.send(spam()).verdict == "spam"
    assert daemon.scan(spam()).verdict == "spam"
    assert trained.json("status")["daemon"]["scanned"]["spam"] == 2


def test_history_is_pruned_to_the_budget_while_mail_flows(trained):
    budget = 4 << 20
    trained.configure(size_budget="4MB")
    with trained.serve().connect() as connection:
        words = " ".join(f"w{number}x" for number in range(600))
        last = [connection.send(spam(number) + words.encode()) for number in range(800)][-1]
    wait_until(lambda: [record["id"] for record in trained.json_lines("history", "--limit", 1)] == [last.id])
    wait_until(lambda: trained.json("status")["size_bytes"] <= budget)
    assert len(trained.json_lines("history", "--limit", 1000)) < 800


def test_status_and_reload_without_a_daemon(trained):
    assert trained.json("status")["daemon"] is None
    assert "is the daemon running?" in trained.run("reload", code=69).stderr


def test_a_reload_after_moving_the_database_says_what_it_takes(trained):
    trained.serve()
    trained.configure(database=trained.folder / "moved.db")
    assert "takes a restart" in trained.run("reload", code=69).stderr


def test_the_control_socket_works_beside_a_database_with_a_long_path(thresher):
    thresher.configure(database=thresher.folder / ("d" * 150) / ("f" * 150))
    daemon = thresher.serve()
    assert thresher.json("status")["daemon"]["pid"] == daemon.process.pid
    thresher.run("reload")


def test_other_users_cannot_use_the_control_socket(trained):
    daemon = trained.serve()
    path = trained.folder / "thresher.db.control.sock"
    ask = (
        "import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]);"
        "s.send(b'reload\\n'); print(s.recv(99))"
    )

    def reload_as(user):
        return subprocess.run(["/usr/bin/python3", "-c", ask, path], user=user, capture_output=True, cwd="/")

    assert b"PermissionError" in reload_as("nobody").stderr
    path.chmod(0o666)
    assert b"{}" not in reload_as("nobody").stdout
    assert "reloaded" not in daemon.log
    assert b"{}" in reload_as("root").stdout


def test_idle_and_babbling_clients_do_not_block_the_control_socket(trained, running):
    daemon = trained.serve()
    address = f"unix:{trained.database}.control.sock"
    idle = [running(open_socket(address)) for _ in range(100)]
    with open_socket(address) as babbler:
        babbler.sendall(b"\xff" * 1000)
        assert b"does not know this request" in babbler.recv(1000)
    assert trained.json("status")["daemon"]["pid"] == daemon.process.pid
    assert is_closed(idle[0])
