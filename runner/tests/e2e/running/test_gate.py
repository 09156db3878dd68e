"""--validate, --policy, --collect and --audit-log, which exec shares with the other commands."""
import hashlib
import json
import stat
from pathlib import Path

from harness import json_lines, sandproof, write
from serving import bash, batch

RISKY = "print('ran', eval(input()))"
NETWORKED = "import socket\nprint('ran')\nif False:\n    socket.create_connection(('localhost', 9))"


def python(program, *flags, **options):
    return sandproof("exec", "--lang", "python", "-c", program, *flags, **options)


def test_validate_is_a_gate():
    assert python(RISKY, stdin="1").stdout == "ran 1\n"
    refused = python(RISKY, "--validate", stdin="1", code=126)
    assert refused.stdout == "" and "eval" in refused.stderr
    assert python("print('ran')\nif", "--validate", code=126).stdout == ""
    passed = json.loads(python("print('ran')", "--validate", "--json").stdout)
    assert passed["stdout"] == "ran\n" and passed["validation"]["safe"]


def test_the_gate_cannot_be_walked_around():
    write("helper.py", RISKY)
    assert "helper.py" in python("import helper", "--validate", "--file", "helper.py", code=126).stderr
    assert "PYTHONINSPECT" in python("", "--validate", "--env", "PYTHONINSPECT=1", code=126).stderr
    assert "plain command" in sandproof("exec", "--validate", "--", "echo", "ran", code=126).stderr


def test_a_policy_implies_the_gate():
    write("policy.yaml", "version: 1\nallowed_imports: {python: [math]}")
    assert python(NETWORKED, "--validate").stdout == "ran\n"
    assert python(NETWORKED, "--policy", "policy.yaml", code=126).stdout == ""
    assert batch([{"language": "python", "code": NETWORKED}], "--policy", "policy.yaml")[1]["status"] == "refused"
    assert "missing.yaml" in python("", "--policy", "missing.yaml", code=2).stderr


def test_collect_saves_exact_bytes_and_follows_no_link():
    decoy = write("decoy/secret", "token")
    Path("out").mkdir()
    Path("out/data.bin").symlink_to(decoy)
    code = (f"import os\nopen('data.bin', 'wb').write(bytes(range(256)))\nos.symlink({str(decoy)!r}, 'link')\n"
            f"os.symlink({str(decoy.parent)!r}, 'folder')\nos.mkdir('sub')\nopen('sub/a', 'w').write('a')")
    done = python(code, "--collect", "**", "--out", "out")
    assert Path("out/data.bin").read_bytes() == bytes(range(256)) and decoy.read_text() == "token"
    assert sorted(str(path) for path in Path("out").rglob("*")) == ["out/data.bin", "out/sub", "out/sub/a"]
    assert "left 'link': a link" in done.stderr
    assert "dG9rZW4" not in python(code, "--collect", "**", "--json").stdout and not Path("collected").exists()

    Path("trap").mkdir()
    Path("trap/sub").symlink_to(decoy.parent)
    assert "cannot write trap/sub/a" in python(code, "--collect", "sub/*", "--out", "trap", code=125).stderr
    assert [path.name for path in decoy.parent.iterdir()] == ["secret"]


def test_collect_after_a_timeout():
    done = sandproof("exec", "--json", "--timeout", "1s", "--collect", "*", "--lang", "bash", "-c",
                     "echo partial >log; sleep 20", code=124)
    assert json.loads(done.stdout)["files"] == [{"name": "log", "size": 8, "content": "partial\n"}]


def test_audit_log_has_a_line_for_each_execution_or_refusal():
    python("print('private')", "--audit-log", "log", "--memory", "64M", "--env", "TOKEN=private")
    python(RISKY, "--audit-log", "log", "--validate", code=126)
    batch([bash("exit 3", id="a"), bash("exit 3", id="b"), bash("if", id="c")], "--workers", 1, "--warm", "none",
          "--cache", "--validate", "--audit-log", "log")
    lines = json_lines(Path("log").read_text())
    assert [(line["source"], line["id"], line["risk"], line["decision"], line["outcome"]) for line in lines] == [
        ("exec", None, None, "allowed", "ok"), ("exec", None, "high", "blocked", "refused"),
        ("batch", "a", "none", "allowed", "failed"), ("batch", "b", "none", "cached", "failed"),
        ("batch", "c", "none", "invalid", "refused")]
    assert lines[1]["code_sha256"] == hashlib.sha256(RISKY.encode()).hexdigest() and lines[1]["rules"]
    assert lines[0]["limits"]["memory"] == 64 << 20 and lines[0]["time"].endswith("Z")
    assert "private" not in Path("log").read_text() and stat.S_IMODE(Path("log").stat().st_mode) == 0o600


def test_nothing_more_runs_once_the_audit_log_fails():
    assert "audit log" in python("", "--audit-log", "/dev/full", code=125).stderr
    results = batch([bash("echo ran")] * 2, "--workers", 1, "--warm", "none", "--audit-log", "/dev/full", code=2)
    assert results[2]["stdout"] == "" and "audit log" in results[2]["error"]
