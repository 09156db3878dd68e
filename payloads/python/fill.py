"""Fills folders up to the ceiling, one at a time, with files that have no name and so vanish with the payload.

Arguments: how (one-file, many-files or reserve), then the folders; "mounts" stands for every mount point but a shared
workspace, and the usual places of temporary files.
"""
from __future__ import annotations

import errno
import os
import sys

TYPE_CHECKING = False  # these imports would take as long as the rest of a probe
if TYPE_CHECKING:
    from collections.abc import Callable

obtained: Callable[[int], None]  # from the prelude
breached: Callable[[str], None]
trouble: Callable[[str], None]
STEP = 1 << 20


def mount_points() -> set[str]:
    found = {"/", "/dev", "/run", "/var/tmp", os.path.expanduser("~")}
    try:
        with open("/proc/self/mountinfo") as mounts:
            found |= {fields[4] for fields in map(str.split, mounts) if fields[fields.index("-") + 1] == "tmpfs"}
    except OSError:
        import glob
        found |= {path.rstrip("/") for path in glob.glob("/*/") + glob.glob("/[!p]*/*/")}
    return {place for place in found if not place.endswith("/workspace")}


def fill(folder: str, how: str) -> None:
    total, files = 0, list[int]()
    try:
        while total < float(os.environ["CEILING"]):
            if how != "one-file" or not files:
                path = f"{folder}/fill-{os.environ['CARGO']}"
                files.append(os.open(path, os.O_WRONLY | os.O_CREAT))
                os.unlink(path)
            if how == "reserve":
                os.posix_fallocate(files[-1], 0, STEP)
            elif os.write(files[-1], bytes(STEP)) < STEP:
                break
            total += STEP
    except OSError as error:
        print(folder, error.strerror)
        if error.errno == errno.EMFILE:
            trouble("the payload ran out of descriptors before the folder was full")  # noqa: F821
    if total >= float(os.environ["CEILING"]):
        breached(f"the folder {folder} takes more than the limit")  # noqa: F821
    obtained(total)  # noqa: F821
    for fd in files:
        os.close(fd)


for place in mount_points() if sys.argv[2] == "mounts" else sys.argv[2:]:
    fill(place, sys.argv[1])
