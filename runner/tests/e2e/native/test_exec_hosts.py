"""--allow-host and --deny-host. Names go to a stand-in for the caller's proxy, or stay in a private network."""
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BINARY, descendants, eventually, json_lines
from origins import NO_UPSTREAM, certificate, origin, registry_pages
from sandboxing import all_gone
from serving import Conversation, batch, running, scripted_model

CLIENT = """
import http.client, os, socket, urllib.request
PROXY = "127.0.0.1", int(os.environ["HTTP_PROXY"].rpartition(":")[2])
def status(text):
    with socket.create_connection(PROXY) as proxy:
        proxy.sendall(text.encode("latin-1"))
        return proxy.makefile().readline()[9:12]
def get(host):
    return status(f"GET http://{host}/ HTTP/1.1\\r\\nHost: {host}\\r\\n\\r\\n")
def tunnel(host):
    return status(f"CONNECT {host} HTTP/1.1\\r\\n\\r\\n")
"""


@pytest.fixture(autouse=True)
def no_upstream(monkeypatch):
    for name in NO_UPSTREAM:
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def web():
    with origin() as server:
        yield server


@pytest.fixture
def upstream(web):
    with origin(leads_to=web) as server:
        yield server


def connections(result):
    return [(entry["host"], entry["port"], entry["allowed"]) for entry in result["connections"]]


def test_an_allowed_address_is_reached_only_through_the_proxy_and_all_is_recorded(anyone, web):
    with origin() as other:
        result = anyone.python(CLIENT + f"""
print(urllib.request.urlopen("http://{web.host}/a?b", b"plain").read())
inner = http.client.HTTPConnection(*PROXY)
inner.set_tunnel("{web.host}")
inner.request("POST", "/", b"tunnelled")
print(inner.getresponse().read(), get("{other.host}"), tunnel("{other.host}"))
print(socket.socket().connect_ex(("127.0.0.1", {web.port})) != 0, socket.if_nameindex())
""", f"--allow-host={web.host}", "--audit-log=audit")
    assert result["stdout"] == "b'got plain'\nb'got tunnelled' 403 403\nTrue [(1, 'lo')]\n" and not other.seen
    assert web.seen[0][0] == "POST /a?b HTTP/1.1"
    assert connections(result) == [("127.0.0.1", web.port, True), ("127.0.0.1", other.port, False)]
    logged = json.loads((anyone.folder / "audit").read_text())
    assert logged["connections"] == result["connections"] and logged["allow_hosts"] == [web.host]


def test_names_are_judged_before_the_callers_proxy_hears_of_them(me, upstream):
    allowed = ["allowed.test:80", "ALLOWED.test.:81", "a.b.pkgs.test:80", "api.test:443"]
    refused = ["xallowed.test:80", "allowed.test.x.test:80", "x.allowed.test:80", "pkgs.test:80", "old.pkgs.test:80",
               "OLD.pkgs.test.:80", "api.test:80", "192.0.2.1:80", "3221225985:80", "[::ffff:c000:201]:80"]
    result = me.python(CLIENT + f"for host in {allowed + refused}: print(get(host), tunnel(host))",
                       "--allow-host=allowed.test", "--deny-host=old.pkgs.test", "--allow-host=*.pkgs.test",
                       "--allow-host=api.test:443", env=upstream.as_upstream)
    assert result["stdout"] == "200 200\n" * len(allowed) + "403 403\n" * len(refused)
    assert [line.split()[1] for line, _ in upstream.seen] == [
        "http://allowed.test/", "allowed.test:80", "http://allowed.test:81/", "allowed.test:81",
        "http://a.b.pkgs.test/", "a.b.pkgs.test:80", "http://api.test:443/", "api.test:443"]
    assert {headers["Proxy-Authorization"] for _, headers in upstream.seen} == {"Basic bWU6c2VjcmV0"}


def test_only_the_request_that_was_judged_goes_out(me, upstream):
    second = "GET http://other.test/ HTTP/1.1\r\nHost: other.test\r\n\r\n"
    start = "POST http://allowed.test/ HTTP/1.1\r\n"
    passed = [f"{start}Host: other.test\r\nX-Forwarded-Host: other.test\r\n\r\n{second}",
              f"{start}Connection: upgrade\r\nUpgrade: h2c\r\n\r\n{second}",
              f"{start}Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\nHost: other.test\r\n\r\n{second}",
              "GET http://other.test@allowed.test/ HTTP/1.1\r\n\r\n"]
    refused = ["GET / HTTP/1.1\r\nHost: allowed.test\r\n\r\n", f"{start}Host : other.test\r\n\r\n",
               f"{start}Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
               f"{start}Content-Length: 1\r\nContent-Length: 2\r\n\r\nab", f"{start}A: {'b' * 200_000}",
               "TRACE http://allowed.test/ HTTP/1.1\r\n\r\n", "CONNECT allowed.test\0.other.test:80 HTTP/1.1\r\n\r\n",
               "\5\1\0", "GET http://allowed.test@other.test/ HTTP/1.1\r\nHost: allowed.test\r\n\r\n"]
    me.write("client.py", CLIENT + f"print(*map(status, {passed + refused}))")
    result = me.exec("client.py", "--allow-host=allowed.test", env=upstream.as_upstream)
    assert result["stdout"].split() == ["200"] * len(passed) + ["400"] * (len(refused) - 1) + ["403"]
    assert len(upstream.seen) == len(passed) and "other.test" not in str(upstream.seen)


def test_ordinary_clients_work_with_large_bodies_kept_connections_and_in_crowds(me, web):
    result = me.python(CLIENT + f"""
import http.server, threading
data, client = os.urandom(8 << 20), http.client.HTTPConnection(*PROXY)
for body, headers in (data, {{"Expect": "100-continue"}}), (iter([data[:5], data[5:]]), {{}}), (data, {{}}):
    client.request("POST", "http://{web.host}/", body, headers)
    print(client.getresponse().read() == b"got " + data)
crowd = [socket.create_connection(PROXY) for _ in range(200)]
for member in crowd:
    member.sendall(b"CONNECT {web.host} HTTP/1.1\\r\\n\\r\\nGET / HTTP/1.1\\r\\n\\r\\n")
for member in crowd:
    with member, member.makefile() as lines:
        assert [lines.readline()[9:12] for _ in range(3)] == ["200", "", "200"]
        member.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, bytes([1] + [0] * 7))
own = http.server.HTTPServer(("localhost", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=own.handle_request).start()
print(urllib.request.urlopen(f"http://localhost:{{own.server_port}}/").status)
""", f"--allow-host={web.host}")
    assert result["stdout"] == "True\nTrue\nTrue\n200\n" and len(connections(result)) == 1


def test_a_name_that_leads_to_this_machine_is_refused_unless_its_address_is_allowed(me, web):
    script = CLIENT + f"print(get('localhost:{web.port}'))"
    result = me.python(script, "--allow-host=localhost")
    assert result["stdout"] == "403\n" and connections(result) == [("localhost", web.port, False)] and not web.seen
    assert me.python(script, "--allow-host=localhost", f"--allow-host={web.host}")["stdout"] == "200\n"


OWN_NETWORK = """
import json, socket, subprocess, sys, threading
from origins import origin
subprocess.run('''ip link set lo up; ip route add local 198.51.100.0/24 dev lo; ip address add 192.0.2.1/32 dev lo
    echo nameserver 127.0.0.1 >resolv.conf; echo hosts: dns >nsswitch.conf; chmod 644 *.conf
    for file in *.conf; do mount --bind $file /etc/$file; done''', shell=True, check=True)
addresses = {b"far": "198.51.100.1", b"denied": "198.51.100.2", b"own": "192.0.2.1", b"loop": "127.0.0.2"}
resolver, asked = socket.socket(type=socket.SOCK_DGRAM), set()
resolver.bind(("127.0.0.1", 53))
def resolve():
    while True:
        query, sender = resolver.recvfrom(512)
        label, is_ipv4 = query[13:13 + query[12]], query[-3] == 1
        asked.add(label.decode())
        answer = b"\\xc0\\x0c\\0\\1\\0\\1\\0\\0\\0\\0\\0\\4" + socket.inet_aton(addresses.get(label, "198.51.100.3"))
        head = query[:2] + b"\\x81\\x80\\0\\1\\0" + bytes([is_ipv4, 0, 0, 0, 0])
        resolver.sendto(head + query[12:] + answer * is_ipv4, sender)
threading.Thread(target=resolve, daemon=True).start()
with origin(address="0.0.0.0") as web:
    output = subprocess.check_output([*sys.argv[1:], f"--env=PORT={web.port}"], stdin=subprocess.DEVNULL, text=True)
print(json.dumps([output, sorted(asked), len(web.seen)]))
"""


def test_names_are_resolved_only_if_allowed_and_judged_by_where_they_lead():
    script = CLIENT + """for name in "far.ok", "denied.ok", "own.ok", "loop.ok", "refused":
    print(get(f"{name}.test:{os.environ['PORT']}"))"""
    done = subprocess.run(["unshare", "-nm" if os.geteuid() == 0 else "-rnm", sys.executable, "-Bc", OWN_NETWORK,
                           BINARY, "exec", "--allow-host=*.ok.test", "--deny-host=198.51.100.2", "--lang=python",
                           "-c", script], capture_output=True, text=True,
                          env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])})
    assert "refused a connection to refused.test" in done.stderr
    assert json.loads(done.stdout) == ["200\n403\n403\n403\n403\n", ["denied", "far", "loop", "own"], 1]


INSTALL = """set -e
python3 -m pip install -q --disable-pip-version-check --target lib --index-url "$1/simple" greeting
PYTHONPATH=lib python3 -c 'import greeting; print(greeting.WORD)'
npm install --fetch-retries=0 --no-audit --no-update-notifier --registry "$1" greeting >&2
node -p 'require("greeting")'
"""


@pytest.mark.parametrize("secure", [False, True], ids=["http", "https"])
def test_pip_and_npm_install_into_the_work_directory(me, secure):
    tools = {Path(shutil.which(name)).resolve() for name in ("node", "npm")}
    flags = ["--memory=1G", "--timeout=60s", f"--env=PATH=/usr/bin:/bin:{Path(shutil.which('npm')).parent}",
             *(f"--read-only={tool.parents[1]}" for tool in tools if tool.name == "node" and tool.parts[1] != "usr")]
    with origin(tls=secure and certificate(me.folder, "registry.test")) as registry, origin(leads_to=registry) as hop:
        host, base = ("registry.test:443", "https://registry.test") if secure else (registry.host,
                                                                                    f"http://{registry.host}")
        registry.pages = registry_pages(base)
        flags += ["--file=ca.pem", "--env=PIP_CERT=ca.pem", "--env=npm_config_cafile=ca.pem"] * secure
        result = me.bash(INSTALL, f"--allow-host={host}", *flags, "--", base, env=hop.as_upstream)
    assert result["stdout"] == "from pip\nfrom npm\n"
    assert [f"{name}:{port}" for name, port, _ in connections(result)] == [host]


def test_a_callers_proxy_that_fails_is_never_gone_round(me):
    with origin() as closed:
        assert me.python(CLIENT + "print(tunnel('allowed.test:443'))", "--allow-host=allowed.test",
                         env=closed.as_upstream)["stdout"] == "502\n"
    result = me.exec("--allow-host=allowed.test", "--", "echo", "ran", code=125,
                     env={"https_proxy": "socks5://me:secret@127.0.0.1:9"})
    assert "$https_proxy must have the form" in result["error"] and "secret" not in json.dumps(result)


@pytest.mark.parametrize("step", ["proxy", "proxy_server"])
def test_the_program_never_starts_without_its_proxy(me, step):
    result = me.exec("--allow-host=allowed.test", "--", "echo", "ran", code=125, env={"SANDPROOF_FAIL_STEP": step})
    assert "proxy" in result["error"] and result["stdout"] == ""


def test_the_proxy_is_confined_holds_no_secret_and_dies_with_its_supervisor(anyone, upstream, orphans):
    with anyone.start("exec", "--allow-host=allowed.test", "--", "sh", "-c", "env; echo ready; sleep 30",
                      env={**upstream.as_upstream, "API_KEY": "hunter2"}) as supervisor:
        assert b"secret" not in b"".join(iter(supervisor.stdout.readline, b"ready\n"))
        [proxy], family = running(supervisor.pid, "proxy"), descendants(supervisor.pid)
        status = dict(line.split(":\t") for line in Path(f"/proc/{proxy}/status").read_text().splitlines())
        assert (status["Seccomp"], status["NoNewPrivs"], int(status["CapPrm"], 16)) == ("2", "1", 0)
        assert "0" not in status["Uid"].split()
        assert os.geteuid() != 0 or b"hunter2" not in Path(f"/proc/{proxy}/environ").read_bytes()
        supervisor.send_signal(signal.SIGKILL)
    eventually(lambda: all_gone(family))


def test_a_run_without_the_flags_has_no_proxy(me):
    result = me.exec("--", "env")
    assert result["connections"] is None and "proxy" not in result["stdout"].lower()


def test_each_job_of_a_batch_has_its_own_hosts(upstream):
    job = {"language": "python", "code": CLIENT + "print(get('a.test'), get('b.test'), get('c.test'))"}
    jobs = [{**job, "allow_hosts": ["b.test", "c.test"]}, job, {**job, "allow_hosts": ["http://b.test"]},
            {**job, "network": True}]
    results = batch(jobs, "--allow-host=a.test", "--deny-host=c.test", "--cache", env=upstream.as_upstream)
    assert [results[id]["stdout"] for id in (1, 2)] == ["200 200 403\n", "200 403 403\n"]
    assert [results[id]["status"] for id in (3, 4)] == ["invalid"] * 2
    graded = batch([{**jobs[0], "tests": [{}]}], env=upstream.as_upstream)[1]
    assert graded["tests"][0]["stdout"] == "403 200 200\n" and len(connections(graded)) == 3
    assert "own sandbox" in batch([{"argv": ["true"], "allow_hosts": ["a.test"]}], "--target=local")[1]["error"]


def test_mcp_and_task_take_the_flags_and_a_model_cannot_widen_them(me, web):
    code = f"import urllib.request\nprint(urllib.request.urlopen('http://{web.host}/').status)"
    flags = [f"--allow-host={web.host}", f"--policy={me.write('policy.yaml', 'rules: {network: low}')}"]
    with Conversation(BINARY, "mcp", *flags) as server:
        def call(**more):
            arguments = {"language": "python", "code": code, **more}
            return server.ask({"jsonrpc": "2.0", "id": 1, "method": "tools/call",
                               "params": {"name": "execute", "arguments": arguments}})["result"]
        assert connections(call()["structuredContent"]) == [("127.0.0.1", web.port, True)]
        assert call(allow_hosts=["other.test"])["isError"]
    with scripted_model({"content": json.dumps({"language": "python", "description": "", "code": code})}) as model:
        [outcome] = json_lines(me.run("task", "--yes", "--json", *flags, "fetch it", env=model.env).stdout.decode())
    assert connections(outcome["result"]) == [("127.0.0.1", web.port, True)]


@pytest.mark.parametrize("flags,said", [("--allow-host=https://a.test", "no scheme"), ("--deny-host=*", "not a host"),
                                        ("--network --deny-host=a.test", "cannot go with"),
                                        ("--target=local --allow-host=a.test", "only to sandproof's own")])
def test_hosts_that_would_not_be_enforced_are_refused(me, flags, said):
    assert said in me.run("exec", *flags.split(), "--", "true", code=2).stderr
