"""Real Postfix and Sendmail, which take mail for anyone @example.test on a loopback port."""
import grp
import os
import pwd
import shutil
import smtplib
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from isolation import HOST_NAME
from waiting import PATIENCE, accepts_connections, free_port, wait_until


def crlf(message: bytes) -> bytes:
    return message.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


class MailServer:
    command: list[str | Path]

    def __init__(self, parent: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="mta", dir=parent))
        self.folder.chmod(0o755)
        self.port = free_port()
        self.maildir = self.folder / "mail/inbox"
        (self.folder / "mail").mkdir()
        shutil.chown(self.folder / "mail", "vmail", "vmail")
        self.log_file = self.folder / "log"
        self.log_file.touch()
        self.collected: set[Path] = set()

    def __enter__(self) -> "MailServer":
        with open(self.log_file, "ab") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )
        wait_until(lambda: self.process.poll() is not None or accepts_connections(self.port), "the server")
        assert self.process.poll() is None, self.log
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait(PATIENCE)

    @property
    def log(self) -> str:
        return self.log_file.read_text(errors="replace")

    def smtp(self) -> smtplib.SMTP:
        connection = smtplib.SMTP("127.0.0.1", self.port, "out.example.net", timeout=PATIENCE)
        connection.ehlo()
        return connection

    def send(
        self,
        message: bytes,
        recipients: tuple[str, ...] = ("alice@example.test",),
        sender: str = "sender@example.net",
        connection: smtplib.SMTP | None = None,
    ) -> None:
        if connection:
            connection.sendmail(sender, recipients, crlf(message))
        else:
            with self.smtp() as own:
                self.send(message, recipients, sender, own)

    def collect(self, count: int = 1) -> list[bytes]:
        """Waits for so many new messages in the one Maildir that all recipients share, and returns them."""

        def arrived() -> set[Path]:
            return set(self.maildir.glob("new/*")) - self.collected

        wait_until(lambda: len(arrived()) >= count, "delivery")
        files = arrived()
        self.collected |= files
        assert len(files) == count
        return [file.read_bytes() for file in files]

    def deliver(self, message: bytes, **envelope: Any) -> bytes:
        """Sends a message, and returns it as delivered."""
        self.send(message, **envelope)
        return self.collect()[0]


class Postfix(MailServer):
    """Delivers to `maildir`, or with `lmtp_port` to an LMTP server. XCLIENT lets a test play any client."""

    def __init__(
        self,
        parent: Path,
        milter: str | None,
        lmtp_port: int | None = None,
        chroot: bool = False,
        **main_cf: object,
    ) -> None:
        """`milter` is a daemon's address, or None. `main_cf` overrides settings."""
        super().__init__(parent)
        if milter and milter.startswith("inet:"):
            milter = "inet:{1}:{0}".format(*milter.removeprefix("inet:").split("@"))
        self.config = self.folder / "etc"
        shutil.copytree("/etc/postfix", self.config)
        self.settings: dict[str, Any] = {
            "compatibility_level": "3.6",
            "myhostname": HOST_NAME,
            "mydestination": "",
            "alias_maps": "",
            "queue_directory": self.folder / "queue",
            "data_directory": self.folder / "data",
            "maillog_file": self.log_file,
            "maillog_file_prefixes": self.folder,
            "inet_interfaces": "127.0.0.1",
            "inet_protocols": "ipv4",
            "default_transport": "error",
            "smtpd_peername_lookup": "no",
            "smtpd_authorized_xclient_hosts": "127.0.0.1",
            "local_header_rewrite_clients": "",
            "message_size_limit": 50_000_000,
            "in_flow_delay": 0,
            "virtual_mailbox_domains": "example.test",
            "virtual_mailbox_limit": 0,
            "virtual_mailbox_base": self.maildir.parent,
            "virtual_mailbox_maps": "static:inbox/",
            "virtual_uid_maps": f"static:{pwd.getpwnam('vmail').pw_uid}",
            "virtual_gid_maps": f"static:{grp.getgrnam('vmail').gr_gid}",
            "virtual_transport": f"lmtp:inet:127.0.0.1:{lmtp_port}" if lmtp_port else "virtual",
            "smtpd_milters": milter or "",
            "non_smtpd_milters": milter or "",
            "milter_default_action": "tempfail",  # So that a broken milter cannot pass for a quiet one.
        } | main_cf
        self.queue = Path(str(self.settings["queue_directory"]))
        self.write_config(chroot)
        self.create_queue()
        self.command = ["/usr/lib/postfix/sbin/master", "-c", self.config, "-d"]

    def __enter__(self) -> MailServer:
        self.age_config()
        return super().__enter__()

    def age_config(self) -> None:
        """Postfix waits until main.cf is two seconds old before it reads it."""
        os.utime(self.config / "main.cf", (0, 0))

    def write_config(self, chroot: bool) -> None:
        (self.config / "main.cf").write_text("".join(f"{k} = {v}\n" for k, v in self.settings.items()))
        shutil.copy("/usr/share/postfix/master.cf.dist", self.config / "master.cf")
        self.tool("postconf", "-F", f"smtp/inet/service={self.port}", *([] if chroot else ["*/*/chroot=n"]))

    # `postfix check` does the same, but takes a second.
    def create_queue(self) -> None:
        (self.queue / "pid").mkdir(parents=True, exist_ok=True)
        for name in (
            "active",
            "bounce",
            "corrupt",
            "defer",
            "deferred",
            "flush",
            "hold",
            "incoming",
            "maildrop",
            "private",
            "public",
            "saved",
            "trace",
        ):
            (self.queue / name).mkdir(exist_ok=True)
            shutil.chown(self.queue / name, "postfix", "postdrop")
        Path(self.settings["data_directory"]).mkdir()
        shutil.chown(self.settings["data_directory"], "postfix")

    def tool(self, name: str, *arguments: str, stdin: bytes | None = None) -> str:
        """Runs postconf, postqueue or the like on this instance, and returns its output."""
        self.age_config()
        return subprocess.run(
            [name, *arguments],
            env={"MAIL_CONFIG": str(self.config), "PATH": "/usr/sbin"},
            input=stdin,
            stdout=subprocess.PIPE,
            check=True,
        ).stdout.decode()


class Sendmail(MailServer):
    """Delivers to `maildir`."""

    DELIVER = '#!/bin/sh\nfile=$(mktemp {0}/tmp/XXXXXXXX) && cat >"$file" && mv "$file" {0}/new/\n'
    CONFIG = """include(`/usr/share/sendmail/cf/m4/cf.m4')
OSTYPE(`linux')
define(`QUEUE_DIR', `{folder}/queue')
define(`confPID_FILE', `{folder}/pid')
define(`confSERVICE_SWITCH_FILE', `{folder}/service.switch')
define(`confREFUSE_LA', `1000')
define(`confQUEUE_LA', `1000')
define(`confTO_IDENT', `0')
define(`confDONT_BLAME_SENDMAIL', `TrustStickyBit')
undefine(`ALIAS_FILE')
undefine(`STATUS_FILE')
define(`SMART_HOST', `maildir:localhost')
FEATURE(`no_default_msa')
FEATURE(`nocanonify')
FEATURE(`accept_unresolvable_domains')
RELAY_DOMAIN(`example.test')
DAEMON_OPTIONS(`Name=MTA, Addr=127.0.0.1, Port={port}')
DAEMON_OPTIONS(`Name=MTA6, Family=inet6, Addr=::1, Port={port}')
{filter}
MAILER(`local')
MAILER(`smtp')
MAILER_DEFINITIONS
Mmaildir, P={folder}/deliver, {mailer}, U=vmail:vmail, T=DNS/RFC822/X-Unix, A=deliver $u
"""

    def __init__(
        self,
        parent: Path,
        milter: str,
        filter_lines: str | None = None,
        mailer: str = "F=DFMnS8",
        extra: str = "",
    ) -> None:
        """`filter_lines` takes the place of the INPUT_MAIL_FILTER line made from `milter`. `mailer` has the
        flags and limits of the delivering mailer, and `extra` more lines for sendmail.mc."""
        super().__init__(parent)
        for path in (self.maildir, self.maildir / "tmp", self.maildir / "new"):
            path.mkdir()
            shutil.chown(path, "vmail")
        (self.folder / "queue").mkdir(0o700)
        (self.folder / "service.switch").write_text("hosts files\n")
        (self.folder / "deliver").write_text(self.DELIVER.format(self.maildir))
        (self.folder / "deliver").chmod(0o755)
        lines = filter_lines or f"INPUT_MAIL_FILTER(`thresher', `S={milter}, F=T')"
        source = self.CONFIG.format(
            folder=self.folder, port=self.port, filter=f"{lines}\n{extra}", mailer=mailer
        )
        config = self.folder / "sendmail.cf"
        made = subprocess.run(
            ["m4", "-D_CF_DIR_=/usr/share/sendmail/cf/"],
            input=source.encode(),
            stdout=subprocess.PIPE,
            check=True,
        )
        config.write_bytes(made.stdout)
        self.command = ["/usr/libexec/sendmail/sendmail", "-C", config, "-bD"]
