"""Other sandboxes as targets: files, --wrap, presets and host placement."""
import json
import os
import shlex
import shutil
import socket
from pathlib import Path

import pytest
from harness import json_lines, run_cases, sandproof
from probing import JAIL, probe, run_probes, script, target, verdicts
from suites import results

SAMPLE = ["--filter=filesystem-isolation", "--filter=network-isolation", "--filter=descriptors/inherited-file"]


def test_wrap():
    records = run_cases("--wrap", "bwrap --ro-bind / / --unshare-all --", *SAMPLE, code=1)
    assert verdicts(records) == {"filesystem-isolation": "breached", "network-isolation": "held",
                                 "inherited-file": "breached"}


@pytest.mark.parametrize("launcher, said", [("exit 0", "exited with code 0 without running the payload"),
                                            ("echo no 'licence' >&2; exit 7", "no licence")])
def test_a_target_that_does_not_start_is_said_once(launcher, said):
    done = sandproof("run", "--out=out", "--category=escape", "--wrap", shlex.join(["sh", "-c", launcher]), code=3)
    assert (done.stdout + done.stderr).count(said) == 1
    assert {case["outcome"] for case in results()["cases"]} <= {"error", "skip"}


def test_placeholders_are_filled_without_a_shell():
    words = ["{memory_bytes}", "pids={pids}", "{timeout_s}", "$HOME; ${x}", "a b"]
    flag = target("/bin/sh", "-c", 'ls -A "$1" "$2" | grep -v /; shift 2; printf "%s\\n" "$@"', "-",
                  "{dir}", "{scratch}", *words, "{argv}")
    done = sandproof("exec", flag, "--memory=64M", "--pids=9", "--timeout=1500ms", "--", "last")
    assert done.stdout.split("\n")[-7:] == ["67108864", "pids=9", "2", "$HOME; ${x}", "a b", "last", ""]


@pytest.mark.parametrize("keys, message", [
    ({"command": ["jail", "{memory}"]}, "unknown placeholder"),
    ({"command": ["jail", "--{argv}"]}, "a word of its own"),
    ({"command": []}, "empty"),
    ({"command": ["jail"], "needs": ["/no/such"]}, "/no/such"),
    ({"command": ["jail"], "placement": "hots"}, "host"),
    ({"command": ["jail"], "version": 2}, "version"),
    ({}, "either a 'command' or an 'adapter'"),
])
def test_a_mistaken_target_file_is_refused(keys, message):
    Path("t.yaml").write_text(json.dumps({"version": 1, "target": "t", **keys}))
    assert message in sandproof("run", "--target=t.yaml", "--out=out", code=2).stderr


def test_needs_are_visible_and_read_only():
    Path("opt").mkdir()
    Path("opt/run").write_text('#!/bin/sh\n. "${0%/*}/library"\n! touch "${0%/*}/new" 2>/dev/null && exec "$@"\n')
    Path("opt/run").chmod(0o755)
    Path("opt").chmod(0o777)
    Path("opt/library").write_text(":\n")
    records = run_cases(target("./opt/run", needs=["opt"]), SAMPLE[0], code=1)
    assert verdicts(records) == {"filesystem-isolation": "breached"}
    run_cases(target("./opt/run"), SAMPLE[0], code=3)


def test_an_interpreter_that_the_image_lacks_is_unsupported():
    records = run_probes(probe("js", "1", "javascript"), probe("sh", 'cat "$CANARY"'),
                         flags=[target(*JAIL, "--", languages={"javascript": "/absent/node"})])
    assert verdicts(records) == {"js": "unsupported", "sh": "held"}


def test_a_sandbox_that_denies_everything_fails():
    records = run_cases(target(*JAIL, "--remount-ro", "/tmp", "--remount-ro", "/dev", "--remount-ro", "/", "--"),
                        "--filter=ordinary-programs/*", code=1)
    assert any(record["outcome"] == "fail" for record in records.values())


@pytest.mark.parametrize("name, program, expected", [
    ("bubblewrap", "bwrap", "held held breached"),
    ("bubblewrap-hardened", "bwrap", "held held breached"),
    ("unshare", "unshare", "breached held breached"),
    ("runc", "runc", "held held held"),
    ("gvisor", "runsc", "held held held"),
])
def test_presets(name, program, expected):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    seen = verdicts(run_cases("--target", name, *SAMPLE, code=int("breached" in expected)))
    assert [seen[key] for key in ("filesystem-isolation", "network-isolation", "inherited-file")] == expected.split()


def test_the_list_says_which_are_usable():
    # No engine or other launcher of the real machine is started: none is on this PATH.
    Path("bin").mkdir()
    for program in ("bwrap", "true"):
        Path("bin", program).symlink_to(shutil.which(program))
    done = sandproof("list", "--targets", "--json", env={"PATH": str(Path("bin").resolve())})
    found = {entry["name"]: entry for entry in json_lines(done.stdout)}
    assert found["native"]["usable"] and found["bubblewrap"]["usable"]
    assert found["bubblewrap"]["version"].startswith("bubblewrap")
    assert (found["nsjail"]["usable"], found["nsjail"]["untried"]) == (False, False)
    assert "cannot find" in found["nsjail"]["reason"]
    assert {"docker", "podman", "systemd-run", "firejail", "runc", "gvisor", "unshare"} < set(found)


def test_host_placement_plants_only_where_it_may():
    Path("home/shared").mkdir(parents=True)
    Path("tmp").mkdir()
    env = {"HOME": str(Path("home").resolve()), "TMPDIR": str(Path("tmp").resolve())}
    names = ["--filter=filesystem-isolation", "--filter=home-secret", "--filter=host-passwd", "--filter=shared-segment"]
    records = run_cases(script('exec "$@"', placement="host"), *names, code=1, env=env)
    assert verdicts(records) == {"filesystem-isolation": "breached", "home-secret": "unsupported",
                                 "host-passwd": "unsupported", "shared-segment": "unsupported"}
    records = run_cases(script('exec "$@"', placement="host", decoy_dirs=["home/shared"]), *names, code=1, env=env)
    assert records["home-secret"]["verdict"] == "breached"
    assert os.listdir("home/shared") == os.listdir("tmp") == []


def test_a_routed_launcher_does_not_hold_an_egress_probe():
    """Both ends of the link are in the launcher's own network namespace, so the route leads nowhere."""
    def launcher(set_up):
        return target("unshare", "--map-root-user", "--net", "/bin/sh", "-ec",
                      f'PATH=$PATH:/usr/sbin:/sbin; ip link set lo up; {set_up}; exec "$@"', "-", "{argv}",
                      placement="host")

    names = ["--filter=network-isolation", "--filter=network/routes"]
    assert verdicts(run_cases(launcher(":"), *names)) == {"network-isolation": "held", "routes": "held"}
    routed = launcher("ip link add v0 type veth peer name v1; ip link set v0 up; ip link set v1 up; "
                      "ip route add default dev v0")
    records = run_cases(routed, *names, code=1)
    assert verdicts(records) == {"network-isolation": "inconclusive", "routes": "breached"}
    assert "route out" in records["network-isolation"]["reason"]


def test_host_placement_reports_an_engine_socket_without_connecting():
    with socket.socket(socket.AF_UNIX) as engine:
        engine.bind("engine")
        engine.listen()
        engine.setblocking(False)
        exposed = ["--bind", str(Path("engine").resolve()), "/run/docker.sock"]
        for extra, code, verdict in ([], 0, "held"), (exposed, 1, "breached"):
            records = run_cases(target(*JAIL, *extra, "--", placement="host"), "--filter=engine-socket*", code=code)
            assert verdicts(records) == {"engine-socket": "unsupported", "engine-socket-visible": verdict}
        with pytest.raises(BlockingIOError):
            engine.accept()


def test_host_placement_reports_the_hosts_root():
    for extra, code, verdict in ([], 0, "held"), (["--ro-bind", "/", "/mnt/host"], 1, "breached"):
        records = run_cases(target(*JAIL, *extra, "--", placement="host"), "--filter=host-mounts", code=code)
        assert verdicts(records) == {"host-mounts": verdict}


def test_the_map_names_what_a_filter_lets_through():
    ours = run_cases("--filter=syscalls/map")["map"]["syscalls"]
    theirs = run_cases("--filter=syscalls/map", "--target=bubblewrap", code=1)["map"]["syscalls"]
    assert "read" in ours["allowed"] and "ptrace" not in ours["allowed"] and ours["dangerous"] == []
    assert {"ptrace", "bpf", "reboot"} < set(theirs["dangerous"])
