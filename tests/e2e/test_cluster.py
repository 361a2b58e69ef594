"""Several nodes that share one PostgreSQL database."""
import contextlib
import signal
import subprocess
import time
from pathlib import Path

import pytest

from milter_client import packet
from postgres import PASSWORD, PROGRAMS, Postgres
from program import Thresher
from sample_mail import ham, spam, unfamiliar, write_mbox
from waiting import free_port, wait_until

PROBES = [make(number) for make in (spam, ham) for number in range(900, 904)]


@pytest.fixture
def server(running):
    return running(Postgres(free_port()))


@pytest.fixture
def nodes(server, folder, running):
    made = []
    for name in ("mx1", "mx2", "store"):
        (folder / name).mkdir()
        made.append(running(Thresher(folder / name)))
        made[-1].configure(database=server.url, state_folder=str(folder / name))
    made[0].train_on_samples()
    return made


def scores_at(node):
    """The daemon's own scores, at full precision."""
    ids = [node.daemons[-1].scan(message, client=None).id for message in PROBES]

    def recorded():
        rows = {row["id"]: row["score"] for row in node.json_lines("history")}
        return rows.keys() >= set(ids) and [rows[scan] for scan in ids]

    return wait_until(recorded, "history")


def assert_nodes_agree(nodes, folder):
    stored = [row["score"] for row in nodes[0].json_lines("classify", write_mbox(folder / "probes", PROBES))]
    for node in nodes:
        wait_until(lambda: scores_at(node) == stored, "the same scores")


def test_three_nodes_agree_after_concurrent_learning_a_kill_and_a_database_restart(server, nodes, folder):
    for node in nodes:
        node.serve()
    # Each node learns mail of its own, and the same shared mail as the others.
    jobs = [
        (node, write_mbox(folder / f"job{index}-{turn}", map(ham, [*range(first, first + 5), 500 + turn])))
        for turn in range(6)
        for index, node in enumerate(nodes)
        for first in [1000 + 100 * index + 5 * turn]
    ]
    trainers = [subprocess.Popen(node.command("train", "--ham", mbox)) for node, mbox in jobs]
    wait_until(lambda: nodes[0].json("status")["ham"] > 40, "the first lessons")
    nodes[1].daemons[-1].stop(signal.SIGKILL)
    trainers[-2].kill()
    server.stop("immediate")
    codes = [trainer.wait() for trainer in trainers]
    server.start()
    nodes[1].serve()
    for (node, mbox), code in zip(jobs, codes):
        again = node.run("train", "--ham", mbox).stdout
        assert code != 0 or "Learnt 0 new" in again, "an acknowledged lesson was lost"
    assert f"40 spam and {40 + 3 * 6 * 5 + 6} ham" in nodes[2].run("check").stdout
    assert_nodes_agree(nodes, folder)


def test_a_message_scanned_on_one_node_is_corrected_on_another(nodes):
    first, third = nodes[0].serve(), nodes[2].serve()
    scan = first.scan(unfamiliar()).id
    wait_until(lambda: nodes[1].run("train", "--spam", "--id", scan, code=None).returncode == 0)
    for daemon in (first, third):
        wait_until(lambda: daemon.scan(unfamiliar()).verdict == "spam")


def test_nodes_filter_through_an_outage_say_so_and_catch_up(server, nodes, folder):
    running = nodes[0].serve()
    server.stop()
    running.wait_for_log("reading the model fails")
    during = running.scan(spam())
    assert during.verdict == "spam"
    status = nodes[0].run("status", code=None)
    assert "127.0.0.1" in status.stdout and "refused" in status.stdout
    late = nodes[1].serve()
    assert late.scan(spam()).verdict is None
    server.start()
    wait_until(lambda: late.scan(spam()).verdict == "spam")
    wait_until(lambda: during.id in nodes[1].run("history", during.id).stdout, "the history of the outage")
    assert_nodes_agree(nodes[:2], folder)
    assert PASSWORD not in status.stdout + status.stderr + running.log + late.log


def test_a_site_moves_to_postgresql_and_back_with_identical_scores(server, trained, folder):
    probes = write_mbox(folder / "probes", PROBES)
    before = trained.json_lines("classify", probes)
    for source, target in ((trained.database, server.url), (server.url, folder / "back.db")):
        trained.run("export", "--force", "--db", source, folder / "site.jsonl")
        trained.run("import", "--db", target, folder / "site.jsonl")
        assert trained.json_lines("classify", "--db", target, probes) == before


def test_an_export_waits_for_a_reader_that_pauses(nodes, folder, running):
    wordy = (spam(number, body=" ".join(f"m{number}w{word}" for word in range(250))) for number in range(200))
    nodes[0].run("train", "--spam", write_mbox(folder / "wordy", wordy))
    # Of the tests' own network. With small buffers the server has to wait, as it does for a large database.
    for buffer in map(Path("/proc/sys/net/ipv4").joinpath, ("tcp_rmem", "tcp_wmem")):
        running(contextlib.ExitStack()).callback(buffer.write_text, buffer.read_text())
        buffer.write_text("4096 16384 16384")
    with subprocess.Popen(nodes[0].command("export"), stdout=subprocess.PIPE) as export:
        export.stdout.read(200_000)
        time.sleep(10)
        export.stdout.read()
    assert export.returncode == 0


def test_bytes_that_are_no_text_hold_up_no_history(nodes):
    odd = b"\xff\xc3(\xed\xa0\x80"
    with nodes[0].serve().connect() as connection:
        connection.begin(b"From: %b <%b@b.test>\nSubject: =?UTF-8?Q?=00?= %b\n\n%b\0\n" % ((odd,) * 4))
        connection.socket.sendall(packet(b"R", b"<%b@%b>\0" % (odd, odd)))
        scan = connection.finish().id
    wait_until(lambda: scan in nodes[1].run("history").stdout, "history")


def test_a_database_that_cannot_hold_every_character_is_refused(server, thresher):
    create = "CREATE DATABASE latin ENCODING LATIN1 LOCALE 'C' TEMPLATE template0"
    subprocess.run([PROGRAMS / "psql", "--command", create, server.url], check=True)
    thresher.configure(database=server.url.removesuffix("postgres") + "latin")
    assert "--encoding UTF8" in thresher.run("train", "--spam", "-", stdin=spam(), code=78).stderr


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://thresher:s3cret@127.0.0.1:{}/postgres",
        "postgresql://127.0.0.1:{}/postgres?user=thresher&password=s3cret",
        "postgresql://thresher:x@s3cret@127.0.0.1:{}/postgres",
        "postgresql://thresher:s3cret/x@127.0.0.1:{}/postgres",
        "postgresql://thresher:s3cret%zz@127.0.0.1:{}/postgres",
        "host=127.0.0.1 port={} user=thresher password=s3cret",
        "postgresql:/thresher:s3cret@127.0.0.1:{}/postgres",
        "postgresql://127.0.0.1:{}/postgres&password=s3cret",
        "postgresql://thresher:s3cret%40127.0.0.1/{}",
        "postgresq://thresher:s3cret@127.0.0.1:{}/postgres",
    ],
)
def test_no_error_shows_the_password(server, thresher, url):
    for arguments in (["status", "--db"], ["status", "--bd"]):
        result = thresher.run(*arguments, url.format(server.port), code=None)
        assert result.returncode != 0 and result.stderr
        assert "s3cret" not in result.stdout + result.stderr
