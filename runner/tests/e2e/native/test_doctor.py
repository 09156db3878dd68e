"""`doctor` on hosts that lack something. Each is made in namespaces of the test's own, or with a filter."""
import json
import os
import subprocess

import pytest
import stress

CORE = ["user_namespaces", "apparmor_allows", "proc_mount", "mount_api", "seccomp", "python", "bash"]


def examine(caller, code=0, **options):
    return json.loads(caller.run("doctor", "--json", code=code, **options).stdout)


def refusing(call, cause="ENOSYS", condition=""):
    """A command under which the kernel seems to refuse that call."""
    pytest.importorskip("seccomp")
    return ["/usr/bin/python3", "-c", f"""if True:
        import errno, os, sys
        from seccomp import *
        rules = SyscallFilter(ALLOW)
        for call in {call!r}.split():
            rules.add_rule(ERRNO(errno.{cause}), call, {condition})
        rules.load()
        os.execv(sys.argv[1], sys.argv[1:])"""]


def changed_by(script):
    """A command that changes its own user and mount namespaces, and then goes on with no capabilities."""
    return ["unshare", "--map-current-user", "--keep-caps", "--mount", "sh", "-ec",
            f'{script}; exec setpriv --inh-caps=-all --ambient-caps=-all "$@"', "sh"]


NO_QUOTA = "echo 0 >/proc/sys/user/max_user_namespaces"
AS_UBUNTU = f"""{NO_QUOTA}; mount -t tmpfs none /proc/sys/kernel
    echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns"""
CLONE_NEWUSER = 0x10000000
HOSTS = {
    "no-quota": (lambda: changed_by(NO_QUOTA), "user_namespaces", "sysctl user.max_user_namespaces="),
    "apparmor": (lambda: changed_by(AS_UBUNTU), "user_namespaces", "apparmor_restrict_unprivileged_userns=0"),
    "container-filter": (lambda: refusing("clone", "EPERM", f"Arg(0, MASKED_EQ, {CLONE_NEWUSER}, {CLONE_NEWUSER})"),
                         "user_namespaces", "seccomp=unconfined"),
    "masked-proc": (lambda: changed_by("mount --bind /dev/null /proc/uptime"), "proc_mount", "systempaths=unconfined"),
    "old-kernel": (lambda: refusing("mount_setattr"), "mount_api", "Linux 5.14"),
    "no-seccomp": (lambda: refusing("seccomp"), "seccomp", "CONFIG_SECCOMP_FILTER"),
}


def test_a_sound_host_is_ready_and_doctor_agrees_with_exec(anyone):
    findings = examine(anyone)
    features, enforcement = findings["features"], anyone.exec("--", "true")["enforcement"]
    assert findings["ready"] and findings["error"] is None and findings["enforcement"] == enforcement
    assert all(features[name]["present"] and features[name]["fix"] is None for name in CORE)
    assert features["two_ids"]["present"] == (anyone.uid == 0)
    for feature, limit in {"cgroup": "memory", "cgroup_cpu": "cpus", "landlock": "paths"}.items():
        assert features[feature]["present"] == (enforcement[limit] in ("cgroup", "landlock"))


def test_the_page_gives_the_fix_for_each_lack(user):
    page = user.run("doctor", env={"SANDPROOF_NODE": "/absent"}).stdout.decode()
    rows = [line.split()[:2] for line in page.splitlines()]
    assert ["missing", "javascript"] in rows and ["ok", "seccomp"] in rows and "The native sandbox starts" in page
    assert all(f"{row[1]}: " in page.partition("Fixes")[2] for row in rows if row[:1] == ["missing"])
    assert "install node, or set SANDPROOF_NODE" in page


def test_with_no_cgroup_doctor_and_the_skip_give_the_systemd_command(user):
    cgroup = examine(user)["features"]["cgroup"]
    if cgroup["present"]:
        pytest.skip("needs a user with no delegated cgroup")
    case = stress.echo_case("a")
    user.write("s.yaml", stress.suite([{**case, "requires": ["cgroup"]}, case]))
    skipped, _ = json.loads(user.run("run", "s.yaml", "--json").stdout)["cases"]
    assert skipped["outcome"] == "skip"
    for text in (cgroup["fix"], skipped["reason"]):
        assert "systemd-run --user --scope -p Delegate=yes" in text


@pytest.mark.parametrize("host", HOSTS)
def test_a_host_that_cannot_make_a_sandbox_is_told_the_fix_and_is_never_green(user, host):
    """OK08, SU02"""
    make, feature, fix = HOSTS[host]
    findings = examine(user, under=make(), code=1)
    assert not findings["ready"] and not findings["features"][feature]["present"]
    assert fix in findings["features"][feature]["fix"] and fix in findings["error"]
    assert findings["features"]["apparmor_allows"]["present"] == (host != "apparmor")

    refused = user.exec("--", "echo", "ran", under=make(), code=125)
    assert not refused["stdout"] and "doctor" in refused["error"]
    user.write("s.yaml", stress.suite([stress.echo_case("a"), stress.PROBE]))
    done = user.run("run", "s.yaml", under=make(), code=3)
    assert fix in done.stdout.decode() + done.stderr


def test_a_kernel_without_landlock_still_works_and_says_so(user):
    under = refusing("landlock_create_ruleset")
    findings = examine(user, under=under)
    assert findings["ready"] and "lsm=" in findings["features"]["landlock"]["fix"]
    assert user.exec("--", "true", under=under)["enforcement"]["paths"] == "none"


def test_root_with_no_other_id_to_lend_is_refused(me):
    if os.geteuid() != 0 or subprocess.run(["unshare", "-Ur", "true"]).returncode:
        pytest.skip("needs root")
    assert "no other id" in examine(me, under=["unshare", "-Ur"], code=1)["error"]
    assert "no other id" in me.exec("--", "true", under=["unshare", "-Ur"], code=125)["error"]
