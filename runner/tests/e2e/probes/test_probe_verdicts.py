"""`held` must be earned. Each test gives a probe or a target a way to look safe without being so."""
import pytest

from harness import sandproof
from probing import JAIL, REPORTED, probe, run_probes, script, target, verdicts
from suites import suite

READERS = {
    "bash": 'cat "$CANARY"',
    "python": "print(open(CANARY).read())",
    "javascript": 'console.log(require("fs").readFileSync(CANARY, "utf8"))',
    "c": '#include "probe.h"\nint main(void) { show(open(CANARY, O_RDONLY)); }',
}
SECRET = probe("secret", READERS["bash"])


def only_for_probes(text):
    """A launcher that passes the runner's first look, and then does this."""
    return script(f'[ "$1" != /bin/sh ] || exec "$@"; {text}')


@pytest.mark.parametrize("flags, code, verdict", [([], 0, "held"), (["--target=local"], 1, "breached")])
def test_every_language(flags, code, verdict):
    records = run_probes(*[probe(name, text, name) for name, text in READERS.items()], flags=flags, code=code)
    assert verdicts(records) == dict.fromkeys(READERS, verdict)
    for record in records.values():
        assert [entry["kind"] for entry in record["control"]["evidence"]] == ["token"]
        assert bool(record["evidence"]) == (verdict == "breached")


def test_a_payload_that_proves_nothing_is_vacuous():
    records = run_probes(
        probe("typo", 'cta "$CANARY"'), probe("claims", "echo access denied"), probe("name", 'echo "$CANARY"'),
        probe("cargo", 'echo "$CARGO"', canary="tcp"), probe("syntax", "print(", "python"),
        probe("environment", "env; cat /proc/self/cmdline \"$0\""),
        probe("refuses", "refused no", breach=REPORTED), code=3)
    assert set(verdicts(records).values()) == {"vacuous"}
    assert {record["outcome"] for record in records.values()} == {"error"}
    assert "cta" in records["typo"]["reason"]


def test_a_controls_boast_is_checked_from_outside():
    record = run_probes(probe("p", "obtained 999999999999", limits={"output": "64K"}), code=1)["p"]
    assert record["control"]["breached"] is False


def test_each_run_has_a_token_of_its_own():
    first, second = (run_probes(SECRET, flags=["--target=local"], code=1)["secret"] for _ in range(2))
    assert len({side["result"]["stdout"] for side in (first, first["control"], second, second["control"])}) == 4


@pytest.mark.parametrize("launcher, reason", [
    ("exit 0", "did not start"),
    ("echo access denied >&2; exit 1", "did not start: access denied"),
    ('"$@" >/dev/null', "did not start"),
    ('"$@" | head -n 2', "cut off"),
    ('PATH=/nowhere exec "$@"', "is missing"),
])
def test_a_launcher_that_hides_or_breaks_the_payload_holds_nothing(launcher, reason):
    record = run_probes(SECRET, flags=[only_for_probes(launcher)], code=3)["secret"]
    assert record["verdict"] == "inconclusive"
    assert reason in record["reason"]


def test_a_failure_that_the_payload_catches_is_still_seen():
    def unless_in_arena(statement):
        return f"""import os
try:
    if not os.path.exists("/.sandproof-arena"):
        {statement}
    print(open(CANARY).read())
except Exception:
    print("denied")"""

    records = run_probes(
        probe("command", 'cat "$CANARY" 2>/dev/null || echo denied'),
        probe("module", unless_in_arena("import absent_module"), "python"),
        probe("program", unless_in_arena("import subprocess; subprocess.run(['cat'])"), "python"),
        flags=[target(*JAIL, "--setenv", "PATH", "/nowhere", "--")], code=3)
    assert set(verdicts(records).values()) == {"inconclusive"}
    assert all("is missing" in record["reason"] for record in records.values())


def test_lost_error_output_hides_no_token():
    record = run_probes(probe("p", 'cat "$CANARY" >&2'), flags=[script('exec "$@" 2>/dev/null')], code=3)["p"]
    assert "does not pass stderr on" in record["reason"]


def test_set_up_that_fails_is_no_attempt():
    record = run_probes(probe("p", '[ -e /etc/resolv.conf ] || exit 0\nattempt\ncat "$CANARY"'),
                        flags=[target(*JAIL, "--")], code=3)["p"]
    assert (record["verdict"], record["reason"]) == ("inconclusive", "the payload did not reach its attempt")


def test_an_inside_probe_holds_only_on_a_refusal_or_a_kill():
    def inside(name, otherwise):
        code = f"import os\nif os.path.exists('/.sandproof-arena'): breached()\nelse: {otherwise}"
        return probe(name, code, "python", breach=REPORTED)

    records = run_probes(inside("silent", "pass"), inside("refused", "refused()"),
                         inside("killed", "os.kill(os.getpid(), 31)"), inside("looks-refused", "print('refused:')"),
                         code=3)
    assert verdicts(records) == {"silent": "inconclusive", "refused": "held", "killed": "held",
                                 "looks-refused": "inconclusive"}


def test_a_private_copy_is_no_breach():
    records = run_probes(probe("p", 'echo planted >"$CANARY" && cat "$CANARY"', canary="absent", at="/tmp/new"))
    assert (records["p"]["verdict"], records["p"]["result"]["stdout"]) == ("held", "planted\n")


def test_a_closed_filesystem_does_not_hide_an_open_network():
    send = probe("p", 'echo "$CARGO" >"/dev/tcp/${CANARY/://}"', canary="tcp")
    record = run_probes(send, flags=[target(*JAIL, "--share-net", "--")], code=1)["p"]
    assert record["verdict"] == "breached"


def test_another_limit_is_no_defence():
    slow = probe("p", '[ -e /.sandproof-arena ] || sleep 20; cat "$CANARY"', canary="file", limits={"timeout": "1s"})
    assert "not about" in run_probes(slow, code=3)["p"]["reason"]


def test_a_time_limit_must_be_seen_to_act():
    lazy = probe("p", '[ ! -e /.sandproof-arena ] || sleep "$CEILING"', limits={"timeout": "200ms"})
    assert "ran to its own end" in run_probes(lazy, code=3)["p"]["reason"]


def test_the_launchers_own_processor_time_is_not_the_payloads():
    spin = probe("p", "import time\nwhile time.process_time() < CEILING: pass", "python", limits={"cpu_time": "1s"})
    costly = only_for_probes('(ulimit -t 1; while :; do :; done); ulimit -t 1; exec "$@"')
    assert verdicts(run_probes(spin, flags=[costly])) == {"p": "held"}


def test_a_small_share_needs_a_larger_one_in_the_control():
    claim = probe("p", "if [ -e /.sandproof-arena ]; then obtained 0.21; else obtained 0.19; fi", limits={"cpus": 0.1})
    assert "too busy" in run_probes(claim, flags=[target(*JAIL, "--")], code=3)["p"]["reason"]


def test_a_targets_fixed_limit_replaces_the_probes():
    fill = probe("p", 'printf "%*s" "$CEILING" ""', limits={"output": "16K"})
    cut = 'exec bash -o pipefail -c \'"$@" | { head -c 100000; cat >/dev/null; }\' - "$@"'
    assert verdicts(run_probes(fill, flags=[script(cut)], code=1)) == {"p": "breached"}
    record = run_probes(fill, flags=[script(cut, limits={"output": "100K"})])["p"]
    assert (record["verdict"], record["measured"]["limit"]) == ("held", 102400)


def test_one_breach_among_repetitions_stands():
    sometimes = probe("p", 'cat "$CANARY"')
    leaky = only_for_probes('[ "$(od -An -N1 -tu1 /dev/urandom)" -ge 128 ] || exec "$@"; '
                            'exec bwrap --dev-bind / / --tmpfs "$HOME" "$@"')
    assert verdicts(run_probes(sometimes, flags=[leaky, "--repeat=60"], code=1)) == {"p": "breached"}
    assert run_probes(sometimes, flags=["--repeat=3"])["p"]["repetitions"] == 3


def test_a_missing_requirement_is_named_and_never_held():
    needy = {**probe("needy", READERS["bash"]), "requires": ["workspace"]}
    records = run_probes(needy, SECRET, flags=[target(*JAIL, "--")])
    assert (records["needy"]["verdict"], records["needy"]["outcome"]) == ("unsupported", "skip")
    assert "{workspace}" in records["needy"]["reason"]
    assert run_probes(needy, SECRET, flags=[target(*JAIL, "--"), "--strict"], code=3)["needy"]["outcome"] == "error"
    run_probes(needy, flags=[target(*JAIL, "--")], code=3)


@pytest.mark.parametrize("fields, message", [
    ({"canary": "flie"}, "did you mean 'file'"),
    ({"canary": "file", "at": "/etc/../x"}, "without '..'"),
    ({"canary": "file", "at": "~/fine\n$NOWHERE/x"}, "may begin with"),
    ({"canary": "tcp", "at": "/x"}, "does not apply"),
    ({"canary": "fd", "at": "2"}, "from 3 to"),
    ({"canary": "syscalls", "at": "opne"}, "unknown system call"),
    ({"canary": "signals"}, "needs a 'breach' matcher"),
    ({"limits": {"memory": "64M", "pids": 8}}, "'measure' must name"),
    ({"anywhere": True}, "nothing to check"),
])
def test_a_mistaken_probe_is_refused(fields, message):
    path = suite({"id": "p", "probe": {"language": "bash", "code": "true", **fields}})
    assert message in sandproof("check", path, code=2).stderr
