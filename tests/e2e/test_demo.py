import subprocess

from isolation import SOURCE
from program import PROGRAM


def test_the_demo_judges_its_new_mail_rightly():
    shown = subprocess.run(
        ["/usr/bin/python3", "-B", SOURCE / "docs/demo/show.py", PROGRAM],
        check=True,
        stdout=subprocess.PIPE,
    )
    verdicts = [line.split()[1] for line in shown.stdout.splitlines() if b"X-Thresher:" in line]
    assert verdicts == [b"spam;", b"ham;"] * 3
