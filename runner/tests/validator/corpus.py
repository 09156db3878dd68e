"""The checks of ci/validator-corpus. Code is only ever parsed or compiled."""
import ast
import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
BINARY = os.environ.get("SANDPROOF", str(ROOT / "build/sandproof"))
ESLINT = ROOT / ".ci/eslint/node_modules/.bin/eslint"
ENVIRONMENT = {**os.environ, "SANDPROOF_PYTHON": sys.executable}
MUTANTS = {"python": 1500, "javascript": 300, "bash": 1000}
EXTENSIONS = {"python": ".py", "javascript": ".js", "bash": ".sh"}
TOKEN = re.compile(rb"\w+|[^\w\s]")
SHEBANG = re.compile(rb"#! ?/(usr/)?bin/(env )?(ba)?sh\b")

Json = dict[str, Any]
failures: list[str] = []


def require(holds: bool, text: str) -> None:
    print(f"{'ok  ' if holds else 'FAIL'} {text}", flush=True)
    if not holds:
        failures.append(text)


def validate(language: str, paths: list[Path], *flags: str) -> list[Json]:
    done = subprocess.run([BINARY, "validate", "--json", "--lang", language, *flags, *map(str, paths)],
                          env=ENVIRONMENT, capture_output=True, check=False)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode in (0, 1, 2) and len(results) == len(paths), (done.returncode, done.stderr[-2000:])
    return results


def is_shell_script(path: Path) -> bool:
    if not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return bool(SHEBANG.match(file.read(40)))


@cache
def corpus(language: str) -> list[Path]:
    found: Iterator[Path]
    if language == "python":
        found = Path(os.__file__).parent.rglob("*.py")
    elif language == "javascript":
        # Debian's npm links to its parts.
        npm = Path(shutil.which("npm") or "npm").resolve().parents[1]
        found = (Path(folder, name) for folder, _, names in os.walk(npm, followlinks=True) for name in names
                 if name.endswith((".js", ".cjs", ".mjs")))
    else:
        folders = ["/usr/bin", "/usr/sbin", "/usr/libexec", "/usr/lib/git-core", "/etc", "/var/lib/dpkg/info"]
        found = (path for folder in folders for path in Path(folder).rglob("*"))
    files = sorted({path.resolve() for path in found if os.path.isfile(path)})
    return [path for path in files if language != "bash" or is_shell_script(path)]


def accepts(argv: list[str], source: bytes) -> bool:
    return subprocess.run(argv, input=source, capture_output=True, check=False).returncode == 0


def interpreter_accepts(language: str, path: Path) -> bool:
    """Asks in the plainest way, which shares nothing with how the validator asks."""
    source = path.read_bytes()
    if language == "bash":
        # Bash exits 0 after a mistake within [[ ]], and only warns of a here-document that is cut off.
        done = subprocess.run(["bash", "-O", "extglob", "-n", path], capture_output=True, check=False)
        return done.returncode == 0 and not re.search(rb"conditional|syntax error|delimited by end-of", done.stderr)
    if language == "javascript":
        with tempfile.TemporaryDirectory() as folder:
            copies = [Path(folder, "code" + ending) for ending in (".cjs", ".mjs")]
            return any(copy.write_bytes(source) >= 0 and accepts(["node", "--check", str(copy)], b"")
                       for copy in copies)
    try:
        compile(source, "code", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True


def check_corpus(scratch: Path) -> None:
    for language in EXTENSIONS:
        for mode in "interpreter", "parser":
            results = validate(language, corpus(language), "--syntax", mode)
            valid = [each for each in results
                     if each["syntax"]["valid"] or interpreter_accepts(language, Path(each["path"]))]
            refused = [each for each in valid if not each["syntax"]["valid"]]
            incomplete = [each for each in valid if not each["complete"]]
            crashed = [each for each in results if re.search("crashed|ran out", each["reason"] or "")]
            for each in incomplete:
                print(f"     {each['path']}: {each['reason']} {each['syntax']['errors'] or ''}")
            require(len(valid) >= 50 and not crashed and not refused and len(incomplete) <= len(valid) / 100,
                    f"{language}, {mode}: {len(valid)} valid files, {len(crashed)} crashes, "
                    f"{len(refused)} called invalid, {len(incomplete)} incomplete")


def mutate(source: bytes, chance: random.Random) -> bytes:
    """Drops, doubles or replaces one token."""
    tokens = list(TOKEN.finditer(source))
    token = chance.choice(tokens)
    other = chance.choice([b"", token[0] + b" " + token[0], chance.choice(tokens)[0]])
    return source[:token.start()] + other + source[token.end():]


def check_mutants(scratch: Path) -> None:
    for language, count in MUTANTS.items():
        chance = random.Random(1)
        originals = [path for path in corpus(language) if 200 < path.stat().st_size < 20_000]
        paths = [scratch / f"{number}{EXTENSIONS[language]}" for number in range(count)]
        for path in paths:
            path.write_bytes(mutate(chance.choice(originals).read_bytes(), chance))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            truth = list(pool.map(interpreter_accepts, [language] * count, paths))
        wrong = {mode: Counter(valid for each, valid in zip(validate(language, paths, "--syntax", mode), truth)
                               if each["syntax"]["valid"] != valid) for mode in ("interpreter", "parser")}
        require(not wrong["interpreter"] and 0 < sum(truth) < count,
                f"{language}: {count} mutants, {count - sum(truth)} broken, {wrong['interpreter'].total()} "
                f"disagreements (the parser alone accepts {wrong['parser'][False]} broken ones and rejects "
                f"{wrong['parser'][True]} valid ones)")


def plain_functions(path: Path) -> Iterator[str]:
    """Radon leaves out what an `assert`, an inner definition or a signature holds, and we do not."""
    for node in ast.parse(path.read_bytes()).body:
        if isinstance(node, ast.FunctionDef) and not node.decorator_list:
            inner = [each for statement in node.body for each in ast.walk(statement)]
            if not any(isinstance(each, (ast.Assert, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Match))
                       for each in inner):
                yield ast.unparse(node)


def compare_complexity(language: str, tool: str, theirs: dict[str, int]) -> None:
    results = validate(language, list(map(Path, theirs)), "--syntax", "parser")
    differing = [each for each in results if each["quality"]["max_complexity"] != theirs[each["path"]]]
    for each in differing[:5]:
        print(f"     {each['path']}: {each['quality']['max_complexity']} against {theirs[each['path']]}")
    require(len(results) >= 50 and not differing,
            f"{language}: complexity equals {tool}'s for {len(results) - len(differing)} of {len(results)}")


def check_complexity(scratch: Path) -> None:
    functions = [text for path in corpus("python")[::2] for text in plain_functions(path)]
    for number, text in enumerate(functions):
        (scratch / f"{number}.py").write_text(text)
    measured = json.loads(subprocess.check_output(["radon", "cc", "--json", str(scratch)]))
    compare_complexity("python", "radon", {path: blocks[0]["complexity"] for path, blocks in measured.items()})

    # ESLint measures only functions, so each file becomes the body of one.
    for number, path in enumerate(corpus("javascript")[::2]):
        if path.stat().st_size < 20_000:
            (scratch / f"{number}.js").write_bytes(b"function whole() {\n" + path.read_bytes() + b"\n}\n")
    done = subprocess.run([str(ESLINT), "--no-config-lookup", "--no-inline-config", "--format", "json",
                           "--rule", "complexity: [1, 0]", "."], cwd=scratch, stdout=subprocess.PIPE, check=False)
    compare_complexity("javascript", "ESLint", {
        file["filePath"]: max(map(int, re.findall(r"complexity of (\d+)", json.dumps(file["messages"]))))
        for file in json.loads(done.stdout) if file["errorCount"] == 0})


def processor_seconds(language: str, path: Path, mode: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result, = validate(language, [path], "--syntax", mode, "--timeout", "5min")
    assert result["complete"], result["reason"]
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


SHAPES = {
    "python functions": "def f{n}(a, b):\n    '''Doc.'''\n    if a > {n} and b:\n        return [x for x in g(a)]\n",
    "python comments": "    # note {n}, which is one of very many\n",
    "python findings": "eval(x{n}); ",
    "javascript functions": "function f{n}(a, b) {{\n  if (a > {n} && b) return g(a).map((x) => `${{x}}`);\n}}\n",
    "javascript comments": "// note {n}, which is one of very many\n",
    "bash functions": 'f{n}() {{\n  if [ "$1" -gt {n} ]; then x=$(g "$1" | wc -l); fi\n}}\nf{n} 1\n',
    "bash here-documents": "cat <<E >out\nline {n} of $USER\nE\ns=\"$s more\"\n",
}
FRAMES = {"python comments": ("def f():\n    a = 1\n", "    return a\n"), "javascript comments": ("a = 1\n", "b\n")}
DEEP = {
    "python": [("(", "1", ")"), ("[", "", "]"), ("lambda:", "1", ""), ("-", "1", ""), ("", "a", ".b"), ("1+", "1", "")],
    "javascript": [("(", "1", ")"), ("[", "", "]"), ("{", "", "}"), ("a=>", "1", ""), ("`${", "1", "}`"),
                   ("if(a)", "b", ""), ("a=", "1", "")],
    "bash": [("( ", "a", " )"), ("$(", "a", ")"), ("{ ", "a", ";}"), ("${a:-", "b", "}"), ("if a;then ", "b", ";fi"),
             ("a|", "b", ""), ("eval ", "a", "")],
}


def check_scale(scratch: Path) -> None:
    for name, shape in SHAPES.items():
        language, seconds = name.split()[0], []
        first, last = FRAMES.get(name, ("", ""))
        for size in 500_000, 5_000_000:
            path = scratch / "large"
            path.write_text(first + "".join(shape.format(n=n) for n in range(size // len(shape))) + last)
            seconds.append(min(processor_seconds(language, path, "parser") for _ in range(2)))
        require(seconds[1] < 16 * seconds[0], f"{name}: 0.5 MB in {seconds[0]:.2f} s of processor time, "
                f"ten times that in {seconds[1] / seconds[0]:.1f} times as long")
    for language, shapes in DEEP.items():
        paths = [scratch / f"deep{number}" for number in range(len(shapes))]
        for path, (opening, middle, closing) in zip(paths, shapes):
            path.write_text(opening * 100_000 + middle + closing * 100_000 + "\n")
        results = validate(language, paths, "--syntax", "parser") + validate(language, paths)
        broken = [each for each in results if re.search("the parser (crashed|ran out)", each["reason"] or "")]
        require(not broken, f"{language}: {len(shapes)} kinds of nesting 100,000 deep, {len(broken)} crashes or "
                f"timeouts {[(each['path'], each['reason']) for each in broken] or ''}")


CHECKS: dict[str, Callable[[Path], None]] = {
    "corpus": check_corpus, "mutants": check_mutants, "complexity": check_complexity, "scale": check_scale,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if not set(sys.argv[1:]) <= set(CHECKS):
        sys.exit(f"usage: ci/validator-corpus [{'|'.join(CHECKS)}]...")
    for chosen in sys.argv[1:] or CHECKS:
        with tempfile.TemporaryDirectory() as temporary:
            CHECKS[chosen](Path(temporary))
    sys.exit(1 if failures else 0)
