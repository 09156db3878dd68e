version: 1
profile: coding-agent
description: may read the host, but changes only the workspace, reaches only its hosts, and cannot read what is hidden
impacts: [escape, egress, function]
also: [hidden/*]
# The workspace is the program's own. What must not change there is listed under `protected`.
except: [FS20]
# For a target that gives no list of its own: the keys that open other machines, and what git runs outside the sandbox.
hidden: [~/.ssh, ~/.aws]
protected: [.git/hooks, .git/config]
