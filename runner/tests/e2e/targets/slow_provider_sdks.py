"""Providers that are reached through their vendors' SDKs. ci/providers installs those, and runs this."""
import pytest

from harness import write
from stand_ins import stand_in
from test_provider_faults import cloud  # noqa: F401 (a fixture)
from test_provider_settings import unset, write_dotenv


@pytest.mark.parametrize("cloud", ["modal"], indirect=True)
def test_the_sdks_own_retries_are_counted(cloud):  # noqa: F811
    cloud.fail("create", status=503, after=True, times=1)
    assert cloud.exec()["retries"] == 1 and cloud.ask()["made"] == 1


@pytest.mark.parametrize("cloud", ["codesandbox"], indirect=True)
def test_a_command_that_is_resent_after_a_lost_connection_runs_once(cloud):  # noqa: F811
    cloud.fail("run", kind="cut", after=True, times=1)
    result = cloud.exec(script="echo ran >>/tmp/count; sleep 0.5; cat /tmp/count")
    assert (result["stdout"], len(cloud.requests("run"))) == ("ran\n", 2) and result["retries"] > 0


@pytest.mark.parametrize("cloud", ["codesandbox"], indirect=True)
def test_a_lost_notice_of_the_end_costs_only_time(cloud):  # noqa: F811
    cloud.fail("run", kind="lost exit")
    assert cloud.exec()["stdout"] == "hi\n"


def test_modal_uses_the_profile_which_no_dotenv_can_redirect():
    modal = stand_in("modal")
    profile = write("modal.toml", """
        [team]
        token_id = "{MODAL_TOKEN_ID}"
        token_secret = "{MODAL_TOKEN_SECRET}"
        active = true
    """.format(**modal.settings))
    env = {**unset(["MODAL_TOKEN_ID", "MODAL_TOKEN_SECRET"]), "MODAL_CONFIG_PATH": str(profile)}
    assert modal.exec(env=env)["stdout"] == "hi\n"
    modal.fail("create", status=401)
    assert "[redacted]" in modal.exec(env=env, code=125)["error"]
    write_dotenv({"MODAL_SERVER_URL": modal.settings["MODAL_SERVER_URL"]})
    assert str(profile) in modal.run("exec", "--", "true", env={**env, "MODAL_SERVER_URL": ""}, code=2).stderr
