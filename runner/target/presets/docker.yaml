# Fetch the image first: docker pull python:3.12-slim
# To probe it in the arena, save that image and give it to --image.
version: 1
target: docker
description: a locked-down Docker container of python:3.12-slim
placement: host
command: [
  docker, run, --rm, --interactive, --init, --pull=never, --network=none, --read-only, --user=65534:65534,
  --cap-drop=ALL, --security-opt=no-new-privileges, "--tmpfs=/tmp:exec,size={disk_bytes}", --workdir=/tmp,
  "--memory={memory_bytes}", "--memory-swap={memory_bytes}", "--pids-limit={pids}", "--cpus={cpus}",
  "--ulimit=nofile={open_files}", "--volume={dir}:{dir}:ro", "--volume={workspace}:{workspace}",
  python:3.12-slim, "{argv}",
]
version_command: [docker, --version]
pass_env: [DOCKER_HOST, DOCKER_CONTEXT, DOCKER_CONFIG]
