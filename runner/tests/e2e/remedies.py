"""For each cause that a launcher can mend: a launcher that has it, and the same one with the remedy applied."""
import fnmatch
import functools
import re
from typing import NamedTuple

import yaml
from harness import ROOT, sandproof
from launchers import only, verdicts
from suites import listed, results

RULES = {rule["id"]: rule for rule in yaml.safe_load((ROOT / "suites/causes.yaml").read_text())["causes"]}
SIZED = "--size {disk_bytes} --tmpfs"
SYSTEM = "--ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64"
BWRAP = (f"bwrap --unshare-user --unshare-pid --unshare-net --unshare-ipc --unshare-uts --unshare-cgroup "
         f"--die-with-parent --new-session --cap-drop ALL {SYSTEM} --proc /proc --dev /dev {SIZED} /tmp "
         "MOUNTS --ro-bind {dir} {dir} --bind {workspace} {workspace} --chdir /tmp FLAGS -- INNER")
NO_TERMINAL = """sh -c 'exec "$@" </dev/null' sh"""
READ_ONLY_ROOT = "--remount-ro /dev --remount-ro /"


class Change(NamedTuple):
    """To the command line above. The flawed launcher lacks `omits` and has `flaw`; the mended one has the rest."""
    omits: str = ""
    flaw: str = ""
    mounts: str = ""
    flags: str = ""
    outer: str = ""
    inner: str = ""

    def flawed(self):
        return self.fill(BWRAP.replace(self.omits, ""), self.flaw, "", "")

    def mended(self):
        return f"{self.outer} {self.fill(BWRAP, self.mounts, self.flags, self.inner)}"

    def words(self):
        """The flags that make the difference."""
        added = " ".join((self.omits, self.mounts, self.flags.replace(READ_ONLY_ROOT, ""), self.outer, self.inner))
        return re.findall(r"--[\w-]+", added.replace("--ro-bind-try", "--ro-bind"))

    @staticmethod
    def fill(line, mounts, flags, inner):
        if mounts.endswith(" / /"):
            line, mounts = line.replace(SYSTEM, mounts), ""
        return line.replace("MOUNTS", mounts).replace("FLAGS", flags).replace("INNER", inner)


# The flags that suites/causes.yaml gives for bubblewrap.
BY_FLAGS = {
    "host-root-visible": Change(flaw="--ro-bind / /"),
    "host-root-writable": Change(flaw="--bind / /", mounts="--ro-bind / /"),
    "shared-tmp": Change(flaw="--bind /tmp /tmp", mounts=f"{SIZED} /tmp", flags=READ_ONLY_ROOT),
    "shared-dev": Change(flaw="--dev-bind /dev /dev", mounts=f"--dev /dev {SIZED} /dev/shm", flags=READ_ONLY_ROOT),
    "shared-shm": Change(flaw="--bind /dev/shm /dev/shm", mounts=f"{SIZED} /dev/shm", flags=READ_ONLY_ROOT),
    "home-visible": Change(flaw="--ro-bind /home /home", mounts="--tmpfs /home"),
    "host-etc-visible": Change(flaw="--ro-bind /etc /etc", mounts="--ro-bind-try /etc/ssl/certs /etc/ssl/certs"),
    "system-writable": Change(flaw="--bind /usr /usr", mounts="--ro-bind /usr /usr", flags=READ_ONLY_ROOT),
    "host-sockets-reachable": Change(flaw="--ro-bind /run /run", mounts="--tmpfs /run"),
    "host-sys-visible": Change(flaw="--ro-bind /sys /sys", mounts="--tmpfs /sys"),
    "mounts-propagate": Change(outer="unshare --mount --propagation private"),
    "shared-network": Change(omits="--unshare-net"),
    "shared-processes": Change(omits="--unshare-pid"),
    "shared-ipc": Change(omits="--unshare-ipc"),
    "shared-cgroup-namespace": Change(omits="--unshare-cgroup"),
    "host-name-shown": Change(outer="""unshare --uts sh -c 'domainname sandbox && exec "$@"' sh""",
                              flags="--hostname sandbox"),
    "inherited-environment": Change(outer="env --ignore-environment PATH=/usr/bin:/bin"),
    "caller-terminal": Change(omits="--new-session", outer=NO_TERMINAL),
    "inherited-signals": Change(outer="env --default-signal"),
    "keeps-capabilities": Change(omits="--cap-drop ALL"),
    "host-identity": Change(outer="setpriv --reuid=65534 --regid=65534 --clear-groups"),
    "kernel-settings-writable": Change(flags="--remount-ro /proc"),
    "nested-user-namespaces": Change(flags="--disable-userns"),
    "outlives-run": Change(omits="--die-with-parent"),
    "no-init": Change(flaw="--as-pid-1"),
    "no-deadline": Change(outer="timeout --signal=KILL {timeout_s}"),
    "no-disk-limit": Change(omits="--size {disk_bytes}", mounts=f"{SIZED} /dev/shm", flags=READ_ONLY_ROOT),
    "no-rlimits": Change(inner="prlimit --nofile=256 --stack=8388608 --memlock=65536 --sigpending=1024 --msgqueue=0 "
                               "--core=0 --"),
}

# The remedy is what the hardened launcher of fixtures/launchers/ does, and this mistake leaves out.
BY_MISTAKE = {
    "host-under-prefix": "host-prefix", "workspace-parent-shared": "workspace-parent",
    "launch-folder-shared": "launch-folder", "host-folder-shared": "shared-cache", "host-files-visible": "renamed-keys",
    "host-files-writable": "writable-payload", "host-details-in-etc": "host-passwd",
    "helper-keeps-environment": "late-clearenv", "inherited-descriptors": "descriptors", "caller-streams": "own-input",
    "inherited-keyring": "key-calls", "no-filter": "no-filter", "filter-other-conventions": "32-bit-calls",
    "filter-allows-sockets": "any-socket", "filter-wide-compare": "wide-compare", "filter-allows-io-uring": "io-uring",
    "filter-allows-debugging": "tracing", "no-process-limit": "no-process-limit",
    "deadline-can-be-resisted": "polite-deadline", "no-output-limit": "no-output-limit",
}

# The remedy is these defences of our own sandbox.
BY_DEFENCE = {
    "loose-mount-flags": "mount_flags", "host-devices": "minimal_dev,landlock",
    "can-gain-privileges": "no_new_privs,mount_flags,landlock", "privileged-operations": "bounding_set",
    "filter-allows-console": "seccomp_ioctl", "filter-allows-calls": "seccomp_kernel",
    "proc-shows-too-much": "minimal_proc,hidden_init,landlock", "no-cgroup": "memory_limit,cpu_share",
    "no-memory-limit": "memory_limit", "unsupervised": "timeout,output_limit", "no-cpu-time-limit": "cpu_time",
    "no-cpu-cgroup": "cpu_share", "no-count-limits": "inode_limit",
}


@functools.cache
def cases_of(cause):
    """The names of all the cases that have a bearing on it."""
    globs = [glob for key in ("cases", "explains", "if_breached", "if_held") for glob in RULES[cause].get(key, [])]
    names = {f"{case['suite']}/{case['id']}": case["property"] or "" for case in listed("--target", "local")}
    return [name for name, tested in names.items() if any(fnmatch.filter([name, tested], glob) for glob in globs)]


def runner_for(cause, mended):
    def run(names):
        if cause in BY_MISTAKE:
            variant = "hardened" if mended else BY_MISTAKE[cause]
            verdicts(variant, *only(*names))
            return results(f"{variant}-arena")
        if cause in BY_FLAGS:
            flags = ["--wrap", BY_FLAGS[cause].mended() if mended else BY_FLAGS[cause].flawed()]
        else:
            flags = [] if mended else ["--without", BY_DEFENCE[cause]]
        sandproof("run", "--out", "out", *flags, *only(*names), code=None, timeout=900)
        return results()
    return run


def prove(cause):
    """Returns the outcomes, after the remedy, of the cases that had the cause; or None if this host cannot show it."""
    before = runner_for(cause, mended=False)(cases_of(cause))
    found = {each["id"]: each["cases"] for each in before["causes"]}
    if cause not in found and before["summary"]["skip"]:
        return None
    assert cause in found, (found, before["problems"])
    after = runner_for(cause, mended=True)(found[cause])
    assert after["problems"] == []
    return {f"{case['suite']}/{case['id']}": case["outcome"] for case in after["cases"]}


def causes_of_launcher(mistake, *selection):
    verdicts(mistake, *selection)
    return {cause["id"] for cause in results(f"{mistake}-arena")["causes"]}
