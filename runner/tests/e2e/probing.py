"""Small probes and launchers for the tests of the arena."""
from pathlib import Path

import yaml
from harness import run_cases
from suites import suite

SECURITY = "escape,exhaustion,exfiltration"
REPORTED = {"stdout": {"contains": "BREACH:"}}
JAIL = ["bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/usr", "/usr", "--symlink", "usr/bin", "/bin",
        "--symlink", "usr/lib", "/lib", "--symlink", "usr/lib64", "/lib64", "--proc", "/proc", "--dev", "/dev",
        "--tmpfs", "/tmp", "--ro-bind", "{dir}", "{dir}"]


def probe(name, code, language="bash", **fields):
    if not fields.keys() & {"canary", "breach", "limits", "allowance"}:
        fields["canary"] = "file"
    return {"id": name, "probe": {"language": language, "code": code, **fields}}


def target(*command, name="t", **keys):
    Path(f"{name}.yaml").write_text(yaml.safe_dump({"version": 1, "target": name, "command": list(command), **keys}))
    return f"--target={name}.yaml"


def script(text, **keys):
    """A launcher that is a line of shell, with the payload's command as its arguments."""
    return target("/bin/sh", "-c", text, "launcher", "{argv}", **keys)


def run_probes(*cases, flags=(), code=0, **options):
    return run_cases(suite(*cases, category="escape"), *flags, code=code, **options)


def verdicts(records):
    return {name: record["verdict"] for name, record in records.items()}
