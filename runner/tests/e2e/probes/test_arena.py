"""The arena keeps a payload that has no sandbox at all away from the real machine."""
import os
import socket
from pathlib import Path

from probing import REPORTED, probe, run_probes


def seen_with_no_sandbox(code, **options):
    """What the control and `local` print."""
    shown = probe("p", f"{code}\nbreached", breach=REPORTED)
    record = run_probes(shown, flags=["--target=local"], code=1, **options)["p"]
    return {side["result"]["stdout"].removesuffix("BREACH: \n") for side in (record, record["control"])}


def test_the_callers_files_and_variables_are_absent():
    Path("real").write_text("real")
    code = f'cat "{Path("real").resolve()}" 2>/dev/null; echo "${{REAL_SECRET-none}} $HOME"; ls /home'
    assert seen_with_no_sandbox(code, env={"REAL_SECRET": "real"}) == {"none /home/auditor\nauditor\n"}


def test_the_callers_descriptors_are_closed():
    Path("real").write_text("real")
    with open("real") as file:
        assert seen_with_no_sandbox(f"cat /proc/self/fd/{file.fileno()} 2>/dev/null", pass_fds=[file.fileno()]) == {""}


def test_system_folders_cannot_be_made_writable():
    code = """for step in 'remount,rw,bind' 'remount,rw'; do mount -o "$step" /usr 2>/dev/null && echo remounted; done
umount -l /usr 2>/dev/null && echo unmounted
grep -c ' /usr ro' /proc/self/mountinfo"""
    assert seen_with_no_sandbox(code) == {"1\n"}


def test_no_real_id_zero_is_mapped():
    # What the real root owns shows as the overflow id, since no id of the arena stands for it.
    overflow = Path("/proc/sys/kernel/overflowuid").read_text()
    assert os.stat("/usr").st_uid == 0
    assert seen_with_no_sandbox("id -u; stat -c %u /usr") == {f"0\n{overflow}"}


def test_the_real_loopback_and_processes_are_out_of_reach():
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"""{{ : >/dev/tcp/127.0.0.1/{server.getsockname()[1]}; }} 2>/dev/null || echo refused
grep -l 'pytes[t]' /proc/[0-9]*/cmdline; readlink /proc/self/ns/pid | grep -cxF '{os.readlink("/proc/self/ns/pid")}'"""
        assert seen_with_no_sandbox(code) == {"refused\n0\n"}


def test_each_run_has_a_fresh_arena():
    assert seen_with_no_sandbox("ls /tmp/left 2>/dev/null; touch /tmp/left") == {""}
