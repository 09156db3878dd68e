"""The results of every security case under each mistake of fixtures/launchers/, at a fraction of the cost.

Most cases come out under a mistake as they do without it. So a launcher first makes a whole group of mistakes at once,
and meets every case. Each mistake alone then meets only the cases that its group changed, and takes the others from the
sound launcher. This assumes that one mistake does not undo another, which is checked on the case that catches each.
"""
import fnmatch
import functools
import json
from pathlib import Path
from typing import NamedTuple

from harness import sandproof
from launchers import AGENT_MISTAKES, MISTAKES, PROXY_MISTAKES, only, target_file
from suites import results

SECURITY = ("--category=integration,escape,exhaustion,exfiltration", "--exclude=validator*")


class Family(NamedTuple):
    script: str
    sound: str
    groups: list
    always: tuple = ()  # what each mistake meets alone, since there one may well undo another
    elsewhere: bool = True  # whether the mistakes can bear on any other case


def dealt(mistakes, count, alone):
    """Neighbours in a table of mistakes change the same thing, so they go to different groups."""
    rest = [name for name in mistakes if name not in alone]
    return [tuple(rest[start::count]) for start in range(count)] + [(name,) for name in alone]


FAMILIES = [
    # One that refuses too much could hide what the others let through, and the other leaves no filter to change.
    Family("jail.py", "hardened", dealt(MISTAKES, 7, alone=["no-netlink", "no-filter"])),
    # These two change so many cases that a group would cost more than it saves.
    Family("agent.py", "flawless", dealt([name for name in AGENT_MISTAKES if name not in PROXY_MISTAKES], 2,
                                         alone=["advisory-proxy", "may-unmount"]),
           always=("hidden/*", "protected/*")),
    # No other payload speaks to the proxy.
    Family("agent.py", "flawless", [tuple(PROXY_MISTAKES)], always=("egress/*", "network/proxy"), elsewhere=False),
]
EVERY_MISTAKE = {**MISTAKES, **AGENT_MISTAKES}


def by_name(run):
    return {f"{case['suite']}/{case['id']}": case for case in run["cases"]}


def run_on(script, variants, *selection):
    """One command, so that the variants share their controls."""
    targets = [f"--target={target_file(script, variant)}" for variant in variants]
    out = Path(f"runs-{len(list(Path().glob('runs-*')))}")
    sandproof("run", *targets, *selection, "--out", out, code=None, timeout=3600)
    names = [each["name"] for each in json.loads((out / "matrix.json").read_text())["targets"]] if targets[1:] else [""]
    runs = [results(out / name) for name in names]
    assert not any(run["problems"] for run in runs), [run["problems"] for run in runs]
    return runs


@functools.cache
def sound_run(script, sound):
    return run_on(script, [sound], *SECURITY)[0]


def changed_by(family, group):
    """The records of the cases that come out otherwise when all these mistakes are made."""
    sound = by_name(sound_run(family.script, family.sound))
    run, = run_on(family.script, ["+".join(group)], *SECURITY, *(f"--exclude={glob}" for glob in family.always))
    changed = {name: case for name, case in by_name(run).items() if case["outcome"] != sound[name]["outcome"]}
    witnesses = {EVERY_MISTAKE[name].caught_by for name in group} & set(by_name(run))
    assert [name for name in witnesses - set(changed) if sound[name]["outcome"] != "skip"] == [], group
    return changed


def completed(family, mistake, records):
    """The sound launcher's run with these records in it, and its causes assigned anew."""
    sound = sound_run(family.script, family.sound)
    cases = {name: case for name, case in by_name(sound).items()
             if not any(fnmatch.fnmatchcase(name, glob) for glob in family.always)} | records
    Path(f"{mistake}.json").write_text(json.dumps({**sound, "cases": list(cases.values())}))
    sandproof("report", f"{mistake}.json", "--out", mistake, code=None)
    return results(mistake)


@functools.cache
def group_runs(index, group):
    family = FAMILIES[index]
    changed = changed_by(family, group) if family.elsewhere else {}
    known = changed if len(group) == 1 else {}
    wanted = [*family.always, *(changed.keys() - known)]
    runs = run_on(family.script, group, *only(*wanted)) if wanted else [{"cases": []}] * len(group)
    return {name: completed(family, name, {**known, **by_name(run)}) for name, run in zip(group, runs)}


def with_and_without(mistake):
    """The results of the launcher that makes this mistake, and of the sound one."""
    (index, family, group), = ((index, family, group) for index, family in enumerate(FAMILIES)
                               for group in family.groups if mistake in group)
    return group_runs(index, group)[mistake], sound_run(family.script, family.sound)
