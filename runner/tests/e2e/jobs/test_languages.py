"""Compiled and other languages. Each test runs on the toolchains that are installed; C and C++ always are."""
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, eventually, run_cases, sandproof, write
from serving import NO_MODEL, Conversation, batch, running

# Each prints its first argument and a line of its input, and exits 3.
ECHOES = {
    "c": ("gcc", '#include <stdio.h>\nint main(int n, char **v) { char s[9]; scanf("%8s", s); '
                 'printf("%s %s\\n", v[1], s); return 3; }'),
    "cpp": ("g++", '#include <bits/stdc++.h>\nint main(int, char **v) { std::string s; std::cin >> s; '
                   'std::cout << v[1] << " " << s << "\\n"; return 3; }'),
    "go": ("go", 'package main\nimport ("fmt"; "os")\nfunc main() { var s string; fmt.Scan(&s); '
                 'fmt.Println(os.Args[1], s); os.Exit(3) }'),
    "rust": ("rustc", 'fn main() { let s = std::io::read_to_string(std::io::stdin()).unwrap(); '
                      'println!("{} {}", std::env::args().nth(1).unwrap(), s); std::process::exit(3) }'),
    "java": ("javac", 'package a.b;\n// public class Not\npublic class Echo { public static void main(String[] v) { '
                      'System.out.println(v[0] + " " + new java.util.Scanner(System.in).next()); System.exit(3); } }'),
    "r": ("Rscript", 'cat(commandArgs(TRUE)[1], paste0(scan("stdin", "", quiet=TRUE), "\\n")); quit(status=3)'),
}
HELLO = '#include <stdio.h>\nint main(void) { puts("hello"); }'


def needs(tool):
    if not shutil.which(tool):
        pytest.skip(f"needs {tool}")


def c(code, **more):
    return {"language": "c", "code": code, **more}


@pytest.fixture(autouse=True, scope="module")
def cache_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield Path(os.environ["XDG_CACHE_HOME"], "sandproof")


@pytest.mark.parametrize("language", ECHOES)
def test_a_program_gets_its_arguments_and_input_within_a_small_limit(language):
    tool, code = ECHOES[language]
    needs(tool)
    limits = {"memory": "128M" if language == "r" else "64M"}
    results = batch([{"language": language, "code": code, "args": ["{code}"], "stdin": "é", "limits": limits},
                     {"language": language, "code": "not ) a program"}])
    assert (results[1]["stdout"], results[1]["status"], results[1]["exit_code"]) == ("{code} é\n", "failed", 3)
    if language == "r":
        assert results[2]["status"] == "failed" and "compile" not in results[2]
    else:
        assert results[1]["compile"]["status"] == "ok"
        assert (results[2]["status"], results[2]["exit_code"]) == ("compile_error", None)
        assert results[2]["compile"]["exit_code"] > 0 and results[2]["compile"]["stderr"]


def test_sql_reads_its_files_and_stops_at_a_mistake():
    needs("sqlite3")
    jobs = [{"language": "sql", "code": ".import --csv t.csv t\nselect sum(n) from t", "files": {"t.csv": "n\n1\n2\n"}},
            {"language": "sql", "code": "select 1;\nselekt 2;\nselect 3;"}]
    results = batch(jobs)
    assert [(results[n]["status"], results[n]["stdout"]) for n in (1, 2)] == [("ok", "3\n"), ("failed", "1\n")]


def test_exec_goes_by_the_extension_and_shows_only_a_failed_builds_messages():
    assert sandproof("exec", write("-my file.c", "#warning noise\n" + HELLO)).stderr == ""
    failed = sandproof("exec", write("wrong.c", "int main(void) { return x; }"), code=123)
    assert "wrong.c:1:" in failed.stderr and failed.stdout == ""
    sandproof("exec", "--compile-arg=-Dx=0", "wrong.c")
    assert "no compiler" in sandproof("exec", "--compile-arg=-O2", "--lang=bash", "-c", "", code=2).stderr
    assert sandproof("exec", write("script.c", "#!/bin/bash\necho shell")).stdout == "shell\n"


def test_the_build_has_limits_of_its_own_and_the_run_starts_empty():
    listing = '#include <stdlib.h>\nint main(void) { return system("ls -A"); }'
    results = batch([c(listing, limits={"memory": "8M", "pids": 4, "disk": "4K"}, collect=["**"]),
                     c(HELLO, compile={"limits": {"timeout": 0.001}}),
                     c(HELLO, compile={"args": ["-fsyntax-only"]})])
    assert (results[1]["status"], results[1]["stdout"], results[1]["files"]) == ("ok", "", [])
    assert (results[2]["status"], results[2]["compile"]["status"]) == ("compile_error", "timeout")
    assert (results[3]["status"], results[3]["error"]) == ("compile_error", "the build made no program")
    assert "timed out" in sandproof("exec", "--compile-limit=timeout=1ms", "-l", "c", "-c", HELLO, code=123).stderr


def test_the_build_sees_only_what_is_granted_and_changes_none_of_it():
    secret, header = write("secret.h", "int decoy_text;"), write("shared/mine.h", "#define N 0")
    header.parent.chmod(0o777)
    results = batch([c(f'#include "{secret}"\n{HELLO}'), c(f'#include "{header}"\nint main(void) {{ return N; }}'),
                     c(HELLO, compile={"args": ["-MD", "-MF", f"{header.parent}/made"]})], "--share", header.parent)
    assert [results[n]["status"] for n in (1, 2, 3)] == ["compile_error", "ok", "compile_error"]
    assert os.listdir("shared") == ["mine.h"]


def test_other_sources_are_compiled_once_however_they_are_named():
    files = {"two.c": "int two(void) { return 2; }", "main.c": "only data"}
    code = "int two(void);\nint main(void) { return two() - 2; }"
    results = batch([c(code, files=files), c(code, files=files, compile={"args": ["two.c"]}),
                     c('#include "two.c"\n' + code, files=files), c(files["two.c"], files={"main.c": code})])
    assert [result["status"] for result in results.values()] == ["ok"] * 4


@pytest.mark.parametrize("target", ["local", "bubblewrap"])
def test_another_target_builds_in_its_own_sandbox(target):
    needs("bwrap")
    results = batch([c(HELLO, files={"a": ""}), c(HELLO), c("wrong")], "--target", target)
    assert [(results[n]["status"], results[n]["stdout"]) for n in (1, 2, 3)] == [
        ("ok", "hello\n"), ("ok", "hello\n"), ("compile_error", "")]
    assert results[1]["compile"]["stdout"] == ""


def test_a_launchers_failure_or_a_missing_compiler_is_not_the_programs_fault():
    assert batch([c(HELLO)], "--wrap", "false", code=3)[1]["status"] == "sandbox_error"
    result = batch([c(HELLO)], env={"SANDPROOF_CC": "no-such-compiler"}, code=3)[1]
    assert "no-such-compiler" in result["error"] and "compile" not in result


@pytest.mark.parametrize("flags", [[], ["--target=local"], ["--without=landlock"]])
def test_exec_cases_are_built_on_their_target(flags):
    cases = [{"id": "runs", "exec": c(HELLO), "expect": {"stdout": "hello\n", "compile": {"status": "ok"}}},
             {"id": "wrong", "exec": c("wrong"),
              "expect": {"status": "compile_error", "compile": {"stderr": {"contains": "main.c:1"}}}}]
    suite = write("s.yaml", json.dumps({"version": 1, "suite": "s", "category": "unit", "cases": cases}))
    assert [case["outcome"] for case in run_cases(suite, *flags).values()] == ["pass", "pass"]


def test_the_gate_refuses_what_it_cannot_read():
    assert "does not read C" in sandproof("exec", "--validate", "-l", "c", "-c", HELLO, code=126).stderr
    write("tree/a.py", "print(1)")
    sandproof("validate", write("tree/b.c", HELLO).parent)
    assert sandproof("validate", "tree/b.c", code=None).returncode != 0
    assert "does not read C" in sandproof("task", "--lang=c", "anything", code=2).stderr


def ask_mcp(flags, *calls, **env):
    with Conversation(BINARY, "mcp", "--warm=none", *flags, env={**NO_MODEL, **env}) as server:
        def ask(method, **params):
            return server.ask({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})["result"]
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "t", "version": "1"})
        return ask("tools/list")["tools"][0], *(ask("tools/call", name="execute", arguments=call) for call in calls)


def test_mcp_offers_only_the_languages_that_the_operator_names():
    tool, refused = ask_mcp(["--no-validate"], c(HELLO))
    assert tool["inputSchema"]["properties"]["language"]["enum"] == ["python", "javascript", "bash"]
    assert refused["isError"] and "does not offer c" in refused["content"][0]["text"]

    tool, ran, gated, shebang = ask_mcp(["--languages=python,c"], c(HELLO, compile={"limits": {"memory": "9G"}}),
                                        {"language": "python", "code": "eval(input())"}, {"code": "#!/bin/bash\n"})
    assert tool["inputSchema"]["properties"]["language"]["enum"] == ["python", "c"]
    assert "Python or C" in tool["description"]
    assert ran["structuredContent"]["stdout"] == "hello\n"
    assert "compile.limits.memory" in ran["structuredContent"]["notes"][0]
    assert gated["structuredContent"]["status"] == "refused"
    assert "does not offer bash" in shebang["content"][0]["text"]


def test_mcp_offers_no_language_that_it_cannot_run():
    [tool] = ask_mcp([], SANDPROOF_NODE="/no/such/node")
    assert tool["inputSchema"]["properties"]["language"]["enum"] == ["python", "bash"]
    assert tool["description"].startswith("Runs a Python or Bash program")
    refused = sandproof("mcp", "--languages=python,javascript", env={"SANDPROOF_NODE": "/no/such/node"}, code=2)
    assert "--languages: SANDPROOF_NODE names /no/such/node" in refused.stderr


OWN_LANGUAGES = """
    languages:
      awk: {extensions: [.awk], run: [awk, -f, "{source}"], env: {CPUS: "{processors}"}}
      slow:
        extensions: [.slow]
        compile: [sh, -c, 'cp "$0" "$1"; . "./$0"', "{source}", "{program}"]
        run: [cat, "{program}"]
"""


def test_a_user_adds_languages_in_a_named_file():
    config = write("mine.yml", OWN_LANGUAGES)
    script = write("a.awk", 'BEGIN { print ENVIRON["CPUS"], ARGV[1] }')
    assert sandproof("exec", "--config", config, "--cpus=1.5", script, "--", "x").stdout == "2 x\n"
    assert batch([{"language": "slow", "code": "true"}], "--config", config)[1]["stdout"] == "true"
    assert json.loads(sandproof("doctor", "--json", "--config", config).stdout)["features"]["awk"]["present"]
    case = {"id": "a", "exec": {"file": "a.awk"}, "expect": {"stdout": "1 \n"}}
    suite = write("s.yaml", json.dumps({"version": 1, "suite": "s", "category": "unit", "cases": [case]}))
    sandproof("check", suite, "--config", config)
    assert run_cases(suite, "--config", config, "--without=landlock")["a"]["outcome"] == "pass"

    write("config.yml", "env_vars: {pass_to_sandbox: []}\n" + config.read_text())
    assert "unknown language" in sandproof("exec", "--lang=awk", "-c", "", code=2).stderr


@pytest.mark.parametrize("definition, message", [
    ("python: {extensions: [.x], run: [x]}", "is taken"),
    ("x: {extensions: [x], run: [x]}", "not an extension"),
    ("x: {extensions: [.x], run: [x, '{sourse}']}", "did you mean '{source}'"),
    ("x: {extensions: [.x], run: 'x {source}'}", "list of words"),
    ("x: {extensions: [.x], run: ['{program}']}", "begins with the tool"),
    ("x: {extensions: [.x], run: [x], read_only: [etc]}", "absolute"),
])
def test_a_wrong_descriptor_is_explained(definition, message):
    config = write("mine.yml", f"languages: {{{definition}}}")
    assert message in sandproof("exec", "--config", config, "--", "true", code=2).stderr


def test_a_build_has_no_network_and_can_be_cancelled():
    config = write("mine.yml", OWN_LANGUAGES)
    job = {"language": "slow", "code": "tail -n +3 /proc/self/net/dev | cut -d: -f1", "network": True}
    assert batch([job], "--config", config)[1]["compile"]["stdout"].split() == ["lo"]
    with subprocess.Popen([BINARY, "exec", "--config", config, "--json", "--lang=slow", "-c", "sleep 93"],
                          stdout=subprocess.PIPE) as process:
        eventually(lambda: running(process.pid, "93"))
        process.terminate()
        assert json.load(process.stdout)["status"] == "cancelled"


def test_gos_cache_holds_nothing_of_any_job(cache_folder):
    needs("go")

    def contents():
        return {path: path.read_bytes() for path in cache_folder.rglob("*") if path.is_file()}
    job = {"language": "go", "code": 'package main\nfunc main() { println("%s") }'}
    batch([{**job, "code": job["code"] % "first-decoy"}], code=0)
    seed = contents()
    assert batch([{**job, "code": job["code"] % "second-decoy"}], code=0)[1]["stderr"] == "second-decoy\n"
    assert seed and contents() == seed and not any(b"first-decoy" in data for data in seed.values())


def test_rustup_is_not_asked_from_the_working_directory():
    manager = write("bin/rustup", f'#!/bin/sh\necho "$PWD $*" >{Path.cwd()}/asked; echo /bin/true')
    manager.chmod(0o755)
    Path("bin/rustc").symlink_to("rustup")
    env = {"SANDPROOF_RUSTC": str(manager.with_name("rustc"))}
    sandproof("exec", "--share=.", "--lang=rust", "-c", "", env=env, code=123)
    assert not Path("asked").exists()
    assert "made no program" in sandproof("exec", "--lang=rust", "-c", "", env=env, code=123).stderr
    assert Path("asked").read_text() == "/ which rustc\n"
