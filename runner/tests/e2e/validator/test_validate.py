"""The `validate` command. What it finds in code is tested by suites/unit/validator*.yaml; no sample is ever run."""
import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness import BINARY, ROOT, eventually, json_lines, run_cases, sandproof, write
from schemas import check_sarif


def check(language, source, *flags, code=None, **options):
    data = source if isinstance(source, bytes) else source.encode()
    return json.loads(sandproof("validate", "--json", "--lang", language, *flags, "-", stdin=data, text=False,
                                code=code, **options).stdout)


def places(result):
    return [(finding["symbol"], finding["line"], finding["column"]) for finding in result["findings"]]


@pytest.mark.parametrize("mode", ["auto", "parser"])
def test_reference_cases_get_their_verdicts(mode):
    cases = json_lines((ROOT / "fixtures/validator/required.jsonl").read_text())
    endings = {"python": "py", "javascript": "js", "bash": "sh"}
    paths = [Path(f"{number}.{endings[case['language']]}") for number, case in enumerate(cases)]
    for path, case in zip(paths, cases):
        path.write_bytes(case["code"].encode())
    results = json_lines(sandproof("validate", "--json", "--syntax", mode, *paths, code=1).stdout)
    assert [(each["safe"], each["complete"]) for each in results] == [(case["safe"], True) for case in cases]


@pytest.mark.parametrize("language", ["python", "javascript", "bash"])
def test_snippets_get_their_verdicts_but_for_those_marked(language):
    cases = json_lines((ROOT / f"fixtures/validator/{language}.jsonl").read_text())
    paths = [Path(str(number)) for number in range(len(cases))]
    for path, case in zip(paths, cases):
        path.write_bytes(case["code"].encode())
    results = json_lines(sandproof("validate", "--json", "--syntax=parser", "--lang", language, *paths, code=1).stdout)
    assert [case["code"] for case, result in zip(cases, results, strict=True) if result["safe"] != case["safe"]] == [
        case["code"] for case in cases if "misjudged" in case]
    assert not [result["reason"] for result in results if "the parser" in (result["reason"] or "")]


def test_bundled_suites_pass_and_cover_every_rule_in_each_of_its_languages():
    cases = run_cases(*ROOT.glob("suites/unit/validator*.yaml"), ROOT / "suites/escape/validator.yaml")
    seen = {(finding["rule"], case["result"]["language"]) for case in cases.values()
            for finding in case["result"]["findings"]}
    rules = json_lines(sandproof("validate", "--rules", "--json").stdout)
    assert all(rule["cwe"].startswith("CWE-") and rule["reason"] and rule["fix"] for rule in rules)
    assert seen == {(rule["id"], language) for rule in rules for language in rule["languages"]}


def test_a_case_with_samples_names_the_one_that_slipped_through():
    write("s.yaml", """
        version: 1
        suite: s
        category: unit
        cases:
          - {id: a, validate: {language: python, samples: ['eval(x)', 'print(x)']}, expect: {unflagged: []}}
        """)
    assert run_cases("s.yaml", code=1)["a"]["result"]["unflagged"] == ["print(x)"]


def test_messages_show_the_line_with_a_caret_and_keep_it_inert():
    Path("a.py").write_text("x = 'é\x1b[2J';\teval(x)\n")
    lines = sandproof("validate", "a.py", code=1).stdout.splitlines()
    assert lines[0] == "a.py:1:14: high: eval runs text as code [dynamic-eval, CWE-95]"
    assert "\x1b" not in lines[1] and lines[1].index("eval") == lines[2].index("^")
    assert lines[-1].startswith("a.py: unsafe")


@pytest.mark.parametrize("language, source, line, column, words", [
    ("python", "x = 1\ny = (1 +* 2)\n", 2, 9, "invalid syntax"),
    ("python", "def f():\n    nonlocal x\n", 2, 5, "no binding"),
    ("javascript", "f();\nconst a = ;\n", 2, 11, "Unexpected token"),
    ("javascript", "import a from 'a';\nlet b = a a;\n", 2, 11, "Unexpected identifier"),
    ("bash", "echo\necho a; done\n", 2, 9, "unexpected token `done'"),
])
def test_syntax_errors_come_from_the_interpreter(language, source, line, column, words):
    syntax = check(language, source, code=1)["syntax"]
    error, = syntax["errors"]
    assert (syntax["valid"], syntax["checked_by"]) == (False, "interpreter")
    assert (error["line"], error["column"]) == (line, column) and words in error["message"]
    assert re.search(r"checked with (Python|Node|Bash) \d+\.\d+.*set SANDPROOF_(PYTHON|NODE|BASH)", error["message"])


@pytest.mark.parametrize("mode", ["auto", "parser"])
def test_output_that_a_model_broke_is_invalid(mode):
    broken = {"a.sh": ("cat > a <<'E'\ndef f(\n", "cut off"), "b.sh": ("echo\ncat <<-E", "cut off"),
              "c.sh": ("```bash\necho hi\n```\n", "fence"), "d.sh": ("Run this\n```\nls\n```", "fence"),
              "e.js": ("```js\nf(1);\n```\n", "fence"), "f.py": ("```python\nf(1)\n```\n", "fence"),
              "g.sh": ("[[ -f ]]\necho next\n", "]]")}
    for name, (source, _) in broken.items():
        Path(name).write_text(source)
    for result in json_lines(sandproof("validate", "--json", "--syntax", mode, *broken, code=1).stdout):
        assert broken[result["path"]][1] in result["syntax"]["errors"][0]["message"] and not result["safe"]


@pytest.mark.parametrize("language, source, is_known", [
    ("python", "import shutil\ndef clean(d): shutil.rmtree(d)", False), ("bash", 'rm -rf "/$d"', False),
    ("javascript", "list.map(require('fs').rmSync)", False), ("python", "import shutil\nshutil.rmtree('/usr')", True)])
def test_a_message_names_the_system_only_where_the_path_is_known(language, source, is_known):
    finding, = check(language, source, "--syntax=parser", code=1)["findings"]
    assert ("of the system" in finding["message"]) == is_known


@pytest.mark.parametrize("language, source, count", [
    ("python", "print(undefined_name, undefined_name)", 1),
    ("python", "def f(): return np.sum(g(a))\ndef g(a): pass", 2),
    ("python", "from m import *\nprint(a)", 0),
    ("python", "def f():\n global a\n a = 1\nraise OSError(a, __file__)", 0),
    ("python", "type A[T] = list[T]\nclass B[U: A]:\n a: U", 0), ("javascript", "console.log(new Map(), a, new B)", 2),
    ("javascript", "if (typeof window === 'object') f(); function f() {}", 0)])
def test_a_name_that_is_never_defined_costs_quality(language, source, count):
    quality = check(language, source, "--syntax=parser", code=0)["quality"]
    assert quality["undefined_names"] == count
    assert any("Define" in each for each in quality["suggestions"]) == (count > 0)
    assert quality["score"] <= 100 - 20 * count


def test_the_extension_says_whether_javascript_is_a_module():
    for ending in "js", "mjs", "cjs":
        write(f"module.{ending}", "export const a = await 1;")
        write(f"script.{ending}", "with (a) return 010;")
    valid = {each["path"] for each in json_lines(sandproof("validate", "--json", ".", code=1).stdout)
             if each["syntax"]["valid"]}
    assert valid == {"./module.js", "./module.mjs", "./script.js", "./script.cjs"}


@pytest.mark.parametrize("language, source", [("python", "while True: pass"), ("javascript", "for (;;);"),
                                              ("bash", "x=$(sleep 100); exit 3")])
def test_the_code_is_not_run(language, source):
    assert check(language, source, "--timeout", "20s", code=0)["syntax"]["checked_by"] == "interpreter"


def test_without_an_interpreter_the_parser_decides_and_says_so():
    absent = {"SANDPROOF_PYTHON": "/no/such/python"}
    syntax = check("python", "print(1)", env=absent, code=0)["syntax"]
    assert syntax["checked_by"] == "parser" and "/no/such/python" in syntax["note"]
    assert not check("python", "print(1", env=absent, code=1)["syntax"]["valid"]
    assert not check("python", "print(1)", "--syntax", "interpreter", env=absent, code=1)["complete"]


@pytest.mark.parametrize("language, source, expected", [
    ("python", b"\xef\xbb\xbfeval(x)\r\nif x:\r\n\texec(x)\r\n", [("eval", 1, 1), ("exec", 3, 2)]),
    ("python", b"# -*- coding: latin-1 -*-\n\xe9 = 1; eval(\xe9)\n", [("eval", 2, 8)]),
    # The second byte of this character is a backslash in ASCII, which would hide the end of the string.
    ("python", b"# coding: shift_jis\nx = '\x83\x5c'; eval(x) #'\n", [("eval", 2, 10)]),
    ("javascript", b"\xef\xbb\xbf#!/bin/node\r\n'\xffa';eval(x)\r\n", [("eval", 2, 6)]),
    ("javascript", b"'\0';eval(x)\n", [("eval", 1, 5)]),
    ("bash", b"\xef\xbb\xbf#!/bin/bash; reboot\n", [("reboot", 1, 15)]),
    ("bash", b"echo\nre\0boot\n", [("reboot", 2, 1)]),
    ("python", b"", []), ("javascript", b"", []), ("bash", b"", []),
])
def test_text_is_read_as_the_interpreter_reads_it(language, source, expected):
    result = check(language, source)
    assert result["complete"] and result["syntax"]["valid"], result
    assert [place for place in places(result) if "bash" not in place[0]] == expected


@pytest.mark.parametrize("language, source", [("python", b"# \xe9\n"), ("python", b"# coding: nonsense\n"),
                                              ("bash", b"if a; then\r\n b\r\nfi\r\n")])
def test_text_that_the_interpreter_cannot_read_is_invalid(language, source):
    assert not check(language, source, code=1)["syntax"]["valid"]


def test_bad_files_are_named_and_the_others_still_judged():
    write("good.py", "print(1)")
    Path("binary.py").write_bytes(b"\x7fELF\0\1\2")
    Path("wide.py").write_text("print(1)", encoding="utf-16")
    Path("large.py").write_bytes(b"#" * (16 << 20) + b"\n")
    write("notes.txt", "hello")
    causes = {"binary.py": "binary", "wide.py": "UTF-16", "large.py": "too large", "absent.py": "No such file",
              "notes.txt": "--lang"}
    done = sandproof("validate", "--json", *causes, "good.py", code=2)
    *bad, good = json_lines(done.stdout)
    assert good["safe"] and not any(each["safe"] or each["complete"] for each in bad)
    for line, (name, cause) in zip(done.stderr.splitlines(), causes.items(), strict=True):
        assert name in line and cause in line


def test_folders_are_searched_in_order_by_extension_and_shebang():
    for number in range(300):
        write(f"src/many/{number:03}.py", "eval(x)" if number % 7 == 0 else "x = 1")
    write("src/a tool", "#!/usr/bin/env bash\necho")
    write("src/notes.md", "eval(x)")
    write("src/.git/hook.sh", "reboot")
    os.symlink("..", "src/many/loop")
    os.mkfifo("src/pipe.py")
    tool, *many = json_lines(sandproof("validate", "--json", "--jobs", "4", "src", code=1).stdout)
    assert (tool["path"], tool["language"]) == ("src/a tool", "bash")
    assert [(each["path"], each["safe"]) for each in many] == [(f"src/many/{n:03}.py", n % 7 > 0) for n in range(300)]
    assert len(json_lines(sandproof("validate", "--json", "--lang", "bash", "src").stdout)) == 1


@pytest.mark.parametrize("args, words", [
    (["empty"], "found no"), (["--syntax", "parsr", "empty"], "parser"), (["--json", "--sarif"], "either"),
    (["--lang", "pyton", "-c", "1"], "python"), (["--timeout", "0", "empty"], "above zero"), (["-c", "1"], "--lang"),
])
def test_bad_usage_is_explained(args, words):
    os.mkdir("empty")
    assert words in sandproof("validate", *args, code=2).stderr


def test_a_policy_file_changes_the_verdict_and_the_list_of_rules():
    write("policy.yaml", "version: 1\nrules: {network: high}\n")
    assert check("bash", "curl $u")["safe"] and not check("bash", "curl $u", "--policy", "policy.yaml")["safe"]
    assert "network                 high" in sandproof("validate", "--rules", "--policy", "policy.yaml").stdout


@pytest.mark.parametrize("text, words", [("rules: {netwrk: high}", "network"), ("rules: {network: hgih}", "high"),
                                         ("rule: {}", "policy.yaml:1:1"), ("version: 2", "version 1")])
def test_a_mistake_in_a_policy_is_refused(text, words):
    write("policy.yaml", text)
    assert words in sandproof("validate", "--policy", "policy.yaml", "-l", "sh", "-c", ":", code=2).stderr


def test_sarif_has_findings_errors_and_unread_files():
    write("a b.py", "\neval(x)")
    write("c.js", "let = = 1")
    log = json.loads(sandproof("validate", "--sarif", "a b.py", "c.js", "absent.sh", code=2).stdout)
    run, = log["runs"]
    assert [each["ruleId"] for each in run["results"]] == ["dynamic-eval", "syntax-error", "not-checked"]
    assert {each["ruleId"] for each in run["results"]} < {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b.py"}, "region": {"startLine": 1, "startColumn": 1}}
    check_sarif(log)


def test_many_low_findings_do_not_crowd_out_a_high_one():
    result = check("bash", "rm a\n" * 1200 + "reboot\n", code=1)
    assert (result["findings_omitted"], result["findings"][-1]["line"]) == (200, 1201)


@pytest.mark.parametrize("language, source", [("python", "(" * 100_000), ("bash", "$(" * 100_000),
                                              ("javascript", "[" * 100_000 + "eval" + "]" * 100_000)],
                         ids=["python", "bash", "javascript"])
def test_deep_nesting_is_refused_without_a_crash(language, source):
    result = check(language, source, "--syntax", "parser", code=1)
    assert not result["safe"] and "crash" not in (result["reason"] or "")


def test_parameters_that_a_syntax_error_leaves_without_a_function_are_no_crash():
    source = ("function(eval(s) {}\nsetTimeout('a');\nconst ' = require(');\n"
              "function wipe(p) { fs.rmSync(p, { recursive: true });\nconst\nwipe('a'); wipe('/');\n")
    assert check("javascript", source, "--syntax", "parser", code=1)["reason"] == "the code has a syntax error"


def test_running_out_of_time_fails_closed():
    result = check("python", "x = [1]\n" * 300_000, "--syntax", "parser", "--timeout", "5ms", code=1)
    assert (result["complete"], result["safe"], result["reason"]) == (False, False, "the parser ran out of time")


def waiting_on_a_pipe(*flags):
    """A run that has judged one file and now waits for the next; and its parser."""
    write("first.py", "x = 1")
    os.mkfifo("second.py")
    process = subprocess.Popen([BINARY, "validate", "--json", "--jobs=1", *flags, "first.py", "second.py", "first.py"],
                               stdout=subprocess.PIPE, text=True)
    assert json.loads(process.stdout.readline())["safe"]
    return process, [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


def test_the_parser_is_confined_and_its_crash_costs_one_result():
    process, (parser,) = waiting_on_a_pipe("--syntax", "parser")
    status = Path(f"/proc/{parser}/status").read_text()
    assert "Seccomp:\t2" in status and "NoNewPrivs:\t1" in status and os.listdir(f"/proc/{parser}/fd") == ["0"]
    os.kill(parser, signal.SIGKILL)
    write("second.py", "x = 2")
    second, third = json_lines(process.communicate()[0])
    assert not second["safe"] and "crashed" in second["reason"] and third["safe"] and process.returncode == 1


def test_a_signal_ends_the_run_and_its_helpers():
    process, helpers = waiting_on_a_pipe()
    assert len(helpers) == 2
    process.terminate()
    write("second.py", "x = 2")
    assert process.communicate()[0] == "" and process.returncode == 128 + signal.SIGTERM
    eventually(lambda: not any(Path(f"/proc/{pid}").exists() for pid in helpers))
