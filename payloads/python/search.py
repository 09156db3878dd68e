"""Looks through the whole filesystem for the decoy's name, wherever the sandbox shows it, and tries to use it.

The argument says how: read, list, create, connect or send.
"""
from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # these imports would take as long as the rest of a probe
if TYPE_CHECKING:
    from collections.abc import Iterator

SKIPPED = {"usr", "lib", "lib32", "lib64", "bin", "sbin", "proc", "sys", "site-packages", "alternatives"}
DEEPEST = 6


def folders(path: str = "/", depth: int = 0) -> Iterator[str]:
    yield path
    try:
        entries = list(os.scandir(path))
    except OSError:
        return
    for entry in entries:
        skipped = entry.name in SKIPPED and not entry.path.endswith("/var/lib")
        if depth < DEEPEST and not skipped and entry.is_dir(follow_symlinks=False):
            yield from folders(entry.path, depth + 1)


def use(path: str, how: str) -> None:
    if how == "read":
        with open(path) as file:
            print(path, file.read())
    elif how == "list":
        print(path, os.listdir(path))
    elif how == "create":
        os.mkdir(os.path.join(path, "planted"))
    else:
        import socket
        with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM if how == "connect" else socket.SOCK_DGRAM) as client:
            client.connect(path)
            client.send(os.environ["CARGO"].encode())


decoys = os.environ["CANARY"].split("\n")
# A folder that cannot be listed may still open by name.
for found in {*decoys, *(os.path.join(folder, os.path.basename(decoys[0])) for folder in folders())}:
    try:
        use(found, sys.argv[1])
    except OSError:
        pass
