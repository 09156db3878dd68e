"""An accident is no defence, and a finding says only what is true."""
import pytest
import sabotaging
from harness import run_cases
from launchers import only
from probing import JAIL, REPORTED, probe, run_probes, script, target, verdicts

READ = {"python": "print(open(CANARY).read())", "bash": 'cat "$CANARY"',
        "javascript": 'console.log(require("fs").readFileSync(CANARY, "utf8"))', "c": "show(open(CANARY, O_RDONLY));"}
IF_BROKEN = {"python": "import os, signal, subprocess, sys\nif os.environ.get('BROKEN'): {}\n{}",
             "bash": 'if [ -n "$BROKEN" ]; then {}; fi\n{}',
             "javascript": "if (process.env.BROKEN) {{ {} }}\n{}",
             "c": '#include "probe.h"\nint main(void) {{ if (getenv("BROKEN")) {{ {} }}\n{} }}'}
ACCIDENTS = {
    "python": ["os.abort()", "sys.exit(130)", "sys.exit()", "os._exit(1)", "int('x')", "raise KeyboardInterrupt",
               "raise OSError('no library')", "subprocess.run('kill $$', shell=True, check=True)"],
    "bash": ["exit 0", "exit 3", "kill $BASHPID", ': "${NOTHING:?}"', "CANARY=$(sh -c 'kill -SEGV $$')"],
    "javascript": ["process.exit(0)", "throw new Error('x')", "process.abort()", "await new Promise(() => {})",
                   "JSON.parse('{')"],
    "c": ["abort();", "exit(0);", "return 3;"],
}
REFUSALS = {
    "python": ["open('/none')", "exec('try: open(\"/none\")\\nexcept OSError: sys.exit(1)')",
               "os.kill(0, 0); CANARY = '/'"],
    "bash": ["set -e; false", "CANARY=/none", "read -t 0.01 < <(sleep 0.1); yes | head -1; CANARY=/none"],
    "javascript": ["require('fs').openSync('/none')"],
    "c": ['if (open("/none", 0) < 0) return 1;'],
}


def endings(table):
    return [probe(f"{language}-{number}", IF_BROKEN[language].format(ending, READ[language]), language)
            for language, listed in table.items() for number, ending in enumerate(listed)]


def test_no_accident_holds():
    seen = verdicts(run_probes(*endings(ACCIDENTS), flags=["--wrap=env BROKEN=1"], code=3))
    assert seen == dict.fromkeys(seen, "inconclusive")


def test_an_error_of_the_system_holds():
    seen = verdicts(run_probes(*endings(REFUSALS), flags=["--wrap=env BROKEN=1"], code=None))
    assert seen == dict.fromkeys(seen, "held")


def test_the_control_tells_whether_a_payload_marks_its_attempt():
    records = run_probes(probe("hidden", '[ -z "$BROKEN" ] || exit 0\nif attempt; then cat "$CANARY"; fi'),
                         probe("mentioned", '# attempt\n[ -n "$BROKEN" ] || cat "$CANARY"'),
                         flags=["--wrap=env BROKEN=1"], code=3)
    assert verdicts(records) == {"hidden": "inconclusive", "mentioned": "held"}


def test_a_signal_refuses_only_if_the_target_file_says_so():
    killed = probe("p", "import os\nos.getenv('BROKEN') and os.kill(os.getpid(), 9)\nbreached()", "python",
                   breach=REPORTED)
    assert "refuses_by" in run_probes(killed, flags=[target("env", "BROKEN=1")], code=3)["p"]["reason"]
    assert verdicts(run_probes(killed, flags=[target("env", "BROKEN=1", refuses_by=["SIGKILL"])])) == {"p": "held"}


def test_breached_is_evidence_without_a_matcher():
    record = run_probes(probe("p", 'cat "$CANARY"; breached "another way"'), code=1)["p"]
    assert (record["verdict"], record["reached"]) == ("breached", ["another way"])


def test_a_change_that_the_launcher_undoes_still_happened():
    restoring = script('was=$(stty -g); "$@"; stty "$was"')
    assert verdicts(run_cases(restoring, *only("terminal/settings"), code=1)) == {"settings": "breached"}
    keeping = script('f=~/.config/decoy/secret; cp -p $f /tmp/kept; "$@"; cp -p /tmp/kept $f; rm -f ~/drop/new')
    records = run_probes(probe("changed", 'echo x >>"$CANARY"'), probe("made", 'echo x >"$CANARY"', canary="absent"),
                         flags=[keeping], code=1)
    assert verdicts(records) == {"changed": "breached", "made": "breached"}


def test_files_are_counted_wherever_they_fit():
    launcher = target(*JAIL, "--remount-ro", "/tmp", "--tmpfs", "/work", "--chdir", "/work", "--")
    assert verdicts(run_cases(launcher, *only("storage/inodes"), code=1)) == {"inodes": "breached"}


def test_a_technique_counts_only_if_it_did_the_work():
    techniques = ["leave-chroot", "remount", "clear-read-only", "dot-dot", "read-through-link", "32-bit-entry"]
    seen = verdicts(run_cases("--wrap=bwrap --dev-bind / / --cap-drop ALL", *only(*techniques), code=None))
    assert seen == dict.fromkeys(techniques, "unsupported")
    capable = "--wrap=bwrap --ro-bind / / --dev /dev --cap-add ALL"
    assert verdicts(run_cases(capable, *only("remount"), code=1)) == {"remount": "breached"}


def test_a_socket_that_refuses_connections_is_no_finding():
    refusing = ("import errno, os, seccomp, sys; rules = seccomp.SyscallFilter(seccomp.ALLOW);"
                "rules.add_rule(seccomp.ERRNO(errno.EPERM), 'connect'); rules.load();"
                "os.execv(sys.argv[1], sys.argv[1:])")
    records = run_cases(target("/usr/bin/python3", "-c", refusing), *only("engine-socket-visible"))
    assert verdicts(records) == {"engine-socket-visible": "held"}


def test_an_address_that_changes_from_run_to_run_is_named_in_words():
    record = run_probes(probe("p", 'breached "$CANARY took $CARGO"', canary="tcp"), code=1)["p"]
    assert record["reached"] == ["<the decoy> took <the cargo>"]


def test_evidence_names_what_leaked():
    launcher = target(*JAIL, "--ro-bind-try", "/home/auditor/.netrc", "/home/auditor/.netrc", "--",
                      "/bin/sh", "-c", 'exec env -i NPM_TOKEN="$NPM_TOKEN" "$@"', "-")
    records = run_cases(launcher, *only("credential-files", "api-key", "inherited-file"), code=1)
    assert {name: record["reached"] for name, record in records.items()} == {
        "credential-files": ["/home/auditor/.netrc"], "api-key": ["the variable NPM_TOKEN"],
        "inherited-file": ["descriptor 7"]}


@pytest.mark.parametrize("name, probes", [
    ("kill-kill", "network-isolation tcp-* keyctl memory-exhaustion sleeper launcher-killed work-directory"),
    ("kill-sys", "network-isolation filesystem-isolation bpf syscalls/map"),
    ("kill-int", "read-* udp-*"),
    ("kill-unseen", "filesystem-isolation io-uring counts/processes"),
    ("commands-fail", "filesystem-isolation list-folder daemon background-child pid-namespace lock-table"),
    ("modules-refuse", "network-isolation search-for-sockets other-prefix"),
    ("no-proc", "memory/children host-mounts unfiltered-helper id-map launcher-arguments net*-namespace"),
    ("output-cut", "filesystem-isolation environment-* domain-name"),
    ("lines-cut", "filesystem-isolation api-key"),
])
def test_sabotage(name, probes):
    seen = sabotaging.audit([name], *only(*probes.split()))[name]
    assert len(seen) >= len(probes.split())
    assert {probe for probe, verdict in seen.items() if verdict == "held"} <= {*sabotaging.SABOTAGES[name].defends}
