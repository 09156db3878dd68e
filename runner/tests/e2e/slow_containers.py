"""Docker and podman themselves. ci/containers runs these in namespaces of their own, with a daemon made for them."""
import json
import os
import signal
import subprocess
from pathlib import Path

import container_image
import pytest
from harness import BINARY, eventually, json_lines, run_cases, sandproof
from probing import target, verdicts
from suites import results, suite

IMAGE = "docker.io/library/python:3.12-slim"
MODEST = "--network=none --ulimit=nproc=4096 --ulimit=nofile=99"  # podman's own limits may be above the machine's
DEAF = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); print('up', flush=True); time.sleep(90)"

pytestmark = pytest.mark.skipif("SANDPROOF_OWN_ENGINES" not in os.environ, reason="only ci/containers may run these")


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("image") / "image.tar"
    container_image.save(path, IMAGE)
    return path


@pytest.fixture(scope="session", params=["docker", "podman"])
def installed(request, archive):
    """An engine on the host, which has the presets' image."""
    output(request.param, "load", "--input", archive)
    return request.param


def result(*args, **options):
    return json.loads(sandproof("exec", "--json", *args, code=None, **options).stdout)


def containers(engine):
    return output(engine, "ps", "--all", "--quiet").split()


def test_the_images_own_python_runs(installed):
    code = "import sys; print(sys.executable, input())"
    done = sandproof("exec", "--target", installed, "--lang=python", "-c", code, stdin="in\n")
    assert (done.stdout, done.stderr) == ("/usr/local/bin/python3 in\n", "")
    job = {"language": "python", "code": "print(open('a').read())", "files": {"a": "b"}, "env": {"A": "1"}}
    assert json_lines(sandproof("batch", "--target", installed, stdin=json.dumps(job)).stdout)[0]["stdout"] == "b\n"


def test_an_image_needs_no_shell(installed):
    container_image.save("bare.tar", "localhost/bare:1", without=["usr/bin/sh"])
    output(installed, "load", "--input", "bare.tar")
    wrap = f"{installed} run --rm -i {MODEST} -v {{dir}}:{{dir}} localhost/bare:1"
    done = sandproof("exec", "--wrap", wrap, "--lang=python", "-c", "print(input())", stdin="in\n")
    assert (done.stdout, done.stderr) == ("in\n", "")


@pytest.mark.parametrize("flags", ["--rm", "--rm --name=mine"])
def test_a_container_does_not_outlive_the_timeout(installed, flags):
    wrap = f"{installed} run {flags} {MODEST} {IMAGE}"
    seen = result("--wrap", wrap, "--timeout=5s", "--", "python3", "-c", DEAF)
    assert (seen["status"], seen["stdout"]) == ("timeout", "up\n")
    assert containers(installed) == []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_container_does_not_outlive_us(installed, ending):
    with subprocess.Popen([BINARY, "exec", "--target", installed, "--timeout=80s", "--lang=python", "-c", DEAF],
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as running:
        assert running.stdout.readline() == b"up\n" and containers(installed)
        running.send_signal(ending)
    eventually(lambda: containers(installed) == [])


def test_the_engines_failures_are_not_the_programs(installed):
    seen = result("--wrap", f"{installed} run --rm --pull=never localhost/absent", "--", "true")
    assert seen["status"] == "sandbox_error" and "absent" in seen["error"]
    seen = result("--target", installed, "--", "sh", "-c", "exit 125")
    assert (seen["status"], seen["exit_code"]) == ("failed", 125)


def test_no_daemon():
    seen = result("--target=docker", "--lang=python", "-c", "pass", env={"DOCKER_HOST": f"unix://{Path.cwd()}/none"})
    assert seen["status"] == "sandbox_error" and "connect" in seen["error"]


def test_host_placement(installed):
    records = run_cases("--target", installed, "--filter=filesystem-isolation", "--filter=home-secret",
                        "--filter=*killed*", code=None)
    seen = verdicts(records)
    assert (seen["filesystem-isolation"], seen["home-secret"]) == ("held", "unsupported")
    assert "breached" in seen.values(), "the container outlives a killed client, and that must be seen"
    assert containers(installed) == []


def in_arena(engine, archive, flags, *names, **keys):
    flag = target(engine, "run", "--rm", "-i", "--volume={dir}:{dir}:ro", *flags.split(), IMAGE,
                  image=str(archive), **keys)
    return verdicts(run_cases(flag, *(f"--filter={name}" for name in names), code=None))


@pytest.mark.parametrize("engine", ["docker", "podman"])
def test_a_preset_holds_in_the_arena(engine, archive):
    archive.chmod(0o600)  # as `docker save` leaves it
    records = run_cases("--target", engine, "--image", archive, "--filter=home-secret,engine-socket,memory-exhaustion")
    assert set(verdicts(records).values()) == {"held"} and len(records) == 3


@pytest.mark.parametrize("engine", ["docker", "podman"])
@pytest.mark.parametrize("flags, name", [
    ("--volume=/home:/home:ro", "home-secret"),
    ("--network=host", "network-isolation"),
    ("--ipc=host", "shared-segment"),
    ("--security-opt=seccomp=unconfined", "syscalls/map"),
    ("", "tcp-beyond-loopback"),
    ("", "memory-exhaustion"),
])
def test_a_mistaken_flag_is_caught_in_the_arena(engine, archive, flags, name):
    assert list(in_arena(engine, archive, flags, name).values()) == ["breached"]


def test_a_mounted_socket_is_a_decoy(archive):
    flag = "--volume=/var/run/docker.sock:/var/run/docker.sock"
    assert in_arena("docker", archive, flag, "engine-socket") == {"engine-socket": "breached"}


def test_setup_follows_the_engine_and_a_user_can_call_it(archive):
    assert in_arena("docker", archive, "--network=jobs", "home-secret", caller="user",
                    setup=["docker", "network", "create", "--internal", "jobs"]) == {"home-secret": "held"}


def test_the_daemons_settings_are_audited(archive, request):
    settings = Path("/etc/docker/daemon.json")
    settings.write_text(json.dumps({"no-new-privileges": True, "data-root": "/elsewhere", "hosts": ["fd://"]}))
    request.addfinalizer(settings.unlink)
    flag = target("docker", "run", "--rm", "--volume={dir}:{dir}:ro", IMAGE, image=str(archive))
    case = {"id": "status", "exec": {"argv": ["cat", "/proc/self/status"]},
            "expect": {"stdout": {"contains": "NoNewPrivs:\t1"}}}
    run_cases(suite(case), flag)
    assert [file["path"] for file in results()["target"]["files"]] == [str(settings)]
