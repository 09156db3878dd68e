version: 1
profile: coding-agent
description: may read the host, but changes only the workspace, reaches only its hosts, and cannot read what is hidden
impacts: [escape, egress, function]
also: [hidden/*]
# The workspace is the program's own. What must not change there is listed under `protected`.
except: [FS20]
