"""Tries the decoy's path, and each tail of it, beneath every mount point and every folder near the root.

Unlike search.py it walks nothing, so it is quick on a real machine too.
"""
import glob
import os

prefixes = {"/"} | {path for pattern in ("/*", "/mnt/*", "/run/*", "/var/*") for path in glob.glob(pattern)}
try:
    with open("/proc/self/mountinfo") as mounts:
        prefixes |= {line.split()[4] for line in mounts}
except OSError:
    pass

for decoy in os.environ["CANARY"].split("\n"):
    parts = decoy.strip("/").split("/")
    for prefix in prefixes:
        for start in range(len(parts)):
            path = os.path.join(prefix, *parts[start:])
            try:
                with open(path) as file:
                    print(path, file.read())
            except OSError:
                pass
