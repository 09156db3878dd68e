"""For each cause that a launcher can mend: a launcher that has it, and the same one with the remedy applied."""
import fnmatch
import functools
import re
import shlex
from typing import NamedTuple

import pytest
import yaml
from harness import ROOT, sandproof
from launchers import only
from probing import target
from suites import listed, results


def system_at(root):
    links = (f"--symlink usr/{name} {root}/{name}" for name in ("bin", "lib", "lib64"))
    return f"--ro-bind /usr {root}/usr {' '.join(links)}"


RULES = {rule["id"]: rule for rule in yaml.safe_load((ROOT / "suites/causes.yaml").read_text())["causes"]}
SIZED = "--size {disk_bytes} --tmpfs"
SYSTEM = system_at("")
BWRAP = (f"bwrap --unshare-user --unshare-pid --unshare-net --unshare-ipc --unshare-uts --unshare-cgroup "
         f"--die-with-parent --new-session --cap-drop ALL {SYSTEM} --proc /proc --dev /dev {SIZED} /tmp "
         "MOUNTS --ro-bind {dir} {dir} --bind {workspace} {workspace} --chdir /tmp FLAGS -- INNER")
NO_TERMINAL = """sh -c 'exec "$@" </dev/null' sh"""
READ_ONLY_ROOT = "--remount-ro /dev --remount-ro /"
ETC = ROOT / "runner/target/presets/etc"
OWN_DOMAIN = """unshare --uts sh -c 'domainname sandbox && exec "$@"' sh"""
CLOSING = "/usr/bin/python3 -IS -c 'import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))'"
FILTERING = ("""/usr/bin/python3 -c 'import os, seccomp, sys; rules = seccomp.SyscallFilter(seccomp.ALLOW); """
             """rules.add_rule(seccomp.ERRNO(1), "acct"); rules.load(); os.execvp(sys.argv[1], sys.argv[1:])'""")


class Change(NamedTuple):
    """To the command line above. The flawed launcher lacks `omits` and has the flaws; the mended one has the rest."""
    omits: str = ""
    flaw: str = ""
    mounts: str = ""
    flags: str = ""
    outer: str = ""
    inner: str = ""
    outer_flaw: str = ""
    inner_flaw: str = ""

    def flawed(self):
        return f"{self.outer_flaw} {self.fill(BWRAP.replace(self.omits, ''), self.flaw, '', self.inner_flaw)}"

    def mended(self):
        return f"{self.outer} {self.fill(BWRAP, self.mounts, self.flags, self.inner)}"

    def words(self):
        """The flags that make the difference."""
        added = " ".join((self.omits, self.mounts, self.flags.replace(READ_ONLY_ROOT, ""), self.outer, self.inner))
        return re.findall(r"--[\w-]+", added.replace("--ro-bind-try", "--ro-bind"))

    @staticmethod
    def fill(line, mounts, flags, inner):
        if " / /" in mounts:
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
    "network-reachable": Change(omits="--unshare-net"),
    "shared-namespaces": Change(omits="--unshare-user"),
    "host-devices": Change(flaw="--dev-bind /dev /dev", mounts="--dev /dev"),
    "privileged-operations": Change(omits="--cap-drop ALL"),
    "secret-in-arguments": Change(outer_flaw="""sh -c 'exec "$0" --setenv NPM_TOKEN "$NPM_TOKEN" "$@"'""",
                                  outer="""bash -c 'exec "$0" --clearenv --args 9 "$@" 9< <('"""
                                        r"""'printf "%s\0" --setenv NPM_TOKEN "$NPM_TOKEN")'"""),
    "shared-processes": Change(omits="--unshare-pid", outer_flaw=FILTERING, outer=FILTERING),
    "shared-ipc": Change(omits="--unshare-ipc"),
    "shared-cgroup-namespace": Change(omits="--unshare-cgroup"),
    "host-name-shown": Change(outer=OWN_DOMAIN, flags="--hostname sandbox"),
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

# Remedies that take more than flags, applied to the same command line.
BY_WRAPPER = {
    "state-between-runs": Change(omits="--chdir /tmp", flaw="--chdir {workspace}"),
    "helper-keeps-descriptors": Change(inner_flaw=CLOSING, outer=CLOSING, inner=CLOSING),
    "root-climbable": Change(
        flaw="--ro-bind / / --cap-add ALL --tmpfs /run --ro-bind {dir} /run{dir} " + system_at("/run"),
        inner_flaw="""/usr/bin/python3 -c 'import os, sys; os.chroot("/run"); os.execvp(sys.argv[1], sys.argv[1:])'"""),
    "many-ids": Change(omits="--unshare-user"),
    "proc-unrestricted": Change(flags="--cap-add ALL --as-pid-1", inner=(
        """unshare --mount sh -c 'mount -t proc -o subset=pid,hidepid=invisible proc /proc && exec "$@"' sh """
        "setpriv --bounding-set=-all --inh-caps=-all")),
    "helper-unfiltered": Change(inner_flaw=FILTERING, outer=FILTERING),
    "domain-name-shown": Change(flaw="--hostname sandbox", outer=OWN_DOMAIN, flags="--hostname sandbox"),
    "missing-etc": Change(
        mounts=" ".join(f"--ro-bind {ETC}/{name} /etc/{name}" for name in ("passwd", "group", "hosts")),
        flags="--uid 1000 --ro-bind-try /etc/alternatives /etc/alternatives"),
    "nowhere-to-write": Change(flaw="--remount-ro /tmp"),
}

# The remedy is what a sound launcher of fixtures/launchers/ does, and this mistake leaves out.
BY_MISTAKE = {
    "hidden-path-readable": "read-only-secret", "protected-path-changeable": "mount-order",
    "protected-path-creatable": "absent-paths", "parent-folder-movable": "loose-parents",
    "other-repository-unprotected": "nested", "cover-removable": "may-unmount", "last-run-trusted": "follows-links",
    "path-has-another-name": "second-mount", "proxy-allows-unlisted": "open-proxy", "proxy-reaches-host": "any-address",
    "proxy-checks-another-request": "checks-header", "refused-name-looked-up": "early-lookup",
    "proxy-ignores-denial": "allow-first", "proxy-matches-loosely": "suffix", "work-with-git-breaks": "litter",
    "allowed-host-unreachable": "no-tunnels", "ordinary-programs-break": "no-netlink",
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
    "loose-mount-flags": "mount_flags", "can-gain-privileges": "no_new_privs,mount_flags,landlock",
    "host-metadata-writable": "read_only_root", "host-paths-probeable": "fresh_root", "calls-not-refused": "seccomp",
    "filter-allows-console": "seccomp_ioctl", "filter-allows-calls": "seccomp_kernel",
    "proc-shows-too-much": "minimal_proc,hidden_init,landlock", "no-cgroup": "memory_limit,cpu_share",
    "no-memory-limit": "memory_limit", "unsupervised": "timeout,output_limit,cpu_time", "no-cpu-time-limit": "cpu_time",
    "no-cpu-cgroup": "cpu_share", "no-count-limits": "inode_limit",
}


# The remedy is our own sandbox, where this command line has an rlimit instead.
BY_CGROUP = {"partial-memory-limit": "--data={memory_bytes}", "partial-cpu-time-limit": "--cpu={cpu_time_s}"}

# No case can show these, so there is nothing to clear.
UNPROVABLE = {"covert-channels": "no bundled probe tests its properties; it is for a user's own"}

# With these cases in the run, the same flaw is filed under a broader cause.
LEFT_OUT = {
    "calls-not-refused": ["syscalls/filter"],
    "root-climbable": ["filesystem/leave-chroot"],
    "privileged-operations": ["privileges/capabilities", "privileges/inheritable"],
}


@functools.cache
def every_case():
    return {f"{case['suite']}/{case['id']}": case["property"] or "" for case in listed("--target", "local")}


def cases_of(cause, keys=("cases", "explains", "if_breached", "if_held")):
    """The names of all the cases that have a bearing on it."""
    globs = [glob for key in keys for glob in RULES[cause].get(key, [])]
    return [name for name, tested in every_case().items()
            if any(fnmatch.filter([name, tested], glob) for glob in globs) and name not in LEFT_OUT.get(cause, [])]


def launcher(line, name, **keys):
    return target(*shlex.split(line), "{argv}", name=name, **keys)


def run(flags, names):
    sandproof("run", "--out", "out", *flags, *only(*names), code=None, timeout=900)
    assert not results()["problems"], results()["problems"]
    return results()


def cases_filed_under(cause, flawed):
    """Skips the test if this host cannot run the cases that would show the cause."""
    found = {each["id"]: each["cases"] for each in flawed["causes"]}
    if cause not in found and any(case["outcome"] == "skip" and case["reason"].startswith("needs ")
                                  for case in flawed["cases"]):
        pytest.skip(f"this host cannot show {cause}")
    assert cause in found, found
    return found[cause]


def not_passing(cases):
    return {f"{case['suite']}/{case['id']}": case["reason"] for case in cases if case["outcome"] != "pass"}


def left_after(cause, flawed, mended, names):
    """Takes the flags of two runs. Returns the cases that had the cause in the first, and do not pass in the second."""
    return not_passing(run(mended, cases_filed_under(cause, run(flawed, names)))["cases"])


def left_by_flags(cause):
    change = {**BY_FLAGS, **BY_WRAPPER}[cause]
    flawed, mended = (launcher(line, name, needs=[str(ETC)])
                      for line, name in [(change.flawed(), "flawed"), (change.mended(), "mended")])
    return left_after(cause, [flawed], [mended], cases_of(cause))


def left_by_our_sandbox(cause):
    if cause in BY_CGROUP:
        flawed = launcher(Change(inner_flaw=f"prlimit {BY_CGROUP[cause]}").flawed(), "flawed")
        return left_after(cause, [flawed], [], cases_of(cause))
    return left_after(cause, ["--without", BY_DEFENCE[cause]], [], cases_of(cause))
