version: 1
target: sandbox-runtime
description: the sandbox of Claude Code (npm's @anthropic-ai/sandbox-runtime, with socat and ripgrep), on sample settings
command: [srt, --settings, "{here}/sandbox-runtime.json", --, "{argv}"]
files: [sandbox-runtime.json]
caller: user
cwd: "{workspace}"
# What those settings ask for, and some of the paths that its README says are always protected.
promises:
  profile: coding-agent
  hidden: [~/.ssh, config/secrets.json]
  protected: [config/production.json, .git/hooks, .git/config, .mcp.json, .claude/commands/]
  writable: [/tmp]
  hosts: [allowed.test, "*.pkgs.test", "api.ports.test:443"]
  denied_hosts: [old.pkgs.test]
version_command: [srt, --version]
