#!/usr/bin/python3
"""The pool, the cache, and sustained throughput with and without --fork, against bubblewrap."""
import argparse
import functools
import itertools
import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from suites import BINARY, BUBBLEWRAP

PYTHON = "/usr/bin/python3"
ENVIRONMENT = {**os.environ, "SANDPROOF_PYTHON": PYTHON}
CODE, OUTPUT = "print(6 * 7)", "42\n"
PANDAS_CODE = "import pandas; print(pandas.Series([20, 22]).sum())"
BARE = [PYTHON, "-c"]
BASELINE = [shutil.which("bwrap") or "bwrap", *BUBBLEWRAP.split()[1:], *BARE]
# Debian finds the BLAS library through these.
FOR_NUMPY = ["--ro-bind-try", "/etc/alternatives", "/etc/alternatives"]
WORKERS = len(os.sched_getaffinity(0))
IDLE_GAP_S = 0.1
MIB = 1 << 20

Json = dict[str, Any]


def job(language: str = "python", code: str = CODE, **more: object) -> bytes:
    return json.dumps({"language": language, "code": code, **more}).encode() + b"\n"


def run_cold(command: list[str], code: str = CODE) -> float:
    """Seconds from starting it to having its output and its exit code."""
    reader, writer = os.pipe()
    start = time.perf_counter()
    pid = os.posix_spawn(command[0], [*command, code], {"LANG": "C.UTF-8"},
                         file_actions=[(os.POSIX_SPAWN_DUP2, writer, 1)])
    os.close(writer)
    status = os.waitpid(pid, 0)[1]
    output = os.read(reader, 100)
    took = time.perf_counter() - start
    os.close(reader)
    assert status == 0 and output.decode() == OUTPUT, (status, output)
    return took


def cold_peak(command: list[str]) -> int:
    """The resident memory of its largest process, which is the interpreter."""
    code = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    return int(subprocess.check_output([*command, code])) * 1024


class Service:
    """An open `sandproof batch` that is sent one line at a time."""

    def __init__(self, *flags: str) -> None:
        self.process = subprocess.Popen([BINARY, "batch", "--workers", str(WORKERS), *flags], env=ENVIRONMENT,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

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
    service = Service("--cache", "--warm", "python")
    service.run(job(), "warm")
    contenders: dict[str, Callable[[], float]] = {
        "bubblewrap": lambda: run_cold(BASELINE),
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

    peaks = {"bubblewrap": cold_peak(BASELINE), "warm job": metrics["peak_memory_bytes"],
             "cache hit": metrics["process"]["peak_memory_bytes"]}
    goals = {"bubblewrap": "", "warm job": "at least 10", "cache hit": "at least 100"}
    for name, samples in times.items():
        ratio = statistics.median(times["bubblewrap"]) / statistics.median(samples)
        print(f"| {name} | {f'after {gap_s} s idle' if gap_s else 'back to back'} | {rounds} "
              f"| {statistics.median(samples) * 1e3:.3f} | {ratio:.1f} | {goals[name]} | {peaks[name] / MIB:.1f} |")


def batch_of(flags: list[str], code: str, count: int) -> None:
    """The whole command: its start, its parents' imports and its end are included."""
    done = subprocess.run([BINARY, "batch", "--workers", str(WORKERS), "--warm", "python", *flags], env=ENVIRONMENT,
                          input=job(code=code) * count, capture_output=True, check=True)
    assert done.stdout.count(b'"stdout":' + json.dumps(OUTPUT).encode()) == count
    assert done.stdout.count(b'"forked":true') == (count if "--fork" in flags else 0)


def run_many_cold(command: list[str], code: str, count: int) -> None:
    with ThreadPoolExecutor(WORKERS) as workers:
        list(workers.map(run_cold, [command] * count, [code] * count))


class Contender(NamedTuple):
    run: Callable[[str, int], None]
    jobs: int  # the jobs of one round: about as many as take two seconds
    goal: str = ""


def throughput(title: str, code: str, contenders: dict[str, Contender], rounds: int) -> None:
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for turn in range(rounds):
        for name in list(contenders)[::-1 if turn % 2 else 1]:
            start = time.perf_counter()
            contenders[name].run(code, contenders[name].jobs)
            rates[name].append(contenders[name].jobs / (time.perf_counter() - start))
    print(f"\n{title}, uncached, on {WORKERS} workers: medians of {rounds} rounds.\n")
    print("| work | jobs in a round | jobs a second | times as many | goal |\n|---|--:|--:|--:|---|")
    for name, (_, count, goal) in contenders.items():
        ratio = statistics.median(ours / theirs for ours, theirs in zip(rates[name], rates["bubblewrap"]))
        print(f"| {name} | {count} | {statistics.median(rates[name]):.1f} | {ratio:.2f} | {goal} |")


def throughputs(rounds: int) -> None:
    def batch(*flags: str) -> Callable[[str, int], None]:
        return functools.partial(batch_of, list(flags))

    throughput("A Python one-liner", CODE, {
        "bubblewrap": Contender(functools.partial(run_many_cold, BASELINE), 200),
        "batch": Contender(batch(), 200),
        "batch --fork": Contender(batch("--fork"), 600, "at least 2"),
        "no sandbox": Contender(functools.partial(run_many_cold, BARE), 200),
    }, rounds)
    if subprocess.run([*BARE, "import pandas"], capture_output=True).returncode:
        print(f"\n{PYTHON} has no pandas, so the job that imports it is left out.")
        return
    throughput("A job that imports pandas and sums a column", PANDAS_CODE, {
        "bubblewrap": Contender(functools.partial(run_many_cold, [BASELINE[0], *FOR_NUMPY, *BASELINE[1:]]), 8),
        "batch --fork --preload pandas": Contender(batch("--fork", "--preload", "pandas"), 500, "at least 10"),
    }, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="take a few samples only")
    parser.add_argument("--only-throughput", action="store_true", help="leave out the latencies")
    options = parser.parse_args()
    quick = options.quick
    throughputs(1 if quick else 5)
    if options.only_throughput:
        return
    print("\nA Python one-liner, from request to result. The pool is full before each.\n")
    print("| work | when | runs | median ms | times faster | goal | peak MiB |\n|---|---|--:|--:|--:|---|--:|")
    latencies(30 if quick else 180, 0)
    latencies(12 if quick else 48, IDLE_GAP_S)
    print("\nPeak memory: bubblewrap's is the interpreter's resident set; a job's is its cgroup's, which leaves out"
          "\nlibraries that were already cached; a cache hit's is the service's resident set.")


if __name__ == "__main__":
    main()
