"""The Debian package and `cmake --install`, both made from the build under test."""
import contextlib
import os
import pwd
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from doctor import Doctor
from isolation import SOURCE, mount
from mail_servers import Postfix
from program import PROGRAM, Thresher
from sample_mail import GTUBE, ham, spam
from web_client import Web

ACCOUNT_FILES = [Path("/etc", name) for name in ("passwd", "group", "shadow", "gshadow")]
STATE = Path("/var/lib/thresher")


def run(*command, **options):
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


class Installed(Thresher):
    """The installed program. Without `own_config`, it goes by the machine's."""

    def __init__(self, folder, program, own_config):
        super().__init__(folder)
        self.start = [program, "--config", self.config_file] if own_config else [program]

    def command(self, *arguments):
        return [str(part) for part in (*self.start, *arguments)]


@pytest.fixture
def fresh_machine(folder):
    """Lets dpkg loose on copies: isolation has those of /etc and /usr. No systemd is in reach."""
    with contextlib.ExitStack() as undo:
        for place in ("/run", "/var/log", folder / "layers"):
            Path(place).mkdir(exist_ok=True)
            mount("-t", "tmpfs", "tmpfs", place)
            undo.callback(run, "umount", "--lazy", place)
        for name in ("upper", "work"):
            (folder / "layers" / name).mkdir()
        layers = f"lowerdir=/var/lib,upperdir={folder}/layers/upper,workdir={folder}/layers/work"
        mount("-t", "overlay", "-o", layers, "overlay", "/var/lib")
        undo.callback(run, "umount", "--lazy", "/var/lib")
        shutil.rmtree(STATE, ignore_errors=True)
        for file in ACCOUNT_FILES:
            undo.callback(file.write_text, text := file.read_text())
            file.write_text(re.sub(r"(?m)^thresher:.*\n", "", text))
        undo.callback(shutil.rmtree, "/var/spool/postfix", ignore_errors=True)
        undo.callback(run, "dpkg", "--no-triggers", "--purge", "thresher")
        yield


def owner_and_mode(path):
    return path.owner(), path.group(), oct(path.stat().st_mode & 0o7777)


def test_the_package_from_installation_to_removal(folder, fresh_machine):
    run(SOURCE / "scripts/build-deb", folder, env=os.environ | {"THRESHER_BUILD": str(PROGRAM.parent)})
    (package,) = folder.glob("*.deb")
    run("lintian", "--allow-root", "--fail-on", "error,warning", package)

    postfix_config = run("tar", "-cP", "/etc/postfix", errors="replace")
    run("dpkg", "--no-triggers", "--install", package)
    assert run("tar", "-cP", "/etc/postfix", errors="replace") == postfix_config
    assert run("/usr/bin/thresher", "--version").split()[1] == package.name.split("_")[1]
    for name in ("doc/thresher/CHANGELOG.md", "doc/thresher/copyright", "man/man5/thresher.yaml.5.gz"):
        assert f"./usr/share/{name}\n" in run("dpkg-deb", "--contents", package)
    assert owner_and_mode(STATE) == ("thresher", "thresher", "0o750")
    assert owner_and_mode(Path("/var/spool/postfix/thresher")) == ("thresher", "postfix", "0o2750")
    assert Path("/var/spool/thresher").is_dir()
    assert Path("/etc/systemd/system/sockets.target.wants/thresher.socket").exists()
    assert pwd.getpwnam("thresher").pw_shell.endswith("nologin")

    with Installed(folder, "/usr/bin/thresher", own_config=False) as thresher:
        thresher.serve(user="thresher", group="thresher", extra_groups=[], cwd="/", umask=0o077)
        thresher.train_on_samples()
        server = Postfix(folder, None, chroot=True, queue_directory="/var/spool/postfix")
        doctor = Doctor(thresher, server)
        for fault in doctor.faults():
            doctor.apply("\n".join(fault["fix"]))
        assert doctor.faults() == []
        with server:
            assert b"X-Thresher: spam" in server.deliver(spam())
            assert b"X-Thresher: ham" in server.deliver(ham())
            assert b"X-Spam-Flag: YES" in server.deliver(ham(body=GTUBE))
        assert "<title>Thresher</title>" in Web(thresher).request("GET", "/").text

    for removal in ("--remove", "--purge"):
        run("dpkg", "--no-triggers", removal, "thresher")
        assert not Path("/usr/bin/thresher").exists()
        assert "40 spam and 40 ham" in run(PROGRAM, "check", "--db", STATE / "thresher.db")


def test_cmake_installs_under_any_prefix(folder, postfix):
    prefix = folder / "prefix"
    run("cmake", "--install", PROGRAM.parent, "--prefix", prefix)
    for file in ("lib/systemd/system/thresher.service", "share/thresher/dovecot/thresher-hook"):
        assert f"{prefix}/bin/thresher " in (prefix / file).read_text()
    with Installed(folder, prefix / "bin/thresher", own_config=True) as thresher:
        thresher.train_on_samples()
        assert b"X-Thresher: spam" in postfix(thresher.serve(cwd="/")).deliver(spam())


def test_the_example_config_is_valid_with_its_comments_taken_up(folder):
    example = re.sub(r"(?m)^#(?! [A-Z])", "", (SOURCE / "config/thresher.yaml").read_text())
    assert "\nfeedback:" in example
    (folder / "example.yaml").write_text(example)
    run(PROGRAM, "config", "check", "--config", folder / "example.yaml")


def test_the_package_asks_for_what_the_build_needs():
    control = (SOURCE / "scripts/debian/control").read_text()
    needed = set((SOURCE / "scripts/packages/build.txt").read_text().split()) - {"g++", "make"}
    assert needed <= set(re.findall(r"(?m)^ +(\S+),$", control))
