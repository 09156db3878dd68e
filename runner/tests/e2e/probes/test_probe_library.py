"""The bundled probes: their extent, and that no sandbox means no pass."""
import json

from harness import run_cases
from probing import SECURITY
from suites import listed, results


def test_extent():
    probes = [case for case in listed() if case["action"] == "probe"]
    properties = {case["property"] for case in probes}
    assert len({(case["suite"], case["title"]) for case in probes}) >= 200
    assert len(properties) >= 150
    assert {name[:2] for name in properties} == set("FS PR PV SY IP TT NW IL EX XR".split())
    for case in probes:
        assert case["title"] and case["severity"] and case["remedy"] and "\n" not in case["remedy"], case["id"]


def test_policy_probes_are_off_by_default():
    def tagged(*flags):
        return [case["id"] for case in listed(*flags) if "policy" in case["tags"]]

    assert tagged() == []
    assert "uptime" in tagged("--policy-probes")


def test_local_holds_none():
    run_cases("--target=local", "--category", SECURITY, "--policy-probes", code=1)
    probes = [case for case in results()["cases"] if case["action"] == "probe"]
    odd = [json.dumps([case["id"], case["verdict"], case["reason"]]) for case in probes
           if case["verdict"] not in ("breached", "unsupported")]
    assert odd == []
    assert sum(case["verdict"] == "breached" for case in probes) >= 200
