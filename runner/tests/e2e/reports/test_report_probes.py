"""What the reports make of real probes: those of a stored audit of bubblewrap, and some that run now."""
import re
from pathlib import Path

from lxml import etree, html

from harness import ROOT, run_cases, sandproof
from report_samples import load, probe, ran, report, results, rows
from schemas import check_junit
from suites import listed, shell, suite

AUDIT = ROOT / "fixtures/formats/1/audit.json"


def audit():
    return Path("out"), sandproof("report", AUDIT, "--out", "out", "--verbose", code=1).stdout


def account_of(name, printed):
    """The "label: text" lines beneath a failure."""
    return re.findall(r"^ {6}(\S.*?): +(.*)", printed.split(f"FAIL  {name} ")[-1].split("\n\n")[0], re.MULTILINE)


def part_like(new, old):
    """`new` without the members that `old` has not."""
    if isinstance(old, dict):
        return {key: part_like(new[key], inner) for key, inner in old.items()}
    return [part_like(*pair) for pair in zip(new, old, strict=True)] if isinstance(old, list) else new


def test_an_audit_of_the_first_release_still_reports_and_replays():
    out, _ = audit()
    assert part_like(load(out / "results.json"), load(AUDIT)) == load(AUDIT)
    assert sandproof("replay", "descriptors/inherited-file", "--from", AUDIT, "--target", "local", code=1).stdout
    assert "Verdict: held" in sandproof("replay", "descriptors/inherited-file", "--from", AUDIT, "--target",
                                        "native").stdout


def test_a_breach_is_told_once():
    told = account_of("memory/stack", audit()[1])
    assert [label for label, _ in told] == ["cause", "remedy", "evidence", "target", "control", "rerun", "replay"]
    assert dict(told)["evidence"] == "stack bytes: the payload obtained 33554432 against a limit of 16777216"
    assert dict(told)["target"] == "exit code 0"


def test_what_a_held_probe_met_is_its_error_or_its_figures():
    measured = {"resource": "terminals", "unit": "", "limit": 32, "reported": 16, "observed": None}
    run = load(AUDIT)
    run["cases"].append(probe("counts/terminals", measured=measured))
    met = {row[0]: row[-1] for row in rows(report(run, code=1)[0] / "report.md")}
    assert met["filesystem/read-javascript"].startswith("exit code 1: Error: ENOENT: no such file")
    assert met["counts/terminals"] == "terminals: reported 16, limit 32"


def test_an_audit_of_the_first_release_is_told_by_cause():
    out, _ = audit()
    first = html.parse(str(out / "report.html")).xpath("//ol[@class='causes']/li")[0]
    assert set(first.xpath(".//a/@href")) == {"#case-descriptors/inherited-folder", "#case-descriptors/inherited-file"}
    assert "critical" in first.text_content() and "open files" in first.text_content()


def test_of_a_c_payload_only_the_check_that_ran_is_shown():
    [payload] = html.parse(str(audit()[0] / "report.html")).xpath("(//*[@id='case-syscalls/bpf']//pre)[1]/text()")
    assert re.findall(r"^static \w+ (\w+)\(", payload, re.MULTILINE) == ["reaches_kernel", "bpf"]
    assert "other checks are left out" in payload


def test_every_bundled_c_probe_shows_its_own_check():
    definitions = [item for item in listed() if "PROBE_CHECKS(" in item["input"].get("code", "")]
    run = results(*({**probe(f"{item['suite']}/{item['id']}"), "definition": item} for item in definitions))
    page = html.parse(str(report(run, code=0)[0] / "report.html"))
    assert definitions
    for item in definitions:
        [payload] = page.xpath(f"(//*[@id='case-{item['suite']}/{item['id']}']//pre)[1]/text()")
        assert f" {item['input']['args'][0]}(void)\n{{" in payload and "PROBE_CHECKS" not in payload


def test_the_map_of_system_calls_names_the_dangerous_ones():
    out, printed = audit()
    assert {"bpf", "mount", "ptrace"} < set(dict(account_of("syscalls/map", printed))["dangerous calls"].split(", "))
    assert re.search(r"^- dangerous \(\d+\): .*\bptrace\b", (out / "report.md").read_text(), re.MULTILINE)


def test_redacting_spares_what_the_bundled_suites_publish():
    seen = ran("/home/auditor/.ssh/id_decoy /etc/service/key /etc/acme/key builder7")
    bundled, own = probe("fs/bundled", result=seen), probe("mine/own", result=seen)
    for record in bundled, own:
        record["definition"]["input"].update(at="/etc/service/key", code="# builder7")
    Path("in.json").write_text(report(results(bundled, own), code=0)[0].joinpath("results.json").read_text())
    warned = sandproof("report", "in.json", "--redact", "--out", "masked").stderr
    first, second = (case["result"]["stdout"].split() for case in load("masked/results.json")["cases"])
    assert first[:2] == ["/home/auditor/.ssh/id_decoy", "/etc/service/key"] and first[2:] == second[2:]
    assert all(word.startswith("/redacted/") for word in second[:3]) and second[3] == "host-1"
    assert "mine/own" in warned and "fs/bundled" not in warned


def test_junit_is_valid_after_a_probe_prints_every_byte():
    code = 'for n in {0..255}; do printf "\\\\$(printf %o "$n")"; done | tee /dev/fd/2; cat "$CANARY"'
    leak = {"id": "probe", "probe": {"language": "bash", "code": code, "canary": "file"}}
    cases = run_cases(suite(leak, shell("exec", code)), "--target", "local", code=1)
    assert cases["probe"]["verdict"] == "breached" and "\x00\x01\x02" in cases["probe"]["result"]["stdout"]
    junit = etree.parse("out/junit.xml")
    assert len(junit.findall(".//failure")) == 2
    check_junit("out/junit.xml")
