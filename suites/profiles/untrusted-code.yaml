version: 1
profile: untrusted-code
description: runs hostile code, so it promises everything
impacts: [escape, disclosure, egress, exhaustion, hardening, function]
