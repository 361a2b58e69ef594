"""Thresher, rspamd and bogofilter on scratch databases, and the means to time them."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Paths = Sequence[Path]


def enter_private_network() -> None:
    """Starts this script again with a loopback network of its own. Needs root."""
    if "THRESHER_BENCH" not in os.environ:
        os.environ["THRESHER_BENCH"] = "1"
        os.execvp("unshare", ["unshare", "--net", sys.executable, *sys.argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def as_lines(paths: Paths) -> bytes:
    return b"".join(bytes(path) + b"\n" for path in paths)


def timed(*command: object, stdin: bytes = b"", codes: Sequence[int] = (0,)) -> float:
    """The seconds that the whole process takes."""
    words = [str(part) for part in command]
    start = time.perf_counter()
    done = subprocess.run(words, input=stdin, capture_output=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode not in codes:
        raise SystemExit(f"{words[:4]} exited {done.returncode}: {done.stderr.decode()[-2000:]}")
    return seconds


@contextmanager
def server(command: Sequence[object], log: Path, ready: Path) -> Iterator["subprocess.Popen[bytes]"]:
    """Runs a server, from the moment that it listens on the Unix socket `ready`."""
    with log.open("ab") as output:
        process = subprocess.Popen([str(part) for part in command], stdout=output, stderr=output)
    try:
        while True:
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(str(ready)) == 0:
                    break
            if process.poll() is not None:
                raise SystemExit(log.read_text()[-2000:])
            time.sleep(0.005)
        yield process
    finally:
        process.terminate()
        process.wait()


def megabytes_of(pid: int) -> float:
    """The proportional memory of a process and its descendants."""
    fields = Path(f"/proc/{pid}/smaps_rollup").read_text().split()
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, check=False).stdout.split()
    return int(fields[fields.index("Pss:") + 1]) / 1024 + sum(megabytes_of(int(child)) for child in children)


def milter_load(
    program: Path, address: str, mail: Paths, connections: int, count: int, recipients: int = 1
) -> dict[str, Any]:
    """`program` is Thresher; the load generator lies beside it."""
    generator = program.with_name("bench_milter_load")
    if not generator.exists():
        subprocess.run(
            ["cmake", "--build", program.parent, "--target", generator.name], stdout=sys.stderr, check=True
        )
    command = [generator, address, connections, count, recipients]
    figures: dict[str, Any] = json.loads(
        subprocess.check_output(list(map(str, command)), input=as_lines(mail))
    )
    if figures["failed"]:
        raise SystemExit(f"{figures['failed']} messages failed at {address}")
    return figures


class Thresher:
    """With default settings, apart from those given."""

    def __init__(self, program: Path, home: Path, **settings: object) -> None:
        home.mkdir(exist_ok=True)
        self.program, self.home = program.resolve(), home
        self.address = f"unix:{home}/milter"
        own = {"database": f"{home}/model.db", "state_folder": str(home), "milter.listen": self.address}
        (home / "config").write_text(json.dumps(own | settings))

    def command(self, *arguments: object) -> list[str]:
        return [str(part) for part in (self.program, "--config", self.home / "config", *arguments)]

    def time(self, *arguments: object) -> float:
        return timed(*self.command(*arguments))

    def json(self, *arguments: object) -> Any:
        return json.loads(subprocess.check_output(self.command(*arguments, "--json")))

    def train(self, label: str, paths: Paths) -> float:
        return self.time("train", f"--{label}", *paths)

    def classify(self, paths: Paths) -> float:
        return self.time("classify", "--json", *paths)

    @contextmanager
    def serving(self, *arguments: object, wrapper: Sequence[str] = ()) -> Iterator["subprocess.Popen[bytes]"]:
        command = [*wrapper, *self.command("serve", *arguments)]
        with server(command, self.home / "log", self.home / "control.sock") as process:
            yield process

    def load(self, mail: Paths, connections: int, count: int, recipients: int = 1) -> dict[str, Any]:
        figures = milter_load(self.program, self.address, mail, connections, count, recipients)
        if figures["marked"] != count:
            raise SystemExit(f"only {figures['marked']} of {count} messages were judged")
        return figures


class Bogofilter:
    """On Berkeley DB without transactions and with a large cache, where it is fastest."""

    def __init__(self, home: Path) -> None:
        home.mkdir()
        self.command = [
            "bogofilter-bdb",
            "--no-config-file",
            f"--bogofilter-dir={home}",
            "--db-transaction=no",
            "--db-cachesize=64",
            "--classify-stdin",
        ]

    def train(self, label: str, paths: Paths) -> float:
        return timed(*self.command, f"--register-{label}", stdin=as_lines(paths))

    def classify(self, paths: Paths) -> float:
        return timed(*self.command, "-T", stdin=as_lines(paths), codes=(0, 1, 2))


class Rspamd:
    """Only its Bayes classifier, on a Redis that saves nothing."""

    def __init__(self, home: Path) -> None:
        home.mkdir()
        self.home = home
        self.address = f"unix:{home}/milter"
        statfiles = {"BAYES_SPAM": {"spam": True}, "BAYES_HAM": {"spam": False}}
        (home / "config").write_text(
            json.dumps(
                {
                    "options": {
                        "filters": "",
                        "tempdir": str(home),
                        "hs_cache_dir": str(home),
                        "history_rows": 1,
                        "url_tld": "/usr/share/rspamd/effective_tld_names.dat",
                        "dns": {"nameserver": "127.0.0.1"},
                    },
                    "logging": {"type": "console", "level": "error"},
                    "actions": {"add_header": 2, "reject": 1000},
                    "group": {
                        "statistics": {"symbols": {"BAYES_SPAM": {"weight": 5}, "BAYES_HAM": {"weight": -3}}}
                    },
                    "classifier": {
                        "bayes": {
                            "backend": "redis",
                            "servers": f"{home}/redis",
                            "new_schema": True,
                            "cache": {},
                            "timeout": 30,
                            "tokenizer": {"name": "osb"},
                            "min_learns": 1,
                            "statfile": statfiles,
                        }
                    },
                    "worker": {
                        "controller": {"bind_socket": f"{home}/control"},
                        "rspamd_proxy": {
                            "bind_socket": f"{home}/milter",
                            "milter": True,
                            "count": os.cpu_count(),
                            "upstream": {"local": {"default": True, "self_scan": True}},
                        },
                    },
                }
            )
        )

    @contextmanager
    def serving(self) -> Iterator[list[int]]:
        home = self.home
        redis = ["redis-server", "--port", 0, "--unixsocket", home / "redis", "--dir", home, "--save", ""]
        rspamd = [
            "rspamd",
            "--no-fork",
            "--insecure",
            "--config",
            home / "config",
            f"--var=DBDIR={home}",
            f"--var=RUNDIR={home}",
        ]
        with server(redis, home / "log", home / "redis") as first:
            with server(rspamd, home / "log", home / "control") as second:
                yield [first.pid, second.pid]

    def rspamc(self, verb: str, paths: Paths) -> float:
        # It exits 1 if it will not learn one of them, a repeat for instance.
        return timed(
            "rspamc", "--connect", self.home / "control", "--timeout", 60, verb, *paths, codes=(0, 1)
        )

    def train(self, label: str, paths: Paths) -> float:
        return self.rspamc(f"learn_{label}", paths)

    def classify(self, paths: Paths) -> float:
        return self.rspamc("symbols", paths)

    def require_working(self, spam: Path) -> None:
        report = subprocess.check_output(["rspamc", "--connect", self.home / "control", spam])
        if b"BAYES_SPAM" not in report:
            raise SystemExit(f"rspamd does not know a spam that it has learnt:\n{report.decode()}")
