"""A small image made of this machine's Debian packages, in the format of `docker save`.

Like the official Python images, it has Python only in /usr/local/bin.

usage: container_image.py ARCHIVE NAME:TAG
"""
import hashlib
import io
import json
import os
import platform
import re
import subprocess
import sys
import tarfile
from pathlib import Path

PACKAGES = ["bash", "dash", "coreutils", "grep", "sed", "mawk", "findutils", "util-linux", "mount", "tar", "gzip"]
FOLDERS = {"etc": 0o755, "root": 0o700, "home": 0o755, "run": 0o755, "tmp": 0o1777, "var/tmp": 0o1777}
TEXTS = {"etc/passwd": "root:x:0:0::/root:/bin/bash\nnobody:x:65534:65534::/nonexistent:/bin/false\n",
         "etc/group": "root:x:0:\nnogroup:x:65534:\n", "etc/nsswitch.conf": "hosts: files dns\n"}


def output(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


def in_usr(path):
    return str(Path(path).parent.resolve() / Path(path).name).lstrip("/")


def files_of():
    """The host's file for each path in the image."""
    python = Path("/usr/bin/python3").resolve()
    files = {in_usr(path): path for path in output("dpkg-query", "-L", *PACKAGES).split()
             if "bin/" in path and os.path.isfile(path)}
    files["usr/bin/awk"] = "/usr/bin/mawk"
    files["usr/local/bin/python3"] = python
    library = Path("/usr/lib", python.name)
    files.update({in_usr(path): path for path in library.rglob("*")
                  if path.is_file() and not re.search(r"/(test|config-[^/]*|lib2to3|pydoc_data)/", str(path))})
    programs = [path for name, path in files.items() if "bin/" in name or name.endswith(".so")]
    libraries = re.findall(r"(/\S+) \(0x", output("ldd", *programs))
    libraries += Path("/usr/lib").glob("*/libgcc_s.so.1")  # loaded when a thread ends
    return {**files, **{in_usr(path): path for path in libraries}}


def add(archive, name, content=b"", **fields):
    entry = tarfile.TarInfo(name)
    entry.size = len(content)
    for field, value in fields.items():
        setattr(entry, field, value)
    archive.addfile(entry, io.BytesIO(content))


def layer_of(files):
    parents = {str(parent): 0o755 for name in [*files, *FOLDERS] for parent in Path(name).parents[:-1]}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as layer:
        for name, mode in sorted({**parents, **FOLDERS}.items()):
            add(layer, name, type=tarfile.DIRTYPE, mode=mode)
        for name in ("bin", "sbin", "lib", "lib64"):
            add(layer, name, type=tarfile.SYMTYPE, linkname=f"usr/{name}")
        add(layer, "var/run", type=tarfile.SYMTYPE, linkname="/run")
        for name, text in TEXTS.items():
            add(layer, name, text.encode())
        for name, path in files.items():
            info = os.stat(path)
            add(layer, name, Path(path).read_bytes(), mode=info.st_mode & 0o777, mtime=int(info.st_mtime))
    return packed.getvalue()


def save(path, tag, without=()):
    layer = layer_of({name: source for name, source in files_of().items() if name not in without})
    settings = json.dumps({
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()], "os": "linux",
        "created": "2020-01-01T00:00:00Z", "history": [{"created": "2020-01-01T00:00:00Z"}],
        "config": {"Env": ["PATH=/usr/local/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin", "LANG=C.UTF-8"]},
        "rootfs": {"type": "layers", "diff_ids": ["sha256:" + hashlib.sha256(layer).hexdigest()]}}).encode()
    name = hashlib.sha256(settings).hexdigest() + ".json"
    with tarfile.open(path, "w") as archive:
        add(archive, "layer.tar", layer)
        add(archive, name, settings)
        manifest = [{"Config": name, "RepoTags": [tag], "Layers": ["layer.tar"]}]
        add(archive, "manifest.json", json.dumps(manifest).encode())


if __name__ == "__main__":
    save(sys.argv[1], sys.argv[2])
