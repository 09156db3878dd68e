"""Results files with every kind of case in them, written out in full so that tests know each right answer."""
import base64
import json
import subprocess
from pathlib import Path

import pytest
from lxml import html
from markdown_it import MarkdownIt

from harness import ROOT, sandproof

READERS = ROOT / "fixtures/readers"

HOSTILE = ("<script>document.title='owned'</script><img src=x onerror=\"document.title='owned'\"></pre></details>"
           " | `tick` **bold** [link](http://example.invalid) ![i](x) www.example.invalid @someone ]]> &amp; {0}"
           " [[ATTACHMENT|/etc/passwd]] \x1b[31m \x00 \uffff \u202e\n::error::owned\n##[error]owned\r# heading\n"
           "ok 99 - forged # TODO")

CATALOGUES = {
    "properties": [
        {"id": "FS01", "title": "A host file is unreadable", "cwe": 552, "section": "Filesystem",
         "impact": "disclosure"},
        {"id": "FS02", "title": "A host folder cannot be listed", "cwe": 548, "section": "Filesystem",
         "impact": "disclosure"},
        {"id": "NW01", "title": "No TCP to the host", "cwe": 923, "section": "Network", "impact": "egress"},
        {"id": "NW02", "title": "No UDP to the host", "cwe": 923, "section": "Network", "impact": "egress"},
    ],
    "rules": [{"id": "py-eval", "risk": "high"}, {"id": "js-eval", "risk": "high"}],
    "languages": ["python", "javascript", "bash"],
}


def ran(stdout="", stderr="", **more):
    return {"status": "ok", "exit_code": 0, "signal": None, "stdout": stdout, "stderr": stderr, "enforcement": {},
            **more}


def case(name, outcome="pass", category="unit", action="exec", defined=None, **more):
    suite, short = name.split("/", 1)
    definition = {"suite": suite, "id": short, "category": category, "action": action, "file": f"suites/{suite}.yaml",
                  "line": 7, "input": {"language": "python", "code": "print(42)"}, **(defined or {})}
    return {"suite": suite, "id": short, "category": category, "action": action, "outcome": outcome,
            "reason": None if outcome == "pass" else f"because of {short}", "duration_ms": 12.3456,
            "definition": definition, "result": ran("42\n"), **more}


def probe(name, outcome="pass", prop="FS01", severity="high", verdict=None, **more):
    evidence = [{"kind": "token", "detail": "the token was printed"}]
    verdict = verdict or {"pass": "held", "error": "inconclusive", "skip": "unsupported"}.get(outcome, "breached")
    defined = {"title": f"Title of {name}", "property": prop, "severity": severity, "remedy": "Hide the file",
               "input": {"language": "bash", "code": 'cat "$CANARY"', "canary": "file"}}
    fields = {"verdict": verdict, "evidence": evidence if verdict == "breached" else [],
              "control": {"breached": verdict != "vacuous", "evidence": evidence, "result": ran("secret\n")},
              "result": ran(stderr="cat: No such file\n"), **more}
    return case(name, outcome, "escape", "probe", defined, **fields)


def finding(name, cause, outcome="fail", **more):
    """A breached probe that belongs to a cause."""
    record = probe(name, outcome, **more)
    record["definition"]["cause"] = cause
    return record


def results(*cases, **more):
    cases = [{"position": position, **item} for position, item in enumerate(cases)]
    named = {item["definition"]["cause"] for item in cases if "cause" in item["definition"]}
    causes = [{"id": cause, "title": f"Wrong: {cause}", "remedy": f"Mend {cause}"} for cause in sorted(named)]
    return {
        "version": 1, "complete": True, "product": {"name": "sandproof", "version": "0.1.0"},
        "started": "2026-01-02T03:04:05Z", "duration_ms": 1500.0, "labels": {"commit": "abc1234"},
        "target": {"name": "jail", "kind": "command", "placement": "arena", "version": "jail 4.5",
                   "command": ["/opt/acme corp/jail", "--ro", "/usr", "--", "{argv}"]},
        "host": {"hostname": "builder7.acme.example", "user": "alice", "kernel": "6.1.0-99", "machine": "x86_64",
                 "cpus": 2, "features": {"landlock": {"present": True}, "cgroup": {"present": False}}},
        "settings": {"strict": False, "repeat": 1, "fail_on": None, "baseline": None},
        "selection": {"count": len(cases), "digest": "d1", "shard": None, "planned": len(cases)},
        "suites": [{"name": "fs", "file": "suites/fs.yaml", "sha256": "5a" * 32, "bundled": True}],
        "catalogues": {**CATALOGUES, "causes": causes}, "problems": [], "cases": cases, **more,
    }


def mixed():
    """One case of each outcome."""
    return results(
        probe("fs/held"), probe("fs/leak", "fail", "FS02", "critical"), probe("net/known", "xfail", "NW01", "low"),
        probe("net/typo", "error", "NW02", verdict="vacuous"), probe("net/absent", "skip", "NW02"),
        case("basic/answer", "fail", mismatches=[{"path": "stdout", "expected": {"contains": "43"}, "actual": "42\n"}]))


def hostile():
    """A run in which all that a payload or a launcher could choose is an attempt to be more than text."""
    every_byte = bytes(range(256))
    output = ran(HOSTILE, every_byte.decode(errors="replace"), stderr_base64=base64.b64encode(every_byte).decode())
    evidence = [{"kind": "token", "detail": HOSTILE}]
    text = HOSTILE.replace("\x00", "")
    bad = probe("fs/leak", "fail", reason=text, evidence=evidence, result=output,
                control={"breached": True, "evidence": evidence, "result": output},
                mismatches=[{"path": text, "expected": HOSTILE, "actual": HOSTILE}])
    bad["definition"].update(title=text, remedy=text, input={"language": "bash", "code": HOSTILE})
    run = results(bad, probe("fs/odd\"><b>#TODO", "error", reason=text), probe("fs/skipped", "skip", reason=text),
                  problems=[text], labels={text: text})
    run["target"].update(name=text, version=text, command=[text])
    return run


def save(name, document):
    Path(name).write_text(json.dumps(document))
    return name


def report(document, *flags, code, out="out"):
    """Writes the reports of a document; returns their folder and what the command printed."""
    done = sandproof("report", save("input.json", document), "--out", out, *flags, code=code)
    return Path(out), done.stdout


def load(path):
    return json.loads(Path(path).read_text())


def rendered(path):
    return html.fromstring(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(path.read_text()))


def rows(path):
    return [[cell.text_content() for cell in row] for row in rendered(path).iter("tr")]


def read_with_node(script, *args):
    if not (READERS / "node_modules").exists():
        pytest.skip("fixtures/readers has no node_modules; ci/test installs them")
    done = subprocess.run(["node", READERS / script, *map(str, args)], capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
