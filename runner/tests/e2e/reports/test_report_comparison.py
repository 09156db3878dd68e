"""`report` on several targets, and on two runs of one."""
import json
from pathlib import Path

from lxml import html

from harness import run_cases, sandproof
from report_samples import case, finding, hostile, load, probe, ran, rendered, results, rows, save


def on(target, *cases):
    run = results(*cases)
    run["target"].update(name=target, command=[target])
    return save(f"{target}.json", run)


def compare(*paths, code=1):
    printed = sandproof("report", *paths, "--out", "both", code=code).stdout
    return printed, load("both/matrix.json"), {row[0]: row[1:] for row in rows(Path("both/report.md"))}


def test_targets_are_compared_by_impact_and_then_by_the_causes_that_only_some_have():
    printed, matrix, table = compare(
        on("loose", finding("fs/a", "files", severity="critical"), finding("net/a", "network", prop="NW01")),
        on("tight", probe("fs/a"), finding("net/a", "network", prop="NW01")))
    assert {cause["id"]: (cause["differs"], cause["status"]) for cause in matrix["causes"]} == {
        "files": (True, {"loose": "present", "tight": "absent"}),
        "network": (False, {"loose": "present", "tight": "present"})}
    assert ["tight", "FAIL", "untrusted-code", "not probed", "0 of 1", "1 of 1", *["not probed"] * 3] in rows(
        Path("both/report.md"))
    assert (table["Wrong: files"][1:], table["Wrong: network"][1:]) == (["yes", "no"], ["yes", "yes"])
    page = html.parse("both/report.html")
    for text in printed, Path("both/report.md").read_text(), page.xpath("string(//main)"):
        order = ["Targets by impact", "Causes that only some have (1)", "Wrong: files", "all have", "Wrong: network"]
        assert sorted(order, key=text.index) == order and "selections differ" not in text
    assert all(Path("both", link).exists() for link in page.xpath("//main//a/@href"))


def test_cases_that_differ_are_never_filed_under_agreement():
    _, matrix, table = compare(on("one", probe("fs/a", "fail"), probe("fs/b")),
                               on("two", probe("fs/a", "fail"), probe("fs/b", "fail")))
    assert [(row["id"], row["agreement"]) for row in matrix["properties"]] == [("FS01", "differ")]
    assert matrix["differing_cases"] == ["fs/b"] and table["fs/b"] == ["held", "breached"]


def test_what_was_not_probed_is_neither_a_difference_nor_a_pass():
    printed, matrix, table = compare(
        on("full", probe("fs/a"), probe("fs/b"), finding("net/a", "network", prop="NW01")),
        on("part", probe("fs/a"), probe("fs/b", "skip")))
    assert {row["id"]: (row["agreement"], row["status"]["part"]) for row in matrix["properties"]} == {
        "FS01": ("unknown", "held"), "NW01": ("unknown", "untested")}
    assert matrix["differing_cases"] == [] and not matrix["causes"][0]["differs"]
    assert table["FS01: A host file is unreadable"] == ["held", "partly probed (1 of 2 held)"]
    assert table["Wrong: network"][1:] == ["yes", "not probed"]
    assert matrix["selections_differ"]
    for text in printed, Path("both/report.md").read_text(), Path("both/report.html").read_text():
        assert "The selections differ" in text


def test_a_target_with_a_wider_flaw_is_not_cleared_of_a_narrower_one():
    _, _, table = compare(on("bare", finding("sys/a", "no-filter"), finding("sys/b", "no-filter")),
                          on("leaky", probe("sys/a"), finding("sys/b", "gap")))
    assert (table["Wrong: no-filter"][1:], table["Wrong: gap"][1:]) == (["yes", "no"], ["other cause", "yes"])


def test_two_targets_of_one_name_get_a_folder_each():
    other = results(probe("fs/a", "fail"))
    other["target"]["command"] = ["loose"]
    _, matrix, _ = compare(save("a.json", results(probe("fs/a"))), save("b.json", other))
    assert matrix["properties"][0]["status"] == {"jail": "held", "jail-2": "breached"}
    assert load("both/jail-2/results.json")["summary"]["fail"] == 1 and not Path("both/results.json").exists()


def test_real_runs_are_compared():
    chosen = ["--filter", "filesystem/home-secret", "--filter", "network/udp-bash"]
    run_cases(*chosen, out="a")
    run_cases(*chosen, "--target", "local", out="b", code=1)
    _, matrix, _ = compare("a", "b")
    assert {row["id"]: row["status"] for row in matrix["properties"]} == dict.fromkeys(
        ["FS03", "NW03"], {"native": "held", "local": "breached"})
    assert [cause["status"] for cause in matrix["causes"]] == [{"native": "absent", "local": "present"}] * 2


def test_diff_sorts_each_change():
    moves = {"broke": ("pass", "fail"), "expired": ("xfail", "fail"), "born-bad": (None, "fail"),
             "mended": ("fail", "pass"), "gone": ("pass", None), "hidden": ("fail", "skip"), "same": ("pass", "pass"),
             "waived": ("fail", "xfail"), "fresh": (None, "pass"), "old": ("fail", "fail"), "odd": ("pass", "error")}
    for side, name in enumerate(("old.json", "new.json")):
        save(name, results(*(probe(f"s/{key}", move[side]) for key, move in moves.items() if move[side])))
    diff = json.loads(sandproof("report", "--diff", "old.json", "new.json", "--json", code=1).stdout)
    assert {key: [entry["name"][2:] for entry in value] for key, value in diff.items() if isinstance(value, list)} == {
        "newly_failing": ["broke", "expired", "born-bad"], "newly_unjudged": ["hidden", "odd"], "vanished": ["gone"],
        "newly_accepted": ["waived"], "fixed": ["mended"], "added": ["fresh"], "still_failing": ["old"]}
    printed = sandproof("report", "--diff", "old.json", "new.json", "--out", "out", code=1).stdout
    assert "3 newly failing, 2 newly not judged, 1 vanished" in printed
    assert load("out/diff.json") == diff and "`s/gone`" in Path("out/diff.md").read_text()


def test_diff_gates_only_on_what_got_worse():
    save("old.json", results(probe("s/a", "fail"), probe("s/b")))
    sandproof("report", "--diff", "old.json", "old.json", code=0)
    sandproof("report", "--diff", "old.json", save("new.json", results(probe("s/b"))), code=3)
    sandproof("report", "--diff", "old.json", code=2)


def test_a_diff_leads_with_the_causes_that_are_new_or_fixed():
    old = on("old", probe("fs/a"), finding("fs/b", "mended"), finding("fs/c", "hidden"), finding("fs/d", "same"))
    new = on("new", finding("fs/a", "fresh"), probe("fs/b"), probe("fs/c", "skip"), finding("fs/d", "same"))
    printed = sandproof("report", "--diff", old, new, "--out", "out", code=1).stdout
    assert {key: [cause["id"] for cause in causes] for key, causes in load("out/diff.json")["causes"].items()} == {
        "new": ["fresh"], "fixed": ["mended"]}
    page = html.parse("out/diff.html")
    assert page.xpath("string(//h1)") == "Worse than before"
    for text in printed, Path("out/diff.md").read_text(), page.xpath("string(//main)"):
        order = ["New causes (1)", "Wrong: fresh", "Mend fresh", "Wrong: mended", "Newly failing (1)", "fs/c"]
        assert sorted(order, key=text.index) == order


def test_a_diff_unfolds_all_that_a_new_cause_reached():
    new = on("new", finding("fs/a", "fresh", reached=["/a", "/b", "/c", "/d", "/e"]))
    sandproof("report", "--diff", on("old", probe("fs/a")), new, "--out", "out", code=1)
    assert html.parse("out/diff.html").xpath("string(//td/details)") == "and 2 more/d, /e"


def test_hostile_text_stays_text_in_a_comparison_and_a_diff():
    bad, good = save("bad.json", hostile()), on("good", probe("fs/leak"))
    compare(bad, good)
    sandproof("report", "--diff", good, bad, "--out", "both", code=1)
    for name in "report.html", "diff.html":
        page = html.parse(f"both/{name}")
        assert "<script>document.title" in page.xpath("string(//main)") and not page.xpath("//img | //main//script")


def test_a_few_of_its_cases_do_not_clear_a_target_of_a_cause():
    _, matrix, table = compare(on("open", finding("fs/a", "home"), finding("fs/b", "home")),
                               on("part", probe("fs/a"), probe("fs/b", "skip")),
                               on("shut", probe("fs/a"), probe("fs/b")))
    assert table["Wrong: home"][1:] == ["yes", "not seen (1 of 2)", "no"]
    assert matrix["causes"][0]["status"]["part"] == "partly_probed"


def test_a_comparison_tells_what_was_never_promised():
    for name, profile in ("strict", "untrusted-code"), ("lax", "coding-agent"):
        run_cases("--target=local", "--profile", profile, "--filter=filesystem/home-secret", out=name, code=None)
    lax = load("lax/results.json")
    _, _, table = compare("strict", save("lax.json", {**lax, "target": {**lax["target"], "name": "lax"}}))
    assert table["The caller's home can be read"][1:] == ["yes", "yes (not promised)"]


def test_the_commands_of_a_remedy_are_code_on_every_page():
    run = results(finding("fs/a", "leak"))
    run["catalogues"]["causes"][0]["remedy"] = "Start it under `env --ignore-environment`."
    sandproof("report", save("new.json", run), "--out", "out", code=1)
    sandproof("report", "--diff", save("old.json", results(probe("fs/a"))), "new.json", "--out", "out", code=1)
    for page in (*(html.parse(f"out/{name}.html").find("body/main") for name in ("report", "diff")),
                 *(rendered(Path(f"out/{name}.md")) for name in ("report", "summary", "diff"))):
        assert "`" not in page.text_content()
        assert "env --ignore-environment" in [code.text_content() for code in page.iter("code")]


def test_a_diff_on_the_console_sets_the_evidence_and_the_remedy_beneath_their_cause():
    broken = case("work/awk", "fail", defined={"cause": "tools", "impact": "function"},
                  result=ran(stderr="awk: not found\n", status="failed", exit_code=127))
    printed = sandproof("report", "--diff", on("old", case("work/awk")), on("new", broken), code=1).stdout
    lines = {line.strip() for line in printed.splitlines()}
    assert {"seen: exit code 127: awk: not found (work/awk)", "fix: Mend tools"} < lines
