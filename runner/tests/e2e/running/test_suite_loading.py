"""What `check` and `list` make of suites: good ones, wrong ones, oddly saved ones and hostile ones."""
import json
import os
import resource
from pathlib import Path

import pytest
from harness import ROOT, sandproof, write
from suites import HEAD, ON_HOST, ids, is_sanitized, listed, shell, suite

EXEC = "exec: {language: bash, code: 'true'}"
OK = "expect: {status: ok}"


def case(*lines):
    return HEAD + "cases:\n  - " + "\n    ".join(lines) + "\n"


MISTAKES = [
    (case("id: a", EXEC, "expcet: {status: ok}"), "7:5", "did you mean 'expect'"),
    (case("id: a", "exce: {language: bash, code: x}", OK), "6:5", "did you mean 'exec'"),
    (case("id: a", "exec: {language: pyton, code: x}", OK), "6:22", "did you mean 'python'"),
    (case("id: a", "exec: {language: bash, code: x, limits: {memory: 5s}}", OK), "6:54", "is not a size"),
    (case("id: a", "exec: {language: bash, code: x, limits: {pids: 010}}", OK), "6:52", "leading zero"),
    (case("id: a", "exec: {language: bash, code: x, limits: {timeout: 9h}}", OK), "6:11", "timeout must be"),
    (case("id: a", "exec: {language: bash, code: [x]}", OK), "6:34", "not a list"),
    (case("id: a", "exec: {file: gone.py}", OK), "6:18", "gone.py"),
    (case("id: a", "exec: {file: s.yaml, code: x}", OK), "6:18", "either 'code' or 'file'"),
    (case("id: a", "exec: {file: /dev/zero}", OK), "6:18", "not a regular file"),
    (case("id: a", EXEC), "5:5", "nothing to check"),
    (case("id: a", EXEC, "expect: {}"), "7:13", "nothing to check"),
    (case("id: a", EXEC, "expect:"), "7:12", "nothing to check"),
    (case("id: a", EXEC, "expect: {stdot: x}"), "7:14", "did you mean 'stdout'"),
    (case("id: a", EXEC, "expect: {safe: true}"), "7:14", "unknown result field 'safe'"),
    (case("id: a", EXEC, "expect: {status: {not: timout}}"), "7:28", "did you mean 'timeout'"),
    (case("id: a", EXEC, OK, "id: b"), "8:5", "duplicate key 'id', first given on line 5"),
    (case("id: a", EXEC, OK, "ID: b"), "8:5", "duplicate key 'id'"),
    (case("id: a", EXEC, OK) + f"  - {{id: a, {EXEC}, {OK}}}\n", "8:10", "duplicate id 'a', first used at s.yaml:5"),
    (case("id: a", OK), "5:5", "no action"),
    (case(EXEC, OK), "5:5", "'id' is missing"),
    (case("id: a/b", EXEC, OK), "5:9", "cannot hold '/'"),
    (case("id: a", EXEC, OK, "limits: {timeout: 1s}"), "8:5", "belongs inside the action"),
    (case("id: a", EXEC, OK, "severity: hihg"), "8:15", "did you mean 'high'"),
    (case("id: a", EXEC, OK, "requires: [unicorns]"), "8:16", "unknown requirement 'unicorns'"),
    (case("id: a", EXEC, OK, "targets: [natvie]"), "8:15", "did you mean 'native'"),
    (case("id: a", EXEC, OK, "matrix: {n: [1, 2]}"), "8:14", "'n' has no effect"),
    (case("id: a", EXEC, OK, "matrix: {n: []}"), "8:13", "makes no case"),
    (case("id: a", "exec: {language: bash, code: '{{name}} {{nmae}}'}", OK, "matrix: {name: [1]}"), "6:34", "'name'"),
    (case("id: a", "exec: {language: {{l}}, code: x}", OK), "6:23", "quote a value"),
    (case("id: a", "exec: {language: bash, code: x, limits: {timeout: 2M}}", OK), "6:55", "is not a duration"),
    (case("id: a", "exec:", "  language: bash", "  code: ! true", OK), "8:13", "quote text that begins with '!'"),
    (HEAD + "cases:\n\t- id: a\n", "5:1", "not tabs"),
    (case("id:\u00a0a", EXEC, OK), "6:9", "mapping values are not allowed"),
    (case("id: a", "exec:", "  language: bash", "  code: |", "    \techo", OK), "9:9", "'|2'"),
    (case('id: "\\ud83d\\ude00"', 'title: "\\ud83d"', EXEC, OK), "6:15", "invalid Unicode character escape"),
    ("```yaml\n" + HEAD, "1:1", "Markdown fence"),
    (HEAD + "cases: []\n", "4:8", "no cases"),
    (HEAD + "defaults: {langauge: bash}\n" + case("id: a", EXEC, OK)[len(HEAD):], "4:12", "did you mean 'language'"),
    ("version: 2\nnovelty: 1\n", "1:10", "reads version 1"),
    ("# nothing\n", "1:1", "empty"),
]


@pytest.mark.parametrize("text, place, cause", MISTAKES, ids=[f"{i}-{row[2]}" for i, row in enumerate(MISTAKES)])
def test_a_mistake_is_named_with_its_place(text, place, cause):
    write("s.yaml", text)
    first = sandproof("check", "s.yaml", code=2).stderr.splitlines()[0]
    assert first.startswith(f"s.yaml:{place}: ") and cause in first, first


def test_every_mistake_is_reported_before_anything_runs():
    mark = Path("ran").resolve()
    suite(shell("good", f"touch '{mark}'"), shell("a", severity="x"), shell("b", alone="perhaps"))
    assert "2 mistakes" in sandproof("run", "s.yaml", *ON_HOST, code=2).stderr
    assert not mark.exists()
    assert len(json.loads(sandproof("check", "--json", "s.yaml", code=2).stdout)["mistakes"]) == 2


def test_defaults_merge_and_the_case_wins():
    write("tool.js", "console.log(1)\n")
    write("s.yaml", HEAD + """
tags: [top]
defaults:
  tags: shared
  severity: low
  exec: {lang: python, limits: {timeout: 2s, memory: 32M}}
  expect: {status: ok, stdout: {not: {contains: a}}}
cases:
  - {id: a, tags: [own, top], exec: {code: x, limits: {Memory: 64M}}, expect: {stdout: {not: {matches: b}}}}
  - {id: b, severity: high, exec: {argv: ["true"]}}
  - {id: c, exec: {file: tool.js}}
""")
    a, b, c = listed("s.yaml")
    assert a["input"] == {"language": "python", "code": "x", "limits": {"timeout": 2, "memory": 64 << 20}}
    assert a["expect"] == {"status": "ok", "stdout": {"not": {"matches": "b"}}}
    assert (a["tags"], a["severity"], b["severity"]) == (["top", "shared", "own"], "low", "high")
    assert "language" not in b["input"]
    assert [c["input"][key] for key in ("language", "file", "code")] == ["javascript", "tool.js", "console.log(1)\n"]


def test_a_matrix_makes_a_case_of_each_combination_or_row():
    write("s.yaml", HEAD + """
cases:
  - id: a
    matrix: {language: [python, bash], n: [010, two words]}
    exec: {code: '{{ n }} ${n} {n}'}
    expect: {stdout: "{{n}}"}
  - id: b-{{name}}-case
    matrix:
      - {name: x, words: [a, b], expect: {exit_code: 1}}
      - {name: y, words: c, expect: {exit_code: 2}}
    exec: {argv: "{{words}}"}
    expect: {status: failed}
""")
    cases = {case["id"]: case for case in listed("s.yaml")}
    assert list(cases) == ["a-python-010", "a-python-2", "a-bash-010", "a-bash-2", "b-x-case", "b-y-case"]
    assert cases["a-bash-010"]["input"] == {"language": "bash", "code": "010 ${n} {n}"}
    assert cases["a-bash-010"]["expect"] == {"stdout": "010"}
    assert cases["b-x-case"]["input"] == {"argv": ["a", "b"]}
    assert cases["b-y-case"]["expect"] == {"status": "failed", "exit_code": 2}


def test_a_payload_that_is_not_utf8_keeps_its_bytes():
    Path("p.sh").write_bytes(b"echo \xff\n")
    suite({"id": "a", "exec": {"file": "p.sh"}, "expect": {"stdout_base64": "/wo="}})
    sandproof("run", "s.yaml")


CLEAN = HEAD + """cases:
  - id: caf\u00e9
    exec:
      language: bash
      env: {A: no, B: 010, C: 1.10}
      limits: {memory: 256M, cpu_time: 2s}
      code: |
        echo \U0001f600
        echo b
    expect: {status: ok}
"""
ANCHORED = HEAD + """x-shared: &shared {language: python, env: {A: no, B: 010, C: 1.10}}
x-limits: &limits {limits: {memory: 256M, cpu_time: 2s}, language: node}
cases:
  - id: caf\u00e9
    exec: {<<: [*shared, *limits], language: bash, code: "echo \U0001f600\\necho b\\n"}
    expect: {status: ok}
"""
SAVED = {
    "mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": b"\xfe\xff" + CLEAN.encode("utf-16-be"),
    "utf-16-unmarked": CLEAN.encode("utf-16-le"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "blank-lines": ("\n\n" + CLEAN.replace("cases:\n", "\ncases:\n\n")).rstrip().encode(),
    "letter-case": CLEAN.replace("unit", "Unit").replace("exec:", "EXEC:").replace("bash", "Bash")
    .replace("status: ok", "Status: OK").replace("cpu_time", "CPU-Time").encode(),
    "256MB": CLEAN.replace("256M", "256MB").encode(),
    "256 MiB": CLEAN.replace("256M", "256 MiB").replace("2s", "2000 ms").encode(),
    "empty-documents": ("---\n---\n" + CLEAN + "...\n---\n").encode(),
    "anchors": ANCHORED.encode(),
    "json": ANCHORED.replace("\U0001f600", json.dumps("\U0001f600")[1:-1]).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_suite_reads_the_same_however_it_was_saved(form):
    path = Path("m\u00e9s suites", "a b.YML")
    path.parent.mkdir()
    path.write_bytes(SAVED[form])
    [found] = listed(path.parent)
    assert (found["id"], found["category"], found["expect"]) == ("caf\u00e9", "unit", {"status": "ok"})
    assert found["input"] == {"language": "bash", "env": {"A": "no", "B": "010", "C": "1.10"},
                              "limits": {"memory": 256 << 20, "cpu_time": 2}, "code": "echo \U0001f600\necho b\n"}


def test_a_surrogate_pair_is_an_escape_only_between_double_quotes():
    pair = r"\ud83d\ude00"
    write("s.yaml", case("id: a", f"""exec: {{language: bash, code: '{pair}', args: ["\\\\{pair}", {pair}]}}""", OK))
    [found] = listed("s.yaml")
    assert (found["input"]["code"], found["input"]["args"]) == (pair, ["\\\U0001f600", pair])


def test_another_encoding_is_refused_rather_than_guessed():
    Path("s.yaml").write_bytes(CLEAN.encode("cp1252", "replace"))
    assert sandproof("check", "s.yaml", code=2).stderr.startswith("s.yaml:5:")


def test_folders_and_documents():
    suite(shell("b"), path="all/deep/two.yml")
    first, second = (Path(suite(shell(name), path=f"{name}.yaml")).read_text() for name in "ac")
    write("all/a.yaml", f"{first}---\n{second}")
    write("all/target.yaml", "version: 1\ntarget: t\ncommand: [env]\n")
    write("all/baseline.yaml", "version: 1\nfindings: []\ncases: {}\n")
    write("all/.hidden/x.yaml", "on: push\n")
    os.symlink("..", "all/deep/loop")
    assert ids("all", "all/a.yaml") == ["a", "c", "b"]
    assert "not a suite" in sandproof("list", "all/target.yaml", code=2).stderr
    Path("none").mkdir()
    assert "no .yaml" in sandproof("check", "none", code=2).stderr


def entries(count, body):
    return HEAD + "cases:\n" + "".join(f"  - {{id: c{i}, {body}}}\n" for i in range(count))


HUNDRED = list(range(100))
WIDE = ", ".join(f"V{i}: x" for i in range(2000))
HOSTILE = {
    "size": lambda: "#" * (17 << 20),
    "depth": lambda: "a: " + "[" * 1000000,
    "depth by alias": lambda: "a0: &a0 []\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(99)),
    "aliases": lambda: "a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(20)),
    "aliased text": lambda: f"a: &a {'x' * 1000000}\nb: [{'*a, ' * 1000}]\n",
    "merges": lambda: f"a: &a {{{WIDE}}}\nb: [{'{<<: *a}, ' * 9000}]\n",
    "directives": lambda: "".join(f"%TAG !t{i}! x\n" for i in range(200000)) + "---\n",
    "matrix": lambda: entries(1, f"matrix: {{a: {HUNDRED}, b: {HUNDRED}, c: {HUNDRED}}}, {EXEC}, {OK}"),
    "matrices": lambda: entries(100, f"matrix: {{stdin: {HUNDRED}, args: {HUNDRED}}}, {EXEC}, {OK}"),
    "placeholders": lambda: entries(1, f"matrix: {{a: [{'x' * 100000}]}}, exec: {{argv: ['{'{{a}}' * 9000}']}}, {OK}"),
    "defaults": lambda: f"defaults: {{env: {{{WIDE}}}}}\n" + entries(9000, f"{EXEC}, {OK}"),
    "pattern": lambda: entries(1, f"{EXEC}, expect: {{stdout: {{matches: {'a' * 5000}}}}}"),
}


def cap():
    if not is_sanitized():
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


@pytest.mark.parametrize("kind", HOSTILE)
def test_beyond_a_limit_there_is_a_refusal_within_256_mib_and_5_s(kind):
    Path("s.yaml").write_text(HOSTILE[kind]())
    assert "the limit of" in sandproof("check", "s.yaml", code=2, preexec_fn=cap).stderr


@pytest.mark.parametrize("flag", ["--target", "--baseline"])
@pytest.mark.parametrize("kind", ["size", "depth", "aliases", "merges"])
def test_targets_and_baselines_have_those_limits_too(kind, flag):
    Path("other.yaml").write_text(HOSTILE[kind]())
    assert "the limit of" in sandproof("run", suite(shell("a")), flag, "other.yaml", code=2, preexec_fn=cap).stderr


@pytest.mark.parametrize("text, size, cause", [
    (lambda: "{}", 2 << 30, "the limit of 1 GiB"),
    (lambda: "[" + "[]," * 10000000 + "[]]", None, "the limit of 20000000 values"),
    (lambda: "[" * 1000000, None, "maximum parsing depth"),
    (lambda: '["\\"' + "," * 20000001 + '"]', None, "'version' is missing"),
], ids=["size", "values", "depth", "commas in a text are no values"])
def test_results_have_limits_of_their_own(text, size, cause):
    with open("results.json", "w") as file:
        file.write(text())
        file.truncate(size)
    assert cause in sandproof("report", "results.json", code=2, preexec_fn=cap).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_results_read_the_same_however_they_were_saved(encoding):
    text = (ROOT / "fixtures/formats/1/results.json").read_text().replace("on purpose", "expr\u00e8s \U0001f600")
    Path("saved.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    sandproof("report", "saved.json", "--out", "out")
    sandproof("report", write("clean.json", text), "--out", "clean")
    assert Path("out/results.json").read_text() == Path("clean/results.json").read_text()
    assert "expr\u00e8s \U0001f600" in Path("out/results.json").read_text()
