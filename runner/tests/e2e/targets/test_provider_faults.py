"""Whatever goes wrong at a provider, the error is clear and no sandbox is left."""
import json
import signal

import pytest

from harness import eventually, json_lines, write
from stand_ins import FOR_SLOW_TESTS, OVER_REST, OVER_SDK, PROVIDERS, stand_in

OURS = {"sandproof": "1"}
AT_ONCE = {"Retry-After": "0"}
IMPATIENT = {"SANDPROOF_PROVIDER_TIMEOUT": "1s"}


@pytest.fixture(params=PROVIDERS)
def cloud(request):
    cloud = stand_in(request.param)
    yield cloud
    assert [box for box in cloud.sandboxes() if "sandproof" in box["labels"]] == []


over_rest = pytest.mark.parametrize("cloud", OVER_REST, indirect=True)
slow = pytest.mark.parametrize("cloud", FOR_SLOW_TESTS, indirect=True)


def fault(cloud, *args, **options):
    result = cloud.exec(*args, code=125, **options)
    assert (result["status"], result["exit_code"]) == ("sandbox_error", None)
    assert result["error"].startswith(f"{cloud.name}: ")
    return result["error"]


def test_a_wrong_key_is_named_and_not_tried_again(cloud):
    name = next(name for name in cloud.settings if name.endswith(("_KEY", "_SECRET")))
    error = fault(cloud, env={name: cloud.settings[name][:4] + "wrong-key"})
    assert name in error and ("401" in error or "UNAUTHENTICATED" in error) and "wrong-key" not in error
    assert len(cloud.requests()) <= 1


def test_a_key_that_the_service_echoes_is_redacted(cloud):
    cloud.fail("create", status=401)
    assert "injected fault for [redacted]" in fault(cloud)


@pytest.mark.parametrize("cloud", [name for name in PROVIDERS if name != "modal"], indirect=True)
def test_a_rate_limit_is_waited_out_and_counted(cloud):
    header = "Retry-After-sandbox-create" if cloud.name == "daytona" else "Retry-After"
    cloud.fail("create", status=429, headers={header: "0.3"}, times=1)
    result = cloud.exec()
    first, second = cloud.requests("create")
    assert (result["stdout"], result["retries"]) == ("hi\n", 1) and second["at"] - first["at"] >= 295


def test_a_lasting_rate_limit_ends_in_an_error(cloud):
    cloud.fail("create", status=429, headers=AT_ONCE)
    error = fault(cloud)
    assert ("429" in error or "RESOURCE_EXHAUSTED" in error) and len(cloud.requests("create")) <= 4


@over_rest
@pytest.mark.parametrize("headers", [{"Retry-After": "3600"}, {"Should-Retry": "false"}])
def test_a_request_is_not_repeated_against_advice(cloud, headers):
    cloud.fail("create", status=429, headers=headers)
    assert "429" in fault(cloud) and len(cloud.requests("create")) == 1


@pytest.mark.parametrize("loss", [{"status": 500}, {"status": 504}, {"kind": "cut"}, {"kind": "hang"}], ids=str)
def test_a_create_whose_reply_is_lost_is_found_by_its_label(cloud, loss):
    cloud.fail("create", after=True, **loss)
    assert "create" in fault(cloud, env=IMPATIENT)
    assert cloud.ask()["made"] == 1


@pytest.mark.parametrize("cloud", FOR_SLOW_TESTS[:2], indirect=True)
def test_a_create_is_repeated_once_a_search_shows_that_it_made_nothing(cloud):
    cloud.fail("create", status=503, times=1)
    assert cloud.exec()["retries"] == 1
    steps = [request["step"] for request in cloud.requests()]
    assert steps[steps.index("create"):][:3] == ["create", "list", "create"]


def test_a_sandbox_that_fails_to_start_is_removed(cloud):
    cloud.fail("create", kind="stillborn")
    cause = {"e2b": "port is not open", "daytona": "no runner is free", "codesandbox": "did not boot"}
    assert cause.get(cloud.name, "upload") in fault(cloud)
    assert cloud.ask()["made"] == 1


@pytest.mark.parametrize("cloud", ["daytona"], indirect=True)
def test_a_sandbox_that_starts_too_late_is_removed_once_that_is_allowed(cloud):
    cloud.fail("create", kind="stuck", seconds=6)
    assert "'pulling_snapshot', not 'started'" in fault(cloud, env=IMPATIENT)


@pytest.mark.parametrize("cloud", ["daytona"], indirect=True)
def test_an_image_that_fails_to_build_is_removed_and_had_time_to_build(cloud):
    cloud.fail("create", kind="stillborn")
    slow_build = {"SANDPROOF_DAYTONA_IMAGE": "big", "SANDPROOF_PROVIDER_TIMEOUT": "20min"}
    assert "did not start" in fault(cloud, "--timeout", "5min", env=slow_build)
    assert cloud.requests("create")[0]["json"]["ttlMinutes"] > 20 + 5


@pytest.mark.parametrize("step", ["upload", "run"])
def test_a_server_error_is_no_result(cloud, step):
    cloud.fail(step, status=500)
    assert fault(cloud, "--timeout", "2")


@pytest.mark.parametrize("kind", ["cut", "hang", "no end"])
def test_a_broken_run_is_no_result(cloud, kind):
    cloud.fail("run", kind="cut" if (cloud.name, kind) == ("codesandbox", "no end") else kind)
    assert fault(cloud, "--timeout", "0.5", env=IMPATIENT)
    assert cloud.name in OVER_SDK or len(cloud.requests("run")) == 1  # SDKs resend; see the next test


@pytest.mark.parametrize("cloud", ["e2b"], indirect=True)
def test_an_error_in_the_last_frame_outranks_http_200(cloud):
    cloud.fail("run", kind="error frame")
    assert "envd broke" in fault(cloud)


@pytest.mark.parametrize("cloud", ["daytona"], indirect=True)
def test_the_providers_own_timeout_is_a_timeout_with_its_output_lost(cloud):
    cloud.fail("run", kind="late")
    result = cloud.exec(code=124)
    assert (result["status"], result["truncated"]) == ("timeout", True)


@slow
def test_a_child_that_escapes_its_group_does_not_hold_the_result_back(cloud):
    escape = "setsid -f sh -c 'touch free; sleep 25'; until [ -e free ]; do sleep 0.01; done"
    result = cloud.exec(script=f"{escape}; echo hi")
    assert (result["status"], result["stdout"]) == ("ok", "hi\n")


def test_removal_is_tried_again(cloud):
    cloud.fail("destroy", status=409 if cloud.name == "daytona" else 503, times=2)
    assert cloud.exec()["retries"] == 2


def test_a_sandbox_that_cannot_be_removed_is_an_error_that_names_the_cure(cloud):
    cloud.fail("destroy", status=401, times=1)
    error = fault(cloud)
    [left] = cloud.sandboxes()
    assert left["id"] in error and f"sandproof providers clean {cloud.name}" in error
    cloud.run("providers", "clean")


@slow
@pytest.mark.parametrize("command, step, stop", [
    ("exec", "create", signal.SIGINT), ("exec", "run", signal.SIGINT), ("bench", "run", signal.SIGTERM)])
def test_an_interrupt_removes_the_sandbox(cloud, command, step, stop):
    cloud.fail("create", delay=0.5 if step == "create" else 0)
    process = cloud.start(command, "--lang", "bash", "-c", "sleep 25")
    eventually(lambda: cloud.requests(step))
    process.send_signal(stop)
    process.communicate(timeout=20)
    assert process.returncode == 128 + stop and cloud.ask()["made"] == 1


def test_after_a_crash_the_sandbox_can_be_found_and_removed(cloud):
    process = cloud.start("exec", "--lang", "bash", "-c", "sleep 25")
    eventually(lambda: cloud.requests("run"))
    process.kill()
    process.communicate()
    if cloud.name in OVER_SDK:
        eventually(lambda: not cloud.sandboxes())  # the adapter saw its input end
    else:
        assert cloud.sandboxes()[0]["id"] in cloud.run("providers", "list").stdout
        cloud.run("providers", "clean")


@pytest.mark.parametrize("filtered", [True, False])
def test_clean_goes_through_every_page_and_spares_what_is_not_ours(cloud, filtered):
    if not filtered and cloud.name != "modal":  # whose lists are confined to our own app
        cloud.fail("list", kind="unfiltered")
    boxes = cloud.ask(seed=[OURS, {"team": "1"}] + [OURS] * 6)["sandboxes"]
    theirs = boxes.pop(1)
    listed = json_lines(cloud.run("providers", "list", "--json").stdout)
    assert sorted(row["id"] for row in listed) == sorted(box["id"] for box in boxes)
    assert [row["removed"] for row in json_lines(cloud.run("providers", "clean", "--json").stdout)] == [True] * 7
    assert cloud.sandboxes() == [theirs]


@over_rest
def test_pages_that_go_round_in_a_circle_are_an_error(cloud):
    cloud.ask(seed=[{"team": "1"}] * 3, faults=[{"step": "list", "kind": "loop"}])
    cloud.ask(seed=[OURS] * 3)
    assert "never end" in cloud.run("providers", "clean", code=1).stderr
    cloud.ask(reset=True)


@slow
def test_bench_keeps_failures_and_retries_out_of_its_times(cloud):
    cloud.fail("run", status=401 if cloud.name != "modal" else 404, times=1)
    cloud.fail("destroy", status=503, times=2)
    cloud.fail("create", delay=0, times=1)
    cloud.fail("create", status=429 if cloud.name != "modal" else 503, headers=AT_ONCE, times=1)
    report = json.loads(cloud.run("bench", "hello", "--lang=bash", "--runs=4", "--warmup=0", "--json", code=1).stdout)
    [result] = report["results"]
    assert [result[count] for count in ("runs", "ok", "failures", "retried", "retries")] == [4, 2, 1, 1, 3]
    assert len(result["total"]["samples_ms"]) == 2 and len(result["errors"]) == 1


@over_rest
def test_bench_gives_up_on_a_provider_that_keeps_failing(cloud):
    cloud.fail("create", status=403)
    assert f"gave up on {cloud.name}" in cloud.run("bench", code=1).stderr
    assert len(cloud.requests("create")) == 5


def test_bench_runs_at_once_and_times_the_warm_up_apart(cloud):
    write("job.sh", "echo hi")
    report = json.loads(cloud.run("bench", "job.sh", "--runs=3", "--concurrency=3", "--warmup=0", "--json").stdout)
    assert report["summary"]["ok"] == cloud.ask()["made"] == 3
    assert (report["targets"][0]["warm_up_ms"] is None) == (cloud.name == "e2b")
