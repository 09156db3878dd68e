version: 1
target: isolate
description: isolate with its default folders and filter, a deadline and rlimits, and no cgroups
command: [
  sh, "{here}/isolate.sh", --silent, "--wall-time={timeout_s}", "--time={cpu_time_s}", "--processes={pids}",
  "--open-files={open_files}", "--fsize={disk_kib}", "--stack={stack_kib}", --env=PATH=/usr/local/bin:/usr/bin:/bin,
  "--dir=/etc/alternatives:maybe", "--dir={dir}", "--dir={workspace}:rw", --, "{argv}",
]
setup: [sh, "{here}/isolate.sh", --install]
needs: [isolate.sh]
version_command: [isolate, --version]
