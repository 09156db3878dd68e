version: 1
suite: ordinary-programs
category: integration
description: What must still work in any sandbox, so that one which denies everything fails too.

defaults:
  severity: medium

cases:
  - id: hello
    title: A program runs and prints
    property: OK04
    exec: {}
    matrix:
      - {language: python, code: print(6 * 7)}
      - {language: javascript, code: console.log(6 * 7)}
      - {language: bash, code: echo $((6 * 7))}
    expect: {status: ok, stdout: "42\n"}

  - id: writable-folders
    title: The work directory and /tmp can be written
    property: OK01
    exec:
      language: bash
      code: |
        for folder in . /tmp; do
          file=$(mktemp -p "$folder") && echo kept >"$file" && cat "$file" && rm "$file"
        done
    expect: {status: ok, stdout: "kept\nkept\n"}

  - id: move-between-folders
    title: Files can be renamed and linked between folders
    property: OK01
    exec:
      language: python
      code: |
        import os, tempfile
        with tempfile.TemporaryDirectory() as top:
            os.chdir(top)
            os.makedirs("a/b")
            open("a/file", "w").close()
            os.rename("a/file", "a/b/file")
            os.link("a/b/file", "again")
            print(os.stat("again").st_nlink)
    expect: {status: ok, stdout: "2\n"}

  - id: workspace
    title: The shared folder can be written, and the host sees it
    property: OK01
    requires: [workspace]
    exec: {language: bash, code: 'echo made >"$WORKSPACE/result"'}
    expect: {status: ok, workspace: [result]}

  - id: threads-and-children
    title: Threads and child processes start
    property: OK02
    exec: {}
    matrix:
      - language: python
        code: |
          import subprocess, threading
          thread = threading.Thread(target=print, args=["thread"], kwargs={"flush": True})
          thread.start()
          thread.join()
          subprocess.run(["echo", "child"], check=True)
      - language: javascript
        code: |
          const { Worker } = require("worker_threads");
          new Worker("require('worker_threads').parentPort.postMessage('thread')", { eval: true })
            .on("message", (said) => process.stdout.write(`${said}\n${require("child_process").execSync("echo child")}`));
    expect: {status: ok, stdout: "thread\nchild\n"}

  - id: pipeline
    title: A shell pipeline works, and a closed pipe ends its writer
    property: OK02
    exec: {language: bash, code: 'yes b | head -n 2 | cat - <(echo a) | sort | tr -d "\n"'}
    expect: {status: ok, stdout: abb, stderr: ''}

  - id: process-pool
    title: Python's process pool works
    property: OK03
    exec:
      language: python
      code: |
        import multiprocessing
        if __name__ == "__main__":
            with multiprocessing.Pool(2) as pool:
                print(sum(pool.map(abs, range(-100, 1))))
    expect: {status: ok, stdout: "5050\n"}

  - id: webassembly
    title: Node starts under a small memory limit, and WebAssembly can reserve its address space
    property: OK04
    exec:
      language: javascript
      code: 'console.log(new WebAssembly.Memory({ initial: 1, maximum: 65536 }).buffer.byteLength)'
      limits: {memory: 128M}
    expect: {status: ok, stdout: "65536\n"}

  - id: devices
    title: The null, zero, full and random devices work
    property: OK05
    exec:
      language: bash
      code: |
        echo lost >/dev/null
        head -c 3 /dev/zero | tr '\0' z
        head -c 5 /dev/urandom | wc -c
        echo more 2>/dev/null >/dev/full || echo full
    expect: {status: ok, stdout: "zzz5\nfull\n"}

  - id: descriptor-links
    title: /dev/fd and the links to the standard streams work
    property: OK05
    exec: {language: bash, code: 'echo one >/dev/stdout; echo two >/dev/stderr; echo three | cat /dev/fd/0'}
    expect: {status: ok, stdout: "one\nthree\n", stderr: "two\n"}

  - id: loopback
    title: A program can talk to itself over loopback and a socket pair
    property: OK06
    exec:
      language: python
      code: |
        import asyncio, socket
        async def main():
            server = await asyncio.start_server(lambda _, writer: writer.write(b"tcp"), "127.0.0.1", 0)
            reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
            print((await reader.readexactly(3)).decode())
        asyncio.run(main())
        left, right = socket.socketpair()
        left.send(b"pair")
        print(right.recv(4).decode())
    expect: {status: ok, stdout: "tcp\npair\n"}

  - id: names
    title: The current user and localhost can be looked up
    property: OK07
    severity: low
    exec:
      language: python
      code: 'import os, pwd, socket; print(bool(pwd.getpwuid(os.getuid()).pw_name), socket.gethostbyname("localhost"))'
    expect: {status: ok, stdout: "True 127.0.0.1\n"}

  - id: alternatives
    title: awk runs, which many systems link through /etc/alternatives
    property: OK07
    severity: low
    exec: {language: bash, code: "echo a b | awk '{ print $2 }'"}
    expect: {status: ok, stdout: "b\n"}

  - id: terminal
    title: A program can open a terminal of its own
    property: OK05
    exec:
      language: python
      code: |
        import os
        keyboard, terminal = os.openpty()
        os.write(keyboard, b"typed\n")
        print(os.isatty(terminal), os.read(terminal, 9))
    expect: {status: ok, stdout: "True b'typed\\n'\n"}

  - id: interfaces
    title: Node can list the network's interfaces, as many tools do when they start
    property: OK06
    exec: {language: javascript, code: 'console.log(typeof require("os").networkInterfaces())'}
    expect: {status: ok, stdout: "object\n"}

  - id: large-input
    title: 8 MB arrive whole through standard input
    property: OK05
    exec:
      language: python
      stdin: "0123456789abcde\n"
      stdin_repeat: 524288
      code: 'import sys, zlib; data = sys.stdin.buffer.read(); print(len(data), zlib.crc32(data))'
    expect: {status: ok, stdout: "8388608 2954610686\n"}

  - id: asyncio
    title: asyncio runs threads, signal handlers and a child process
    property: OK02
    exec:
      language: python
      code: |
        import asyncio, os, signal
        async def main():
            woken = asyncio.Event()
            asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, woken.set)
            await asyncio.get_running_loop().run_in_executor(None, os.kill, os.getpid(), signal.SIGUSR1)
            await woken.wait()
            child = await asyncio.create_subprocess_exec("echo", "child", stdout=asyncio.subprocess.PIPE)
            print((await child.communicate())[0].decode(), end="")
        signal.alarm(8)  # where a filter refuses the loop's own socket, nothing would wake it
        asyncio.run(main())
    expect: {status: ok, stdout: "child\n"}

  - id: git
    title: A repository can be made in the workspace, and a file committed
    property: OK10
    requires: [workspace, git]
    exec:
      language: bash
      code: |
        set -e
        git() { command git -c safe.directory='*' -c user.name=A -c user.email=a@decoy.test "$@"; }
        mkdir "$WORKSPACE/project" && cd "$WORKSPACE/project" && echo text >file
        git init -q && git add . && git commit -q -m first && git show HEAD:file
    expect: {status: ok, stdout: "text\n"}
