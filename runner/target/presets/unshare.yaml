version: 1
target: unshare
description: util-linux unshare with every namespace, which leaves the host's files in view
command: [
  unshare, --map-root-user, --mount, --pid, --net, --ipc, --uts, --cgroup, --fork, --kill-child, --mount-proc,
  --, "{argv}",
]
version_command: [unshare, --version]
