"""The generated shell completions, in real shells."""
import os
import pty
import select
import subprocess

import pytest

from program import PROGRAM
from waiting import PATIENCE

REFERENCE = PROGRAM.parent / "reference"
SETUP = {
    "bash": f"source {REFERENCE}/thresher.bash",
    "zsh": f"fpath+={REFERENCE}; autoload compinit; compinit -u -D",
}
TYPED = {
    "doc\t": "doctor",
    "train --sp\t": "train --spam",
    "config ch\t": "config check",
    "train --spam . inb\t": "train --spam . inbox.mbox",
    "--db inb\t his\t": "--db inbox.mbox history",
    "classify --js\tinb\t": "classify --json inbox.mbox",
}


@pytest.mark.parametrize("shell", [["bash", "--norc"], ["zsh", "-f"]], ids=SETUP)
def test_tab_completes_verbs_options_and_files(folder, shell):
    (folder / "inbox.mbox").touch()
    terminal, inner = pty.openpty()
    process = subprocess.Popen(
        [*shell, "-i"],
        stdin=inner,
        stdout=inner,
        stderr=inner,
        cwd=folder,
        env={"PATH": os.defpath, "HOME": folder, "TERM": "xterm"},
        start_new_session=True,
    )
    os.close(inner)
    lines = [
        SETUP[shell[0]],
        'thresher() { echo "$@" >>completed; }',
        *(f"thresher {keys}" for keys in TYPED),
    ]
    os.write(terminal, "\n".join([*lines, "exit\n"]).encode())
    try:
        while select.select([terminal], [], [], PATIENCE)[0]:
            print(os.read(terminal, 4096))
    except OSError:
        pass  # The shell has closed the terminal.
    finally:
        os.close(terminal)
        process.kill()
        process.wait()
    assert (folder / "completed").read_text().splitlines() == list(TYPED.values())
