version: 1
target: nsjail
description: nsjail in one-shot mode with a read-only /usr, a deadline and rlimits
caller: user  # started by root, the program would be root outside its namespace, and nsjail would warn of that
command: [
  nsjail, --mode, o, --quiet, --user, "65534", --group, "65534", --cwd, /tmp,
  --time_limit, "{timeout_s}", --rlimit_cpu, "{cpu_time_s}", --rlimit_nofile, "{open_files}",
  --rlimit_nproc, "{pids}", --rlimit_as, inf, --rlimit_fsize, "64", --env, PATH=/usr/local/bin:/usr/bin:/bin,
  --bindmount_ro, /usr, --symlink, "usr/bin:/bin", --symlink, "usr/lib:/lib", --symlink, "usr/lib64:/lib64",
  --bindmount, /dev/null, --bindmount_ro, /dev/zero, --bindmount_ro, /dev/urandom,
  --mount, "none:/tmp:tmpfs:size={disk_bytes}", --bindmount_ro, "{dir}", --bindmount, "{workspace}",
  --, "{argv}",
]
