"""Broken, slow and greedy HTTP clients."""
import contextlib
import os
import resource
import select
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

from sample_mail import ham, spam
from waiting import PATIENCE, wait_until

LARGEST_BODY = 64 << 20


def status_line(connection):
    with connection:
        return connection.makefile("rb").readline().decode()


def test_broken_and_oversized_requests_get_a_refusal(web):
    chunked = web.head_of_post("/api/classify", "Transfer-Encoding: chunked")
    for request, status in [
        (b"\x16\x03\x01\x02\x00\x01\r\n\r\n", 400),
        (b"GET /" + b"a" * 100_000, 431),
        (b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 100_000 + b"\r\n", 431),
        (b"GET /metrics HTTP/1.1\r\nContent-Length: 9999999\r\n\r\n", 400),
        (b"POST /api/learn HTTP/1.1\r\nContent-Length: 9999999\r\n\r\n", 401),
        (web.head_of_post("/api/classify", f"Content-Length: {LARGEST_BODY + 1}") + b"a" * 1_000_000, 413),
        (web.head_of_post("/api/classify", "Content-Length: -1"), 400),
        (chunked + b"fffffff\r\n", 413),
        (chunked + b"1;" + b"a" * 100_000, 431),
    ]:
        assert status_line(web.connect(request)).startswith(f"HTTP/1.1 {status} "), request[:100]
    assert web.request("GET", "/healthz").text == "ok\n"


def test_a_truncated_message_is_not_learnt(web):
    with web.connect(web.head_of_post("/api/learn?label=spam", "Content-Length: 9999") + spam()) as cut:
        cut.shutdown(1)
        assert cut.recv(100) == b""
    assert web.get("status")["spam"] == 40


def test_chunks_continue_head_and_pipelining_work(web):
    head = web.head_of_post("/api/classify", "Transfer-Encoding: chunked\r\nExpect: 100-continue")
    with web.connect(head) as connection:
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(
            b"%x\r\n%s\r\n0\r\n\r\n" % (len(spam()), spam())
            + b"HEAD /healthz HTTP/1.1\r\n\r\nGET /healthz HTTP/1.0\r\n\r\n"
        )
        answers = connection.makefile("rb").read()
    assert b'"verdict":"spam"' in answers
    assert (answers.count(b"HTTP/1.1 200 OK"), answers.count(b"\r\n\r\nok\n")) == (3, 1)


def test_buffered_bodies_are_bounded(web):
    head = web.head_of_post("/api/classify", f"Content-Length: {LARGEST_BODY}\r\nExpect: 100-continue")
    with web.connect(head) as first, web.connect(head) as second:
        assert b" 100 " in first.recv(100) and b" 100 " in second.recv(100)
        assert " 503 " in status_line(web.connect(head))
        web.get("status")
    wait_until(lambda: " 100 " in status_line(web.connect(head)), "room for a body")


def test_idle_and_trickling_clients_are_dropped(web):
    with web.connect() as idle, web.connect(b"GET / HTTP/1.1\r\nA: ") as slow:
        deadline = time.monotonic() + PATIENCE
        while not select.select([slow], [], [], 0.3)[0]:
            assert time.monotonic() < deadline
            slow.sendall(b"a")
        assert idle.recv(1) == b""


def test_a_crowd_of_connections_locks_nobody_out(web):
    with contextlib.ExitStack() as stack:
        upload = web.connect(web.head_of_post("/api/classify", f"Content-Length: {len(spam())}"))
        web.get("status")
        crowd = [stack.enter_context(web.connect()) for _ in range(400)]
        assert web.request("GET", "/healthz").status == 200
        assert crowd[0].recv(1) == b"" and len(os.listdir(f"/proc/{web.daemon.process.pid}/fd")) < 200
        upload.sendall(spam())
        assert " 200 " in status_line(upload)


def test_it_outlives_running_out_of_descriptors(web):
    pid = web.daemon.process.pid
    usual = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, usual[1]))
    waiting = web.connect(b"GET /healthz HTTP/1.0\r\n\r\n")
    assert not select.select([waiting], [], [], 0.3)[0]
    resource.prlimit(pid, resource.RLIMIT_NOFILE, usual)
    assert " 200 " in status_line(waiting)


def test_requests_that_wait_for_the_database_hold_up_nothing_else(trained, web):
    with contextlib.closing(sqlite3.connect(trained.database)) as lock, ThreadPoolExecutor(8) as pool:
        lock.execute("BEGIN IMMEDIATE")
        lessons = [pool.submit(web.post, "learn", spam(100 + n), label="spam") for n in range(8)]
        time.sleep(0.2)
        assert web.request("GET", "/healthz").status == 200
        assert web.metrics()['thresher_lessons{label="spam"}'] == 40
        assert web.daemon.scan(ham()).verdict == "ham"
        assert not any(lesson.done() for lesson in lessons)
        lock.rollback()
        assert sum(lesson.result()["learnt"] for lesson in lessons) == 8
