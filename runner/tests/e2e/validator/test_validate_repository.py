"""`validate` in a repository: what it passes over, what fails it, the policy's exceptions and the pre-commit hook."""
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BINARY, ROOT, json_lines, sandproof, write

GIT = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_SYSTEM": "/dev/null", "XDG_CONFIG_HOME": "/nonexistent"}


def git(*args, cwd="."):
    return subprocess.check_output(["git", "-c", "user.name=t", "-c", "user.email=t@example.test", *args], text=True,
                                   cwd=cwd, env={**os.environ, **GIT})


def validate(*args, code=0, **options):
    done = sandproof("validate", "--json", "--syntax=parser", *args, code=code, **options)
    return {os.path.normpath(each["path"]): each for each in json_lines(done.stdout)}, done.stderr


def test_it_passes_over_what_git_does():
    folders = ["", ".venv/lib/", "src/", "src/.venv/", "src/build/", "build/", "a/b/gen/", "a/gen/", "doc/", "doc/x/",
               "out/", "keep/", "src/deep/"]
    names = ["m.py", "m.min.js", "#x.sh", "t1.py", "tx.py", "local.py", "a b.py", "!n.py"]
    for folder in folders:
        for name in names:
            write(folder + name, "")
    git("init", "-q")
    Path(".gitignore").write_bytes(b"\xef\xbb\xbf.venv/\r\n# m.py\r\n/build\r\n*.min.js  \r\n\\#x.sh\r\nt[0-9].py\r\n"
                                   b"a/**/gen\r\ndoc/*.py\r\nout/**\r\n!out/m.py\r\n!build/m.py\r\nm.py/\r\n\\!n.py")
    write("keep/.gitignore", "!*.min.js\n/tx.py\n")
    write("src/.gitignore", "**/deep/a b.py\n")
    write(".git/info/exclude", "local.py\n")
    seen = set(git("ls-files", "-z", "--others", "--exclude-standard").split("\0")) - {""}
    seen = {name for name in seen if not name.endswith(".gitignore")}
    results, said = validate(".")
    assert results.keys() == seen and f"passed over {len(folders) * len(names) - len(seen)} files" in said
    assert validate("src/")[0].keys() == {name for name in seen if name.startswith("src/")}
    assert len(validate("--no-ignore", ".")[0]) == len(folders) * len(names)
    assert validate("build/m.py")[0].keys() == {"build/m.py"}


def test_exclude_holds_for_folders_and_named_files():
    for name in "a.py", "vendor/b.py", "src/vendor/c.js", "src/d_test.py":
        write(name, "1" if name == "a.py" else "eval(x)")
    results, said = validate("--exclude", "vendor", "--exclude", "*_test.py", Path.cwd())
    assert [Path(path).name for path in results] == ["a.py"] and "passed over 3 files" in said
    assert validate("--exclude", "./vendor/", ".", code=1)[0].keys() == {"a.py", "src/vendor/c.js", "src/d_test.py"}
    assert validate("--exclude", "src/vendor", "src/vendor/c.js")[0] == {}
    assert "found no" in validate("--exclude", "*", ".", code=2)[1]


def test_fail_on_and_quiet():
    write("low.sh", "rm a")
    write("medium.sh", "rm a\nping h")
    assert sandproof("validate", "--quiet", ".").stdout == ""
    said = sandproof("validate", "--quiet", "--fail-on", "medium", ".", code=1).stdout
    assert "medium.sh:2:1" in said and "medium.sh: rejected" in said and "low" not in said
    assert "0 safe, 2 rejected" in sandproof("validate", "--fail-on", "low", ".", code=1).stdout
    assert "medium" in sandproof("validate", "--fail-on", "meduim", ".", code=2).stderr


POLICY = """
version: 1
exceptions:
  - {path: tests/, rule: dynamic-eval, reason: they test the evaluator}
  - {symbol: subprocess.*, path: /deploy.py}
  - {symbol: pickle.load}
"""


def test_an_exception_holds_only_where_all_of_it_matches():
    write("policy.yaml", POLICY)
    for name in "tests/a.py", "deploy.py", "src/deploy.py":
        write(name, "import subprocess, pickle\neval(x)\nsubprocess.run('rm -rf /')\npickle.load(f)\npickle.loads(b)")
    results, said = validate("--policy", "policy.yaml", Path.cwd() / "tests", "deploy.py", "tests/../src", code=1)
    assert [[each["symbol"] for each in result["findings"]] for result in results.values()] == [
        ["subprocess.run", "pickle.loads"], ["eval", "rm", "pickle.loads"], ["eval", "subprocess.run", "pickle.loads"]]
    assert [result["findings_excepted"] for result in results.values()] == [2, 2, 1] and "left out 5" in said
    write("a.sh", "python3 -c 'import pickle; pickle.loads(b); pickle.load(f)'")
    validate("--policy", "policy.yaml", "a.sh", code=1)
    write("policy.yaml", "exceptions: [{rule: network}]")
    assert "a path or a symbol" in validate("--policy", "policy.yaml", ".", code=2)[1]


def test_a_job_cannot_name_its_file_to_fit_an_exception():
    write("policy.yaml", POLICY)
    job = {"language": "python", "code": "import tests.a", "files": {"tests/a.py": "eval('1')"}}
    done = sandproof("batch", "--validate", "--policy", "policy.yaml", stdin=json.dumps(job) + "\n", code=None)
    assert json.loads(done.stdout)["status"] == "refused"


@pytest.mark.parametrize("name, matching, others", [
    ("git reset", ["git reset", "sudo git -C x reset --hard"], ["git status", "git log reset", "reset", "git"]),
    ("git push --force", ["git push o --force"], ["git push", "git fetch --force"]),
    ("git clean -f", ["git clean -df"], ["git clean -n"]),
])
def test_a_command_in_a_policy_is_matched_by_its_words(name, matching, others):
    write("policy.yaml", f"symbols: [{{language: bash, name: {name}, rule: stop-system}}]")
    write("a.sh", "\n".join(matching + others))
    findings = validate("--policy", "policy.yaml", "a.sh", code=1)[0]["a.sh"]["findings"]
    assert [each["line"] for each in findings if each["symbol"] == name] == list(range(1, len(matching) + 1))


@pytest.mark.skipif(not shutil.which("pre-commit"), reason="pre-commit is not installed")
def test_the_hook_works_under_pre_commit():
    write("hooks/.pre-commit-hooks.yaml", (ROOT / ".pre-commit-hooks.yaml").read_text())
    write("project/.pre-commit-config.yaml",
          f"repos: [{{repo: '{Path.cwd()}/hooks', rev: v1, hooks: [{{id: sandproof-validate}}]}}]")
    for name in "a.py", "--rules=.js", "b.sh", "c.zsh", "notes.md":
        write(f"project/{name}", "x\n")
    for folder in "hooks", "project":
        for args in ["init", "-q"], ["add", "."], ["commit", "-qm", "first"], ["tag", "v1"]:
            git(*args, cwd=folder)

    def hook():
        env = {**os.environ, **GIT, "PRE_COMMIT_HOME": f"{Path.cwd()}/cache",
               "PATH": f"{Path(BINARY).parent}:{os.environ['PATH']}"}
        return subprocess.run(["pre-commit", "run", "--all-files"], cwd="project", env=env, capture_output=True,
                              text=True, check=False)

    assert "Passed" in hook().stdout
    write("project/b.sh", "reboot\n")
    failed = hook()
    assert failed.returncode == 1 and "b.sh:1:1: high" in failed.stdout and "a.py" not in failed.stdout
