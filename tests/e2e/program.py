"""Runs the program under test."""
import json
import os
import signal
import subprocess
from pathlib import Path

import sample_mail
from isolation import SOURCE
from milter_client import MilterClient
from waiting import PATIENCE, wait_until

PROGRAM = Path(os.environ.get("THRESHER", SOURCE / "build/thresher")).resolve()
SAMPLES_OF_EACH = 40
USAGE, BAD_DATA, NO_INPUT, CANNOT_CREATE, IO_ERROR, BAD_CONFIG = 64, 65, 66, 73, 74, 78


class Thresher:
    """One installation: a config file and a database in `folder`."""

    def __init__(self, folder):
        self.folder = folder
        self.database = folder / "thresher.db"
        self.config_file = folder / "thresher.yaml"
        self.config = {}
        self.daemons = []
        self.configure(database=str(self.database), milter={"listen": f"unix:{folder}/milter.sock"})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        running = [daemon for daemon in self.daemons if daemon.process.returncode is None]
        codes = [daemon.stop() for daemon in running]
        for daemon in self.daemons:
            print(daemon.log[-8000:])
        assert not any(codes), "a daemon did not end cleanly"

    def configure(self, **sections):
        """Merges into the config file: configure(milter={"x_spam": True})."""
        for key, value in sections.items():
            self.config[key] = self.config.get(key, {}) | value if isinstance(value, dict) else value
        self.config_file.write_text(json.dumps(self.config, indent=2, default=str, ensure_ascii=False))

    def command(self, *arguments):
        return [str(part) for part in (PROGRAM, "--config", self.config_file, *arguments)]

    def run(self, *arguments, code=0, stdin=b"", **options):
        """Checks the exit code, unless `code` is None. The result's stdout and stderr are text."""
        result = subprocess.run(
            self.command(*arguments), input=stdin, capture_output=True, timeout=120, **options
        )
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert code in (None, result.returncode), f"exit code {result.returncode}: {result.stderr}"
        return result

    def json(self, *arguments, **options):
        """The one object that the command prints with --json."""
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def json_lines(self, *arguments, **options):
        return [json.loads(line) for line in self.run(*arguments, "--json", **options).stdout.splitlines()]

    def train_on_samples(self, count=SAMPLES_OF_EACH):
        """Learns the samples numbered below `count`."""
        for label, make in (("spam", sample_mail.spam), ("ham", sample_mail.ham)):
            sample_mail.write_mbox(self.folder / f"{label}.mbox", map(make, range(count)))
        self.run("train", "--spam", self.folder / "spam.mbox", "--ham", self.folder / "ham.mbox")

    def serve(self, *arguments, wrapper=(), **options):
        """Starts a daemon and waits until it is ready. `options` go to Popen."""
        log_file = self.folder / f"daemon{len(self.daemons)}.log"
        self.daemons.append(Daemon([*wrapper, *self.command("serve", *arguments)], log_file, **options))
        return self.daemons[-1].wait_until_ready()


class Daemon:
    def __init__(self, command, log_file, **options):
        self.log_file = log_file
        self.address = None
        with open(log_file, "ab") as log:
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=log, **options)

    @property
    def log(self):
        return self.log_file.read_text()

    def wait_for_log(self, text):
        wait_until(lambda: text in self.log or self.process.poll() is not None, f"{text!r} in the log")
        assert text in self.log, f"the daemon ended: {self.log}"

    def wait_until_ready(self):
        self.wait_for_log("ready; the milter is at ")
        self.address = self.log.split("ready; the milter is at ")[1].splitlines()[0]
        return self

    def connect(self, **options):
        return MilterClient(self.address, **options)

    def scan(self, message, client="192.0.2.1", **envelope):
        """Sends one message over a connection of its own, and returns a milter_client.Outcome."""
        with self.connect(client=client) as connection:
            return connection.send(message, **envelope)

    def stop(self, how=signal.SIGTERM):
        """Returns the exit code."""
        self.process.send_signal(how)
        try:
            return self.process.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()
