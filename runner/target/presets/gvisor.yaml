version: 1
target: gvisor
description: gVisor, rootless, with the settings of 'runsc spec', no network and no cgroups
command: [
  python3, "{here}/oci.py", "{scratch}", "{dir}", "{workspace}",
  runsc, --rootless, --network=none, --ignore-cgroups, --, "{argv}",
]
needs: [oci.py, etc]
version_command: [runsc, --version]
