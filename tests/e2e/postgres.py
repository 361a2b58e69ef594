"""Debian's PostgreSQL on loopback, in a scratch folder. Needs root.

As a script, in a network namespace of its own, it runs a command with THRESHER_TEST_POSTGRES set:

    unshare --net python3 tests/e2e/postgres.py COMMAND...
"""
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = Path("/usr/lib/postgresql/15/bin")
PASSWORD = "wheat-from-chaff"


class Postgres:
    def __init__(self, port: int = 5432, durable: bool = False) -> None:
        self.port = port
        self.durable = durable
        self.url = f"postgresql://thresher:{PASSWORD}@127.0.0.1:{port}/postgres"

    def __enter__(self) -> "Postgres":
        self.home = Path(tempfile.mkdtemp(prefix="thresher-pg-"))
        shutil.chown(self.home, "nobody")
        (self.home / "password").write_text(PASSWORD)
        self._run(
            "initdb",
            "--no-sync",
            "--encoding=UTF8",
            "--locale=C.UTF-8",
            "--username=thresher",
            "--auth=md5",
            "--pwfile=password",
        )
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if (self.home / "data/postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.home)

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c jit=off -c fsync={self.durable}"
        self._run("pg_ctl", "start", "--wait", "--log=log", "--options", options)

    def stop(self, mode: str = "fast") -> None:
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def _run(self, program: str, *arguments: str) -> None:
        subprocess.run(
            [PROGRAMS / program, "--pgdata=data", *arguments],
            cwd=self.home,
            user="nobody",
            group="nogroup",
            extra_groups=[],
            stdout=subprocess.DEVNULL,
            check=True,
        )


if __name__ == "__main__":
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with Postgres() as server:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"THRESHER_TEST_POSTGRES": server.url}))
