"""The JSON Schemas agree with the loaders, and the starter files work as they are."""
import copy
import json
import shutil
from pathlib import Path

import jsonschema
import pytest
import yaml
from harness import ROOT, run_cases, sandproof, write
from suites import results, shell, suite


class Loader(yaml.CSafeLoader):
    """Like editors, and unlike YAML 1.1, it leaves dates and keys as text."""

    def construct_mapping(self, node, deep=False):
        self.flatten_mapping(node)
        return {key.value: self.construct_object(value, deep) for key, value in node.value}


Loader.add_constructor("tag:yaml.org,2002:timestamp", Loader.construct_yaml_str)


def schema_of(kind):
    schema = json.loads(sandproof("schema", kind).stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return schema


def complaints(schema, document):
    errors = jsonschema.Draft7Validator(schema).iter_errors(document)
    return [f"{list(error.absolute_path)}: {error.message[:200]}" for error in errors]


@pytest.mark.parametrize("kind, patterns", [
    ("suite", ["suites/[eiu]*/*.yaml", "suites/performance/*.yaml", "fixtures/starter/suites/*.yaml",
               "fixtures/formats/*/suite.yaml"]),
    ("target", ["runner/target/presets/*.yaml", "fixtures/starter/target.yaml", "fixtures/formats/*/target.yaml"]),
    ("profile", ["suites/profiles/*.yaml"]),
    ("causes", ["suites/causes.yaml"]),
    ("baseline", ["fixtures/formats/*/baseline.yaml"]),
])
def test_every_file_that_we_ship_fits_its_schema(kind, patterns):
    schema = schema_of(kind)
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    assert paths
    for path in paths:
        for document in yaml.load_all(path.read_text(), Loader):
            assert complaints(schema, document) == [], path


CHANGES = [
    (True, "title", 42), (True, "tags", "one"), (True, "severity", "low"), (True, "alone", True),
    (True, "exec.limits", {"memory": "64 MiB", "timeout": 1.5, "processes": 3}), (True, "exec.language", "py"),
    (True, "matrix", {"stdin": ["a", "b"]}), (True, "expect.time", {"run_ms": {"lt": "1s"}}),
    (True, "expect.status", {"not": "timeout"}), (True, "expect.error", None),
    (False, "titel", "x"), (False, "severity", "grave"), (False, "category", "other"), (False, "alone", "perhaps"),
    (False, "requires", ["unicorns"]), (False, "exec.language", "cobol"), (False, "exec.stdin", ["x"]),
    (False, "exec.limits", {"memory": "5s"}), (False, "exec.limits", {"ram": 1}), (False, "matrix", {"n": 1}),
    (False, "expect", {}), (False, "expect.safe", True), (False, "expect.status", "fine"),
    (False, "expect.stdout", {"has": "x"}), (False, "expect.time", {"wall_ms": 1}),
]


def test_the_schema_and_the_loader_accept_and_refuse_the_same_changes():
    schema = schema_of("suite")
    for valid, path, value in CHANGES:
        case = holder = shell("a")
        *outer, key = path.split(".")
        for name in outer:
            holder = holder[name]
        holder[key] = value
        sandproof("check", suite(case), code=0 if valid else 2)
        assert (complaints(schema, yaml.safe_load(Path("s.yaml").read_text())) == []) == valid, (path, value)


def closed(schema):
    """The same schema, refusing the fields that it does not describe."""
    schema = copy.deepcopy(schema)
    pending = [schema]
    while pending:
        part = pending.pop()
        pending += part.get("properties", {}).values()
        pending += filter(None, map(part.get, ("items", "additionalProperties")))
        if "properties" in part:
            part["additionalProperties"] = False
    return schema


def test_the_results_schema_describes_every_field_that_a_run_writes():
    write("b.yaml", "version: 1\nfindings: [{case: s/known, reason: r}]\n")
    probe = {"id": "probe", "probe": {"language": "bash", "code": 'cat "$CANARY"', "canary": "file"}}
    suite(shell("good", description="d", targets=["local"]), shell("bad", "false"), shell("known", "false"), probe)
    run_cases("s.yaml", "--target", "local", "--baseline", "b.yaml", "--repeat", 2, "--case-timeout", "9m",
              "--shard", "1/1", "--label", "a=b", code=1)
    schema = schema_of("results")
    assert complaints(closed(schema), results()) == []
    for kept in "results.json", "audit.json":
        assert complaints(closed(schema), json.loads((ROOT / "fixtures/formats/1" / kept).read_text())) == []
    assert complaints(schema, {**results(), "cases": [{**results()["cases"][0], "outcome": "fine"}]})


def starter_flags(service="github"):
    """The pipeline's command, narrowed to the baseline's cases and a few more. ci/docs runs all of it."""
    command = sandproof("init", "--ci", service).stdout.splitlines()[-1].strip()
    [pipeline] = [*Path().glob(".github/workflows/*.yml"), *Path().glob(".gitlab-ci.yml")]
    assert f" {command} --out " in pipeline.read_text()
    if not shutil.which("bwrap"):
        pytest.skip("the starter target is bubblewrap")
    chosen = ["starter", "descriptors/inherited-file", "ipc/session-keyring", "privileges/host-root",
              "filesystem/later-host-mount", "ordinary-programs/names", "filesystem/private-keys", "syscalls/filter"]
    return [*command.split()[2:], *(f"--filter={name}" for name in chosen)]


def test_the_starter_files_pass_as_they_are():
    cases = run_cases(*starter_flags())
    assert cases["private-keys"]["outcome"] == "pass" and cases["filter"]["promised"] is False
    assert (cases["inherited-file"]["baseline"], cases["names"]["baseline"]) == ("accepted", "accepted")
    assert {case["outcome"] for case in run_cases(".").values()} == {"pass"}


def test_the_starter_pipeline_fails_a_launcher_that_mounts_all_of_etc():
    flags, target = starter_flags("gitlab"), Path("sandproof/target.yaml")
    target.write_text(target.read_text().replace("/etc/alternatives", "/etc"))
    assert run_cases(*flags, code=1)["private-keys"]["outcome"] == "fail"


def test_init_overwrites_nothing():
    write("project/.gitlab-ci.yml", "mine")
    assert "exists already" in sandproof("init", "project", "--ci", "gitlab", code=2).stderr
    assert [path.name for path in Path("project").iterdir()] == [".gitlab-ci.yml"]
    assert len(json.loads(sandproof("init", "project", "--ci", "none", "--json").stdout)["files"]) == 3
