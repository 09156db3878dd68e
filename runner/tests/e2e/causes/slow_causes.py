"""The causes stay few, one mistake adds one or two, and each remedy clears its cases."""
import pytest
from harness import sandproof
from mistaken_runs import EVERY_MISTAKE, SECURITY, by_name, with_and_without
from other_launchers import ADVICE, left_by_advice
from remedies import (BY_CGROUP, BY_DEFENCE, BY_FLAGS, BY_MISTAKE, BY_WRAPPER, cases_filed_under, left_by_flags,
                      left_by_our_sandbox, not_passing)
from suites import results


def causes(run):
    return {cause["id"] for cause in run["causes"]}


def test_the_failures_of_bubblewrap_come_to_few_causes():
    sandproof("run", "--target=bubblewrap", "--target=bubblewrap-hardened", *SECURITY, "--out=out", code=1, timeout=900)
    for target, most in ("bubblewrap", 16), ("bubblewrap-hardened", 12):
        assert results(f"out/{target}")["summary"]["fail"] > 3 * most
        assert len(causes(results(f"out/{target}"))) <= most


@pytest.mark.parametrize("name", EVERY_MISTAKE)
def test_one_mistake_is_one_new_cause_or_two(name):
    mistaken, sound = with_and_without(name)
    new = causes(mistaken) - causes(sound)
    witness = by_name(mistaken)[EVERY_MISTAKE[name].caught_by]
    if witness["outcome"] == "skip":
        pytest.skip(witness["reason"])
    assert witness.get("cause") in new and len(new) <= 2, new


@pytest.mark.parametrize("cause", BY_MISTAKE)
def test_undoing_a_mistake_clears_its_cases(cause):
    mistaken, sound = with_and_without(BY_MISTAKE[cause])
    assert not_passing(by_name(sound)[name] for name in cases_filed_under(cause, mistaken)) == {}


@pytest.mark.parametrize("cause", [*BY_FLAGS, *BY_WRAPPER])
def test_a_remedy_clears_its_cases_in_bubblewrap(cause):
    assert left_by_flags(cause) == {}


@pytest.mark.parametrize("cause", [*BY_DEFENCE, *BY_CGROUP])
def test_a_remedy_clears_its_cases_in_our_sandbox(cause):
    assert left_by_our_sandbox(cause) == {}


@pytest.mark.parametrize("cause, launcher", ADVICE)
def test_advised_flags_clear_their_cases(cause, launcher):
    assert left_by_advice(cause, launcher) == {}
