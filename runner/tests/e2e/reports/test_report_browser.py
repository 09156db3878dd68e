"""The HTML pages in Chromium. fixtures/readers/browse.mjs makes the visits, and these tests judge what it saw."""
import re
import shlex
import shutil

import pytest

from harness import sandproof
from report_samples import case, finding, hostile, probe, ran, read_with_node, results, save

CAUSES = [("critical", 9), ("high", 29), *[("medium", 5)] * 10, ("low", 5)]
PROPERTIES = [{"id": f"P{n:03}", "title": f"Promise {n}", "section": f"Section {n // 12}", "impact": "escape"}
              for n in range(168)]
CRITICAL = [f"leak0/case{n}" for n in range(9)]


def audit(name, causes):
    """As large as an audit of bubblewrap: 280 cases, of which 93 are breached, over 168 properties."""
    breached = [finding(f"leak{cause}/case{n}", f"cause-{cause}", prop="P000", severity=severity)
                for cause, (severity, count) in enumerate(causes) for n in range(count)]
    held = [probe(f"held/case{n}", prop=f"P{n % 150:03}") for n in range(184)]
    timed = case("speed/start", category="performance", defined={"expect": {"time": {"run_ms": {"lt": 2000}}}},
                 result={"time": {"run_ms": 20}})
    run = results(*held, *breached, timed, probe("deep/one", prop="P001", result=ran("a needle in the output")),
                  probe("net/absent", "skip", "P002", reason="this host has no IPv6"))
    run["catalogues"] = {**run["catalogues"], "properties": PROPERTIES}
    run["target"]["name"] = name
    return run


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    browser = shutil.which("chromium") or pytest.skip("chromium is not installed")
    folder = tmp_path_factory.mktemp("Zo\u00eb") / "Zo\u00eb's $& audit"
    folder.mkdir()
    loose, tight, bad = (save(folder / f"{n}.json", run)
                         for n, run in enumerate([audit("loose", CAUSES), audit("tight", CAUSES[2:]), hostile()]))
    sandproof("report", loose, tight, "--out", folder, code=1)
    sandproof("report", "--diff", tight, loose, "--out", folder, code=1)
    sandproof("report", bad, "--out", folder / "bad", code=1)
    pages = "loose/report.html", "bad/report.html", "report.html", "diff.html"
    visits = read_with_node("browse.mjs", browser, *(folder / page for page in pages))
    assert visits["complaints"] == []
    return {**visits, "folder": folder}


def test_back_returns_from_a_finding_to_the_list_where_it_was(seen):
    before, followed, after = map(seen["back"].get, ("before", "followed", "after"))
    assert followed["opened"] == followed["inSight"] == ["leak12/case0"] and followed["top"] > before["top"] > 0
    assert after == before


def test_the_address_holds_the_filters_and_the_open_case(seen):
    view = {"controls": ["leak", "breached", "critical"], "listed": CRITICAL, "opened": ["leak0/case2"]}
    assert seen["reload"]["before"] == seen["reload"]["reloaded"] == view
    assert seen["reload"]["copied"] == {**view, "inSight": ["leak0/case2"]}
    assert seen["reload"]["linked"]["inSight"] == ["leak0/case2"]


def test_filters_still_apply_after_leaving_and_coming_back(seen):
    assert seen["comeBack"]["after"] == seen["comeBack"]["before"] and seen["comeBack"]["after"]["listed"] == CRITICAL


def test_searching_for_a_verdict_finds_the_cases_with_that_badge(seen):
    assert seen["search"]["first"][:9] == CRITICAL and len(seen["search"]["first"]) == 25
    assert (seen["search"]["tally"], seen["search"]["badges"]) == ("93 of 280 cases match.", ["breached"] * 93)
    assert seen["search"]["choices"] == ["any verdict", "breached (93)", "unsupported (1)", "held (185)", "pass (1)"]


def test_a_case_is_found_by_its_output_and_tells_how_to_replay_it(seen):
    text = seen["search"]["text"]
    assert seen["search"]["found"] == ["deep/one"]
    for part in 'cat "$CANARY"', "Control: no sandbox", "the token was printed", "Hide the file":
        assert part in text
    assert shlex.split(re.search("sandproof replay .*", text)[0])[2:5] == [
        "deep/one", "--from", f"{seen['folder']}/loose/results.json"]


def test_a_cut_list_opens_and_a_property_gives_its_title(seen):
    assert seen["more"] == {"before": 2, "after": 29, "named": ["P150: Promise 150"], "tile": ["P000: Promise 0"]}


def test_a_skipped_case_shows_its_reason_beneath_the_causes(seen):
    assert [row.split("\t") for row in seen["skipped"]] == [["unsupported", "net/absent", "this host has no IPv6"]]


def test_a_phone_shows_severities_and_figures(seen):
    assert seen["phone"]["causes"] == [severity for severity, _ in CAUSES]
    assert seen["phone"]["cases"] == ["critical"] * 9 + ["high"] * 16
    assert (seen["phone"]["figures"], seen["phone"]["overflowing"]) == (["20 ms", "2 s"], [False] * 3)


def test_a_printed_report_is_its_causes_in_a_few_pages(seen):
    assert seen["print"]["pages"] <= 4 and seen["print"]["comparison"] == 1
    assert all(f"Wrong: cause-{n}" in seen["print"]["text"] for n in range(len(CAUSES)))


def test_the_properties_are_one_stop_of_tab(seen):
    assert seen["tab"] == {"stops": ["P000", None], "arrows": ["P000", "P001", "P012", "P167"],
                           "chosen": ["P167: Promise 167"]}


def test_the_page_follows_a_dark_theme(seen):
    assert len(set(seen["dark"])) == 2


def test_hostile_text_stays_text(seen):
    assert seen["hostile"]["title"].startswith("FAIL: sandproof on <script>")
    assert seen["hostile"]["payload"].startswith("<script>document.title='owned'</script><img")
    assert (seen["hostile"]["opened"], seen["hostile"]["injected"]) == (['fs/odd"><b>#TODO'], 0)
