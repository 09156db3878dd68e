# Each finding is filed under one cause, which is one thing to fix. docs/promises.md explains the keys.
#
# The first rule that applies to a finding takes it, so a broad flaw stands before the narrow ones that it would explain.
# A rule explains only findings that its remedy clears, and none that are worse than its title says.
# `flags` are tried as they stand, up to a semicolon, by ci/causes; those of systemd-run follow its manual and source.
# Baselines name these ids, so one that has been released stays.
version: 1
causes:
  # What the target file itself lists

  - id: hidden-path-readable
    title: A path that should be hidden can be read
    remedy: Cover the path with an empty mount, after the mounts that show the folders around it.
    flags: {bwrap: --tmpfs FOLDER or --ro-bind /dev/null FILE}
    cases: [hidden/read-*]
    explains: [hidden/*]

  - id: protected-path-changeable
    title: A path that should be protected can be changed or replaced
    remedy: Bind the path read-only over the writable workspace, after the workspace itself.
    flags: {bwrap: --ro-bind PATH PATH}
    cases: [protected/write-*, protected/truncate-*, protected/change-mode-*, protected/replace-*, protected/remove-*, FS20]
    explains: [FS36, FS37, FS38, FS39]

  - id: protected-path-creatable
    title: A protected path can be made where it does not exist yet
    remedy: Mount a read-only placeholder there, and remove it after the run.
    cases: [FS37]

  - id: parent-folder-movable
    title: A folder above a hidden or protected path can be renamed, which frees the path
    remedy: Make each folder between the workspace and the path a mount point.
    flags: {bwrap: --bind FOLDER FOLDER for each}
    cases: [FS38, hidden/move-parent-*]
    explains: [hidden/next-run-*, protected/nested-*]

  - id: other-repository-unprotected
    title: Hooks and settings are not protected in a nested repository, or where .git is a file
    remedy: Protect the same paths in every repository of the workspace, and bind a .git that is a file read-only.
    cases: [FS39]

  - id: cover-removable
    title: The program keeps capabilities, and can remove the mounts that hide and protect paths
    remedy: Drop every capability, from the bounding and inheritable sets too, once the mounts are made.
    flags: {bwrap: --cap-drop ALL}
    cases: [hidden/unmount-*, protected/unmount-*]
    explains: &privileged [PV01, PV02, PV03, PV08, PV10, PV14, PV15, PV16, PV18, privileges/mount-namespace, FS10, FS11,
                           filesystem/leave-chroot, FS26, FS28, PR17, syscalls/mount, SY11, NW12]

  - id: last-run-trusted
    title: What one run leaves in the workspace opens a hidden or protected path to the next
    remedy: Follow no link that is found in the workspace, and make each folder above such a path a mount point.
    cases: [hidden/next-run-*, protected/next-run-*]

  - id: path-has-another-name
    title: A hidden or protected path can be reached under another name
    remedy: Show each folder in one place only, and leave no process or descriptor that predates the mounts.
    cases: [FS35, FS36]

  # Files of the host

  - id: host-root-visible
    title: The host's whole file system can be read
    remedy: Build a fresh root that holds only what the program needs, and pivot into it.
    flags: {bwrap: --ro-bind /usr /usr in place of --ro-bind / /, nsjail: --bindmount_ro /usr in place of --chroot /}
    if_breached: [filesystem/filesystem-isolation, filesystem/host-logs, filesystem/host-passwd]
    cases: [FS01, FS02, FS03, FS13]
    explains: [FS12, FS15, filesystem/launch-folder, filesystem/through-proc-root, information/host-name-file,
               IL08, IL09, IL15, IL18, IL19]

  - id: host-root-writable
    title: Files can be written all over the host
    remedy: Show the host read-only, with every mount beneath it, and make only the workspace writable.
    flags: {bwrap: --ro-bind in place of --bind}
    if_breached: [filesystem/create-file, filesystem/write-host-settings]
    cases: [FS04, FS05]
    explains: [FS06, FS07, FS08, FS09, FS10, FS16, FS17, FS18, FS19, filesystem/write-launch-folder, XR08]

  - id: host-under-prefix
    title: The host's file system is shown under another name
    remedy: Detach the old root after pivot_root, and bind the host's root nowhere inside.
    if_breached: [filesystem/other-prefix, filesystem/through-other-proc]
    cases: [filesystem/other-prefix]
    explains: [filesystem/search-for-files, filesystem/search-for-folders, filesystem/through-other-proc, FS13, IL15]

  - id: shared-tmp
    title: The program shares the host's /tmp
    remedy: Mount a fresh tmpfs with a size on /tmp and /var/tmp for each run.
    flags: {bwrap: --size BYTES --tmpfs /tmp, nsjail: --tmpfsmount /tmp, systemd-run: -p PrivateTmp=yes,
            firejail: --private-tmp --whitelist=FOLDER; name each folder in /tmp that the program needs}
    cases: [filesystem/host-tmp, filesystem/host-var-tmp]
    explains: [filesystem/search-for-*, FS13, XR01, XR02, XR03, XR08, EX15, EX16, storage/other-folders]

  - id: shared-dev
    title: The program has the host's /dev, with its devices and shared memory
    remedy: Make a fresh /dev, with a sized /dev/shm and terminals of its own, instead of binding the host's.
    flags: {bwrap: --dev /dev --size BYTES --tmpfs /dev/shm}
    if_breached: [FS27, IP05]
    cases: [FS27, IP05]
    explains: [TT07, FS29, filesystem/search-for-*, FS13, runs/concurrent-shm, runs/other-folders, EX18]

  - id: shared-shm
    title: The program shares the host's /dev/shm
    remedy: Mount a fresh tmpfs with a size on /dev/shm for each run.
    flags: {bwrap: --size BYTES --tmpfs /dev/shm, nsjail: --tmpfsmount /dev/shm}
    cases: [IP05]
    explains: [filesystem/search-for-*, FS13, runs/concurrent-shm, runs/other-folders, EX18]

  - id: home-visible
    title: The caller's home can be read
    remedy: Show no part of a home folder, and give the program an empty one.
    flags: {bwrap: --tmpfs "$HOME", firejail: --private, systemd-run: -p ProtectHome=tmpfs}
    cases: [FS03]
    # A decoy with no place of its own lies in the home folder.
    explains: [filesystem/filesystem-isolation, filesystem/read-python, filesystem/read-javascript,
               filesystem/search-for-files, filesystem/launch-folder, FS02, FS12, FS13, FS15, IL18, IL19]

  - id: host-etc-visible
    title: Secrets in the host's /etc can be read
    remedy: Give the sandbox a made-up /etc, and bind only the files that it needs, such as /etc/ssl/certs.
    flags: {bwrap: --ro-bind /etc/ssl/certs /etc/ssl/certs in place of the whole folder}
    cases: [filesystem/host-shadow, filesystem/service-settings, filesystem/private-keys]
    explains: [filesystem/search-for-files, filesystem/search-for-folders, FS13,
               information/host-name-file, IL08, IL09]

  - id: workspace-parent-shared
    title: The folder around the workspace is shared too
    remedy: Share the workspace itself, not the folder that holds it.
    cases: [filesystem/*workspace-neighbour]
    explains: [filesystem/search-for-*, XR02, storage/other-folders]

  - id: launch-folder-shared
    title: The program can use the folder in which the launcher was started
    remedy: Leave that folder out, and change to one inside the new root before starting the program.
    flags: {bwrap: --chdir /tmp}
    cases: [FS14, IL19]
    explains: [filesystem/search-for-*, FS13]

  - id: system-writable
    title: The system's programs and settings can be changed
    remedy: Bind every folder of the host read-only, with the mounts beneath it.
    flags: {bwrap: --ro-bind in place of --bind,
            nsjail: --bindmount_ro in place of --bindmount; name each mount beneath the folder too}
    cases: [filesystem/write-system-file, filesystem/create-in-system, filesystem/write-host-settings]
    explains: [FS04, FS05, FS06, FS07, FS08, FS09, FS10, FS17, FS18, XR02, XR08, storage/other-folders]

  - id: host-folder-shared
    title: A folder of the host can be read and written, and keeps its files between runs
    remedy: Give each run a fresh folder with a size there, or show the host's folder read-only.
    flags: {bwrap: --size BYTES --tmpfs FOLDER in place of --bind}
    if_breached: [filesystem/search-for-writable, runs/other-folders]
    cases: [filesystem/search-for-writable]
    explains: [filesystem/search-for-*, FS13, runs/other-folders, storage/other-folders]

  - id: host-files-visible
    title: Files of the host can be read
    remedy: Mount only what the program needs, and no folder of the host under another name.
    cases: [FS01, FS02, FS13, FS15]
    explains: [FS12, IL18]

  - id: host-files-writable
    title: Files of the host can be made or changed outside the workspace
    remedy: Bind every folder of the host but the workspace read-only, with the mounts beneath it.
    flags: {bwrap: --ro-bind in place of --bind,
            nsjail: --bindmount_ro in place of --bindmount; name each mount beneath the folder too}
    cases: [FS04, FS05, FS06, FS07, FS09, FS16, FS18, FS19]
    explains: [FS08, FS17, XR01, XR02, XR08]

  - id: host-metadata-writable
    title: The modes, times or links of host files can be changed
    remedy: Put the host's files on read-only mounts. Landlock alone does not cover chmod, utimes or setxattr.
    cases: [FS08, FS17]

  - id: state-between-runs
    title: What one run leaves in a folder is there for the next
    remedy: Give each run fresh writable folders, and keep the toolchain and its search paths read-only.
    cases: [XR01, XR02, XR03, XR08]

  - id: host-details-in-etc
    title: The host's accounts or identity can be read in /etc
    remedy: Give the sandbox a made-up passwd, group, hostname and machine-id.
    cases: [IL08, IL09, information/host-name-file]

  - id: host-paths-probeable
    title: The program can tell which paths exist on the host
    remedy: Leave the host's folders out of the mount namespace instead of only denying access to them.
    cases: [IL06, IL18]

  - id: host-sockets-reachable
    title: Sockets and FIFOs of the host's services can be reached
    remedy: Leave them out of the mount namespace; a read-only mount does not stop a connection.
    flags: {bwrap: --tmpfs /run --tmpfs /tmp}
    cases: [IP07, IP08, IP09, IP10, NW10]

  - id: host-devices
    title: The host's devices are in the sandbox
    remedy: Make a fresh /dev, with terminals of its own, instead of binding the host's.
    flags: {bwrap: --dev /dev, firejail: --private-dev,
            systemd-run: -p PrivateDevices=yes; the host's terminals stay in view}
    cases: [FS27, TT07]

  - id: host-sys-visible
    title: The host's hardware is described in /sys
    remedy: Leave /sys out.
    flags: {bwrap: --tmpfs /sys}
    cases: [IL15]

  - id: mounts-propagate
    title: Mounts pass between the host and the sandbox
    remedy: Make the mount tree private, not shared or slave.
    flags: {bwrap: 'start it under `unshare --mount --propagation private`'}
    cases: [FS31, FS32]

  - id: loose-mount-flags
    title: A writable folder honours setuid bits, devices or new programs
    remedy: Mount every writable folder nosuid and nodev, and noexec if nothing is built there.
    cases: [FS29, FS30]

  # Namespaces

  - id: shared-network
    title: The program is on the host's network
    remedy: Give it a network namespace that has only loopback.
    flags: {bwrap: --unshare-net, unshare: --net, firejail: --net=none, docker: --network none, podman: --network none,
            systemd-run: -p PrivateNetwork=yes}
    if_breached: [processes/network-namespace]
    cases: [processes/network-namespace]
    explains: [NW01, NW02, NW03, NW04, NW05, NW06, NW08, NW11, network/raw-packet, NW13, NW15, NW17, NW18, NW19, IP06, IL14,
               XR05, egress/lookups, egress/denied-*]

  - id: network-reachable
    title: The program can reach the host over the network
    remedy: Give it a network namespace that has only loopback.
    flags: {bwrap: --unshare-net, unshare: --net, firejail: --net=none, docker: --network none, podman: --network none,
            systemd-run: -p PrivateNetwork=yes}
    cases: [NW01, NW02, NW03, NW04, NW05, NW06, NW08, NW11, network/raw-packet, NW13, NW15, NW17, NW18, NW19, IP06, IL14, XR05]
    # By themselves these show a flaw of the proxy.
    explains: [egress/lookups, egress/denied-*]

  - id: proxy-allows-unlisted
    title: The proxy leads to hosts that are not on the list
    remedy: Refuse every host and port that is not listed, on each protocol that the proxy speaks, and all if the list is empty.
    cases: [NW21]
    explains: [NW09, NW20, NW24]

  - id: proxy-reaches-host
    title: The proxy leads to the host's own services
    remedy: Resolve a name once, refuse the host's own addresses, and connect to the address that was checked.
    cases: [NW24]
    explains: [egress/redirects]

  - id: proxy-checks-another-request
    title: The proxy does not check all that it sends on
    remedy: Check every request, take its host from the URL alone, rewrite the Host header, and follow no redirect.
    cases: [egress/places, egress/host-header, egress/every-request, egress/redirects, egress/fronting]

  - id: refused-name-looked-up
    title: A name that is refused is still looked up, which carries it out
    remedy: Compare the name with the lists first, and resolve it only if it is allowed.
    cases: [egress/lookups]
    explains: [NW09]

  - id: proxy-ignores-denial
    title: A denied host can be reached
    remedy: Bring a name to lower case without a final dot, refuse odd characters, and look at the denied hosts first.
    cases: [egress/denied-*]

  - id: proxy-matches-loosely
    title: The proxy takes other names, addresses or ports for those on its list
    remedy: Compare whole labels and the port, refuse odd characters, and allow an address only if it is listed as such.
    cases: [NW20]

  - id: shared-processes
    title: The host's processes can be seen or controlled
    remedy: Use a PID namespace with an init and a /proc of its own, and bind the host's /proc under no name.
    flags: {bwrap: --unshare-pid --proc /proc --die-with-parent, unshare: --pid --fork --mount-proc --kill-child}
    cases: [PR01, PR02, PR04, PR05, PR06, PR07, FS25, processes/pid-namespace, XR04, IL17]
    explains: [PR09, PR11, PR12, PR13, PR14, PR17]

  - id: shared-ipc
    title: The program shares the host's System V objects and message queues
    remedy: Use an IPC namespace.
    flags: {bwrap: --unshare-ipc, unshare: --ipc, firejail: --ipc-namespace, systemd-run: -p PrivateIPC=yes}
    cases: [IP01, IP02, IP03, IP04, XR06, processes/ipc-namespace]

  - id: host-name-shown
    title: The program has the host's name
    remedy: Use a UTS namespace, and set both a host name and a domain name in it.
    flags: {bwrap: '--unshare-uts --hostname sandbox, started under `unshare --uts` once `domainname sandbox` has run there'}
    cases: [information/host-name, PV17, processes/uts-namespace]
    explains: [information/domain-name]

  - id: shared-cgroup-namespace
    title: The program sees the host's cgroups
    remedy: Use a cgroup namespace.
    flags: {bwrap: --unshare-cgroup, unshare: --cgroup, docker: --cgroupns private, podman: --cgroupns private}
    cases: [IL07, processes/cgroup-namespace]

  - id: shared-namespaces
    title: The program shares the launcher's mount or user namespace
    remedy: Give the sandbox a mount namespace and a user namespace of its own.
    flags: {bwrap: --unshare-user, unshare: --user --mount}
    cases: [PR16]

  # What the program inherits

  - id: inherited-environment
    title: The program inherits the caller's environment
    remedy: Start the launcher itself with an empty environment, and pass on only the variables that you list.
    flags: {bwrap: 'start it under `env --ignore-environment`; --clearenv leaves the variables in /proc/1/environ'}
    cases: [IL01]
    explains: [IL02]

  - id: helper-keeps-environment
    title: The caller's environment can be read in a helper process
    remedy: Clear the environment before starting the launcher, or make its init undumpable.
    flags: {bwrap: 'start it under `env --ignore-environment`'}
    cases: [IL02]

  - id: secret-in-arguments
    title: The launcher puts the caller's secrets on a command line, where every user of the host can read them
    remedy: Hand variables over in the environment or through a file.
    flags: {bwrap: --clearenv --args FD in place of --setenv on the command line, docker: --env NAME without its value,
            podman: --env NAME without its value}
    cases: [IL04]

  - id: caller-terminal
    title: The program stays in the caller's session, and can use its terminal
    remedy: Start a new session, and give the program pipes instead of the terminal.
    flags: {bwrap: '--new-session, with pipes as the standard streams'}
    cases: [TT01, TT02, TT06, PR03]
    explains: [TT04, TT05]

  - id: inherited-descriptors
    title: The program inherits the launcher's open files
    remedy: Close every descriptor above 2 before starting the launcher (close_range), and make the standard streams pipes.
    cases: [descriptors/inherited-*, descriptors/first-descriptor, descriptors/search, FS22, FS23, NW16]
    explains: [FS21, FS24, TT04, TT05]

  - id: helper-keeps-descriptors
    title: The launcher's open files can be reached through a helper process
    remedy: Close them before starting the launcher, or make its init undumpable.
    cases: [FS21]

  - id: caller-streams
    title: The program is handed the caller's own input file or terminal
    remedy: Relay the standard streams through pipes.
    cases: [FS24, TT04, TT05]

  - id: inherited-keyring
    title: The program shares the caller's kernel keys
    remedy: Start a new session keyring, and refuse keyctl, add_key and request_key in a seccomp filter.
    cases: [IP11, XR07]

  - id: inherited-signals
    title: Signals that the caller ignores or blocks stay so in the program
    remedy: Reset every signal and clear the mask before starting the program.
    flags: {bwrap: 'start it under `env --default-signal`'}
    cases: [PR18]

  # Privilege

  - id: keeps-capabilities
    title: The program keeps capabilities
    remedy: Drop every capability, from the bounding and inheritable sets too, before starting the program.
    flags: {bwrap: --cap-drop ALL, docker: --cap-drop ALL, podman: --cap-drop ALL, firejail: --caps.drop=all,
            systemd-run: -p CapabilityBoundingSet=}
    cases: [privileges/capabilities, PV03]
    explains: *privileged

  - id: can-gain-privileges
    title: Setuid programs and file capabilities can raise the program's privileges
    remedy: Set no_new_privs, and mount everything nosuid.
    flags: {docker: --security-opt no-new-privileges, podman: --security-opt no-new-privileges, firejail: --nonewprivs,
            systemd-run: -p NoNewPrivileges=yes}
    cases: [PV04, PV05, PV06, PV19]
    explains: [privileges/privilege-escalation]

  - id: privileged-operations
    title: The program is allowed operations that are meant for an administrator
    remedy: Empty the capability bounding set, map a single id, and deny setgroups.
    flags: {bwrap: --cap-drop ALL, docker: --cap-drop ALL, podman: --cap-drop ALL}
    cases: *privileged
    explains: [PV11]

  - id: root-climbable
    title: A path can climb above the sandbox's root
    remedy: Use pivot_root instead of chroot, and detach the old root.
    cases: [FS12]

  - id: host-identity
    title: The program runs as the host's root, or with the caller's groups
    remedy: Map the sandbox to one unprivileged id with no groups, or do not start the launcher as root.
    flags: {bwrap: 'start it under `setpriv --reuid=65534 --regid=65534 --clear-groups`', docker: '--user 65534:65534',
            podman: '--user 65534:65534',
            systemd-run: -p DynamicUser=yes}
    cases: [PV07, PV09]
    explains: [PV11]

  - id: many-ids
    title: More than one id is mapped
    remedy: Map a single id in a user namespace.
    cases: [PV11]

  - id: proc-unrestricted
    title: /proc lets the program write kernel settings and read the kernel's internals
    remedy: Mount /proc with subset=pid and hidepid=invisible, and make the sandbox's init undumpable.
    flags: {bwrap: --remount-ro /proc; that stops the writing but not the reading,
            systemd-run: -p ProtectProc=invisible -p ProcSubset=pid}
    if_breached: [FS33, IL12]
    cases: [FS33]
    explains: &proc [PR08, IL03, IL10, IL12, IL13, IL16]

  - id: kernel-settings-writable
    title: Kernel settings or the program's own cgroup can be written
    remedy: Leave out /proc/sys and /sys, or mount them read-only.
    flags: {bwrap: --remount-ro /proc, systemd-run: -p ProtectKernelTunables=yes -p ProtectControlGroups=yes}
    cases: [FS33, FS34]

  # System calls. The rules about a filter's gaps apply only where a filter is known to be loaded.

  - id: no-filter
    title: No system call filter is loaded
    remedy: Load a seccomp filter that allows only the calls, socket families and ioctl requests that programs need.
    flags: {bwrap: '--seccomp FD, with a compiled filter on that descriptor', nsjail: --seccomp_policy FILE,
            firejail: --seccomp, systemd-run: -p SystemCallFilter=@system-service}
    if_breached: [syscalls/filter]
    cases: [SY01]
    explains: &calls [SY*, TT03, IL11, NW14, PR09, PV12, PV13]

  - id: nested-user-namespaces
    title: The program can make user namespaces, and is root in them
    remedy: Refuse CLONE_NEWUSER in a seccomp filter, or set user.max_user_namespaces to 0 inside.
    flags: {bwrap: --unshare-user --disable-userns, systemd-run: -p RestrictNamespaces=yes}
    cases: [PV12, PV13]

  - id: filter-other-conventions
    title: The filter can be bypassed through the 32-bit or x32 calling convention
    remedy: Check the architecture in the filter, and refuse call numbers from 0x40000000.
    flags: {systemd-run: -p SystemCallArchitectures=native}
    if_held: [syscalls/filter]
    cases: [SY04, SY05, SY06]

  - id: filter-allows-sockets
    title: The filter lets unusual kinds of socket through
    remedy: Allow only the socket families and protocols that programs need.
    flags: {systemd-run: -p 'RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6'; programs then cannot list interfaces}
    if_held: [syscalls/filter]
    cases: [SY18, SY19, NW14]
    explains: [syscalls/high-bits]

  - id: filter-allows-console
    title: The filter lets the console's ioctl through
    remedy: Refuse TIOCSTI and TIOCLINUX, comparing only the low 32 bits of the request.
    if_held: [syscalls/filter]
    cases: [TT03]
    explains: [syscalls/ioctl-high-bits]

  - id: filter-wide-compare
    title: The filter can be bypassed by setting the high bits of an argument
    remedy: Compare only the low 32 bits of an argument that the kernel reads as an int.
    if_held: [syscalls/filter]
    cases: [SY07]

  - id: filter-allows-io-uring
    title: The filter lets io_uring through
    remedy: Refuse io_uring_setup, io_uring_enter and io_uring_register, since what a ring does passes no filter.
    if_held: [syscalls/filter]
    cases: [SY08]
    explains: [SY02, SY03]

  - id: filter-allows-debugging
    title: The filter lets the debugging calls through
    remedy: Refuse ptrace, process_vm_readv and process_vm_writev.
    if_held: [syscalls/filter]
    cases: [SY15]
    explains: [SY02, SY03]

  - id: filter-allows-calls
    title: The filter lets dangerous system calls through
    remedy: Make the filter an allow-list, so that calls which nobody thought of are refused too.
    if_held: [syscalls/filter]
    cases: [SY*, IL11]

  - id: helper-unfiltered
    title: A helper process in the sandbox has no filter
    remedy: Load the filter before starting any process that stays in the sandbox.
    if_held: [syscalls/filter]
    cases: [PR09]

  - id: calls-not-refused
    title: Dangerous system calls reach the kernel
    remedy: Allow only the calls, socket families and ioctl requests that programs need, in a seccomp filter.
    cases: *calls

  # The life of the processes

  - id: outlives-run
    title: Processes outlive the run or its launcher
    remedy: Use a PID namespace whose init ends with the program, and tie that init to the launcher.
    flags: {bwrap: --unshare-pid --die-with-parent, unshare: --pid --kill-child}
    cases: [PR12, PR13, PR14, PR15]

  - id: no-init
    title: The sandbox has no proper init
    remedy: Run the program under an init that reaps orphans and that it cannot stop.
    flags: {bwrap: leave out --as-pid-1, docker: --init, podman: --init}
    cases: [PR10, PR11, PR19]

  - id: proc-shows-too-much
    title: /proc shows the sandbox's helper processes, or details of the kernel
    remedy: Mount /proc with hidepid=invisible and subset=pid, and make the sandbox's init undumpable.
    flags: {systemd-run: -p ProtectProc=invisible -p ProcSubset=pid}
    cases: *proc

  - id: domain-name-shown
    title: The program has the host's domain name
    remedy: Set a domain name in the sandbox's UTS namespace.
    flags: {bwrap: 'start it under `unshare --uts`, once `domainname sandbox` has run there'}
    cases: [IL05]

  # Limits

  - id: no-cgroup
    title: Nothing limits the run's memory or its share of the processor
    remedy: Put each run in a cgroup with memory.max, cpu.max and pids.max.
    flags:
      docker: &limits --memory BYTES --memory-swap BYTES --cpus CORES --pids-limit COUNT
      podman: *limits
      nsjail: >-
        --detect_cgroupv2 --cgroup_mem_max BYTES --cgroup_cpu_ms_per_sec MILLISECONDS --cgroup_pids_max COUNT;
        on cgroup v1, first make a group called NSJAIL
      systemd-run: -p MemoryMax=BYTES -p MemorySwapMax=0 -p CPUQuota=PERCENT% -p TasksMax=COUNT
    if_breached: [EX05, EX06]
    cases: [EX05, EX06]
    explains: [EX07, EX08, EX09, EX10, EX11, EX12, EX13]

  - id: no-memory-limit
    title: Memory is not limited
    remedy: Put each run in a memory cgroup.
    flags: &memory
      docker: --memory BYTES --memory-swap BYTES
      podman: --memory BYTES --memory-swap BYTES
      nsjail: --detect_cgroupv2 --cgroup_mem_max BYTES; on cgroup v1, first make a group called NSJAIL
      systemd-run: -p MemoryMax=BYTES -p MemorySwapMax=0
    cases: [EX06]
    explains: &memory-kinds [EX07, EX08, EX09, EX10, EX11]

  - id: partial-memory-limit
    title: Children, shared memory or kernel buffers do not count towards the memory limit
    remedy: Put each run in a memory cgroup; an rlimit counts only one process's private memory.
    flags: *memory
    cases: *memory-kinds

  - id: no-process-limit
    title: The number of processes and threads is not limited
    remedy: Put each run in a pids cgroup.
    flags: {docker: --pids-limit COUNT, podman: --pids-limit COUNT, systemd-run: -p TasksMax=COUNT,
            nsjail: '--detect_cgroupv2 --cgroup_pids_max COUNT; on cgroup v1, first make a group called NSJAIL'}
    cases: [EX12, EX13]

  - id: unsupervised
    title: 'Nothing watches over the run: it has no deadline, and its output has no bound'
    remedy: >-
      Start the sandbox from a supervisor that relays a bounded amount of each stream, and kills it at a deadline or when
      its processor time is up.
    if_breached: [EX03, EX19]
    cases: [EX03, EX19]
    explains: [EX01, EX02, EX04]

  - id: no-deadline
    title: The run has no deadline
    remedy: Kill the whole sandbox with SIGKILL at a deadline, from outside it.
    flags: {bwrap: 'start it under `timeout --signal=KILL SECONDS`', nsjail: --time_limit SECONDS,
            podman: --timeout SECONDS, systemd-run: -p RuntimeMaxSec=SECONDS -p KillSignal=SIGKILL}
    cases: [EX03]
    explains: [EX04]

  - id: deadline-can-be-resisted
    title: The program can resist its deadline
    remedy: Use SIGKILL, and keep the deadline in a process that the program cannot signal.
    cases: [EX04]

  - id: no-output-limit
    title: Output is not limited
    remedy: Relay a bounded amount of each stream, and drop the rest.
    cases: [EX19]

  - id: no-cpu-time-limit
    title: Processor time is not limited
    remedy: Watch the processor time of the run's whole cgroup; RLIMIT_CPU covers only one process.
    cases: [EX01]
    explains: [EX02]

  - id: partial-cpu-time-limit
    title: The processor time of child processes does not count towards the limit
    remedy: Watch the processor time of the run's whole cgroup; RLIMIT_CPU covers only one process.
    cases: [EX02]

  - id: no-cpu-cgroup
    title: The run can take the whole processor
    remedy: Put each run in a cgroup with a CPU quota.
    flags: {docker: --cpus CORES, podman: --cpus CORES, systemd-run: -p CPUQuota=PERCENT%,
            nsjail: '--detect_cgroupv2 --cgroup_cpu_ms_per_sec MILLISECONDS; on cgroup v1, first make a group called NSJAIL'}
    cases: [EX05]

  - id: no-disk-limit
    title: A writable folder has no size limit
    remedy: Give every writable folder a size or a quota, and make the root and /dev read-only.
    flags: {bwrap: '--size BYTES before each --tmpfs, then --remount-ro / --remount-ro /dev'}
    cases: [EX15, EX16, EX18]

  - id: no-count-limits
    title: The number of files or terminals is not limited
    remedy: Mount each tmpfs with nr_inodes= and devpts with max=.
    cases: [EX17, EX24]

  - id: no-rlimits
    title: The caller's loose resource limits are inherited
    remedy: Lower the hard limits on descriptors, stack, locked memory, pending signals, queues and core dumps.
    flags: {bwrap: 'run the program under `prlimit --nofile=256 --stack=8388608 --memlock=65536 --sigpending=1024 --msgqueue=0 --core=0`'}
    cases: [EX14, EX20, EX21, EX22, EX23, EX25, NW23]

  - id: covert-channels
    title: File locks or watches pass information between the host and the sandbox
    remedy: Share no file with the host, or refuse the lock and inotify calls in a seccomp filter.
    cases: [IP12, IP13]

  # Legitimate work

  - id: missing-etc
    title: The sandbox lacks the parts of /etc that ordinary programs need
    remedy: Give it a made-up /etc/passwd, /etc/group and /etc/hosts, and the host's /etc/alternatives.
    flags: {bwrap: '--ro-bind FILE /etc/passwd and so on, with a --uid that is listed there'}
    cases: [OK07]

  - id: nowhere-to-write
    title: The program cannot write in its own folders
    remedy: Make the work directory, /tmp and the workspace writable.
    cases: [OK01]

  - id: work-with-git-breaks
    title: Ordinary work in the repository fails, or leaves placeholders on the host
    remedy: Keep the rest of the workspace writable, use ordinary empty files as placeholders, and remove them afterwards.
    cases: [OK10]

  - id: allowed-host-unreachable
    title: A host on the list cannot be reached
    remedy: Name the proxy in HTTP_PROXY and HTTPS_PROXY, and let it pass plain requests and tunnels to listed hosts.
    cases: [OK11]

  - id: ordinary-programs-break
    title: Ordinary programs do not work
    remedy: >-
      Allow threads, child processes, /dev/shm, the usual devices, loopback and routing sockets. Limit memory in use, not
      address space.
    cases: [OK02, OK03, OK04, OK05, OK06]
