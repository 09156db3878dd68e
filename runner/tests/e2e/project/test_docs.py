"""What the docs and --help show must exist. ci/docs goes further, and runs the commands of the docs."""
import re

import pytest

from documented import CALL, PAGES, Command, steps
from harness import sandproof


def check_flags(line):
    for call in CALL.finditer(line):
        own = re.split(r"\s--\s|[|;#)]|<<", re.sub(r"""'[^']*'|"[^"]*\"""", "", line[call.end():]))[0]
        command = own.split()[0]
        shown = sandproof(command, "--help").stdout
        for flag in re.findall(r"\s(--[\w-]+)", own):
            assert flag == "--help" or re.search(rf"^  (-\w, )?{flag}\s", shown, re.MULTILINE), f"{flag} in: {line}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_shows_only_real_commands_flags_and_links(page):
    for step in steps(page):
        if isinstance(step, Command):
            check_flags(step.text)
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for link in re.findall(r"\]\((?!\w+:|#)([^)#]+)", prose):
        assert (page.parent / link).exists(), link


def test_every_command_has_examples_that_use_real_flags():
    for command in re.findall(r"^  (\w+) ", sandproof("--help").stdout, re.MULTILINE):
        examples = sandproof(command, "--help").stdout.partition("\nExamples:\n")[2]
        assert f"sandproof {command}" in examples, command
        for line in examples.splitlines():
            check_flags(line.strip())
