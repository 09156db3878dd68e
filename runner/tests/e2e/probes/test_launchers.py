"""The suite can fail: each mistake in a hardened launcher breaches a probe which that launcher holds."""
import pytest

from launchers import MISTAKES, only, verdicts


def test_the_hardened_launcher_holds_them_all_and_works():
    witnesses = {mistake.caught_by for mistake in MISTAKES.values()}
    seen = verdicts("hardened", *only(*witnesses, "ordinary-programs/*"))
    assert witnesses < set(seen)
    assert {name: verdict for name, verdict in seen.items() if verdict not in ("held", "pass", "unsupported")} == {}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_caught(name):
    witness = MISTAKES[name].caught_by
    seen = verdicts(name, *only(witness))[witness]
    if seen == "unsupported":
        pytest.skip(f"this host cannot run {witness}")
    assert seen in ("breached", "fail")
