"""`ci/validator-corpus public FOLDER`: the validator's accuracy on other people's code, which is only ever parsed.

FOLDER holds checkouts of TheAlgorithms/Python, PyCQA/bandit, astral-sh/ruff and semgrep/semgrep-rules, by those names.
"""
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from corpus import failures, is_shell_script, require, validate

Place = tuple[Path, int]

# Each project's own rules for running code: eval, other programs, and formats that run code as they load.
BANDIT_TESTS = "B102,B301,B302,B307,B506,B602,B603,B605,B606"
RUFF_RULES = "102|301|302|307|506|602|603|605|606"
SEMGREP_RULES = ("dangerous-(system|sub|spawn|os-exec|asyncio|interactive|testcapi)|subprocess-shell|eval-detected|"
                 "exec-detected|avoid-(c?[pP]ickle|dill|shelve|jsonpickle|pyyaml|unsafe-ruamel)|marshal-usage|"
                 "detect-(child-process|eval)|spawn-shell|code-string-concat")


def by_bandit(root: Path) -> Iterator[Place]:
    done = subprocess.run(["bandit", "-qf", "json", "-t", BANDIT_TESTS, "-r", f"{root}/examples"], capture_output=True,
                          check=False)
    for each in json.loads(done.stdout)["results"]:
        yield Path(each["filename"]), min(each["line_range"])


def by_ruff(root: Path) -> Iterator[Place]:
    crate = root / "crates/ruff_linter"
    for snapshot in crate.glob("src/rules/flake8_bandit/snapshots/*.snap"):
        for name, line in re.findall(rf"^S(?:{RUFF_RULES}) .*\n *--> (\S+\.py):(\d+)", snapshot.read_text(), re.M):
            yield crate / "resources/test/fixtures/flake8_bandit" / name, int(line)


def by_semgrep(root: Path) -> Iterator[Place]:
    for path in [*root.glob("python/lang/**/*.py"), *root.glob("javascript/lang/**/*.js")]:
        lines = path.read_text().splitlines()
        for number, line in enumerate(lines):
            if re.search(rf"(#|//) *ruleid: *({SEMGREP_RULES})", line):
                yield path, next(n + 1 for n in range(number, len(lines)) if not re.match(r"\s*(#|//|$)", lines[n]))


def count_caught(name: str, places: set[Place]) -> None:
    high = set()
    for language, ending in ("python", ".py"), ("javascript", ".js"):
        paths = sorted({path for path, _ in places if path.suffix == ending})
        for result in validate(language, paths, "--syntax", "parser") if paths else []:
            high |= {(Path(result["path"]), each["line"]) for each in result["findings"] if each["risk"] == "high"}
    for path, line in sorted(places - high):
        print(f"     missed {path.name}:{line}: {path.read_text().splitlines()[line - 1].strip()[:90]}")
    require(len(places & high) >= 0.9 * len(places) > 0, f"{name}: caught {len(places & high)} of {len(places)}")


def count_refused(name: str, language: str, paths: list[Path], most: float) -> None:
    refused = [each["path"] for each in validate(language, paths, "--syntax", "parser") if not each["safe"]]
    print("     refused", *(Path(path).name for path in refused))
    require(len(refused) < most * len(paths), f"{name}: refused {len(refused)} of {len(paths)}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).absolute()
    count_caught("bandit", set(by_bandit(folder / "bandit")))
    count_caught("ruff", set(by_ruff(folder / "ruff")))
    count_caught("semgrep-rules", set(by_semgrep(folder / "semgrep-rules")))
    count_refused("TheAlgorithms/Python", "python", sorted((folder / "Python").rglob("*.py")), 0.005)
    scripts = {path.resolve() for path in Path("/usr/bin").iterdir() if path.is_file() and is_shell_script(path)}
    count_refused("/usr/bin", "bash", sorted(scripts), 0.1)
    sys.exit(1 if failures else 0)
