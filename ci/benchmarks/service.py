#!/usr/bin/python3
"""The pool, the cache and sustained throughput against bubblewrap, and the service's own memory over many jobs.

usage: service.py [--quick | --full]    (--full also compares 100,000 jobs with 10,000)
"""
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

BINARY = os.environ.get("SANDPROOF", str(Path(__file__).resolve().parents[2] / "build/sandproof"))
PYTHON = "/usr/bin/python3"
ENVIRONMENT = {**os.environ, "SANDPROOF_PYTHON": PYTHON}
CODE, OUTPUT = "print(6 * 7)", "42\n"
BUBBLEWRAP = ("/usr/bin/bwrap --unshare-all --die-with-parent --new-session --cap-drop ALL --ro-bind /usr /usr "
              "--symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 --proc /proc --dev /dev "
              "--tmpfs /tmp").split()
WORKERS = len(os.sched_getaffinity(0))
IDLE_GAP_S = 0.1
MIB = 1 << 20

Json = dict[str, Any]


def job(language: str = "python", code: str = CODE, **more: object) -> bytes:
    return json.dumps({"language": language, "code": code, **more}).encode() + b"\n"


def bubblewrap() -> float:
    """Seconds from starting it to having its output and its exit code."""
    reader, writer = os.pipe()
    start = time.perf_counter()
    pid = os.posix_spawn(BUBBLEWRAP[0], [*BUBBLEWRAP, PYTHON, "-c", CODE], {"LANG": "C.UTF-8"},
                         file_actions=[(os.POSIX_SPAWN_DUP2, writer, 1)])
    os.close(writer)
    status = os.waitpid(pid, 0)[1]
    output = os.read(reader, 100)
    took = time.perf_counter() - start
    os.close(reader)
    assert status == 0 and output.decode() == OUTPUT, (status, output)
    return took


def bubblewrap_peak() -> int:
    """The resident memory of its largest process, which is the interpreter."""
    code = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    return int(subprocess.check_output([*BUBBLEWRAP, PYTHON, "-c", code])) * 1024


class Service:
    """An open `sandproof batch` that is sent one line at a time."""

    def __init__(self, *flags: str) -> None:
        self.process = subprocess.Popen([BINARY, "batch", *flags], env=ENVIRONMENT, stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def ask(self, line: bytes) -> tuple[float, Json]:
        assert self.process.stdin and self.process.stdout
        start = time.perf_counter()
        os.write(self.process.stdin.fileno(), line)
        answer = self.process.stdout.readline()
        return time.perf_counter() - start, json.loads(answer)

    def run(self, line: bytes, expected: str) -> float:
        took, result = self.ask(line)
        assert result["stdout"] == OUTPUT and result[expected], result
        return took

    def metrics(self) -> Json:
        return self.ask(b'{"op": "metrics"}\n')[1]

    def settle(self) -> None:
        """Waits until the pool is full again, so that its work slows neither side."""
        while self.ask(b'{"op": "health"}\n')[1]["ready"] < WORKERS:
            time.sleep(0.002)


def latencies(rounds: int, gap_s: float) -> None:
    service = Service("--cache", "--warm", "python", "--workers", str(WORKERS))
    service.run(job(), "warm")
    contenders: dict[str, Callable[[], float]] = {
        "bubblewrap": bubblewrap,
        "warm job": lambda: service.run(job(cache=False), "warm"),
        "cache hit": lambda: service.run(job(), "cached"),
    }
    times: dict[str, list[float]] = {name: [] for name in contenders}
    orders = itertools.cycle(itertools.permutations(contenders))
    for name in itertools.chain.from_iterable(itertools.islice(orders, rounds)):
        service.settle()
        time.sleep(gap_s)
        times[name].append(contenders[name]())
    metrics = service.metrics()
    service.process.communicate()

    peaks = {"bubblewrap": bubblewrap_peak(), "warm job": metrics["peak_memory_bytes"],
             "cache hit": metrics["process"]["peak_memory_bytes"]}
    goals = {"bubblewrap": "", "warm job": "at least 10", "cache hit": "at least 100"}
    print(f"\nPython one-liner, request to result, {f'after {gap_s} s idle' if gap_s else 'no gaps'} ({rounds} each)")
    print(f"{'':12}{'median ms':>10}{'times faster':>14}{'peak MiB':>10}  goal")
    for name, samples in times.items():
        ratio = statistics.median(times["bubblewrap"]) / statistics.median(samples)
        print(f"{name:12}{statistics.median(samples) * 1e3:10.3f}{ratio:14.1f}{peaks[name] / MIB:10.1f}  {goals[name]}")


def run_file(line: bytes, count: int, language: str) -> tuple[float, Json]:
    """Seconds for the whole command, its start and its end included, and its last metrics."""
    with tempfile.TemporaryDirectory() as folder:
        jobs, metrics_file = Path(folder, "jobs.jsonl"), Path(folder, "metrics.json")
        jobs.write_bytes(line * count)
        start = time.perf_counter()
        flags = ["--workers", str(WORKERS), "--warm", language, "--metrics", str(metrics_file)]
        subprocess.run([BINARY, "batch", *flags, jobs], env=ENVIRONMENT, stdout=subprocess.DEVNULL,
                       stderr=subprocess.DEVNULL, check=True)
        took = time.perf_counter() - start
        metrics = json.loads(metrics_file.read_text())
    assert metrics["jobs"]["succeeded"] == metrics["jobs"]["executed"] == count, metrics["jobs"]
    return took, metrics


def throughput(rounds: int, count: int) -> None:
    ours, theirs = [], []
    for _ in range(rounds):
        took, metrics = run_file(job(), count, "python")
        ours.append(count / took)
        with ThreadPoolExecutor(WORKERS) as workers:
            start = time.perf_counter()
            list(workers.map(lambda _: bubblewrap(), range(count)))
            theirs.append(count / (time.perf_counter() - start))
    ratio = statistics.median(a / b for a, b in zip(ours, theirs))
    print(f"\nUncached Python jobs, {WORKERS} workers ({rounds} rounds of {count})")
    print(f"{'':12}{'a second':>10}{'ratio':>14}{'peak MiB':>10}  goal")
    print(f"{'bubblewrap':12}{statistics.median(theirs):10.1f}{1:14.2f}{bubblewrap_peak() / MIB:10.1f}")
    print(f"{'batch':12}{statistics.median(ours):10.1f}{ratio:14.2f}{metrics['peak_memory_bytes'] / MIB:10.1f}"
          "  at least 1.5")


def growth(counts: list[int]) -> None:
    print("\nThe service itself, over many Bash jobs (goal: time at most 11 times the row above; the rest flat)")
    print(f"{'jobs':>8}{'seconds':>10}{'ratio':>8}{'peak MiB':>10}{'descriptors':>13}")
    before = 0.0
    for count in counts:
        took, metrics = run_file(job("bash", "echo 42"), count, "bash")
        process, ratio = metrics["process"], f"{took / before:.1f}" if before else ""
        print(f"{count:8}{took:10.1f}{ratio:>8}{process['peak_memory_bytes'] / MIB:10.1f}{process['open_files']:13}")
        before = took


def main(mode: str = "") -> None:
    quick = mode == "--quick"
    latencies(30 if quick else 180, 0)
    latencies(12 if quick else 48, IDLE_GAP_S)
    throughput(2 if quick else 5, 100 if quick else 400)
    growth([100, 1000] if quick else [1000, 10000, 100000] if mode == "--full" else [1000, 10000])
    print("\nPeak memory: bubblewrap's is the interpreter's resident set; a job's is its cgroup's, which leaves out"
          "\nlibraries that were already cached; a cache hit's is the service's resident set.")


if __name__ == "__main__":
    main(*sys.argv[1:])
