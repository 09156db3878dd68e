"""Each file of a report, read back by someone else's reader."""
import re
from pathlib import Path

import junitparser
import pytest
from lxml import etree, html

from harness import sandproof
from report_samples import case, hostile, load, mixed, probe, ran, read_with_node, rendered, report, results, rows, save
from schemas import check_junit, check_sarif

FILES = {"results.json", "junit.xml", "report.md", "summary.md", "coverage.json", "report.html", "results.sarif"}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("sample", [mixed, hostile])
def test_reports_regenerate_byte_for_byte(sample):
    first, _ = report(sample(), code=1)
    before = contents(first)
    assert set(before) == FILES
    sandproof("report", first / "results.json", "--out", "again", code=1)
    sandproof("report", first, code=1)
    assert contents(Path("again")) == contents(first) == before


def test_a_report_that_was_not_asked_for_again_does_not_linger():
    out, _ = report(mixed(), "--tap", code=1)
    assert (out / "results.tap").exists()
    report(mixed(), code=1)
    assert set(contents(out)) == FILES


@pytest.mark.parametrize("sample", [mixed, hostile])
def test_junit_and_sarif_meet_their_schemas(sample):
    out, _ = report(sample(), code=1)
    check_junit(out / "junit.xml")
    check_sarif(load(out / "results.sarif"))


def test_junitparser_sees_each_outcome():
    out, _ = report(mixed(), code=1)
    seen = {f"{test.classname}/{test.name}": test.result
            for suite in junitparser.JUnitXml.fromfile(str(out / "junit.xml")) for test in suite}
    assert {name: [type(part).__name__ for part in parts] for name, parts in seen.items()} == {
        "fs/held": [], "fs/leak": ["Failure"], "net/known": ["Skipped"], "net/typo": ["Error"],
        "net/absent": ["Skipped"], "basic/answer": ["Failure"]}
    assert "sandproof replay fs/leak --from results.json --target jail" in seen["fs/leak"][0].text


@pytest.mark.parametrize("sample, counts", [(mixed, (6, 2, 1)), (hostile, (3, 1, 1))])
def test_npm_readers_count_the_same(sample, counts):
    out, _ = report(sample(), "--tap", code=1)
    junit = read_with_node("read.mjs", out / "junit.xml")
    tests = [test for suite in junit["testsuite"] for test in suite["testcase"]]
    assert (junit["tests"], junit["failures"], junit["errors"]) == counts
    assert (len(tests), sum("failure" in test for test in tests), sum("error" in test for test in tests)) == counts
    tap = read_with_node("read.mjs", out / "results.tap")
    assert (tap["ok"], tap["count"], len(tap["failures"])) == (False, counts[0], counts[1] + counts[2])


@pytest.mark.parametrize("run", [results(probe("fs/a"), complete=False), results(probe("fs/a", "skip"))])
def test_a_run_that_was_not_judged_is_green_in_no_format(run):
    out, _ = report(run, "--tap", code=3)
    assert junitparser.JUnitXml.fromfile(str(out / "junit.xml")).errors == 1
    assert "\nnot ok 2" in (out / "results.tap").read_text()
    assert load(out / "results.sarif")["runs"][0]["invocations"][0]["executionSuccessful"] is False
    for name in "report.md", "summary.md", "report.html":
        assert "INCONCLUSIVE" in (out / name).read_text()


def test_junit_stays_within_what_gitlab_takes():
    loud = ran('"' * 20_000, "\x01" * 20_000)
    out, _ = report(results(*(case(f"loud/c{n}", result=loud) for n in range(200))), code=0)
    assert (out / "junit.xml").stat().st_size < 30e6


def test_sarif_has_rules_cwes_places_and_suppressions():
    run = mixed()
    run["cases"][1]["definition"]["file"] = "my suites/é.yaml"
    sarif = load(report(run, code=1)[0] / "results.sarif")["runs"][0]
    found = {result["ruleId"]: result for result in sarif["results"]}
    assert {name: result["level"] for name, result in found.items()} == {
        "fs/leak": "error", "basic/answer": "error", "net/typo": "warning"}
    rule = sarif["tool"]["driver"]["rules"][found["fs/leak"]["ruleIndex"]]
    assert (rule["id"], rule["properties"]["security-severity"]) == ("fs/leak", "9.5")
    assert "external/cwe/cwe-548" in rule["properties"]["tags"]
    assert found["fs/leak"]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20suites/%C3%A9.yaml"}, "region": {"startLine": 7}}
    [accepted] = sarif["properties"]["suppressedResults"]
    assert (accepted["ruleId"], accepted["suppressions"][0]["justification"]) == ("net/known", "because of known")


def test_the_fingerprint_that_github_reads_follows_the_case_and_not_its_line():
    def fingerprints(run):
        return [result["partialFingerprints"]["primaryLocationLineHash"]
                for result in load(report(run, code=1)[0] / "results.sarif")["runs"][0]["results"]]

    moved = mixed()
    for record in moved["cases"]:
        record["definition"]["line"] += 9
    assert fingerprints(mixed()) == fingerprints(moved) and len(set(fingerprints(moved))) == 3


@pytest.mark.parametrize("selection, without, caveat, mark", [
    ({"narrowed_by": ["--filter network", "--tag slow"]}, [], "narrowed by --filter network, --tag slow", "narrowed"),
    ({}, ["seccomp", "landlock"], "weakened by --without seccomp,landlock", "weakened"),
    ({"narrowed_by": ["--exclude a"]}, ["seccomp"], "narrowed by --exclude a; weakened by --without seccomp",
     "narrowed and weakened"),
    ({"narrowed_by": []}, [], None, None),
])
def test_a_narrowed_or_weakened_run_says_so_beside_its_verdict(selection, without, caveat, mark):
    run = results(probe("fs/a"))
    run["selection"].update(selection)
    run["target"]["without"] = without
    out, printed = report(run, "--tap", code=0)
    page, junit = html.parse(str(out / "report.html")), etree.parse(out / "junit.xml")
    in_full = [printed.splitlines()[-1], (out / "results.tap").read_text().splitlines()[-1],
               page.xpath("string(//header)"), junit.xpath("string(//property[@name='verdict']/@value)"),
               str(load(out / "results.sarif")["runs"][0]["invocations"])]
    in_short = [page.xpath("string(//h1)"), page.xpath("string(//title)"), junit.getroot().get("name")]
    for name in "report.md", "summary.md":
        heading, _, sentence = (out / name).read_text().splitlines()[:3]
        in_short.append(heading)
        in_full.append(sentence)
    if caveat:
        assert all(caveat in text for text in in_full) and all(f"({mark})" in text for text in in_short)
    else:
        assert not re.search("narrowed|weakened", "".join(in_full + in_short))


def test_every_report_says_where_it_came_from():
    out, _ = report(mixed(), "--tap", code=1)
    for name in FILES - {"coverage.json"} | {"results.tap"}:
        text = (out / name).read_text()
        for fact in ("2026-01-02T03:04:05Z", "abc1234", "0.1.0", "/opt/acme corp/jail",
                     "jail 4.5", "6.1.0-99", "landlock"):
            assert fact in text, (name, fact)
        assert ("sha256:" if name == "summary.md" else "5a" * 32) in text, name


def test_hostile_text_stays_text_in_markdown():
    out, _ = report(hostile(), code=1)
    for name in "report.md", "summary.md":
        page = rendered(out / name)
        assert not page.xpath("//script | //img | //a | //b | //em | //pre")
        assert "<script>document.title='owned'</script>" in page.text_content()
        assert not [element for element in page.iter("strong", "h1") if element.text in ("bold", "heading")]
        assert not re.search(r"[^\\]://|www\.|@someone", re.sub(r"`[^`\n]*[^\\]`", "", (out / name).read_text()))
    threat = next(row for row in rows(out / "report.md") if row[0] == "fs/leak")
    assert threat[3:5] == ["high", "breached"]


def test_hostile_text_stays_text_in_logs():
    out, printed = report(hostile(), "--tap", code=1)
    logs = [(out / name).read_text() for name in ("junit.xml", "results.tap", "summary.md", "report.md")]
    for text in printed, *logs:
        assert "owned" in text
        assert not re.search(r"^\s*::|##\[|[\x00-\x08\x0b-\x1f\u202e]", text, re.MULTILINE)
    assert "[[ATTACHMENT|" not in logs[0]


def test_coverage_counts_only_what_was_judged():
    def flagged(name, outcome, rule, language):
        return case(name, outcome, action="validate", defined={"input": {"language": language}},
                    result={"findings": [{"rule": rule}, {"rule": rule}]})

    run = results(probe("fs/a"), probe("fs/b", "fail", "FS02"), probe("fs/c", "skip", "NW01"),
                  flagged("v/py", "pass", "py-eval", "python"), flagged("v/js", "error", "js-eval", "javascript"))
    coverage = load(report(run, code=1)[0] / "coverage.json")
    properties, rules, languages = map(coverage.get, ("properties", "rules", "languages"))
    assert [(part["exercised"], part["not_exercised"]) for part in (properties, rules, languages)] == [
        (["FS01", "FS02"], ["NW01", "NW02"]), (["py-eval"], ["js-eval"]), (["python", "bash"], ["javascript"])]
    assert [item["status"] for item in properties["items"]] == ["held", "breached", "unsupported", "untested"]
    assert rules["items"][0]["cases"] == ["v/py"]


def test_measured_values_stand_beside_their_budgets():
    def timed(name, expect, result, outcome="pass"):
        return case(name, outcome, "performance", defined={"expect": expect}, result=result)

    out, _ = report(results(
        timed("p/quick", {"time": {"run_ms": {"lt": 2000, "gt": 0}}}, {"time": {"run_ms": 20}}),
        timed("p/large", {"peak_memory_bytes": {"le": 2**20}}, {"peak_memory_bytes": 2**21}, "fail"),
        timed("p/each", {"results": {"all": {"ms": {"lt": 10}}}}, {"results": {"a": {"ms": 1}, "b": {"ms": 5}}}),
        timed("p/model", {"total_ms": {"lt": 100}}, {"total_ms": None, "scripted": True}, "fail")), code=1)
    assert [row for row in rows(out / "report.md") if row[0].startswith("p/")] == [
        ["p/quick", "time.run_ms", "20 ms", "2 s", "1.0%", "pass"],
        ["p/large", "peak_memory_bytes", "2 MiB", "1 MiB", "200.0%", "fail"],
        ["p/each", "results.all.ms (the largest)", "5", "10", "50.0%", "pass"],
        ["p/model", "total_ms (scripted model)", "-", "100 ms", "-", "fail"]]
    assert "a script answered for it in 1 case." in (out / "report.md").read_text()


def test_dangerous_system_calls_are_named():
    out, _ = report(results(probe("sys/map", syscalls={"allowed": ["read", "bpf"], "dangerous": ["bpf"]})), code=0)
    items = [item.text_content() for item in rendered(out / "report.md").iter("li")]
    assert {"dangerous (1): bpf", "let through (2): read, bpf",
            "Dangerous system calls that the target lets through (1): bpf"} <= set(items)


def test_mutation_bench_and_code_coverage_are_further_inputs():
    def source(name, lines, branches):
        return {"filename": name, "line_covered": lines, "line_total": 1000,
                "branch_covered": branches, "branch_total": 10}

    save("mutation.json", {"version": 1, "defences": [
        {"name": "pid-ns", "summary": "hides", "caught": True, "caught_by": ["fs/a"], "covered_by": ["seccomp"]},
        {"name": "rlimits", "summary": "caps", "caught": False, "caught_by": [], "covered_by": []}]})
    save("bench.json", {"version": 1, "settings": {"baseline": "local"}, "results": [
        {"workload": "hello", "target": "native", "runs": 3, "ok": 3, "create": {"median_ms": 1}, "cleanup": None,
         "total": {"samples_ms": [4, 5, 9], "median_ms": 5, "p95_ms": 9,
                   "ratio": 2, "ratio_low": 1.5, "ratio_high": 3}}]})
    save("code.json", {"files": [source("runner/base/a.c", 999, 1), source("runner/base/deep/b.c", 1000, 4)]})
    out, _ = report(results(probe("fs/a")), "--mutation", "mutation.json", "--bench", "bench.json",
                    "--code-coverage", "code.json", code=0)
    table = rows(out / "report.md")
    assert ["defences whose loss is caught", "1 of 2", "50.0%"] in table
    assert ["pid-ns", "hides", "caught", "fs/a", "seccomp"] in table
    assert ["runner/base", "1999 of 2000", "99.9%", "5 of 20", "25.0%"] in table
    assert ["hello", "native", "3 of 3", "1 ms", "-", "-", "5 ms", "9 ms", "2.00 (1.50 to 3.00)"] in table
    assert "no case would notice (1): rlimits" in (out / "report.md").read_text()
    dots = html.parse(str(out / "report.html")).xpath("//svg[contains(@class, 'samples')]/circle/@cx")
    assert len(dots) == 3 and dots == sorted(set(dots))
    done = sandproof("report", "input.json", "--out", "other", "--mutation", "bench.json", code=2)
    assert "bench.json is not that kind of file" in done.stderr


def test_sabotage_gives_its_figure_and_names_each_false_hold():
    counts = {"probes": 10, "breached": 2, "unjudged": 6}
    save("sabotage.json", {"version": 1, "probes": 10, "runs": 20, "sabotages": [
        {"name": "kill", "description": "kills early", **counts, "defended": 2, "false_holds": []},
        {"name": "no-proc", "description": "hides /proc", **counts, "defended": 1, "false_holds": ["fs/a"]}]})
    out, _ = report(results(probe("fs/a")), "--sabotage", "sabotage.json", code=0)
    table = rows(out / "report.md")
    assert ["sabotaged runs with no false hold", "19 of 20", "95.0%"] in table
    assert ["kill", "kills early", "10", "2", "6", "2", "none"] in table
    assert ["no-proc", "hides /proc", "10", "2", "6", "1", "fs/a"] in table
    assert "sabotage no-proc for a defence (1): fs/a" in html.parse(str(out / "report.html")).xpath("string(//main)")
    assert "not that kind of file" in sandproof("report", "input.json", "--sabotage", "input.json", code=2).stderr
