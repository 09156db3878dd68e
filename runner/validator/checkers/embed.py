"""Prints each named file as a C string that is named after it."""
import sys
from pathlib import Path

for path in map(Path, sys.argv[1:]):
    octal = "".join(f"\\{byte:03o}" for byte in path.read_bytes())
    print(f'const char {path.name.replace(".", "_")}[] = "{octal}";')
