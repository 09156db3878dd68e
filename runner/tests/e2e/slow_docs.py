"""Runs the commands of each page as a reader would: in order, in one empty folder. ci/docs starts this."""
import os
import subprocess
from pathlib import Path

import pytest

from documented import PAGES, Command, File, steps
from harness import BINARY, write


def runnable(page):
    return [step for step in steps(page) if isinstance(step, File) or step.runs]


@pytest.mark.parametrize("page", [page for page in PAGES if any(isinstance(step, Command) for step in runnable(page))],
                         ids=lambda page: page.name)
def test_the_commands_of_a_page_do_what_it_says(page):
    Path("build").mkdir()
    Path("build/sandproof").symlink_to(BINARY)
    # None of the reader's keys or settings, so that nothing could reach a live service.
    environment = {"PATH": f"{Path('build').resolve()}:{os.environ['PATH']}", "HOME": os.getcwd(), "LANG": "C.UTF-8"}
    wrong = []
    for step in runnable(page):
        if isinstance(step, File):
            write(step.name, step.text)
            continue
        done = subprocess.run(["bash", "-o", "pipefail", "-c", step.text], env=environment, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, errors="replace", timeout=900)
        if done.returncode != step.exit_code:
            wrong.append(f"{step.text}\n  exited {done.returncode}: {(done.stderr or done.stdout)[-400:]}")
    assert not wrong, "\n".join(wrong)
