"""A real Dovecot with the snippets from config/dovecot/, and a mail client for it."""
import contextlib
import imaplib
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

from isolation import SOURCE
from mail_servers import crlf
from program import PROGRAM
from sample_mail import message_id
from waiting import PATIENCE, accepts_connections, free_port, wait_until

PASSWORD = 'chaff "and" wheat'
MASTER = "learner"
SNIPPETS = Path("/etc/dovecot/thresher")
MASTERS = Path("/etc/dovecot/masters")
QUEUE = Path("/var/spool/thresher")

CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/run
log_path = {folder}/log
listen = 127.0.0.1
protocols = imap lmtp
ssl_cert = <{folder}/cert.pem
ssl_key = <{folder}/key.pem
auth_failure_delay = 0
mail_fsync = never
mail_location = {location}
passdb {{
  driver = passwd-file
  args = {folder}/users
}}
userdb {{
  driver = static
  args = uid=vmail gid=vmail home={folder}/vmail/{home}
}}
namespace inbox {{
  inbox = yes
  separator = .
  mailbox Junk {{
    special_use = \\Junk
    auto = create
  }}
  mailbox Rubbish {{
    special_use = \\Junk
  }}
  mailbox Trash {{
    special_use = \\Trash
    auto = create
  }}
}}
service imap-login {{
  inet_listener imap {{
    port = {imap_port}
  }}
  inet_listener imaps {{
    port = {imaps_port}
  }}
}}
service lmtp {{
  inet_listener lmtp {{
    port = {lmtp_port}
  }}
}}
!include thresher/junk-2.3.conf
!include thresher/master-2.3.conf
"""


def make_certificate(folder, names):
    """Writes a self-signed cert.pem and its key.pem."""
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    command += f" -addext subjectAltName={names} -keyout key.pem -out cert.pem"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem"


class Dovecot:
    """Has the `users` @example.test, and a certificate for localhost. One runs at a time."""

    def __init__(
        self, parent, location="maildir:~/Maildir", home="%d/%n", hook=False, extra="", users=("alice", "bob")
    ):
        self.folder = parent / "dovecot"
        self.mail = self.folder / "vmail"
        self.mail.mkdir(parents=True, mode=0o700)
        shutil.chown(self.mail, "vmail", "vmail")
        self.imap_port, self.imaps_port, self.lmtp_port = free_port(), free_port(), free_port()
        self.certificate = make_certificate(self.folder, "DNS:localhost")
        self.password_file = self.folder / "password"
        self.password_file.write_text(PASSWORD + "\r\n")
        addresses = [f"{user}@example.test" for user in users]
        subprocess.run(["install", "-g", "dovecot", "-m640", "/dev/null", MASTERS], check=True)
        for file, logins in ((self.folder / "users", addresses), (MASTERS, [MASTER])):
            file.write_text("".join(f"{login}:{{PLAIN}}{PASSWORD}\n" for login in logins))
        hook_lines = "!include thresher/hook-2.3.conf\n" if hook else ""
        config = CONFIG.format(location=location, home=home, **vars(self)) + hook_lines + extra
        Path("/etc/dovecot/dovecot.conf").write_text(config)
        self.install_snippets(hook)
        self.clients = []

    @staticmethod
    def install_snippets(hook):
        """The steps of docs/dovecot.md."""
        for path in (SNIPPETS, QUEUE):
            shutil.rmtree(path, ignore_errors=True)
        shutil.copytree(SOURCE / "config/dovecot", SNIPPETS)
        subprocess.run(["sievec", SNIPPETS / "junk.sieve"], check=True)
        if hook:
            Path("/usr/bin/thresher").unlink(missing_ok=True)
            shutil.copy(PROGRAM, "/usr/bin/thresher")
            subprocess.run(["sievec", SNIPPETS / "hook.sieve"], check=True)
            subprocess.run(["install", "-d", "-o", "vmail", "-g", "thresher", "-m2770", QUEUE], check=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        print(self.log[-4000:])

    def start(self):
        self.process = subprocess.Popen(["dovecot", "-F"], stdin=subprocess.DEVNULL, start_new_session=True)
        ports = (self.imap_port, self.imaps_port, self.lmtp_port)
        wait_until(lambda: self.process.poll() is not None or all(map(accepts_connections, ports)), "Dovecot")
        assert self.process.poll() is None, self.log

    def stop(self):
        """Kills its process group, since an orderly stop takes seconds."""
        for client in self.clients:
            with contextlib.suppress(OSError):
                client.imap.shutdown()
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait(PATIENCE)
        wait_until(lambda: not accepts_connections(self.lmtp_port), "Dovecot to stop")

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def client(self, user="alice"):
        self.clients.append(MailClient(self.imap_port, f"{user}@example.test"))
        return self.clients[-1]

    def imap_settings(self, **changes):
        """For feedback.imap."""
        return {
            "url": f"imaps://localhost:{self.imaps_port}",
            "user": "alice@example.test",
            "password_file": self.password_file,
            "ca_file": self.certificate,
        } | changes


class MailClient:
    """Each action applies to all messages in a folder, unless it is given their UIDs."""

    def __init__(self, port, login):
        self.imap = imaplib.IMAP4("127.0.0.1", port, timeout=PATIENCE)
        self.imap.login(login, PASSWORD)

    @staticmethod
    def checked(result):
        assert result[0] == "OK", result
        return result[1]

    def open(self, folder, readonly=False):
        return int(self.checked(self.imap.select(f'"{folder}"', readonly))[0])

    def wait_for(self, folder, count=1):
        wait_until(lambda: self.open(folder, readonly=True) == count, f"{count} in {folder}")

    def create(self, folder):
        self.checked(self.imap.create(f'"{folder}"'))

    def append(self, folder, message, flags="", days_old=0):
        self.checked(self.imap.append(f'"{folder}"', flags, time.time() - days_old * 86400, crlf(message)))

    def message_ids(self, folder):
        """The Message-ID of each message, by its UID."""
        if self.open(folder, readonly=True) == 0:
            return {}
        parts = self.checked(self.imap.uid("FETCH", "1:*", "(BODY.PEEK[HEADER.FIELDS (Message-ID)])"))
        return {
            re.search(rb"UID (\d+)", about)[1].decode(): message_id(header)
            for about, header in (part for part in parts if isinstance(part, tuple))
        }

    def move(self, source, target, verb="MOVE", uids=("1:*",)):
        assert self.open(source) > 0
        self.checked(self.imap.uid(verb, ",".join(uids), f'"{target}"'))

    def flag(self, folder, flags):
        assert self.open(folder) > 0
        self.checked(self.imap.uid("STORE", "1:*", "+FLAGS", f"({flags})"))

    def empty(self, folder):
        self.flag(folder, "\\Deleted")
        self.checked(self.imap.expunge())

    def flags(self, folder):
        self.open(folder, readonly=True)
        return self.checked(self.imap.fetch("1:*", "FLAGS"))
