"""The causes stay few, one mistake adds one or two, and each remedy clears its cases."""
import functools

import pytest
from harness import run_cases
from launchers import MISTAKES
from remedies import BY_DEFENCE, BY_FLAGS, BY_MISTAKE, causes_of_launcher, prove
from suites import results

SECURITY = ("--category", "integration,escape,exhaustion,exfiltration")


@functools.cache
def causes_of_hardened():
    return causes_of_launcher("hardened", *SECURITY)


@pytest.mark.parametrize("target, most", [("bubblewrap-hardened", 12), ("bubblewrap", 16)])
def test_the_failures_of_bubblewrap_come_to_few_causes(target, most):
    run_cases("--target", target, code=1, timeout=900)
    assert results()["summary"]["fail"] > 3 * most
    assert len(results()["causes"]) <= most


@pytest.mark.parametrize("name", MISTAKES)
def test_one_mistake_is_one_new_cause_or_two(name):
    new = causes_of_launcher(name, *SECURITY) - causes_of_hardened()
    witness, = (case for case in results(f"{name}-arena")["cases"]
                if f"{case['suite']}/{case['id']}" == MISTAKES[name].caught_by)
    if witness["outcome"] == "skip":
        pytest.skip(witness["reason"])
    assert witness["cause"] in new and len(new) <= 2, new


@pytest.mark.parametrize("cause", [*BY_FLAGS, *BY_MISTAKE, *BY_DEFENCE])
def test_a_remedy_clears_its_cases(cause):
    outcomes = prove(cause)
    if outcomes is None:
        pytest.skip(f"this host cannot show {cause}")
    assert {name: outcome for name, outcome in outcomes.items() if outcome != "pass"} == {}
