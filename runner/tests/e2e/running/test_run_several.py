"""One command can audit several targets, and probes that only wait do not hold up the others."""
import json
import os
from pathlib import Path

from harness import sandproof
from suites import results

BOTH = ("run", "--target", "native", "--target", "local", "--out", "out", "--filter", "environment-bash")


def test_each_target_gets_a_folder_and_the_worst_exit_code_stands():
    matrix = json.loads(sandproof(*BOTH, "--json", code=1).stdout)
    assert matrix == json.loads(Path("out/matrix.json").read_text())
    assert sorted(path.name for path in Path("out").iterdir() if path.is_dir()) == ["local", "native"]
    assert [results(f"out/{name}")["cases"][0]["verdict"] for name in ("native", "local")] == ["held", "breached"]
    for mistake in (["--target", "no-such"], ["--baseline", "b.yaml"], ["--no-such-flag"]):
        Path("out/native/junit.xml").touch()
        sandproof(*BOTH, *mistake, code=2)
        assert not Path("out/native/junit.xml").exists() and not Path("out/matrix.json").exists()


def test_a_waiting_probe_starts_first_and_takes_no_processor():
    def finished(*flags):
        shown = sandproof("run", "--out", "out", "--verbose", "--filter", "time/sleeper", "--filter", "hello-bash",
                          *flags, preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])).stdout
        return sorted(("sleeper", "hello-bash"), key=shown.index)

    assert finished() == ["hello-bash", "sleeper"]
    assert finished("--jobs", "1") == ["sleeper", "hello-bash"]
