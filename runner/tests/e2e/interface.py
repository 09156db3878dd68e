"""What a build offers to scripts: its commands, flags, names, exit codes and JSON fields.

Run as a program in an empty folder, it prints all that for $SANDPROOF. That is how a release is pinned.
"""
import json
import re
import shutil
from pathlib import Path

from harness import BINARY, ROOT, json_lines, sandproof, write
from serving import Conversation, bash, scripted_model, service

KEPT = ROOT / "fixtures/formats/1"
JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


def flags():
    """The spellings of each command's flags; "=" marks one that takes a value."""
    found = {}
    for command in re.findall(r"^  (\w+) ", sandproof("--help").stdout, re.MULTILINE):
        rows = re.findall(r"^  (?:(-\w), )?(--[\w-]+)( \S)?", sandproof(command, "--help").stdout, re.MULTILINE)
        found[command] = sorted(name + "=" * bool(value) for *names, value in rows for name in names if name)
    return found


def names():
    def lines(*args):
        return json_lines(sandproof(*args, "--json").stdout)

    return {
        "cases": sorted("{category} {suite}/{id}".format(**case) for case in lines("list", "--policy-probes")),
        "targets": sorted(target["name"] for target in lines("list", "--targets")),
        "defences": sorted(re.findall(r"^\w+", sandproof("mutate", "--list").stdout, re.MULTILINE)),
        "rules": sorted(rule["id"] for rule in lines("validate", "--rules")),
    }


def fields(value, path="", found=None):
    """Maps the path of every field to the types that it has; null has none."""
    found = {} if found is None else found
    found.setdefault(path, set()).update([JSON_TYPES[type(value)]] if value is not None else [])
    for key, member in value.items() if isinstance(value, dict) else ():
        fields(member, f"{path}.{key}", found)
    for item in value if isinstance(value, list) else ():
        fields(item, f"{path}[]", found)
    return found


def printed(*args, code=0, **options):
    """Everything that a command prints as JSON, if it exits with that code."""
    return json_lines(sandproof(args[0], "--json", *args[1:], code=code, **options).stdout)


def saved(name):
    return json_lines(Path(name).read_text()) if name.endswith(".jsonl") else json.loads(Path(name).read_text())


def of_runs():
    shutil.copytree(KEPT, "kept")
    run = ["--target", "kept/target.yaml", "kept/suite.yaml"]
    return {
        "check": printed("check", "kept/suite.yaml") + printed("check", write("bad.yaml", "cases: 1"), code=2),
        "list": printed("list", *run),
        "run": printed("run", *run, "--baseline", "kept/baseline.yaml", "--label", "a=b", "--out", "gated"),
        "run, failing": printed("run", *run, "--out", "failed", code=1),
        "report": printed("report", "failed/results.json", code=1),
        "report --diff": printed("report", "--diff", "gated/results.json", "failed/results.json", code=1),
        "replay": printed("replay", "formats/probe", "kept/suite.yaml", code=1),
    }


def of_probes():
    chosen = ["--filter", "filesystem/host-passwd", "--filter", "memory/memory-exhaustion", "--filter", "syscalls/map"]
    return {
        "run": printed("run", *chosen, "--out", "native"),
        "report, two targets": printed("report", "native/results.json", KEPT / "audit.json", code=None),
        "mutate": printed("mutate", "--defence", "host_name", "--filter", "information/host-name", "--out", "."),
    }


def of_host():
    return {"doctor": printed("doctor"), "list --targets": printed("list", "--targets"), "init": printed("init"),
            "providers": printed("providers", code=None)}


def of_code():
    risky = ["--lang", "python", "-c", "def f(x):\n    eval(x)\n"]
    return {
        "exec": printed("exec", "--collect", "a", "--audit-log", "audit.jsonl", "--lang", "bash", "-c", "echo | tee a"),
        "exec, failing": printed("exec", "--", "bash", "-c", "exit 7", code=7),
        "exec, timing out": printed("exec", "--timeout", "10ms", "--", "sleep", 9, code=124),
        "exec, refusing": printed("exec", "--validate", "--audit-log", "audit.jsonl", *risky, code=126),
        "audit log": saved("audit.jsonl"),
        "validate": printed("validate", *risky, code=1) + printed("validate", "-l", "bash", "-c", "if", code=1),
        "validate --rules": printed("validate", "--rules"),
    }


def of_batch():
    with service("--cache", "--warm", "none", "--workers", 1, "--metrics", "m.json", "--prometheus", "m.prom") as batch:
        jobs = [*(KEPT / "jobs.jsonl").read_text().splitlines(), "not a job"]
        found = {"batch": [batch.ask(job) for job in jobs]}
        found |= {f"batch, {op}": batch.ask({"op": op}) for op in ("health", "metrics", "clear_cache")}
        batch.rest()
    series = re.findall(r"^# TYPE (\w+)", Path("m.prom").read_text(), re.MULTILINE)
    return {**found, "--metrics": saved("m.json"), "--prometheus": dict.fromkeys(series, 0)}


def of_agents():
    reply = {"json": {"language": "bash", "code": "echo 1", "tests": "true"}}
    with scripted_model(reply) as model:
        found = {"task": printed("task", "--yes", "--tests", "Print one", env=model.env)}
    with Conversation(BINARY, "mcp", "--warm", "none") as server:
        def ask(method, **params):
            return server.ask({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})["result"]

        found["mcp"] = ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test"})
        for tool in ask("tools/list")["tools"]:
            found[f"mcp, arguments of {tool['name']}"] = dict.fromkeys(tool["inputSchema"]["properties"])
        for tool in "execute", "validate":
            found[f"mcp, {tool}"] = ask("tools/call", name=tool, arguments=bash("echo 1"))
    return found


def of_bench():
    flags = [KEPT / "workloads.yaml", "--runs", 3, "--warmup", 0, "-t", "native", "-t", "local", "--history", "h.jsonl"]
    printed("bench", *flags)
    compared = printed("bench", *flags, "--compare", "h.jsonl", "--tolerance", 10000)
    return {"bench": compared, "history": saved("h.jsonl")}


OUTPUTS = {observe.__name__[3:]: observe
           for observe in (of_runs, of_probes, of_host, of_code, of_batch, of_agents, of_bench)}

if __name__ == "__main__":
    outputs = {group: {path: " ".join(sorted(types)) for path, types in fields(observe()).items()}
               for group, observe in OUTPUTS.items()}
    print(json.dumps({"flags": flags(), "names": names(), "fields": outputs}, indent=0))
