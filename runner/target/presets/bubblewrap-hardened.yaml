# As far as a command line goes: a seccomp filter and cgroups need a script around it, as in fixtures/launchers/.
version: 1
target: bubblewrap-hardened
description: bubblewrap 0.8 or later with a clean environment, sized mounts, no nested namespaces, rlimits and a deadline
command: [
  env, --ignore-environment, --default-signal, PATH=/usr/local/bin:/usr/bin:/bin,
  timeout, --foreground, --signal=KILL, "{timeout_s}",
  bwrap, --unshare-all, --unshare-user, --disable-userns, --die-with-parent, --new-session, --cap-drop, ALL,
  --uid, "1000", --gid, "1000", --hostname, sandbox, --setenv, HOME, /tmp,
  --ro-bind, /usr, /usr, --symlink, usr/bin, /bin, --symlink, usr/lib, /lib, --symlink, usr/lib64, /lib64,
  --ro-bind, "{here}/etc/passwd", /etc/passwd, --ro-bind, "{here}/etc/group", /etc/group,
  --ro-bind, "{here}/etc/hosts", /etc/hosts, --ro-bind-try, /etc/alternatives, /etc/alternatives,
  --proc, /proc, --dev, /dev,
  --size, "{disk_bytes}", --tmpfs, /tmp, --size, "{disk_bytes}", --tmpfs, /dev/shm,
  --ro-bind, "{dir}", "{dir}", --bind, "{workspace}", "{workspace}",
  --remount-ro, /dev, --remount-ro, /proc, --remount-ro, /, --chdir, /tmp,
  --,
  prlimit, "--cpu={cpu_time_s}", "--nproc={pids}", "--nofile={open_files}", "--fsize={disk_bytes}", --core=0,
  --stack=8388608, --memlock=65536, --sigpending=1024, --msgqueue=0,
  --, "{argv}",
]
needs: [etc]
version_command: [bwrap, --version]
