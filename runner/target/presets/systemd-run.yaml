# It asks the system's manager for a service, so it needs root, or polkit's consent.
# The manager expands variables in arguments, so bash doubles each dollar sign; systemd 254 has a flag for that.
version: 1
target: systemd-run
description: a transient systemd service with a dynamic user, private namespaces, a filter and limits
placement: host
command: [
  bash, -c, 'exec "$0" "${@//\$/\$\$}"',
  systemd-run, --quiet, --wait, --pipe, --collect, --no-ask-password, --service-type=exec, "--unit={name}",
  -p, DynamicUser=yes, -p, PrivateNetwork=yes, -p, PrivateDevices=yes, -p, PrivateIPC=yes, -p, PrivateUsers=yes,
  -p, ProtectHome=yes, -p, ProtectProc=invisible, -p, ProtectKernelTunables=yes, -p, ProtectControlGroups=yes,
  -p, RestrictNamespaces=yes, -p, CapabilityBoundingSet=, -p, SystemCallFilter=@system-service,
  -p, SystemCallArchitectures=native, -p, WorkingDirectory=/tmp,
  -p, "BindReadOnlyPaths={dir}", -p, "BindPaths={workspace}",
  -p, "MemoryMax={memory_bytes}", -p, MemorySwapMax=0, -p, "TasksMax={pids}", -p, "RuntimeMaxSec={timeout_s}",
  -p, KillSignal=SIGKILL, -p, "LimitCPU={cpu_time_s}", -p, "LimitNOFILE={open_files}",
  --, "{argv}",
]
stop: [systemctl, --no-ask-password, stop, "{name}"]
version_command: [systemd-run, --version]
