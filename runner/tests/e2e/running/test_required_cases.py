"""The bundled suites hold every required case, under its id and in its category."""
import csv

from harness import ROOT, json_lines, sandproof


def test_all_required_cases_are_bundled():
    with (ROOT / "fixtures/required-cases.tsv").open() as table:
        required = {(row["id"], row["category"]) for row in csv.DictReader(table, delimiter="\t")}
    bundled = {(case["id"], case["category"]) for case in json_lines(sandproof("list", "--json").stdout)}
    assert len(required) == 100
    assert sorted(required - bundled) == []
