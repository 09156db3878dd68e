"""The preset `systemd-run`. It needs systemd and root: ci/qemu runs it in its guest."""
import json
import subprocess

from harness import run_cases, sandproof
from probing import verdicts

PRESET = "--target=systemd-run"


def services():
    return subprocess.check_output(["systemctl", "list-units", "--plain", "--no-legend", "sandproof-*"], text=True)


def test_arguments_arrive_as_they_are():
    words = ["$HOME", "${HOME}", "$$", "a $b", "%h", ";"]
    assert sandproof("exec", PRESET, "--timeout=90s", "--", "printf", "%s\n", *words).stdout.splitlines() == words


def test_a_program_that_ignores_sigterm_ends_at_the_timeout():
    done = sandproof("exec", PRESET, "--json", "--timeout=20s", "--", "sh", "-c", "trap '' TERM; echo up; sleep 200",
                     code=None)
    seen = json.loads(done.stdout)
    assert (seen["status"], seen["stdout"], services()) == ("timeout", "up\n", "")


def test_probes():
    seen = verdicts(run_cases(PRESET, "--filter=filesystem-isolation,network-isolation,descriptors/inherited-file"))
    assert seen == {"filesystem-isolation": "held", "network-isolation": "held", "inherited-file": "held"}
    assert services() == ""
