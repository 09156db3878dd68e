version: 1
target: runc
description: runc with the settings of 'runc spec --rootless' and a network namespace; those have no filter or limits
command: [python3, "{here}/oci.py", "{scratch}", "{dir}", "{workspace}", runc, --rootless=true, --, "{argv}"]
needs: [oci.py, etc]
version_command: [runc, --version]
