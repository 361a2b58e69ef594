"""Fixtures for the end-to-end tests. They need root, and test $THRESHER or else build/thresher."""
import contextlib
import shutil
import tempfile
from pathlib import Path

import pytest

import checkers
import isolation
from browser import Page, start_browser
from mail_servers import Postfix, Sendmail
from program import Thresher
from web_client import Web


def pytest_sessionfinish(session):
    """A test that did not run has not passed."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats.keys() & {"skipped", "xfailed"}:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def private_machine():
    isolation.enter()


@pytest.fixture
def folder():
    """A scratch folder whose path is short and which, unlike tmp_path, the servers' users can reach."""
    path = Path(tempfile.mkdtemp(prefix="thresher-", dir="/tmp"))
    path.chmod(0o755)
    yield path
    shutil.rmtree(path)


@pytest.fixture
def running(folder):
    """running(server) starts a context manager, and ends it with the test."""
    with contextlib.ExitStack() as stack:
        yield stack.enter_context
    for log in folder.glob("mta*/log"):  # Shown if the test has failed.
        print(log.read_text(errors="replace")[-8000:])


@pytest.fixture
def thresher(folder, running):
    """The program with a config of its own and no database yet. Its daemons end with the test."""
    return running(Thresher(folder))


@pytest.fixture
def trained(thresher):
    """The same, after enough of sample_mail to judge the rest of it."""
    thresher.train_on_samples()
    return thresher


@pytest.fixture
def web(trained):
    """A client of that installation's daemon."""
    return Web.serve(trained)


@pytest.fixture(scope="module")
def browser(private_machine):
    with start_browser() as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    """A blank tab. page.open(web.link) shows the web page in it."""
    with contextlib.closing(Page(browser)) as tab:
        yield tab


@pytest.fixture(params=["asio", "libmilter"])
def engine(request, thresher):
    """Runs the test on each engine."""
    thresher.configure(milter={"engine": request.param})
    return request.param


@pytest.fixture
def checker_configs():
    """Lets the test change the checkers' files in /etc."""
    with checkers.restoring_configs():
        yield


@pytest.fixture
def postfix(folder, running):
    """postfix(daemon, lmtp_port=None, **main_cf) starts a real Postfix."""
    return lambda daemon, **options: running(Postfix(folder, daemon.address, **options))


@pytest.fixture
def sendmail(folder, running):
    """sendmail(daemon) starts a real Sendmail."""
    return lambda daemon, **options: running(Sendmail(folder, daemon.address, **options))
