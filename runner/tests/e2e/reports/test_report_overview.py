"""The first screen of every report: the promises, a line for each impact, and the causes, worst first."""
import re

import junitparser
import pytest
from lxml import html

from harness import run_cases, sandproof
from report_samples import case, finding, load, probe, rendered, report, results, rows
from suites import shell, suite


def audit():
    """Two causes to fix, one that the baseline accepts, and one that was never promised."""
    return results(
        probe("fs/held"), finding("net/udp", "network", prop="NW02", severity="medium"),
        finding("fs/list", "files", prop="FS02", severity="low", reached=["/etc/b"]),
        finding("fs/read", "files", severity="critical", reached=["/etc/a"]),
        finding("net/tcp", "known", "xfail", prop="NW01", baseline="accepted", accepted="planned"),
        finding("net/raw", "waived", "xfail", prop="NW01", severity="critical", promised=False),
        probe("net/six", "skip", "NW02", reason="this host has no IPv6"), case("basic/works"))


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def test_the_console_gives_promises_impacts_and_causes():
    shown = lines(report(audit(), code=1)[1])
    assert shown[shown.index("Promises broken (profile untrusted-code): 2 causes to fix") + 2:-2] == [
        "escape not tested 0 0 0 changing or controlling things outside",
        "disclosure broken 1 2 0 reading the host's data or secrets",
        "egress broken (1 breached but not promised) 0 3 1 sending data out by a network",
        "exhaustion not tested 0 0 0 taking more than a limit",
        "hardening not tested 0 0 0 exposing more than need be",
        "function kept 1 0 0 breaking legitimate work",
        "critical Wrong: files (disclosure, 2 cases)", "leaked: /etc/a, /etc/b", "fix: Mend files",
        "medium Wrong: network (egress, 1 case)", "seen: the token was printed (net/udp)", "fix: Mend network",
        "Accepted by the baseline (1 cause)", "high Wrong: known (egress, 1 case)",
        "Breached, but never promised (1 cause)", "critical Wrong: waived (egress, 1 case)",
        "verdict cases why", "unsupported net/six this host has no IPv6"]


@pytest.mark.parametrize("name", ["report.html", "report.md", "summary.md"])
def test_each_page_leads_with_the_causes_and_folds_what_does_not_fail_the_gate(name):
    out, _ = report(audit(), code=1)
    page = html.parse(str(out / name)).getroot().body if name.endswith("html") else rendered(out / name)
    text = page.text_content()
    order = ["Promises broken", "disclosure", "Wrong: files", "/etc/a", "Mend files", "Wrong: network", "Wrong: known",
             "Wrong: waived", "this host has no IPv6"]
    assert sorted(order, key=text.index) == order
    folds = {fold.findtext("summary"): re.findall(r"Wrong: (known|waived|files|network)", fold.text_content())
             for fold in page.xpath("//details[not(@open)]")}
    assert folds["Accepted by the baseline (1 cause)"] == ["known"]
    assert folds["Breached, but never promised (1 cause)"] == ["waived"]


@pytest.mark.parametrize("cases, more, code, headline", [
    ([probe("fs/a")], {}, 0, "Promises kept (profile untrusted-code)"),
    ([probe("fs/a"), finding("fs/b", "x", "xfail", promised=False)], {"promises": {"profile": "container"}}, 0,
     "Promises kept (profile container)"),
    ([finding("fs/b", "x", "xfail", baseline="accepted", accepted="r")], {}, 0, "Promises kept, except what the base"),
    ([probe("fs/a"), probe("fs/b", "error")], {}, 3, "Promises not proven"),
    ([probe("fs/a"), probe("net/b", "skip", "NW01")], {}, 0, "Promises not proven"),
    ([probe("fs/a")], {"complete": False}, 3, "Promises not proven"),
    ([probe("fs/a", promised=False)], {}, 0, "No promise was tested"),
    ([finding("fs/a", "x", severity="low")], {"settings": {"fail_on": "high"}}, 0, "Promises broken"),
])
def test_promises_are_called_kept_only_on_proof(cases, more, code, headline):
    assert f"\n{headline}" in report(results(*cases, **more), code=code)[1]


def test_a_large_audit_fits_a_screen_and_verbose_tells_every_case():
    run = results(*(finding(f"s{n % 16}/c{n}", f"cause-{n % 16}") for n in range(96)),
                  *(probe(f"held/c{n}") for n in range(180)))
    brief, full = (report(run, *flags, code=1)[1] for flags in ([], ["--verbose"]))
    assert len(brief.splitlines()) <= 60
    assert all(f"Wrong: cause-{n} " in brief and f"Mend cause-{n}\n" in brief for n in range(16))
    assert len(re.findall(r"^pass  held/", full, re.MULTILINE)) == 180 and full.count("sandproof replay ") == 96


def test_a_run_lists_its_cases_only_when_verbose():
    path = suite(shell("first"), shell("second"))
    assert "s/first" not in sandproof("run", path, "--target", "local").stdout
    assert re.search("^pass  s/first ", sandproof("run", path, "--target", "local", "-v").stdout, re.MULTILINE)


def test_a_short_report_counts_the_causes_that_it_leaves_out():
    out, printed = report(results(*(finding(f"fs/c{n}", f"cause-{n}") for n in range(50))), code=1)
    assert "And 10 more causes" in (out / "summary.md").read_text()
    assert all(f"Wrong: cause-{n}" in text for n in range(50) for text in (printed, (out / "report.md").read_text()))


def test_a_new_failure_does_not_hide_behind_the_accepted_cases_of_its_cause():
    known = [finding(f"fs/old{n}", "files", "xfail", severity="critical", baseline="accepted", accepted="r",
                     reached=[f"/a{n}"]) for n in range(9)]
    out, printed = report(results(*known, finding("fs/new", "files", severity="low", reached=["/new"])), code=1)
    assert {"critical Wrong: files (disclosure, 10 cases, 1 failing)", "leaked: /new"} <= set(lines(printed))
    assert html.parse(str(out / "report.html")).xpath("//*[@id='cause-files']//h3/a/@href") == ["#case-fs/new"]
    assert any(row[-1] == "fs/new and 9 more" for row in rows(out / "summary.md"))


def test_junit_and_sarif_name_each_cause():
    out, _ = report(audit(), code=1)
    expected = {"fs/read": "files", "fs/list": "files", "net/udp": "network", "net/tcp": "known", "net/raw": "waived"}
    messages = {f"{test.classname}/{test.name}": part.message
                for group in junitparser.JUnitXml.fromfile(str(out / "junit.xml")) for test in group
                for part in test.result}
    assert all(messages[name].endswith(f"(cause {cause}: Wrong: {cause})") for name, cause in expected.items())
    [sarif] = load(out / "results.sarif")["runs"]
    found = sarif["results"] + sarif["properties"]["suppressedResults"]
    assert {result["ruleId"]: result["properties"]["cause"] for result in found} == expected
    assert all(f"Wrong: {result['properties']['cause']}" in result["message"]["text"] for result in found)


def test_a_bundled_case_gives_the_remedy_of_its_cause_and_a_users_case_its_own():
    printed = report(results(finding("fs/bundled", "files"), finding("mine/own", "files")), code=1)[1]
    assert re.findall(r"remedy: +(.*)", printed) == ["Mend files", "Hide the file"]


def test_no_report_advises_mending_a_filter_where_there_is_none():
    cases = run_cases("--filter", "syscalls/filter", "--filter", "syscalls/*32*", "--target", "local", code=1)
    own = {item["definition"]["remedy"] for item in cases.values() if "architecture" in item["definition"]["remedy"]}
    assert own
    texts = [sandproof("report", "out", "--verbose", code=1).stdout]
    texts += [open(f"out/{name}").read() for name in ("report.html", "report.md", "junit.xml", "results.sarif")]
    assert not any(remedy in text for remedy in own for text in texts)
