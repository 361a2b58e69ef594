"""A throwaway installation for the demo and the benchmarks. It ignores the machine's config."""
import contextlib
import json
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path


class ScratchDaemon:
    def __init__(self, program: Path, folder: Path, milter: dict[str, object]) -> None:
        self.folder = folder
        self.address = str(milter.get("listen", f"unix:{folder}/milter.sock"))
        config = {
            "database": f"{folder}/thresher.db",
            "web": {"listen": "off"},
            "milter": milter | {"listen": self.address},
        }
        (folder / "thresher.yaml").write_text(json.dumps(config))
        self.command = [str(program.resolve()), "--config", f"{folder}/thresher.yaml"]

    def run(self, *arguments: object) -> str:
        return subprocess.run(
            [*self.command, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        log_file = self.folder / "log"
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices, log_file.open("w") as log:
            notices.bind("")
            notices.settimeout(30)
            environment = {"NOTIFY_SOCKET": "@" + notices.getsockname()[1:].decode()}
            with subprocess.Popen([*self.command, "serve"], stderr=log, env=environment) as process:
                try:
                    notices.recv(64)
                    yield
                except OSError as error:
                    raise SystemExit(f"{error}; the daemon's log:\n{log_file.read_text()[-2000:]}")
                finally:
                    process.terminate()


@contextlib.contextmanager
def scratch_daemon(program: Path, **milter: object) -> Iterator[ScratchDaemon]:
    """`milter` is that section of the config."""
    with tempfile.TemporaryDirectory(prefix="thresher-") as folder:
        yield ScratchDaemon(program, Path(folder), milter)
