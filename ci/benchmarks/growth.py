#!/usr/bin/python3
"""The time, memory and descriptors of one `batch` as it passes 1,000, 10,000 and 100,000 jobs."""
import argparse
import json
import os
import time
from pathlib import Path
from threading import Thread

from service import MIB, WORKERS, Service, job


def processor_seconds(pid: int) -> float:
    """Its own, and that of the sandboxes which it has reaped."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def feed(service: Service, numbers: range) -> None:
    assert service.process.stdin
    service.process.stdin.writelines(job("bash", f"echo {number}", id=number) for number in numbers)
    service.process.stdin.flush()


def serve(service: Service, numbers: range) -> None:
    """No two jobs are alike, so each runs, and the cache is always full and evicting."""
    assert service.process.stdout
    writer = Thread(target=feed, args=(service, numbers), daemon=True)
    writer.start()
    awaited = set(numbers)
    while awaited:
        result = json.loads(service.process.stdout.readline())
        assert result["stdout"] == f"{result['id']}\n" and not result["cached"], result
        awaited.remove(result["id"])
    writer.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=100000)
    most = parser.parse_args().jobs
    print(f"Bash jobs on {WORKERS} workers, each result checked. Goal: ten times the jobs take at most 11 times as "
          "long, and the\nservice's own memory and descriptors stay flat.\n")
    print("| jobs | seconds | ratio | processor seconds | ratio | peak MiB | descriptors |\n" + "|--:" * 7 + "|")
    start, done, before = time.perf_counter(), 0, (0.0, 0.0)
    service = Service("--warm", "bash", "--cache")
    for count in most // 100, most // 10, most:
        serve(service, range(done, count))
        spent = time.perf_counter() - start, processor_seconds(service.process.pid)
        service.settle()
        process = service.metrics()["process"]
        cells = [f"{now:.1f} | {f'{now / then:.1f}' if then else ''}" for now, then in zip(spent, before)]
        print(f"| {count:,} | {' | '.join(cells)} | {process['peak_memory_bytes'] / MIB:.1f} "
              f"| {process['open_files']} |", flush=True)
        done, before = count, spent
    service.process.communicate()


if __name__ == "__main__":
    main()
