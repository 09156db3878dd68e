"""Jobs that follow each other closely on one worker each have their own limits, figures and network."""
import json

from harness import eventually
from sandboxing import need_pen
from serving import Conversation, bash, batch

PORT = 5000
LITTER = f"""
import socket, time
server = socket.create_server(("127.0.0.1", {PORT}))
client = socket.create_connection(("127.0.0.1", {PORT}))
server.accept()[0].close()
held = b"x" * 60_000_000
while time.process_time() < 0.3:
    pass
"""
LOOK = "print(len(open('/proc/self/net/tcp').readlines()) - 1)"
COUNT_PROCESSES = """
import os, time
for count in range(1, 50):
    try:
        if os.fork() == 0:
            time.sleep(20)
            os._exit(0)
    except OSError:
        break
print(count)
"""


def python(code, **more):
    return {"language": "python", "code": code, **more}


def test_nothing_of_a_job_is_counted_or_seen_in_a_later_one():
    jobs = [python(LITTER + LOOK)] * 2 + [python("held = b'x' * 200_000_000")] + [python(LOOK)] * 4
    first, second, hog, *later = batch(jobs, "--workers", 1, "--warm", "python", "--memory", "128M").values()
    for result in first, second:
        assert int(result["stdout"]) > 0 and result["peak_memory_bytes"] > 60e6 and result["time"]["cpu_ms"] > 100
    assert hog["status"] != "ok"
    for result in later:
        assert (result["status"], result["stdout"], result["warm"]) == ("ok", "0\n", True)
        assert result["peak_memory_bytes"] < 40e6 and result["time"]["cpu_ms"] < 100


def test_each_job_has_its_own_limit_of_processes():
    limits = [4, 12] * 5
    results = batch([python(COUNT_PROCESSES, limits={"pids": pids}) for pids in limits], "--workers", 1, "--warm=none")
    assert [int(result["stdout"]) for result in results.values()] == limits
    assert all(result["warm"] for result in list(results.values())[2:])


def test_a_quota_above_the_callers_own_is_no_error_and_no_group_is_left(pen, anyone):
    need_pen(pen)
    [cpu] = [folder for folder in pen.folders if (folder / "cpu.cfs_quota_us").exists()]
    (cpu / "cpu.cfs_quota_us").write_text("80000")  # so that the kernel refuses the quota of a whole processor
    jobs = [bash("true", limits={"cpus": cpus, "pids": 9}) for cpus in [0.5, 1] * 3]
    with Conversation(*pen.hold(anyone).prefix, anyone.binary, "batch", "--workers=1", "--warm=none") as pool:
        pool.send("\n".join(map(json.dumps, jobs)))
        assert [pool.receive()["status"] for _ in jobs] == ["ok"] * len(jobs)
        eventually(lambda: pool.ask({"op": "health"})["ready"] == 2 and len(pen.groups()) == 2 * len(pen.folders))
        assert sorted(int(path.read_text()) for path in cpu.glob("*/cpu.cfs_quota_us")) == [-1, 50000]
        assert not pool.rest()
    assert not pen.groups()
