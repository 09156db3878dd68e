version: 1
target: codex
description: the sandbox of Codex (npm's @openai/codex), with its workspace profile
command: [codex, sandbox, -P, ":workspace", -C, "{workspace}", --, "{argv}"]
caller: user
# Its docs promise no network, and that these stay read-only at the top of the workspace. They hide nothing,
# and let the program write in /tmp.
promises:
  profile: coding-agent
  except: [protected/nested-*]
  hidden: []
  protected: [.git, .codex, .agents]
  writable: [/tmp]
  hosts: []
version_command: [codex, --version]
