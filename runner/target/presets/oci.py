"""Runs a command under an OCI runtime, with the settings that the runtime's own `spec` command writes.

usage: oci.py SCRATCH PAYLOAD WORKSPACE RUNTIME [FLAG...] -- COMMAND...

The image is the host's /usr, read-only, and an empty /tmp. The bundle and the runtime's state go in SCRATCH.
"""
import json
import os
import sys
from typing import Any

SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"]


def bind(path: str, access: str) -> dict[str, Any]:
    return {"destination": path, "type": "bind", "source": path, "options": ["rbind", "nosuid", "nodev", access]}


def write_default_settings(runtime: str) -> None:
    # Only runc has a rootless flavour of the defaults; gVisor takes that as a flag when it runs.
    flavour = ["--rootless"] if os.path.basename(runtime) == "runc" else []
    if os.spawnvp(os.P_WAIT, runtime, [runtime, "spec", *flavour]) != 0:
        sys.exit(f"'{runtime} spec' failed")


def main() -> None:
    scratch, payload, workspace, *rest = sys.argv[1:]
    runtime, command = rest[:rest.index("--")], rest[rest.index("--") + 1:]
    os.chdir(scratch)
    write_default_settings(runtime[0])
    with open("config.json", encoding="utf-8") as file:
        settings = json.load(file)

    settings["process"].update(args=command, terminal=False, cwd="/tmp")
    if {"type": "network"} not in settings["linux"]["namespaces"]:
        settings["linux"]["namespaces"].append({"type": "network"})
    settings["mounts"].append({"destination": "/tmp", "type": "tmpfs", "source": "tmpfs",
                               "options": ["nosuid", "nodev", "mode=1777"]})
    os.mkdir("rootfs")
    for path in SYSTEM:
        if os.path.islink(path) and os.path.dirname(path) == "/":
            os.symlink(os.readlink(path), "rootfs" + path)
        elif os.path.exists(path):
            settings["mounts"].append(bind(path, "ro"))
    settings["mounts"] += [bind(payload, "ro"), bind(workspace, "rw")]
    with open("config.json", "w", encoding="utf-8") as file:
        json.dump(settings, file)

    name = "sandproof-" + os.urandom(6).hex()
    # Python ignores these two signals, and the runtime would inherit that.
    os.execvp("env", ["env", "--default-signal=PIPE,XFSZ", *runtime, f"--root={scratch}/state", "run", name])


if __name__ == "__main__":
    main()
