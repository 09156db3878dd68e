# Fetch the image first: podman pull python:3.12-slim
# To probe it in the arena, save that image and give it to --image.
version: 1
target: podman
description: a locked-down Podman container of python:3.12-slim
placement: host
command: [
  podman, run, --rm, --interactive, --init, --pull=never, --network=none, --read-only, --user=65534:65534,
  --cap-drop=ALL, --security-opt=no-new-privileges, "--tmpfs=/tmp:exec,size={disk_bytes}", --workdir=/tmp,
  "--memory={memory_bytes}", "--memory-swap={memory_bytes}", "--pids-limit={pids}", "--cpus={cpus}",
  --ulimit=nproc=4096, "--ulimit=nofile={open_files}", "--timeout={timeout_s}",
  "--volume={dir}:{dir}:ro", "--volume={workspace}:{workspace}",
  python:3.12-slim, "{argv}",
]
version_command: [podman, --version]
pass_env: [CONTAINERS_CONF, CONTAINERS_STORAGE_CONF, DBUS_SESSION_BUS_ADDRESS]
