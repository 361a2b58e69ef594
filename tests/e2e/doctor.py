"""Runs `thresher doctor`, and the fixes that it prints."""
import json
import os
import subprocess

# These need systemd, or a Postfix that `postfix start` has started.
LEFT_TO_THE_TEST = ("systemctl ", "postfix reload")


class Doctor:
    def __init__(self, thresher, postfix=None):
        self.thresher = thresher
        self.environment = os.environ | ({"MAIL_CONFIG": str(postfix.config)} if postfix else {})

    def findings(self, *arguments, **options):
        result = self.thresher.run("doctor", "--json", *arguments, code=None, env=self.environment, **options)
        findings = [json.loads(line) for line in result.stdout.splitlines()]
        assert result.returncode == any(finding["severity"] == "fault" for finding in findings), result.stderr
        assert all(bool(finding["fix"]) == (finding["severity"] != "ok") for finding in findings)
        return findings

    def faults(self, *arguments, **options):
        return [finding for finding in self.findings(*arguments, **options) if finding["severity"] == "fault"]

    def fix_for(self, subject, text, *arguments, severity="fault", **options):
        """Requires one such finding, and returns its fix as a script."""
        findings = self.findings(*arguments, **options)
        found = [
            each
            for each in findings
            if (each["subject"], each["severity"]) == (subject, severity) and text in each["text"]
        ]
        assert len(found) == 1, findings
        return "\n".join(found[0]["fix"])

    def apply(self, fix):
        lines = [line for line in fix.splitlines() if not line.startswith(LEFT_TO_THE_TEST)]
        program = 'thresher() { "$0" "$@"; }'
        subprocess.run(
            ["sh", "-ec", "\n".join([program, *lines]), self.thresher.command()[0]],
            env=self.environment,
            check=True,
        )
