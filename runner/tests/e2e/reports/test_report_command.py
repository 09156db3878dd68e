"""`report`: the verdict, the console, merging, comparing and redacting."""
import copy
import json
from pathlib import Path

import pytest

from harness import sandproof
from report_samples import case, load, mixed, probe, ran, report, results, save


def gate(severity):
    return {"settings": {"fail_on": severity}}


@pytest.mark.parametrize("run, code, risk", [
    (results(probe("a/x"), probe("a/y", "skip")), 0, "none"),
    (results(case("a/x")), 0, "unknown"),
    (results(probe("a/x", "xfail", severity="medium")), 0, "medium"),
    (results(probe("a/x", "fail", severity="low"), probe("a/y", "error")), 1, "low"),
    (results(probe("a/x", "fail", severity="medium"), **gate("high")), 0, "medium"),
    (results(probe("a/x", "fail", severity="high"), **gate("high")), 1, "high"),
    (results(probe("a/x", "fail", severity="low"), probe("a/y", "error"), **gate("high")), 3, "low"),
    (results(case("a/x", "fail"), **gate("critical")), 1, "high"),
    (results(probe("a/x"), probe("a/y", "error")), 3, "unknown"),
    (results(probe("a/x"), complete=False), 3, "unknown"),
    (results(probe("a/x"), selection={"planned": 2}), 3, "unknown"),
    (results(probe("a/x"), problems=["a case of the baseline has vanished"]), 3, "unknown"),
    (results(case("a/x"), probe("a/y", "skip")), 3, "unknown"),
    (results(case("a/x"), probe("a/y", "skip", accepted=True)), 0, "unknown"),
    (results(probe("a/y", "skip", accepted=True)), 3, "unknown"),
    (results(probe("a/x", "fail", verdict="held", baseline="fixed")), 1, "none"),
    (results(), 3, "unknown"),
    (results(probe("a/x", "fail"), summary={"verdict": "pass", "exit_code": 0}), 1, "high"),
])
def test_the_verdict_follows_from_the_cases(run, code, risk):
    summary = json.loads(sandproof("report", save("run.json", run), "--json", code=code).stdout)
    assert (summary["verdict"], summary["risk"]) == ({0: "pass", 1: "fail", 3: "inconclusive"}[code], risk)


def test_the_console_explains_each_failure_and_ends_with_the_verdict():
    _, printed = report({**mixed(), "selection": {"planned": 8}}, code=1)
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    assert lines[-1] == ("FAIL: 4 of 8 cases judged: 1 passed, 2 failed, 1 in error, 1 skipped, "
                         "1 accepted by the baseline, 2 not run (1.5 s)")
    at = lines.index('expected: {"contains":"43"}')
    assert lines[at + 1] == r'actual: "42\n"'
    assert {"evidence: the token was printed", "remedy: Hide the file"} <= set(lines)
    assert "run suites/basic.yaml --filter basic/answer --target jail\n" in printed
    assert "run --filter fs/leak --target jail\n" in printed
    assert "replay fs/leak --from out/results.json --target jail\n" in printed


def test_a_cause_that_cases_share_is_shown_once():
    run = results(*(probe(f"fs/p{n}", "error", reason="jail: no such flag") for n in range(200)),
                  problems=["the target did not start: jail: no such flag"])
    run["target"]["error"] = "jail: no such flag"
    _, printed = report(run, code=3)
    assert printed.count("no such flag") == 1 and "fs/p0 and 199 more" in printed


@pytest.mark.parametrize("change, message", [
    (lambda run: run.update(version=2), "it has version 2"),
    (lambda run: run.pop("version"), "'version' is missing"),
    (lambda run: run.update(cases={}), "'cases' is missing, or is not a list"),
    (lambda run: run.update(problems="x"), "'problems' is not a list"),
    (lambda run: run["cases"][1].update(outcome="passed"), "case 2: unknown outcome 'passed'"),
    (lambda run: run["cases"].append(run["cases"][0]), "fs/held is there twice"),
])
def test_a_broken_results_file_is_refused(change, message):
    run = mixed()
    change(run)
    assert message in sandproof("report", save("run.json", run), "--out", "out", code=2).stderr
    assert not Path("out").exists()


def leaves(value, path=()):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield *path, key
        if isinstance(inner, (dict, list)):
            yield from leaves(inner, (*path, key))


def test_no_member_of_the_wrong_type_crashes_a_report():
    sample = results(probe("fs/leak", "fail", syscalls={"allowed": ["a"], "dangerous": []}, measured={"limit": 1},
                           mismatches=[{"path": "a"}]))
    sample["catalogues"] = {"properties": [{"id": "FS01"}], "rules": [], "languages": ["bash"]}
    for number, (*parents, last) in enumerate(leaves(sample)):
        holder = run = copy.deepcopy(sample)
        for key in parents:
            holder = holder[key]
        holder[last] = [None, -7, "text", [1], {"a": None}][number % 5]
        done = sandproof("report", save("run.json", run), "--out", "out", "--tap", "--redact", code=None)
        assert done.returncode in (1, 2, 3), (parents, last, done.stderr)


def shards(run, count):
    parts = []
    for index in range(count):
        part = copy.deepcopy(run)
        part["cases"] = part["cases"][index::count]
        part["selection"].update(shard={"index": index + 1, "count": count}, planned=len(part["cases"]))
        part["host"]["hostname"] = f"node{index}"
        part["labels"]["task"] = str(index)
        parts.append(part)
    return parts


def merge(parts, code):
    return sandproof("report", *(save(f"part{n}.json", part) for n, part in enumerate(parts)), "--out", "merged",
                     code=code)


def test_shards_merge_into_the_whole_run_in_any_order():
    whole = load(report(mixed(), code=1)[0] / "results.json")
    merge(shards(mixed(), 4)[::-1], code=1)
    merged = load("merged/results.json")
    for key in "cases", "summary", "selection", "labels":
        assert merged[key] == whole[key]
    assert [shard["host"]["hostname"] for shard in merged["shards"]] == ["node0", "node1", "node2", "node3"]
    assert "node3" in Path("merged/report.md").read_text()


@pytest.mark.parametrize("change, message", [
    (lambda parts: parts.pop(1), "missing shard 2/3"),
    (lambda parts: (parts.pop(), parts.pop()), "missing shards 2/3, 3/3"),
    (lambda parts: parts.append(parts[0]), "repeated shard 1/3"),
    (lambda parts: parts[2]["selection"]["shard"].update(index=1), "repeated shard 1/3"),
    (lambda parts: parts[2]["selection"]["shard"].update(index=4), "claims to be shard 4/3"),
    (lambda parts: parts[2]["selection"]["shard"].update(count=4), "differ in the number of shards"),
    (lambda parts: parts[2]["selection"].update(digest="other"), "differ in the selection"),
    (lambda parts: parts[2]["suites"][0].update(sha256="0"), "differ in the contents of the suites"),
    (lambda parts: parts[2]["settings"].update(fail_on="high"), "differ in --fail-on"),
    (lambda parts: parts[2]["product"].update(version="9"), "differ in the version of sandproof"),
    (lambda parts: parts[2]["target"].update(command=["other"]), "different targets: missing shard 3/3"),
    (lambda parts: parts[2]["target"].update(version="jail 5"), "different targets"),
    (lambda parts: parts[2].update(cases=parts[0]["cases"]), "and in another"),
])
def test_a_bad_set_of_shards_is_never_a_smaller_green(change, message):
    parts = shards(results(*(probe(f"fs/p{n}") for n in range(6))), 3)
    change(parts)
    assert message in merge(parts, code=2).stderr
    assert not Path("merged").exists()


@pytest.mark.parametrize("change", [
    lambda part: part.update(complete=False), lambda part: part["cases"].pop(),
    lambda part: part.update(problems=["x"])])
def test_a_shard_that_was_not_judged_in_full_spoils_the_merge(change):
    parts = shards(results(*(probe(f"fs/p{n}") for n in range(6))), 3)
    change(parts[1])
    merge(parts, code=3)


def test_two_runs_on_one_target_are_not_merged():
    assert "--diff" in merge([mixed(), mixed()], code=2).stderr


def test_redacting_masks_hosts_users_and_paths_but_not_the_payload():
    leak = probe("fs/leak", "fail", reason='alice saw "x\\n/srv/acme/keys" on builder7',
                 result=ran("/home/alice/.ssh/id /usr/bin/cat builder7.acme.example malice", stdout_base64="YWxpY2U="))
    leak["definition"]["file"] = "acme suites/fs.yaml"
    run = results(leak, suites=[{"name": "fs", "file": "acme suites/fs.yaml", "sha256": "0"}], labels={"id": "alice"})
    save("bench.json", {"version": 1, "host": {"hostname": "bencher"}, "settings": {"baseline": "local"},
                        "results": [{"workload": "on bencher"}]})
    out, printed = report(run, "--redact", "--tap", "--bench", "bench.json", code=1)
    for text in printed, *(path.read_text() for path in out.iterdir()):
        for private in "alice", "acme", "builder7", "bencher", "YWxpY2U=":
            assert private not in text.replace("malice", "")
    assert "to that of local" in (out / "report.md").read_text()
    masked = load(out / "results.json")["cases"][0]
    assert masked["result"]["stdout"].split()[1:] == ["/usr/bin/cat", "host-1", "malice"]
    assert masked["definition"]["input"] == leak["definition"]["input"]


def test_redacting_says_what_it_must_keep_and_spares_the_original():
    run = results(case("a/x", defined={"input": {"code": "ping builder7"}}))
    run["host"]["user"] = "pass"
    done = sandproof("report", save("results.json", run), "--redact", "--out", "out")
    assert "a/x names a host, user or path in its own payload" in done.stderr
    assert "would replace" in sandproof("report", "results.json", "--redact", code=2).stderr
    assert load("results.json") == run
