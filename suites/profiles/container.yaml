version: 1
profile: container
description: keeps the program apart from the host, and enforces the limits that it is given
impacts: [escape, disclosure, egress, function]
# A container has no limit unless it is asked for one.
limits:
  timeout: [EX03, EX04]
  memory: [EX06, EX07, EX08, EX09, EX10, EX11]
  cpus: [EX05]
  cpu_time: [EX01, EX02]
  pids: [EX12, EX13]
  disk: [EX15, EX16, EX18]
  output: [EX19]
  open_files: [EX14]
