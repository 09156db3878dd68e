"""What a data-analysis agent needs, through the official client: sessions, pictures, progress and its packages."""
import base64
import io
import json
import os
import subprocess
from pathlib import Path

import pytest
from harness import eventually, sandproof, write
from serving import STATELESS, Agent, bash, batch, running

SYSTEM_PYTHON = {"SANDPROOF_PYTHON": "/usr/bin/python3"}
ROOMY = ["--memory", "1G", "--timeout", "100s"]
PNG = "b'\\x89PNG\\r\\n\\x1a\\n\\0\\0\\0\\rIHDR'"


def python(code, **more):
    return {"language": "python", "code": code, **more}


def decode(data):
    return pytest.importorskip("PIL.Image").open(io.BytesIO(base64.b64decode(data)))


def test_a_spreadsheet_is_loaded_in_one_call_and_plotted_in_the_next():
    pytest.importorskip("pandas"), pytest.importorskip("matplotlib")
    book, saved = pytest.importorskip("openpyxl").Workbook(), io.BytesIO()
    for row in [("x", "y"), *((n, n * n % 1009) for n in range(5000))]:
        book.active.append(row)
    book.save(saved)
    files = {"sales.xlsx": {"content_base64": base64.b64encode(saved.getvalue()).decode()}}
    with Agent(*ROOMY, env=SYSTEM_PYTHON) as agent:
        loaded = agent.call(python("import pandas as pd\nsales = pd.read_excel('sales.xlsx')\nsales.shape", session="s",
                                   files=files))
        assert (loaded["value"], loaded["session_new"], loaded["pictures"]) == ("(5000, 2)", True, []), loaded
        drawn = agent.call(python("sales.plot.scatter('x', 'y', color='#ff0000', figsize=(12, 8))", session="s"))
        (picture,) = drawn["pictures"]
        image = decode(picture["data"])
        assert (picture["mimeType"], image.size, drawn["is_error"]) == ("image/png", (1200, 800), False)
        assert (255, 0, 0) in set(image.convert("RGB").getdata())
        assert drawn["images"][0]["size"] > 64 << 10 and len(drawn["text"]) < 2000
        assert agent.call(python("len(sales)", session="s"))["pictures"] == []
        assert agent.call({"session": "s"}, "close_session")["closed"] is True
        assert agent.call(python("sales", session="s"))["session_new"] is True


def test_a_plain_job_gives_the_figures_that_it_shows_or_leaves_open():
    pytest.importorskip("matplotlib")
    code = """import os, sys, matplotlib
matplotlib.use("Agg")
import matplotlib.pyplot as plt
for width in 2, 3:
    plt.figure(figsize=(width, 1))
    plt.show()
plt.savefig("shown.png")
plt.figure(figsize=(4, 1)); plt.close()
plt.figure(figsize=(5, 1))
print(os.environ["PYTHONPATH"], any("figures" in path for path in sys.path))"""
    job = python(code, collect=["**/*.png", "*/*"], env={"PYTHONPATH": "/own"})
    result = batch([job], *ROOMY, env=SYSTEM_PYTHON)[1]
    assert (result["stdout"], result["stderr"]) == ("/own False\n", "")
    assert [decode(image["content_base64"]).width for image in result["images"]] == [200, 300, 500]
    assert [(file["name"], decode(file["content_base64"]).width) for file in result["files"]] == [("shown.png", 300)]


def test_collected_pictures_have_a_budget_of_their_own(either_client):
    code = f"""for name, size in ('a.png', 100), ('b.png', 90_000), ('c.png', 200_000):
    open(name, 'wb').write({PNG} + bytes(size))
open('d.png', 'w').write('text')"""
    with Agent("--max-images", "150K") as agent:
        result = agent.call(python(code, collect=["*"]))
    assert [len(base64.b64decode(picture["data"])) for picture in result["pictures"]] == [116, 90_016]
    assert [(file["name"], "content_base64" in file) for file in result["files"]] == [
        ("a.png", True), ("b.png", False), ("d.png", False)]
    assert result["files_skipped"] == [{"name": "c.png", "reason": "too large an image"}]
    assert "not all are shown" in result["notes"][0] and "base64" not in result["text"]


def test_only_pictures_come_out_of_the_folder_of_figures():
    decoy = write("decoy", "")
    Path(decoy).write_bytes(eval(PNG))
    code = f"""import os  # plot
os.mkdir('.sandproof-figures'); os.chdir('.sandproof-figures')
os.symlink({str(Path(decoy).resolve())!r}, 'link'); os.mkfifo('pipe'); open('a', 'w').write('<script>' * 9)
for n in range(30): open(f'b{{n}}', 'wb').write({PNG} + b'own')"""
    result = batch([python(code)])[1]
    assert result["images_truncated"] and len(result["images"]) == 19
    assert all(base64.b64decode(image["content_base64"]).endswith(b"own") for image in result["images"])


@pytest.mark.parametrize("revision, more", [("", {}), (STATELESS, {"session": "s"})])
def test_output_comes_as_progress_while_the_job_runs(monkeypatch, revision, more):
    monkeypatch.setenv("MCP_REVISION", revision)
    Path("shared").mkdir(mode=0o777)
    code = f"""import os, sys, time
print('first', end=''); sys.stdout.buffer.write(b'\\xc3')
while not os.path.exists({os.getcwd() + "/shared/go"!r}): time.sleep(0.01)
sys.stdout.buffer.write(b'\\xa9'); time.sleep(0.3)"""
    with Agent("--share", "shared", "--no-validate") as agent:
        agent.send({"tag": "a", "name": "execute", "arguments": python(code, **more), "follow": True})
        assert agent.receive()["progress"] == {"progress": 5, "message": "first"}
        write("shared/go", "")
        assert agent.receive()["progress"] == {"progress": 7, "message": "é"}
        assert agent.receive()["result"]["structuredContent"]["stdout"] == "firsté"


def test_cancelling_a_call_keeps_its_session():
    with Agent("--warm", "none") as agent:
        agent.begin("slow", bash("kept=yes; sleep 93; kept=no", session="s"))
        eventually(lambda: running(agent.listing["pid"], "93"))
        agent.send({"cancel": "slow"})
        assert "abort" in agent.receive()["thrown"].lower()
        after = agent.call(bash("echo $kept", session="s"))
        assert (after["stdout"], after["session_new"]) == ("yes\n", False)
        assert "goes with 'code'" in agent.call({"task": "x", "session": "s"})["text"]


def test_what_python_printed_before_a_timeout_is_kept():
    code, limit = "import time; print('a', end=''); time.sleep(60)", ["--timeout", "1s"]
    for flags in ["--lang", "python", "-c", code], ["--target", "local", "--lang", "python", "-c", code], \
            ["--", "python3", "-c", code]:
        assert json.loads(sandproof("exec", "--json", *limit, *flags, code=124).stdout)["stdout"] == "a"
    results = batch([python(code), python(code, env={"PYTHONUNBUFFERED": ""})], *limit, "--workers", 2)
    assert [(results[n]["status"], results[n]["stdout"]) for n in (1, 2)] == [("timeout", "a"), ("timeout", "")]
    assert results[1]["warm"]


def test_bash_has_the_virtual_environment_of_python():
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", "venv"], check=True)
    write(next(Path("venv/lib").glob("*/site-packages")) / "only_here.py", "print('found')")
    script = "python -c 'import only_here'; echo $VIRTUAL_ENV"
    results = batch([python("import only_here"), bash(script), bash(script, session="s")],
                    env={"PATH": f"{os.getcwd()}/venv/bin:{os.environ['PATH']}"})
    assert [results[n]["stdout"] for n in (1, 2, 3)] == ["found\n"] + [f"found\n{os.getcwd()}/venv\n"] * 2


@pytest.mark.parametrize("grant", ["app", "app/node_modules", "app/node_modules/@x/mod"])
def test_import_finds_granted_npm_packages(grant):
    write("app/node_modules/@x/mod/package.json", '{"type": "module", "exports": "./i.js"}')
    write("app/node_modules/@x/mod/i.js", "export default 42")
    job = {"language": "javascript", "code": "import n from '@x/mod'; console.log(n)"}
    results = batch([job, {**job, "files": {"a": ""}}, {**job, "session": "s"}], "--read-only", grant)
    assert [results[n]["stdout"] for n in (1, 2, 3)] == ["42\n"] * 3, results
    assert "ERR_MODULE_NOT_FOUND" in batch([job], "--warm", "none")[1]["stderr"]


def describe(*flags):
    with Agent("--warm", "none", *flags) if "--target" not in flags else Agent(*flags) as agent:
        return agent.listing["tools"][0]


def test_the_description_follows_the_flags():
    write("out/secret", ""), write("in/node_modules/a", "")
    here = os.getcwd()
    tool = describe("--languages", "bash,c", "--share", "out", "--hide", "out/secret", "--read-only", "in",
                    "--session-idle", "90s", "--max-sessions", 3)
    for part in ["Runs a Bash or C program", "In Bash, calls with the same session", "at most 3", "no network",
                 f"change the host's {here}/out,", f"not change, the host's {here}/in.",
                 f"cannot read {here}/out/secret"]:
        assert part in tool["description"]
    assert "matplotlib" not in tool["description"] and tool["annotations"]["destructiveHint"]
    unconfined = describe("--target", "local")["description"]
    assert "no sandbox" in unconfined and "session" not in unconfined and "no network" not in unconfined


def test_a_call_is_told_of_the_allowed_hosts_and_can_give_them_up():
    with Agent("--warm", "none", "--allow-host", "*.pkgs.test", "--deny-host", "old.pkgs.test") as agent:
        tool = agent.listing["tools"][0]
        assert "only *.pkgs.test, except for old.pkgs.test" in tool["description"]
        assert tool["annotations"]["openWorldHint"]
        assert agent.call(bash("echo $HTTP_PROXY", network=False))["stdout"] == "\n"
        ask = "curl -s -o /dev/null http://old.pkgs.test"
        results = [agent.call(bash(code, session="s")) for code in (ask, ":")]
        refused = {"host": "old.pkgs.test", "port": 80, "allowed": False}
        assert [each["connections"] for each in results] == [[refused], []]
        assert agent.call(bash(":", session="s", network=False))["status"] == "invalid"
