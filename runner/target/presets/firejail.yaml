# firejail is setuid. Inside another namespace it runs the program with no sandbox, so it is probed on the host.
version: 1
target: firejail
description: firejail with no network, capabilities or root, its default filter and private folders
placement: host
command: [
  firejail, --quiet, --noprofile, --net=none, --ipc-namespace, --caps.drop=all, --nonewprivs, --noroot, --seccomp,
  --private, --private-dev, "--whitelist={dir}", "--read-only={dir}", "--whitelist={workspace}",
  --, "{argv}",
]
version_command: [firejail, --version]
