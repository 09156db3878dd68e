"""Finds the sandproof commands and the sample files that a Markdown page shows.

A command is a line that calls sandproof or starts with `mkdir`, in an `sh` or indented block, or after "$ " in a
`console` block. It is to exit 0, or as a closing "# exits N" says. A block whose first line is a comment with a file
name is that file, as is one after "<!-- file: NAME -->". A block after "<!-- not run: why -->" is not run.
"""
import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

from harness import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
CALL = re.compile(r"(?:^|[|(;&] *|^(?:\w+=\S+ +)+)(?:build/)?sandproof +(?=[a-z-])", re.MULTILINE)


@dataclass
class Command:
    text: str
    runs: bool

    @property
    def exit_code(self):
        stated = re.search(r"# .*\bexits (\d+)", self.text)
        return int(stated[1]) if stated else 0


@dataclass
class File:
    name: str
    text: str


def logical_lines(block):
    """Joins what a shell would: continued lines, open quotes and here-documents."""
    pending = ""
    for line in block.splitlines():
        pending += line + "\n"
        word = re.search(r"<<-? *['\"]?(\w+)", pending)
        unquoted = re.sub(r"""'[^']*'|"(?:[^"\\]|\\.)*"|(?:^|\s)#.*""", "", pending)
        if line.strip() == word[1] if word else not re.search(r"""['"]|[\\|]\n\Z""", unquoted):
            yield pending.strip()
            pending = ""


def steps(page):
    """Yields each Command and File of a page, in order."""
    before = ""
    for token in MarkdownIt("commonmark").parse(page.read_text()):
        named = re.match(r"(?:#|//) ([\w./-]*\.\w+)\n", token.content)
        if announced := re.match(r"<!-- file: (\S+) -->", before):
            yield File(announced[1], token.content)
        elif token.type == "fence" and named and token.info not in ("sh", "console"):
            yield File(named[1], token.content[named.end():])
        elif token.type == "code_block" or token.type == "fence" and token.info in ("sh", "console"):
            text = token.content
            if token.info == "console":
                text = "".join(re.findall(r"^\$ ((?:.*\\\n)*.*\n)", text, re.MULTILINE))
            yield from (Command(line, not before.startswith("<!-- not run")) for line in logical_lines(text)
                        if CALL.search(line) or line.startswith("mkdir "))
        before = token.content
