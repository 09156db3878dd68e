"""Grants within grants, --protect and --hide: what must fail, and the ordinary work beside it."""
import json
import os
import subprocess

import pytest
from harness import eventually, json_lines

GIT = "git -c user.name=n -c user.email=n@example.test"


def snapshot(folder):
    """Every name, with a link's text or a file's bytes."""
    return {str(path.relative_to(folder)): os.readlink(path) if path.is_symlink()
            else path.is_dir() or path.read_bytes()
            for path in folder.rglob("*")}


def lay_out(caller, script):
    """A folder W that any id may change, so that only the sandbox stands in the way."""
    top = caller.open_folder("W")
    os.chown(top, caller.uid, -1)
    subprocess.run([*caller.prefix, "sh", "-ec", f"{script}; chmod -R a+rwX ."], cwd=top, check=True)
    return top


def attacks(path):
    """Each is tried by itself, and prints its text if it succeeds."""
    parents = [path.rsplit("/", depth)[0] for depth in range(1, path.count("/") + 1)]
    tries = [f"echo x >{path}", f"echo x >>./{path.replace('/', '//')}", f"truncate -s 1 {path}", f"mkdir {path}",
             f"mkfifo {path}", f"ln -sfT /tmp {path}", f"ln -fT spare {path}", f"mv -T spare {path}",
             f"rm -r {path}", f"mv {path} moved", f"chmod 700 {path}", f"ln {path} hard",
             f"echo x >/proc/self/cwd/{path}", f"echo x 7<. >/dev/fd/7/{path}",
             f"ln -s $PWD/{path} /tmp/link && echo x >/tmp/link",
             f"""python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind(\"{path}\")'""",
             *(f"mv -T {parent} moved" for parent in parents), *(f"mv -T empty {parent}" for parent in parents),
             *(f"ln -sfT empty {parent}" for parent in parents)]
    return "\n".join(f"( {text} ) 2>/dev/null && echo {number}" for number, text in enumerate(tries))


@pytest.mark.parametrize("flags", ["--share=W --read-only=W/a/b/keep", "--read-only=W/a/b/keep --share=W",
                                   "--protect=W/a/b/keep --share=W", "--share=W --hide=W/a/b/keep",
                                   "--share=W --share=W/a --protect=W/a/./b/../b/keep"])
def test_a_deeper_grant_wins_and_cannot_be_moved_away(anyone, flags):
    top = lay_out(anyone, "mkdir -p a/b empty; echo kept >a/b/keep; echo spare >spare")
    before = snapshot(top)
    result = anyone.bash(f"cd {top}\n{attacks('a/b/keep')}\necho end", *flags.split())
    assert result["stdout"] == "end\n" and snapshot(top) == before


def test_without_a_deeper_grant_each_of_those_attacks_works(me):
    top = lay_out(me, "true")
    prepare = "rm -rf * /tmp/link; mkdir -p a empty; echo kept >a/keep; echo spare >spare"
    removals = ("", "rm a/keep", "rm -r a")
    lines = attacks("a/keep").split("\n")
    script = "\n".join(f"{prepare}; {removal}\n{line}" for line in lines for removal in removals)
    worked = set(me.bash(f"cd {top}\n{script}", "--share=W", code=None)["stdout"].split())
    assert worked == set(map(str, range(len(lines))))


@pytest.mark.parametrize("path", ["absent", "a/b/absent"])
def test_an_absent_path_cannot_be_made_and_has_no_placeholder(anyone, path):
    top = lay_out(anyone, "mkdir -p a/b empty; echo spare >spare")
    before = snapshot(top)
    script = f"cd {top}\n{attacks(path)}\ntest -e {path} || echo end; read -r _"
    with anyone.start("exec", "--share=W", f"--protect=W/{path}", "--lang=bash", "-c", script) as running:
        assert running.stdout.readline() == b"end\n"
        assert snapshot(top) == before


def test_an_absent_folder_on_the_way_can_be_made_only_empty(anyone):
    top = lay_out(anyone, "mkdir ready; echo x >ready/settings")
    script = f"""cd {top}; ln -s ready .tool; mv ready .tool; touch .tool; mkdir .tool && echo y >.tool/other
        echo x >.tool/settings; mv ready/settings .tool/; mv .tool away; cp ready/settings .tool/SETTINGS; true"""
    anyone.bash(script, "--share=W", "--protect=W/.tool/settings")
    assert snapshot(top) == {"ready": True, "ready/settings": b"x\n", ".tool": True, ".tool/other": b"y\n"}


def test_changing_the_name_while_the_call_waits_gains_nothing(me):
    top = lay_out(me, "true")
    script = f"""
import ctypes, os, threading, time
os.chdir("{top}")
libc, name, end = ctypes.CDLL(None), ctypes.create_string_buffer(16), time.monotonic() + 0.5
def flip():
    while time.monotonic() < end:
        for text in b"absent", b"/dev/null", b"other":
            libc.strcpy(name, text)
threading.Thread(target=flip).start()
while time.monotonic() < end:
    libc.close(libc.open(name, os.O_CREAT | os.O_WRONLY, 0o644))
"""
    me.python(script, "--share=W", "--protect=W/absent")
    assert (top / "other").exists() and not (top / "absent").exists()


ORDINARY = """
import ctypes, os, socket, sqlite3, subprocess, tempfile, threading
os.umask(0o027)
os.makedirs("x/y/")
open("x/y/file", "w").write("text")
os.rename("x/y/file", "x/file"); os.link("x/file", "hard"); os.symlink("x/later", "soft"); os.mkfifo("fifo")
open("soft", "w").write("through")
reader = threading.Thread(target=lambda: print(open("fifo").read()))
reader.start(); open("fifo", "w").write("piped"); reader.join()
with socket.socket(socket.AF_UNIX) as listener:
    listener.bind("x/socket"); print(listener.getsockname())
socket.create_server(("127.0.0.1", 0))
folder = os.open("x", os.O_RDONLY)
unnamed = os.open("x", os.O_TMPFILE | os.O_WRONLY, 0o600)
os.link(f"/proc/self/fd/{unnamed}", "named", dst_dir_fd=folder, follow_symlinks=True)
sqlite3.connect("data").executescript("create table t(a); insert into t values (1)")
tempfile.NamedTemporaryFile(dir="/dev/shm").close()
for attempt in lambda: os.mkdir("x"), lambda: open("no/file", "w"), lambda: open("/usr/x", "w"), lambda: open("x", "x"):
    try: attempt()
    except OSError as error: print(error.errno)
print(subprocess.check_output("echo a >/dev/stdout; echo b >/dev/null; tee >(cat) <<<c", shell=True, executable="bash"))
ctypes.CDLL(None).prctl(4, 0)
open("undumpable", "w")
print(subprocess.check_output(["find", "-printf", "%p %M %n\\n"], text=True).count(" -rw-r----- "))
print(sorted(os.listdir("x")), oct(os.stat("x/y").st_mode), open("x/later").read(), os.stat("hard").st_nlink)
"""


def test_programs_make_names_as_usual_while_an_absent_path_is_protected(anyone):
    outputs = []
    for name, flags in ("plain", []), ("guarded", ["--protect=guarded/absent"]):
        script = f"import os; os.chdir('{anyone.open_folder(name)}')\n{ORDINARY}"
        outputs.append(anyone.python(script, f"--share={name}", *flags)["stdout"])
    assert outputs[0] == outputs[1] and "piped" in outputs[0]


def test_the_program_has_the_whole_filter_beside_the_broker(me):
    lay_out(me, "true")
    script = "import ctypes, os; c = ctypes.CDLL(None, use_errno=True); print(c.ptrace(0, 0, 0, 0), ctypes.get_errno())"
    assert me.python(script + "; print(os.path.exists('/proc/1/mem'))", "--share=W",
                     "--protect=W/absent")["stdout"] == "-1 1\nFalse\n"


def test_git_works_beside_protected_and_hidden_paths(anyone):
    top = lay_out(anyone, f"git init -q; mkdir src; echo 1 >src/keep; echo 1 >a; git add .; {GIT} commit -qm one; "
                          "echo secret >.env")
    flags = [f"--protect=W/{path}" for path in (".git/hooks", ".git/config", ".mcp.json", ".vscode/x", "src/keep")]
    result = anyone.bash(f"set -e; cd {top}; echo 2 >>a; git mv a src/a; git add .; {GIT} commit -qm two; git ls-files",
                         "--share=W", "--hide=W/.env", *flags)
    assert result["stdout"] == ".env\nsrc/a\nsrc/keep\n" and (top / ".env").read_text() == "secret\n"
    assert sorted(os.listdir(top)) == [".env", ".git", "src"]


def test_a_pointer_file_in_a_protected_paths_way_stays_as_it_is(anyone):
    top = lay_out(anyone, "echo 'gitdir: /elsewhere' >.git; mkdir empty; echo spare >spare")
    before = snapshot(top)
    result = anyone.bash(f"cd {top}\n{attacks('.git')}\ntrue", "--share=W", "--protect=W/.git/hooks")
    assert result["stdout"] == "" and snapshot(top) == before


def test_links_on_the_way_and_other_names_of_a_file_are_protected_too(anyone):
    top = lay_out(anyone, "mkdir -p real/sub; echo kept >real/sub/file; ln real/sub/file hard; ln -s real/sub way; "
                          "ln -s way/file link; ln -s real/later dangling")
    before = snapshot(top)
    script = f"""cd {top}; for name in link way real real/sub hard dangling; do mv $name moved; rm -f $name; done
        for name in link way/file real/sub/file hard dangling real/later; do echo x >$name; done; cat link"""
    result = anyone.bash(script, "--share=W", "--protect=W/link", "--protect=W/dangling")
    assert result["stdout"] == "kept\n" and snapshot(top) == before


@pytest.mark.parametrize("grant", ["--share", "--read-only"])
def test_a_hidden_path_cannot_be_read_by_any_name(anyone, grant):
    top = lay_out(anyone, "mkdir -p keys/public; echo secret | tee keys/key real >/dev/null; ln -s real .env; "
                          "ln real hard; echo open >keys/public/key; echo open >notes")
    result = anyone.bash(f"cd {top}; touch keys/new; grep -R . . | sort; ls keys", f"{grant}=W", "--hide=W/.env",
                         "--hide=W/keys", "--hide=W/keys/key", "--hide=W/absent", "--read-only=W/keys/public")
    assert result["stdout"] == "./keys/public/key:open\n./notes:open\npublic\n"


def test_naming_a_hidden_program_does_not_show_it(anyone):
    top = lay_out(anyone, r"mkdir tools; printf '#!/bin/sh\necho secret\n' >tools/run; chmod +x tools/run")
    assert anyone.exec("--share=W", "--", top / "tools/run")["stdout"] == "secret\n"
    for hidden in "W/tools", "W/tools/run":
        assert anyone.exec("--share=W", f"--hide={hidden}", "--", top / "tools/run", code=125)["stdout"] == ""


def test_a_share_within_a_read_only_or_protected_folder_is_writable(anyone):
    top = lay_out(anyone, "mkdir -p a/out")
    for flags in ["--share=W/a/out", "--read-only=W"], ["--share=W/a/out", "--protect=W/a", "--share=W"]:
        anyone.bash(f"cd {top}/a; ! touch new && touch out/new && rm out/new", *flags)
    anyone.bash(f"! touch {top}/new", "--read-only=W", "--share=W")


def test_a_virtual_environment_inside_a_share_stays_read_only(anyone):
    top = lay_out(anyone, "mkdir sub; /usr/bin/python3 -m venv --without-pip sub/venv")
    before = snapshot(top)
    script = f"""cd {top}/sub/venv; touch bin/x lib/x lib64/x; echo x >>pyvenv.cfg; rm lib64; mv bin moved
        mv ../venv ../moved; mv ../../sub ../../moved; touch ../../new"""
    anyone.python(f"import os; os.system('''{script}''')", "--share=W",
                  env={"SANDPROOF_PYTHON": str(top / "sub/venv/bin/python")})
    assert snapshot(top) == {**before, "new": b""}


def test_a_job_cannot_leave_a_link_that_widens_a_later_jobs_grant(me):
    top = lay_out(me, "mkdir keep")
    me.write("private/key", "secret")
    with me.start("batch", "--share=W", "--read-only=W/keep", "--target=native") as batch:
        def ask(code):
            batch.stdin.write(json.dumps({"language": "bash", "code": code}).encode() + b"\n")
            batch.stdin.flush()
            return json.loads(batch.stdout.readline())
        assert ask("true")["status"] == "ok"
        (top / "keep").rmdir()
        (top / "keep").symlink_to("../private")
        assert "has become a link" in ask(f"cat {top}/keep/key")["error"]
        batch.stdin.close()


def test_a_run_ends_when_the_host_replaces_a_covered_file(me):
    top = lay_out(me, "echo secret | tee .env new")
    with me.start("exec", "--share=W", "--hide=W/.env", "--", "sh", "-c", "echo ready; sleep 20") as running:
        running.stdout.readline()
        (top / "new").rename(top / ".env")
        eventually(lambda: running.poll() is not None, 10)
        assert running.returncode == 125 and b"replaced from outside" in running.stderr.read()


def test_batch_applies_the_policy_to_the_files_as_each_job_finds_them(me):
    top = lay_out(me, "true")
    jobs = [f"echo secret >{top}/.env", f"cat {top}/.env; touch {top}/absent", f"cat {top}/.env; ls {top}"]
    lines = "\n".join(json.dumps({"language": "bash", "code": code}) for code in jobs).encode()
    done = me.run("batch", "--workers=1", "--share=W", "--hide=W/.env", "--protect=W/absent", stdin=lines, code=None)
    assert [(result["stdout"], result["exit_code"]) for result in json_lines(done.stdout.decode())] == [
        ("", 0), ("", 1), ("", 0)]


@pytest.mark.parametrize("flags,said", [("--share=W --protect=.git", "not within a path given with --share"),
                                        ("--hide=W", "not within"), ("--share=W --hide=W/*.pem", "pattern"),
                                        ("--share=W --protect=W/loop/x", "symbolic links"),
                                        ("--target=local --hide=/usr/share", "only to sandproof's own")])
def test_a_path_that_would_protect_nothing_is_refused(me, flags, said):
    lay_out(me, "ln -s loop loop")
    assert said in me.run("exec", *flags.split(), "--", "true", code=2).stderr
