"""Prints a C header that holds each named file as a string: report.css becomes report_css."""
import importlib.util
import marshal
import sys
from pathlib import Path

UNCHECKED = (1).to_bytes(4, "little") + bytes(8)  # flags, and a hash of the source that they say to ignore


def bytecode(path: Path) -> bytes:
    """A cache file, which spares this version of Python 2 ms at each start. Other versions compile the source."""
    code = compile(path.read_bytes(), path.name, "exec", optimize=2)
    return importlib.util.MAGIC_NUMBER + UNCHECKED + marshal.dumps(code)


def array(name: str, data: bytes) -> str:
    escaped = "".join(f"\\{byte:03o}" for byte in data)
    return f'static const char {name}[] = "{escaped}";'


def main() -> None:
    for path in map(Path, sys.argv[1:]):
        name = path.name.replace(".", "_")
        print(array(name, path.read_bytes()))
        if path.name == "sitecustomize.py":
            print(array(name + "c", bytecode(path)))
            print(f'#define PYTHON_CACHE_TAG "{sys.implementation.cache_tag}"')


if __name__ == "__main__":
    main()
