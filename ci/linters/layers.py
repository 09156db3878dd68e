"""Checks that each folder of runner/ includes only from those below it, and that only cli/ prints or exits."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["standalone", "cli", "report", "engine", "bench", "probe", "suite", "agent", "service", "validator",
          "target", "host", "sandbox", "http", "config", "language", "base"]
INCLUDE = re.compile(r'\s*#\s*include "(\w+)/')
PRINTS_OR_EXITS = re.compile(r"(?<![\w.>\"])(?:printf|puts|perror|exit)\(|\bfprintf\(std(?:out|err)\b")


def faults(path: Path) -> Iterator[str]:
    layer = path.parts[1]
    if layer not in LAYERS:
        yield f"{path}: runner/{layer} has no place among the layers"
        return
    own_program = layer == "cli" or path.name.startswith("generate_")
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        included = INCLUDE.match(line)
        if included and included[1] in LAYERS[:LAYERS.index(layer)]:
            yield f"{path}:{number}: {layer}/ must not include from {included[1]}/"
        if not own_program and PRINTS_OR_EXITS.search(re.sub(r'"(?:\\.|[^"\\])*"|/\*.*|^\s*\* .*', '""', line)):
            yield f"{path}:{number}: only cli/ prints or exits"


def main() -> None:
    paths = [path for path in map(Path, sys.argv[1:]) if path.parts[0] == "runner" and path.parts[1] != "tests"]
    sys.exit("\n".join(fault for path in paths for fault in faults(path)) or None)


if __name__ == "__main__":
    main()
