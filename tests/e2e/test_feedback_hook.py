"""The hook's queue, and who can use it."""
import shutil
import subprocess

import pytest

from feedback_site import lessons, wait_for_lessons, wait_for_problem
from sample_mail import spam


@pytest.fixture
def queue(thresher):
    path = thresher.folder / "queue"
    subprocess.run(["install", "-d", "-o", "vmail", "-g", "thresher", "-m2770", path], check=True)
    shutil.chown(thresher.folder, "thresher")
    thresher.configure(feedback={"hook_queue": path})
    shutil.chown(thresher.config_file, "thresher")
    thresher.config_file.chmod(0o600)
    return path


def hook(thresher, queue, message, source="INBOX", target="Junk", user="vmail", code=0):
    return thresher.run(
        "hook",
        "--queue",
        queue,
        "--user=pat",
        f"--from={source}",
        f"--to={target}",
        stdin=message,
        code=code,
        user=user,
        group=user,
        extra_groups=[],
        umask=0o077,
    )


def serve(thresher):
    return thresher.serve(user="thresher", group="thresher", extra_groups=[])


def test_moves_wait_for_the_daemon_and_are_learnt_in_order(thresher, queue):
    hook(thresher, queue, spam(1))
    hook(thresher, queue, spam(2))
    hook(thresher, queue, spam(2), "Junk", "INBOX")
    (queue / "0001-1-1").write_text("not a move")
    (queue / "0002-1-1").write_bytes(b"thresher move 1\0pat\0\0Junk\0" + spam(4))
    (queue / "README").write_text("not ours")
    serve(thresher)
    wait_for_lessons(thresher, spam=2, ham=1)
    hook(thresher, queue, spam(3), "INBOX", "Bah")
    assert "feedback.junk_folders" in wait_for_problem(thresher, '"Bah"')["fix"]
    assert [file.name for file in queue.iterdir()] == ["README"]


def test_a_move_without_a_home_has_an_empty_field_for_it(thresher, queue):
    hook(thresher, queue, spam(1))
    (file,) = queue.iterdir()
    assert file.read_bytes() == b"thresher move 2\0pat\0INBOX\0Junk\0\0" + spam(1)


def test_a_move_from_a_later_version_stays_in_the_queue(thresher, queue):
    later = queue / "0001-1-1"
    later.write_bytes(b"thresher move 3\0pat")
    hook(thresher, queue, spam(1))
    serve(thresher)
    wait_for_lessons(thresher, spam=1, ham=0)
    wait_for_problem(thresher, "later version")
    assert later.exists()


def test_other_local_users_can_neither_teach_nor_read(thresher, queue):
    hook(thresher, queue, spam(1))
    assert "Permission denied" in hook(thresher, queue, spam(2), user="postfix", code=77).stderr
    assert [file.stat().st_mode & 0o777 for file in queue.iterdir()] == [0o640]

    queue.chmod(0o2777)
    serve(thresher)
    assert "2770" in wait_for_problem(thresher, "any local user")["fix"]
    assert lessons(thresher) == (0, 0)


def test_a_full_queue_refuses_clearly(thresher, queue):
    (queue / f"0001-1-{2 ** 30}").touch()
    assert "is full" in hook(thresher, queue, spam(1), code=75).stderr
