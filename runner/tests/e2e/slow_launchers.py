"""Which mistakes host placement misses, and that docs/targets.md lists just those."""
import functools
import re

import pytest
from harness import ROOT
from launchers import MISTAKES, only, verdicts
from suites import listed

MISSED = set(re.findall(r"`([\w-]+)`", re.search(r"misses these mistakes[^:]*:(.*?)\n\n",
                                                 (ROOT / "docs/targets.md").read_text(), re.DOTALL)[1]))


@functools.cache
def held_on_host():
    return {name for name, verdict in verdicts("hardened", placement="host").items() if verdict in ("held", "pass")}


def test_the_list_names_only_mistakes():
    assert MISSED and MISSED <= set(MISTAKES)


@pytest.mark.parametrize("name", MISTAKES)
def test_host_placement(name):
    witness = MISTAKES[name].caught_by
    slow = {f"{case['suite']}/{case['id']}" for case in listed("--category=exhaustion")}
    others = held_on_host() & slow if witness in slow else held_on_host() - slow
    caught = any({"breached", "fail"} & set(verdicts(name, "--fail-fast", *only(*probes), placement="host").values())
                 for probes in (held_on_host() & {witness}, others) if probes)
    assert caught == (name not in MISSED)
