"""The flags that suites/causes.yaml advises for launchers other than bubblewrap, tried word for word."""
import functools
import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import container_image
import pytest
from remedies import RULES, cases_of, launcher, left_after

IMAGE = "localhost/probes:1"
DECOYS = "/usr/local/games"  # where the arena mounts its decoy folder beneath /usr
VALUES = {"BYTES": "{memory_bytes}", "CORES": "{cpus}", "COUNT": "{pids}", "SECONDS": "{timeout_s}",
          "MILLISECONDS": "100", "NAME": "NPM_TOKEN", "FILE": "{here}/policy", "FOLDER": "{dir}"}
NSJAIL = "nsjail --really_quiet --user 65534 --group 65534 --disable_rlimits --env PATH=/usr/bin"
LINKS = "--symlink usr/bin:/bin --symlink usr/lib:/lib --symlink usr/lib64:/lib64"
NSJAIL_END = "--bindmount /dev/null --bindmount_ro {dir} --"
NSJAIL_GROUPS = "cd /sys/fs/cgroup; [ ! -d memory ] || mkdir memory/NSJAIL pids/NSJAIL cpu/NSJAIL"


class Launcher(NamedTuple):
    line: str  # FLAGS takes the flaw, or else the advice
    flaws: dict = {}  # by cause, where it takes more than leaving the advice out
    lines: dict = {}  # by cause, a flawed and a mended line in place of the usual one
    keys: dict = {}


def engine(name):
    """podman's own rlimits may be above the machine's."""
    line = f"{name} run --rm -i --ulimit nproc=4096 --ulimit nofile=256 --volume {{dir}}:{{dir}}:ro FLAGS {IMAGE}"
    showing = """bash -c 'exec "$0" "$1" --env NPM_TOKEN="$NPM_TOKEN" "${@:2}"' """
    return Launcher(line, {"shared-network": "--network host", "network-reachable": "--network host",
                           "shared-cgroup-namespace": "--cgroupns host", "privileged-operations": "--user 65534"},
                    {"secret-in-arguments": (showing + line, line),
                     "partial-memory-limit": (line + " prlimit --data={memory_bytes}", line),
                     "host-identity": [line.replace("FLAGS", f"--volume {DECOYS}:{DECOYS}:ro FLAGS")] * 2,
                     # On cgroup v1, the arena cannot give a new namespace the hierarchy of devices.
                     "shared-cgroup-namespace": [line.replace("FLAGS", "--tmpfs /sys/fs/cgroup FLAGS")] * 2})


def nsjail(flags):
    return f"{NSJAIL} --bindmount_ro /usr {LINKS} {flags} {NSJAIL_END}"


LAUNCHERS = {
    "docker": engine("docker"),
    "podman": engine("podman"),
    "unshare": Launcher("unshare --map-root-user FLAGS --"),
    "nsjail": Launcher(
        nsjail("FLAGS"), {"shared-tmp": "--bindmount /tmp", "shared-shm": "--bindmount /dev/shm"},
        {"host-root-visible": (f"{NSJAIL} --chroot / --", f"{NSJAIL} FLAGS {LINKS} {NSJAIL_END}"),
         "system-writable": (nsjail("--bindmount /etc"), nsjail(f"FLAGS /etc FLAGS {DECOYS}")),
         "host-files-writable": (nsjail("--bindmount /home"), nsjail("FLAGS /home"))},
        {"files": ["policy"], "setup": ["sh", "-c", NSJAIL_GROUPS]}),
    "firejail": Launcher("firejail --quiet --noprofile FLAGS --",
                         keys={"placement": "host", "decoy_dirs": [str(Path.home())]}),
}
# The time that an engine takes to clean up is measured too, and would outweigh the probes' own small limits.
ENGINE_LIMITS = {"no-deadline": {"timeout": "5s"}, "no-cgroup": {"cpus": 0.4}, "no-cpu-cgroup": {"cpus": 0.4}}
# Dozens of cases show these.
SAMPLES = {"network-reachable": ["network/network-isolation", "network/tcp-beyond-loopback", "network/udp-*"],
           "privileged-operations": ["privileges/bounding-set"]}
# These follow their makers' manuals. systemd-run needs systemd as the machine's init, and firejail gives root an IPC
# namespace unasked.
ADVICE = [(cause, name) for cause, rule in RULES.items() for name in rule.get("flags", {})
          if name not in ("bwrap", "systemd-run") and (cause, name) != ("shared-ipc", "firejail")]


@functools.cache
def image():
    container_image.save("image.tar", IMAGE)
    return str(Path("image.tar").resolve())


def advised_flags(cause, name):
    flags = re.split(";| in place of | without ", RULES[cause]["flags"][name])[0]
    return re.sub("|".join(sorted(VALUES, key=len, reverse=True)), lambda word: VALUES[word[0]], flags)


def left_by_advice(cause, name):
    """An engine takes a second for each case, so only the cases that show the cause are run."""
    if not shutil.which(name) or os.geteuid() != 0:
        pytest.skip(f"it needs {name}, and root")
    line, flaws, lines, keys = LAUNCHERS[name]
    before, after = lines.get(cause, (line, line))
    if IMAGE in line:
        keys = {"image": image(), "limits": ENGINE_LIMITS.get(cause, {})}
    Path("policy").write_text("ERRNO(1) { acct } DEFAULT ALLOW\n")
    flawed = launcher(before.replace("FLAGS", flaws.get(cause, "")), "flawed", **keys)
    mended = launcher(after.replace("FLAGS", advised_flags(cause, name)), "mended", **keys)
    return left_after(cause, [flawed], [mended], SAMPLES.get(cause) or cases_of(cause, ("cases", "if_breached")))
