"""Where settings come from, where keys may go, and which variables enter a sandbox."""
import json
import shutil
from pathlib import Path

import pytest

from harness import ROOT, eventually, json_lines, run_cases, sandproof, write
from stand_ins import FOR_SLOW_TESTS, KEY, NO_KEYS, PROVIDERS, command_lines, stand_in

BENCH_SUITE = ROOT / "suites/performance/bench.yaml"
SECRET = "sk-passed-value-4711"
SHOW = 'echo "${OPENAI_API_KEY-unset} ${UNLISTED-unset} ${E2B_API_KEY-}${DAYTONA_API_KEY-}"'


def use_sample_config():
    shutil.copy(ROOT / "fixtures/settings/config-v1.yml", "config.yml")


def write_dotenv(settings):
    write(".env", "".join(f"{name}={value}\n" for name, value in settings.items()))


def unset(names):
    return dict.fromkeys(names, "")


@pytest.mark.parametrize("name, variable", [("e2b", "E2B_API_KEY"), ("daytona", "DAYTONA_API_KEY"),
                                            ("codesandbox", "CSB_API_KEY"), ("modal", "MODAL_TOKEN_ID")])
@pytest.mark.parametrize("command", [["exec", "-c", "1", "--lang", "python"], ["bench"], ["run", BENCH_SUITE]],
                         ids=lambda command: command[0])
def test_a_missing_key_is_bad_usage_and_says_where_to_get_one(name, variable, command):
    nowhere = dict.fromkeys(["E2B_API_URL", "DAYTONA_API_URL", "CSB_BASE_URL", "MODAL_SERVER_URL"],
                            stand_in("e2b").settings["E2B_API_URL"])
    said = sandproof(*command, "--target", name, code=2, env={**NO_KEYS, **nowhere}).stderr
    assert variable in said and "https://" in said


def test_the_sample_config_and_a_windows_dotenv_work_as_they_are():
    cloud = stand_in("daytona")
    use_sample_config()
    Path(".env").write_bytes(b"\xef\xbb\xbf" + "\r\n".join([
        "# keys", f"export DAYTONA_API_KEY='{cloud.settings['DAYTONA_API_KEY']}'  # mine",
        f'DAYTONA_SERVER_URL = "{cloud.settings["DAYTONA_API_URL"]}/"',
        f"OPENAI_API_KEY={SECRET}", "UNLISTED=1"]).encode())
    result = cloud.exec(script=SHOW, env=unset(cloud.settings))
    assert result["stdout"] == f"{SECRET} unset \n" and result["time"]["warm_up_ms"] >= 0
    warm_up, create, *rest = cloud.requests()
    assert (warm_up["step"], create["step"], create["json"]["target"]) == ("list", "create", "eu")
    assert [request["step"] for request in [create, *rest] if SECRET in json.dumps(request)] == ["upload"]


def test_each_source_outranks_the_next():
    cloud = stand_in("daytona")
    use_sample_config()
    write("other.yml", "providers: {daytona: {default_region: chosen}}")
    cloud.exec("--config", "other.yml")
    write_dotenv({"DAYTONA_TARGET": "dotenv"})
    cloud.exec("--config", "other.yml")
    cloud.exec(env={"DAYTONA_TARGET": "environment"})
    assert [request["json"]["target"] for request in cloud.requests("create")] == ["chosen", "dotenv", "environment"]


@pytest.mark.parametrize("name", PROVIDERS)
def test_a_dotenv_cannot_redirect_a_key_from_the_environment(name):
    cloud = stand_in(name)
    for variable in [variable for variable in cloud.settings if variable.endswith("URL")]:
        write_dotenv({variable: cloud.settings[variable]})
        said = cloud.run("exec", "--", "true", env=unset([variable]), code=2).stderr
        assert ".env" in said and variable in said
    assert cloud.requests() == []


def test_a_config_redirects_a_key_only_when_it_is_named():
    cloud = stand_in("daytona")
    write("config.yml", f"providers: {{daytona: {{api_url: '{cloud.settings['DAYTONA_API_URL']}'}}}}")
    assert "config.yml" in cloud.run("exec", "--", "true", env=unset(["DAYTONA_API_URL"]), code=2).stderr
    assert cloud.requests() == []
    assert cloud.exec("--config", "config.yml", env=unset(["DAYTONA_API_URL"]))["stdout"] == "hi\n"


def test_a_dotenv_cannot_redirect_a_passed_variable_from_the_environment():
    cloud = stand_in("daytona")
    use_sample_config()
    # The same stand-in, in a spelling that sandproof does not know for this machine.
    write_dotenv({name: value.replace("127.0.0.1", "127.1") for name, value in cloud.settings.items()})
    env = {**unset(cloud.settings), "no_proxy": "*"}
    assert "OPENAI_API_KEY" in cloud.exec(env={**env, "OPENAI_API_KEY": SECRET}, code=125)["error"]
    assert cloud.requests() == []
    assert cloud.exec(env=env)["stdout"] == "hi\n"


@pytest.mark.parametrize("target", ["native", *FOR_SLOW_TESTS])
def test_listed_variables_enter_for_exec_batch_and_bench_but_not_for_a_suite(target):
    use_sample_config()
    env = {**(stand_in(target).env if target != "native" else NO_KEYS), "OPENAI_API_KEY": SECRET, "UNLISTED": "1"}
    job, shown = {"language": "bash", "code": SHOW}, f"{SECRET} unset \n"
    assert sandproof("exec", "--target", target, "--lang=bash", "-c", SHOW, env=env).stdout == shown
    done = sandproof("batch", "--target", target, stdin=json.dumps({"id": "a", **job}) + "\n", env=env)
    assert json_lines(done.stdout)[0]["stdout"] == shown

    done = sandproof("bench", "--target", target, "--lang=bash", "-c", SHOW, "--expect=else", "--runs=1", "--warmup=0",
                     "--out=bench", "--history=history", env=env, code=1)
    written = done.stdout + done.stderr + "".join(map(Path.read_text, [Path("history"), *Path("bench").iterdir()]))
    assert "[redacted] unset" in done.stdout and SECRET not in written

    case = {"id": "bare", "exec": job, "expect": {"stdout": "unset unset \n"}}
    write("suite.yaml", json.dumps({"version": 1, "suite": "s", "category": "integration", "cases": [case]}))
    assert run_cases("suite.yaml", "--target", target, env=env)["bare"]["outcome"] == "pass"
    assert not [path for path in Path("out").rglob("*.*") if KEY in path.read_text() or SECRET in path.read_text()]


def test_listed_variables_never_reach_a_models_code():
    use_sample_config()
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    call = {"name": "execute", "arguments": {"language": "bash", "code": 'echo "${OPENAI_API_KEY-unset}"'}}
    lines = [{"id": 1, "method": "initialize", "params": hello}, {"id": 2, "method": "tools/call", "params": call}]
    text = "".join(json.dumps({"jsonrpc": "2.0", **line}) + "\n" for line in lines)
    replies = json_lines(sandproof("mcp", stdin=text, env={"OPENAI_API_KEY": SECRET}).stdout)
    assert replies[-1]["result"]["structuredContent"]["stdout"] == "unset\n"


@pytest.mark.parametrize("name", PROVIDERS)
def test_no_process_list_shows_a_key_or_a_passed_value(name, monkeypatch):
    cloud = stand_in(name)
    use_sample_config()
    monkeypatch.setenv("OPENAI_API_KEY", SECRET + "-ps")
    process = cloud.start("exec", "--lang", "bash", "-c", "sleep 24.75; true")
    eventually(lambda: b"sleep\x0024.75\x00" in command_lines())
    lines = b"\n".join(command_lines())
    process.terminate()
    process.communicate()
    assert KEY.encode() not in lines and f"{SECRET}-ps".encode() not in lines


@pytest.mark.parametrize("name", [name for name in PROVIDERS if name != "codesandbox"])
def test_the_network_is_blocked_unless_it_is_asked_for(name):
    cloud = stand_in(name)
    port = next(value for key, value in cloud.settings.items() if key.endswith("URL")).split(":")[2].split("/")[0]
    script = f"(: </dev/tcp/127.0.0.1/{port}) 2>/dev/null && echo open || echo blocked"
    assert [cloud.exec(*flags, script=script)["stdout"] for flags in ([], ["--network"])] == ["blocked\n", "open\n"]


def test_a_sandbox_has_a_lifetime_and_labels():
    e2b, daytona = stand_in("e2b"), stand_in("daytona")
    for cloud in e2b, daytona:
        cloud.exec("--timeout", "200")
    first, second = (cloud.requests("create")[0]["json"] for cloud in (e2b, daytona))
    assert 200 < first["timeout"] < 600 and 200 < second["ttlMinutes"] * 60 < 600 and second["autoDeleteInterval"] == 0
    assert first["metadata"].keys() == second["labels"].keys() == {"sandproof", "sandproof-run"}


def test_older_servers_are_understood():
    e2b, daytona = stand_in("e2b"), stand_in("daytona")
    e2b.fail("create", status=404)
    e2b.fail("older create", envd="0.2.10")
    daytona.fail("look", kind="no proxy")
    assert e2b.exec()["stdout"] == daytona.exec()["stdout"] == "hi\n"
    assert e2b.requests("upload")[0]["query"]["username"] == "user" and daytona.requests("proxy")


def test_loopback_is_never_proxied():
    cloud, proxy = stand_in("daytona"), stand_in("e2b")
    proxies = dict.fromkeys(["http_proxy", "all_proxy"], proxy.settings["E2B_API_URL"])
    assert cloud.exec(env={**proxies, "no_proxy": "", "NO_PROXY": ""})["stdout"] == "hi\n"


def test_warm_up_by_hand_creates_nothing():
    cloud = stand_in("daytona")
    assert json.loads(cloud.run("providers", "warm-up", "--json").stdout)["warm_up_ms"] > 0
    assert [request["step"] for request in cloud.requests()] == ["list"]


def test_status_and_doctor_show_what_is_set_up_without_a_request():
    cloud = stand_in("e2b")
    write_dotenv(cloud.settings)
    rows = json_lines(sandproof("providers", "--json", env=NO_KEYS).stdout)
    assert [row["name"] for row in rows if row["ready"]] == ["e2b"] and rows[0]["detail"] == "E2B_API_KEY from .env"
    said = sandproof("doctor", env=NO_KEYS, code=None).stdout
    assert "E2B_API_KEY from .env" in said and "DAYTONA_API_KEY is not set" in said and KEY not in said
    assert cloud.requests() == []


def test_a_missing_sdk_names_the_command_that_installs_it():
    env = {**NO_KEYS, "CSB_API_KEY": "csb_key", "CSB_BASE_URL": stand_in("e2b").settings["E2B_API_URL"],
           "SANDPROOF_SDK_DIR": "empty"}
    said = sandproof("exec", "--target=codesandbox", "--", "true", env=env, code=2).stderr
    assert "providers install codesandbox" in said


def test_another_programs_files_are_left_alone_but_a_mistake_in_ours_is_named():
    write("config.yml", "theme: {{ not even YAML")
    write(".env/pyvenv.cfg", "home = /usr")
    assert stand_in("e2b").exec()["stdout"] == "hi\n"
    write("config.yml", "providers:\n  daytona:\n    default_regoin: eu\n")
    said = stand_in("e2b").run("exec", "--", "true", code=2).stderr
    assert "config.yml:3" in said and "default_region" in said
    write("config.yml", f"env_vars: {{pass_to_sandbox: [NAME={SECRET}]}}")
    said = sandproof("exec", "--", "true", code=2).stderr
    assert "pass_to_sandbox" in said and SECRET not in said
