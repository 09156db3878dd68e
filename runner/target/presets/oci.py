"""Runs a command under an OCI runtime, with the settings that the runtime's own `spec` command writes.

usage: oci.py SCRATCH PAYLOAD WORKSPACE RUNTIME [FLAG...] -- COMMAND...

The image is the host's /usr, read-only, a made-up /etc and an empty /tmp.
The bundle and the runtime's state go in SCRATCH.
"""
import json
import os
import shutil
import sys
from typing import Any

SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"]


def bind(path: str, *access: str) -> dict[str, Any]:
    return {"destination": path, "type": "bind", "source": path, "options": ["rbind", "nosuid", "nodev", *access]}


def main() -> None:
    scratch, payload, workspace, *rest = sys.argv[1:]
    runtime, command = rest[:rest.index("--")], rest[rest.index("--") + 1:]
    os.chdir(scratch)
    # gVisor is made rootless by a flag when it runs. runc's "ro" alone would leave mounts beneath /usr writable.
    flavour, read_only = (["--rootless"], ["ro", "rro"]) if runtime[0] == "runc" else ([], ["ro"])
    if os.spawnvp(os.P_WAIT, runtime[0], [runtime[0], "spec", *flavour]) != 0:
        sys.exit(f"'{runtime[0]} spec' failed")
    with open("config.json", encoding="utf-8") as file:
        settings = json.load(file)

    settings["process"].update(args=command, terminal=False, cwd="/tmp")
    if {"type": "network"} not in settings["linux"]["namespaces"]:
        settings["linux"]["namespaces"].append({"type": "network"})
    settings["mounts"].append({"destination": "/tmp", "type": "tmpfs", "source": "tmpfs",
                               "options": ["nosuid", "nodev", "mode=1777"]})
    shutil.copytree(os.path.join(os.path.dirname(__file__), "etc"), "rootfs/etc")
    for path in SYSTEM:
        if os.path.islink(path) and os.path.dirname(path) == "/":
            os.symlink(os.readlink(path), "rootfs" + path)
        elif os.path.exists(path):
            settings["mounts"].append(bind(path, *read_only))
    settings["mounts"] += [bind(payload, "ro"), bind(workspace, "rw")]
    with open("config.json", "w", encoding="utf-8") as file:
        json.dump(settings, file)

    name = "sandproof-" + os.urandom(6).hex()
    # Python ignores these two signals, and the runtime would inherit that.
    os.execvp("env", ["env", "--default-signal=PIPE,XFSZ", *runtime, f"--root={scratch}/state", "run", name])


if __name__ == "__main__":
    main()
