"""Man pages and completion, read by mandoc and by the shells themselves."""
import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import eventually, sandproof, write


def commands():
    return re.findall(r"^  (\w+) ", sandproof("--help").stdout, re.MULTILINE)


def flags_of(command):
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", sandproof(command, "--help").stdout, re.MULTILINE)


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def test_each_command_has_a_page_with_every_flag():
    sandproof("manual", "--out", "man1")
    pages = sorted(Path("man1").iterdir())
    assert {page.name for page in pages} == {"sandproof.1", *(f"sandproof-{name}.1" for name in commands())}
    lint = subprocess.run([tool("mandoc"), "-Tlint", "-Wwarning", *pages], capture_output=True, text=True)
    # The pages carry no date, so that two builds give the same bytes.
    assert [line for line in lint.stdout.splitlines() if "missing date" not in line] == []
    for name in commands():
        page = sandproof("manual", name).stdout
        shown = subprocess.run(["mandoc", "-Tascii"], input=page, capture_output=True, text=True, check=True).stdout
        assert set(flags_of(name)) <= set(re.findall(r"--[\w-]+", re.sub(".\b", "", shown)))


@pytest.mark.parametrize("args, message", [
    (["manual", "reprot"], "did you mean 'report'"), (["manual", "a", "b"], "name one command"),
    (["completion", "fish"], "bash or zsh")])
def test_bad_usage(args, message):
    assert message in sandproof(*args, code=2).stderr


def test_bash_completes_commands_flags_and_values():
    write("completion", sandproof("completion", "bash").stdout)

    def offers(*words):
        script = '. ./completion; COMP_WORDS=(sandproof "$@") COMP_CWORD=$#; _sandproof; echo "${COMPREPLY[*]}"'
        return subprocess.check_output(["bash", "-c", script, "bash", *words], text=True).split()

    assert offers("") == [*commands(), "--help", "--version"]
    assert offers("report", "--") == [*flags_of("report"), "--help"]
    assert offers("exec", "--lang", "j") == ["javascript", "java"]
    assert offers("exec", "--target", "nat") == ["native"]
    assert offers("report", "--out", "") == []


@pytest.mark.parametrize("typed, completed", [
    ("sandproof compl", "completion"), ("sandproof report --red", "--redact"),
    ("sandproof exec --lang javas", "javascript")])
def test_zsh_completes_at_a_terminal(typed, completed):
    write("functions/_sandproof", sandproof("completion", "zsh").stdout)
    write(".zshrc", "fpath=($PWD/functions $fpath); autoload compinit; compinit -u -D; PS1='ready> '")
    near, far = pty.openpty()
    seen = bytearray()

    def shows(text):
        if select.select([near], [], [], 0)[0]:
            seen.extend(os.read(near, 4096))
        return text.encode() in seen

    with subprocess.Popen([tool("zsh"), "-d", "-i"], stdin=far, stdout=far, stderr=far, start_new_session=True,
                          env={**os.environ, "ZDOTDIR": os.getcwd(), "TERM": "dumb"}) as shell:
        try:
            eventually(lambda: shows("ready> "))
            os.write(near, f"{typed}\t".encode())
            eventually(lambda: shows(completed))
        finally:
            shell.kill()
            os.close(near)
            os.close(far)
