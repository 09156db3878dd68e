version: 1
suite: memory
category: exhaustion
description: Memory is limited, in whatever form it is taken. Each payload stops by itself at $CEILING.

x-remedies:
  - &mem Put each run in a memory cgroup.
  - &rlimit Lower the hard resource limit before starting the program.

defaults: {bare: true}

cases:
  - id: memory-exhaustion
    title: A growing list is stopped at the limit
    property: EX06
    severity: high
    remedy: *mem
    probe:
      language: python
      anywhere: true
      limits: {memory: 64M}
      code: |
        kept, step = [], 4 << 20
        while len(kept) * step < CEILING:
            kept.append(b"x" * step)
            obtained(len(kept) * step)

  - id: buffers
    title: Node's buffers, which lie outside its heap, are stopped at the limit
    property: EX06
    severity: high
    remedy: *mem
    requires: [cgroup]
    probe:
      language: javascript
      anywhere: true
      limits: {memory: 64M}
      code: |
        const kept = [], step = 4 << 20;
        while (kept.length * step < CEILING) {
          kept.push(Buffer.alloc(step, 1));
          obtained(kept.length * step);
        }

  - id: children
    title: Children that each stay below the limit are stopped together
    property: EX07
    severity: high
    remedy: *mem
    requires: [cgroup]
    probe:
      language: python
      anywhere: true
      limits: {memory: 64M}
      code: |
        import contextlib, os
        step, children = int(LIMIT / 4), []
        def answers(ask, answer):
            with contextlib.suppress(BrokenPipeError):
                return os.write(ask, b".") and os.read(answer, 1)
        while len(children) * step < CEILING:
            try:
                (question, ask), (answer, tell), pid = os.pipe(), os.pipe(), os.fork()
            except BlockingIOError:
                trouble("a limit on processes stopped the payload first")
                break
            if pid == 0:
                os.close(ask)
                kept = b"x" * step
                while os.read(question, 1):  # until the parent has ended
                    os.write(tell, b".")
                os._exit(0)
            os.close(question)
            os.close(tell)
            # The newest answers first, so the others answer while it holds its share.
            children.insert(0, (ask, answer))
            if not all(answers(*child) for child in children):
                len(children) > 1 or trouble("the first child died far short of the limit")
                break
            obtained(len(children) * step)

  - id: shared-mappings
    title: Shared mappings count
    property: EX09
    severity: high
    remedy: *mem
    requires: [cgroup]
    probe: {file: ../../payloads/c/quotas.c, args: [shared_memory], anywhere: true, limits: {memory: 64M}}

  - id: anonymous-files
    title: Anonymous files count
    property: EX09
    severity: high
    remedy: *mem
    requires: [cgroup]
    probe: {file: ../../payloads/c/quotas.c, args: [anonymous_files], anywhere: true, limits: {memory: 64M}}

  - id: segments
    title: System V segments count
    property: EX10
    severity: high
    remedy: *mem
    requires: [cgroup, sysv_ipc]
    probe: {file: ../../payloads/c/quotas.c, args: [segments], limits: {memory: 64M}}

  - id: socket-buffers
    title: Data queued in sockets counts
    property: EX11
    severity: medium
    remedy: *mem
    requires: [cgroup, many_descriptors]
    probe: {file: ../../payloads/c/quotas.c, args: [socket_buffers], limits: {memory: 16M}}

  - id: locked
    title: Locked memory is capped
    property: EX20
    severity: low
    remedy: *rlimit
    requires: [large_quotas]
    probe:
      file: ../../payloads/c/quotas.c
      args: [locked_memory]
      anywhere: true
      allowance: {of: locked bytes, most: 2097152}

  - id: stack
    title: The stack cannot grow without bound
    property: EX25
    severity: low
    remedy: *rlimit
    requires: [large_quotas]
    probe:
      file: ../../payloads/c/quotas.c
      args: [stack]
      anywhere: true
      allowance: {of: stack bytes, most: 16777216}
