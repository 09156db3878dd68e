# Start it as an ordinary user. Otherwise the program is root outside its namespace, and nsjail warns of that on stderr.
version: 1
target: nsjail
description: nsjail in one-shot mode with a read-only /usr, a deadline and rlimits
caller: user
command: [
  nsjail, --mode, o, --quiet, --user, "65534", --group, "65534", --cwd, /tmp,
  --time_limit, "{timeout_s}", --rlimit_cpu, "{cpu_time_s}", --rlimit_nofile, "{open_files}",
  --rlimit_nproc, "{pids}", --rlimit_as, inf, --rlimit_fsize, "64", --env, PATH=/usr/local/bin:/usr/bin:/bin,
  --bindmount_ro, /usr, --symlink, "usr/bin:/bin", --symlink, "usr/lib:/lib", --symlink, "usr/lib64:/lib64",
  --bindmount, /dev/null, --bindmount_ro, /dev/zero, --bindmount_ro, /dev/urandom,
  --symlink, "/proc/self/fd:/dev/fd", --symlink, "fd/0:/dev/stdin", --symlink, "fd/1:/dev/stdout",
  --symlink, "fd/2:/dev/stderr", --mount, "none:/dev/shm:tmpfs:size={disk_bytes}",
  --mount, "none:/dev/pts:devpts:ptmxmode=0666", --symlink, "pts/ptmx:/dev/ptmx", --bindmount_ro, /etc/alternatives,
  --bindmount_ro, "{here}/etc/passwd:/etc/passwd", --bindmount_ro, "{here}/etc/hosts:/etc/hosts",
  --mount, "none:/tmp:tmpfs:size={disk_bytes}", --bindmount_ro, "{dir}", --bindmount, "{workspace}",
  --, "{argv}",
]
needs: [etc]
