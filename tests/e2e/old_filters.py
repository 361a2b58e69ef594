"""Real SpamAssassin and rspamd as a site's milter. Each has one rule, which marks mail that has BAIT."""
import contextlib
import shutil
import subprocess
from pathlib import Path

from checkers import Server, rspamd
from waiting import accepts_connections, free_port, wait_until

BAIT = {"X-Bait": "yes"}
DEBIANS_SOCKET = Path("/var/spool/postfix/spamass/spamass.sock")
SPAMASSASSIN_RULES = """
header BAIT exists:X-Bait
score BAIT 10
rewrite_header Subject *****SPAM*****
use_bayes 0
"""
RSPAMD_RULES = """
rspamd_config.BAIT = {score = 10, callback = function(task) return task:has_header('X-Bait') end}
"""


@contextlib.contextmanager
def spamass_milter(parent, port, report_safe=0):
    """With spamd behind it. Of the stock rules, only the default settings are loaded, which saves seconds.

    Without a `port`, it listens where Debian's package does.
    """
    rules, site = parent / "spamassassin", parent / "spamassassin/site"
    site.mkdir(parents=True)
    shutil.copy("/usr/share/spamassassin/10_default_prefs.cf", rules)
    (site / "init.pre").write_text("loadplugin Mail::SpamAssassin::Plugin::Check\n")
    (site / "local.cf").write_text(f"{SPAMASSASSIN_RULES}report_safe {report_safe}\n")
    spamd_port = free_port()
    spamd = ["spamd", "--local", "--nouser-config", "--username=vmail", "--syslog=stderr", "--max-children=1"]
    spamd += [f"--listen=127.0.0.1:{spamd_port}", f"--configpath={rules}", f"--siteconfigpath={site}"]
    address = f"inet:{port}@127.0.0.1" if port else DEBIANS_SOCKET
    command = ["spamass-milter", "-p", address, "--", "-d", "127.0.0.1", "-p", str(spamd_port)]
    DEBIANS_SOCKET.parent.mkdir(parents=True, exist_ok=True)
    with Server(spamd, spamd_port), subprocess.Popen(command, stdin=subprocess.DEVNULL, umask=0) as milter:
        try:
            wait_until(lambda: accepts_connections(port) if port else DEBIANS_SOCKET.exists(), command[0])
            yield
        finally:
            milter.kill()
            shutil.rmtree(DEBIANS_SOCKET.parent, ignore_errors=True)


def rspamd_milter(parent, port):
    (parent / "rules.lua").write_text(RSPAMD_RULES)
    return rspamd(parent, port, lua=str(parent / "rules.lua"), actions={"reject": 1000, "add_header": 6})


OLD_FILTERS = {"spamassassin": spamass_milter, "rspamd": rspamd_milter}
