#!/usr/bin/python3
"""Each language's hello, and a grader's 100 tests, against the same commands under bubblewrap."""
import argparse
import functools
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from suites import BINARY, BUBBLEWRAP

JVM = ["-XX:+UseSerialGC", "-XX:-UsePerfData"]
# The file, its text, and the commands that build and run it. TOOL is the one that sandproof chose.
HELLOS: dict[str, tuple[str, str, list[str], list[str]]] = {
    "python": ("main.py", "print('hello')", [], ["TOOL", "main.py"]),
    "javascript": ("main.js", "console.log('hello')", [], ["TOOL", "main.js"]),
    "bash": ("main.sh", "echo hello", [], ["TOOL", "main.sh"]),
    "c": ("main.c", '#include <stdio.h>\nint main(void) { puts("hello"); }',
          ["TOOL", "-O2", "-pipe", "main.c", "-lm"], ["./a.out"]),
    "cpp": ("main.cpp", '#include <iostream>\nint main() { std::cout << "hello\\n"; }',
            ["TOOL", "-O2", "-pipe", "main.cpp"], ["./a.out"]),
    "go": ("main.go", 'package main\nimport "fmt"\nfunc main() { fmt.Println("hello") }',
           ["TOOL", "build", "-ldflags=-s -w", "main.go"], ["./main"]),
    "rust": ("main.rs", 'fn main() { println!("hello") }',
             ["TOOL", "-Copt-level=2", "-Cstrip=debuginfo", "main.rs"], ["./main"]),
    "java": ("Main.java", 'class Main { public static void main(String[] a) { System.out.println("hello"); } }',
             ["TOOL", *JVM, "-XX:TieredStopAtLevel=1", "-m", "jdk.compiler/com.sun.tools.javac.Main", "Main.java"],
             ["TOOL", *JVM, "Main"]),
    "r": ("main.R", 'cat("hello\\n")', [], ["TOOL", "main.R"]),
    "sql": ("main.sql", "select 'hello';", [], ["TOOL", "-batch", ":memory:", ".read main.sql"]),
}
SUM = "#include <bits/stdc++.h>\nint main() { long a, b; std::cin >> a >> b; std::cout << a + b << '\\n'; }"
TESTS = [{"stdin": f"{n} {n}", "expect": {"stdout": f"{2 * n}\n"}} for n in range(100)]


def under_bubblewrap(command: list[str], tool: str, folder: Path, stdin: str = "") -> str:
    """Its cache for Go is shared by all builds, which is as fast as a build can be, and isolates nothing."""
    prefix, scratch = str(Path(tool).parents[1]), str(folder.parent)
    jail = [word for word in BUBBLEWRAP.split() if word != "--"]
    mounts = ["--ro-bind", "/etc", "/etc", "--ro-bind", prefix, prefix, "--bind", scratch, scratch]
    return subprocess.run([shutil.which("bwrap") or "bwrap", *jail[1:], *mounts, "--chdir", str(folder), "--",
                           *(tool if word == "TOOL" else word for word in command)],
                          env={"PATH": f"{Path(tool).parent}:/usr/bin:/bin", "LANG": "C.UTF-8",
                               "GOCACHE": f"{scratch}/go"},
                          input=stdin, capture_output=True, text=True, check=True).stdout


def built(scratch: Path, language: str, code: str, tool: str) -> Path:
    name, _, build, _ = HELLOS[language]
    folder = Path(tempfile.mkdtemp(dir=scratch))
    (folder / name).write_text(code)
    if build:
        under_bubblewrap(build, tool, folder)
    return folder


def their_hello(scratch: Path, language: str, tool: str) -> None:
    _, code, _, run = HELLOS[language]
    assert under_bubblewrap(run, tool, built(scratch, language, code, tool)) == "hello\n"


def our_hello(language: str) -> None:
    command = [BINARY, "exec", "--lang", language, "-c", HELLOS[language][1]]
    assert subprocess.check_output(command, stdin=subprocess.DEVNULL) == b"hello\n"


def their_tests(scratch: Path, tool: str) -> None:
    folder = built(scratch, "cpp", SUM, tool)
    for n in range(len(TESTS)):
        assert under_bubblewrap(["./a.out"], tool, folder, f"{n} {n}") == f"{2 * n}\n"


def our_tests(count: int) -> None:
    job = json.dumps({"language": "cpp", "code": SUM, "limits": {"memory": "64M"}, "tests": TESTS[:count]})
    done = subprocess.run([BINARY, "batch", "--warm=none"], input=job, capture_output=True, text=True, check=True)
    assert [test["passed"] for test in json.loads(done.stdout)["tests"]] == [True] * count


def medians_ms(rounds: int, *contenders: Callable[[], None]) -> list[float]:
    """They take turns. The first round only fills caches."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(1 + rounds):
        for samples, contender in zip(times, contenders):
            start = time.perf_counter()
            contender()
            samples.append(time.perf_counter() - start)
    return [1e3 * statistics.median(samples[1:]) for samples in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    features = json.loads(subprocess.check_output([BINARY, "doctor", "--json"]))["features"]
    tools = {name: os.path.realpath(features[name]["detail"]) for name in HELLOS if features[name]["present"]}

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        print(f"Hello, from source to output: medians of {rounds} runs.\n")
        print("| language | `exec`, ms | bubblewrap, ms | ratio |\n|---|--:|--:|--:|")
        for language in HELLOS:
            if language not in tools:
                print(f"| {language} | not installed | | |")
                continue
            ours, theirs = medians_ms(rounds, functools.partial(our_hello, language),
                                      functools.partial(their_hello, scratch, language, tools[language]))
            print(f"| {language} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} |", flush=True)
        if "cpp" not in tools:
            return

        one, all_ours, all_theirs = medians_ms(min(rounds, 3), lambda: our_tests(1), lambda: our_tests(len(TESTS)),
                                               lambda: their_tests(scratch, tools["cpp"]))
        print("\nOne C++ program with `bits/stdc++.h`, built and tested.\n")
        print("| work | ms | times one test |\n|---|--:|--:|")
        for name, took in (("`batch`, 1 test", one), ("`batch`, 100 tests", all_ours),
                           ("bubblewrap, one build and 100 runs", all_theirs)):
            print(f"| {name} | {took:.0f} | {took / one:.2f} |")


if __name__ == "__main__":
    main()
