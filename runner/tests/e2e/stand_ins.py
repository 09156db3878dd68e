"""The providers' stand-ins on loopback. CodeSandbox and Modal need their SDKs, and join under ci/providers."""
import atexit
import functools
import json
import os
import subprocess
import sys
from pathlib import Path

from harness import BINARY, ROOT, sandproof, write

FIXTURES = ROOT / "fixtures/providers"
EXAMPLE = ROOT / "runner/target/adapters/http-service"
KEY = "stand-in-key-0123456789"
OVER_REST = ["e2b", "daytona"]
OVER_SDK = ["codesandbox", "modal"] if os.environ.get("SANDPROOF_TEST_SDKS") else []
PROVIDERS = OVER_REST + OVER_SDK
FOR_SLOW_TESTS = PROVIDERS if OVER_SDK else ["e2b"]

# An empty variable counts as unset, so no test can pick up the developer's own keys or endpoints.
PREFIXES = ("E2B_", "DAYTONA_", "CSB_", "TOGETHER_", "MODAL_", "OPENAI_", "SANDPROOF_CONFIG")
NO_KEYS = {**{name: "" for name in os.environ if name.startswith(PREFIXES)}, "MODAL_CONFIG_PATH": "/nonexistent"}


def serve(*argv):
    server = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd="/",
                              env={**os.environ, "SANDPROOF": BINARY})
    atexit.register(lambda: (server.terminate(), server.communicate()))
    return server


def command_lines():
    """What `ps` would show."""
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            yield path.read_bytes()
        except OSError:
            pass


class StandIn:
    def __init__(self, name):
        self.name = name
        self.server = serve("node", FIXTURES / "stand-in.mjs", name)
        self.settings = json.loads(self.server.stdout.readline())
        self.env = {**NO_KEYS, **self.settings}

    def ask(self, **order):
        print(json.dumps(order), file=self.server.stdin, flush=True)
        return json.loads(self.server.stdout.readline())

    def fail(self, step, **fault):
        self.ask(faults=[{"step": step, **fault}])

    def sandboxes(self):
        return self.ask()["sandboxes"]

    def requests(self, step=None):
        return [request for request in self.ask()["requests"] if step in (None, request["step"])]

    def run(self, command, *args, env=None, **options):
        """A command of sandproof against this stand-in. Whatever happens, the key must not show."""
        done = sandproof(command, "--target", self.name, *args, env={**self.env, **(env or {})}, **options)
        assert KEY not in done.stdout + done.stderr
        return done

    def exec(self, *args, script="echo hi", **options):
        return json.loads(self.run("exec", "--json", "--lang", "bash", "-c", script, *args, **options).stdout)

    def start(self, command, *args, stdin=subprocess.DEVNULL):
        return subprocess.Popen([BINARY, command, "--target", self.name, *args], env={**os.environ, **self.env},
                                text=True, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


started = functools.cache(StandIn)


def stand_in(name):
    """The one stand-in of that name in this process, emptied."""
    started(name).ask(reset=True)
    return started(name)


@functools.cache
def code_service(*flags):
    return serve(sys.executable, FIXTURES / "code_service.py", "0", *flags).stdout.readline().strip()


def example_target(*flags):
    """The example adapter's target file, pointed at a service that runs `exec` with these flags."""
    text = (EXAMPLE / "target.yaml").read_text().replace("http://127.0.0.1:8700/run", code_service(*flags))
    write("example/adapter.py", (EXAMPLE / "adapter.py").read_text())
    return write("example/target.yaml", text.replace("python3", sys.executable))
