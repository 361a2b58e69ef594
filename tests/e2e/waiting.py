import socket
import time
from collections.abc import Callable
from typing import TypeVar

PATIENCE = 30  # Seconds. Only a failing test waits this long.
T = TypeVar("T")
# These lie below the ports that the kernel picks for outgoing connections, and above Thresher's defaults.
UNUSED_PORTS = iter(range(20000, 32768))


def wait_until(condition: Callable[[], T], what: str = "the condition", patience: float = PATIENCE) -> T:
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def free_port() -> int:
    """Each test process has a network of its own, so a port that it has not given out yet is free."""
    return next(UNUSED_PORTS)


def accepts_connections(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
