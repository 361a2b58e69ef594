"""A real Amavis, as Postfix's content filter. Its spam scanner is a script that finds all mail good."""
import os
import shutil
import signal
import subprocess

from isolation import HOST_NAME
from waiting import PATIENCE, accepts_connections, free_port, wait_until

CONFIG = """
$daemon_user = $daemon_group = 'vmail';
$myhostname = '{host}';
$mydomain = 'example.test';
$MYHOME = $TEMPBASE = '{folder}';
$pid_file = '{folder}/pid';
$lock_file = '{folder}/lock';
$do_syslog = 0;
$logfile = '{folder}/log';
$max_servers = 1;
$enable_dkim_verification = 0;
$bypass_decode_parts = 1;
$unix_socketname = undef;
$inet_socket_bind = '127.0.0.1';
$inet_socket_port = {port};
$forward_method = $notify_method = 'smtp:[127.0.0.1]:{return_port}';
@local_domains_maps = (['example.test']);
@bypass_virus_checks_maps = (1);
@bypass_spam_checks_maps = ();
@spam_scanners = (['Lenient', 'Amavis::SpamControl::ExtProg', '{folder}/scanner', []]);
1;
"""
SCANNER = "#!/bin/sh\ncat >/dev/null\necho 'X-Spam-Score: 0'\n"


class Amavis:
    def __init__(self, parent):
        self.folder = parent / "amavis"
        self.folder.mkdir()
        shutil.chown(self.folder, "vmail", "vmail")
        self.port, self.return_port = free_port(), free_port()
        self.config = parent / "amavisd.conf"
        self.config.write_text(CONFIG.format(host=HOST_NAME, **vars(self)))
        (self.folder / "scanner").write_text(SCANNER)
        (self.folder / "scanner").chmod(0o755)

    def connect(self, postfix):
        """The usual set-up, in which mail comes back through an smtpd without milters."""
        service = f"127.0.0.1:{self.return_port}"
        options = "-o content_filter= -o receive_override_options=no_milters"
        postfix.tool("postconf", "-M", f"{service}/inet = {service} inet n - n - - smtpd {options}")
        postfix.tool("postconf", "-e", f"content_filter = smtp:[127.0.0.1]:{self.port}")
        return postfix

    def connect_before_queue(self, postfix):
        """As smtpd_proxy_filter. Only the smtpd that takes the mail back can show it to a milter."""
        service = f"127.0.0.1:{self.return_port}"
        options = "-o smtpd_authorized_xforward_hosts=127.0.0.1"
        postfix.tool("postconf", "-M", f"{service}/inet = {service} inet n - n - - smtpd {options}")
        front = f"{postfix.port}/inet"
        proxy = f"{front}/smtpd_proxy_filter=127.0.0.1:{self.port}"
        postfix.tool("postconf", "-P", proxy, f"{front}/smtpd_milters=")
        return postfix

    def __enter__(self):
        command = ["amavisd", "-c", self.config, "foreground"]
        self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
        wait_until(lambda: self.process.poll() is not None or accepts_connections(self.port), "Amavis")
        assert self.process.poll() is None
        return self

    def __exit__(self, *_):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait(PATIENCE)
        print((self.folder / "log").read_text(errors="replace")[-4000:])
