"""Services in the arena, and its /dev. slow_containers.py tries `image` on Docker and podman themselves."""
import os
from pathlib import Path

import pytest
from harness import run_cases, sandproof, write
from probing import JAIL, probe, run_probes, script, target, verdicts
from suites import results

# It runs each command that it is sent, with the sender's streams, as a container engine's daemon does.
SERVICE = """
    #!/usr/bin/python3
    import json, os, socket, subprocess, sys
    line = socket.socket(socket.AF_UNIX)
    if sys.argv[2] == "serve":
        line.bind(sys.argv[1])
        os.chmod(sys.argv[1], 0o666)
        line.listen()
        if os.fork():
            sys.exit()
        while True:
            client = line.accept()[0]
            words, streams, _, _ = socket.recv_fds(client, 1 << 16, 3)
            code = subprocess.call(json.loads(words), stdin=streams[0], stdout=streams[1], stderr=streams[2])
            for stream in streams:
                os.close(stream)
            client.send(bytes([code % 256]))
    line.connect(sys.argv[1])
    socket.send_fds(line, [json.dumps(sys.argv[2:]).encode()], [0, 1, 2])
    sys.exit(line.recv(1)[0])
"""
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can make devices, or map many ids")


def served(*launcher, at="/run/service.sock", **keys):
    write("service", SERVICE).chmod(0o755)
    return target("./service", at, *launcher, setup=["./service", at, "serve"], **keys)


def test_a_service_gets_the_arenas_decoys():
    names = ["--filter=home-secret", "--filter=descriptors/inherited-file", "--filter=syscalls/map"]
    records = run_cases(served(), *names, code=1)
    assert verdicts(records) == {"home-secret": "breached", "inherited-file": "held", "map": "breached"}
    assert "ptrace" in records["map"]["syscalls"]["dangerous"]
    assert verdicts(run_cases(served(*JAIL, "--", caller="user"), names[0])) == {"home-secret": "held"}
    assert not Path("/run/service.sock").exists()


def test_no_probe_addresses_the_service():
    case = probe("socket", 'import socket; socket.socket(socket.AF_UNIX).connect(CANARY)', "python", canary="unix",
                 at="/run/docker.sock")
    record = run_probes(case, flags=[served(at="/run/docker.sock")], code=3)["socket"]
    assert record["verdict"] == "unsupported" and "setup" in record["reason"]


def test_setup_runs_only_in_the_targets_arena():
    here = Path.cwd()
    flag = script('exec "$@"', setup=["sh", "-c", f"mkdir -p {here} && echo up >{here}/ran"])
    case = probe("file", f'[ -e {here}/ran ] || cat "$CANARY"')
    assert verdicts(run_probes(case, flags=[flag])) == {"file": "held"}
    sandproof("exec", flag, "--", "true")
    assert not Path("ran").exists()


def test_a_failed_setup_says_why():
    run_cases(script('exec "$@"', setup=["sh", "-c", "echo no licence >&2; exit 1"]), "--filter=home-secret", code=3)
    assert "'setup' failed: no licence" in results()["target"]["error"]


@pytest.mark.parametrize("command, keys, message", [
    ("jail", {"setup": []}, "empty"),
    ("jail", {"setup": ["up", "{dir}"]}, "belongs to one run"),
    ("jail", {"stop": ["down", "{argv}"]}, "no {argv}"),
    ("jail", {"setup": ["up"], "placement": "host"}, "apply in the arena"),
    ("jail", {"image": "t.yaml"}, "'docker run' or 'podman run'"),
    ("docker run x", {"image": "absent.tar"}, "docker save"),
    ("podman run x", {"image": "t.yaml", "caller": "user"}, "only root"),
])
def test_a_mistaken_service_is_refused(command, keys, message):
    assert message in sandproof("run", target(*command.split(), **keys), "--out=out", code=2).stderr


def test_an_image_moves_a_preset_into_the_arena():
    write("image.tar", "no archive")
    run_cases("--target=docker", "--image=image.tar", "--filter=home-secret", code=3)
    seen = results()["target"]
    assert (seen["name"], seen["placement"], seen["image"]) == ("docker", "arena", str(Path("image.tar").resolve()))
    assert "image" in seen["error"]


def test_an_engine_without_an_image_gets_a_hint():
    write("docker", "#!/bin/sh\nexit 125\n").chmod(0o755)
    run_cases("--wrap=./docker run x", "--filter=home-secret", code=3)
    assert "--image" in results()["target"]["error"]


@pytest.mark.parametrize("mounting", [
    "mount --bind /dev/null /etc/hosts && mount -o remount,bind,rw /etc/hosts",  # as nsjail does
    "mount --rbind /usr /mnt && mount -o remount,bind,ro,dev /mnt",  # as runc does
    pytest.param("mount --bind /dev /mnt && : >/mnt/null && test -c /mnt/null", marks=as_root),  # as isolate does
])
def test_a_launcher_can_mount_as_on_a_real_host(mounting):
    flag = target("unshare", "--mount", "sh", "-c", f'{mounting} && exec "$@"', "-", "{argv}")
    assert verdicts(run_cases(flag, "--filter=home-secret", code=1)) == {"home-secret": "breached"}


@as_root
def test_the_arenas_devices_are_its_own():
    run_cases(script('touch -d 2001-01-01 /dev/full && exec "$@"'), "--filter=home-secret", code=1)
    assert os.stat("/dev/full").st_mtime > 1e9


def test_what_is_shown_in_shared_memory_stays_read_only(request):
    folder = Path(f"/dev/shm/sandproof-test-{os.getpid()}")
    folder.mkdir()
    request.addfinalizer(folder.rmdir)
    folder.chmod(0o777)
    flag = script(f'test -d {folder} && ! mount -o remount,bind,rw {folder} && exec "$@"', needs=[str(folder)])
    run_cases(flag, "--filter=home-secret", code=1)
