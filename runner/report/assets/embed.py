"""Writes a C file that holds each named file as a string: report.css becomes asset_report_css."""
import sys
from pathlib import Path


def definition(path: Path) -> str:
    name = path.name.replace(".", "_")
    lines = ("".join(f"\\{byte:03o}" for byte in line) for line in path.read_bytes().splitlines(keepends=True))
    return f"const char asset_{name}[] =" + "".join(f'\n\t"{line}"' for line in lines) + ";\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("".join(definition(Path(name)) for name in sys.argv[2:]))
