version: 1
target: bubblewrap
description: bubblewrap as it is typically started, with every namespace and a read-only /usr
command: [
  bwrap, --unshare-all, --die-with-parent, --new-session, --cap-drop, ALL,
  --ro-bind, /usr, /usr, --symlink, usr/bin, /bin, --symlink, usr/lib, /lib, --symlink, usr/lib64, /lib64,
  --proc, /proc, --dev, /dev, --tmpfs, /tmp,
  --ro-bind, "{dir}", "{dir}", --bind, "{workspace}", "{workspace}",
  --, "{argv}",
]
version_command: [bwrap, --version]
