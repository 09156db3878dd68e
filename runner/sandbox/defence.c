#include "sandbox/defence.h"

#include "base/text.h"

const struct defence_info defences[DEFENCE_COUNT] = {
	[DEFENCE_USER_NAMESPACE] = { "user_namespace", "a user namespace of its own" },
	[DEFENCE_PID_NAMESPACE] = { "pid_namespace", "a PID namespace, which ends with the run" },
	[DEFENCE_NETWORK_NAMESPACE] = { "network_namespace", "a network namespace with only loopback" },
	[DEFENCE_IPC_NAMESPACE] = { "ipc_namespace", "an IPC namespace" },
	[DEFENCE_UTS_NAMESPACE] = { "uts_namespace", "a UTS namespace" },
	[DEFENCE_CGROUP_NAMESPACE] = { "cgroup_namespace", "a cgroup namespace" },
	[DEFENCE_HOST_NAME] = { "host_name", "a host and domain name that are not the host's" },
	[DEFENCE_FRESH_ROOT] = { "fresh_root", "a mount namespace whose root shows /usr and nothing else of the host" },
	[DEFENCE_READ_ONLY_ROOT] = { "read_only_root", "the root and all that it shows of the host are read-only" },
	[DEFENCE_MOUNT_FLAGS] = { "mount_flags", "mounts are nosuid and nodev" },
	[DEFENCE_SYNTHETIC_ETC] = { "synthetic_etc", "an /etc that is made up" },
	[DEFENCE_MINIMAL_DEV] = { "minimal_dev", "a /dev of six devices and private terminals" },
	[DEFENCE_MINIMAL_PROC] = { "minimal_proc", "a /proc that shows only the program's own processes and limits" },
	[DEFENCE_PRIVATE_TMP] = { "private_tmp", "a /tmp of its own" },
	[DEFENCE_PRIVATE_SHM] = { "private_shm", "a /dev/shm of its own" },
	[DEFENCE_HIDDEN_PATHS] = { "hidden_paths", "an empty file or folder covers each hidden path" },
	[DEFENCE_PROTECTED_PATHS] = { "protected_paths", "protected paths are read-only" },
	[DEFENCE_ABSENT_PATHS] = { "absent_paths", "a protected path that is absent cannot be made", 0, "landlock" },
	[DEFENCE_PINNED_PARENTS] = { "pinned_parents", "no folder or link on the way to a deeper grant can be moved" },
	[DEFENCE_ALLOWED_HOSTS] = { "allowed_hosts", "the proxy forwards only to allowed hosts" },
	[DEFENCE_ALLOWED_PORTS] = { "allowed_ports", "a host that is allowed on one port is refused on the others" },
	[DEFENCE_DENIED_HOSTS] = { "denied_hosts", "the proxy refuses a denied host, even if it is allowed too" },
	[DEFENCE_OWN_ADDRESSES] = { "own_addresses", "an allowed name cannot lead to the sandbox's host" },
	[DEFENCE_HOST_HEADER] = { "host_header", "a request's Host field is the host that the proxy judged" },
	[DEFENCE_LANDLOCK] = { "landlock", "Landlock rules that repeat the mounts' grants",
			       DEFENCE_BIT(DEFENCE_FRESH_ROOT), "landlock" },
	[DEFENCE_UNPRIVILEGED_ID] = { "unprivileged_id", "a host id that owns nothing, even when started by root", 0,
				      "two_ids" },
	[DEFENCE_NO_GROUPS] = { "no_groups", "no supplementary groups, where the caller may drop them", 0, "two_ids" },
	[DEFENCE_NO_CAPABILITIES] = { "no_capabilities", "no capabilities" },
	[DEFENCE_BOUNDING_SET] = { "bounding_set", "an empty capability bounding set" },
	[DEFENCE_NO_NEW_PRIVS] = { "no_new_privs", "no_new_privs", 0, "new_privileges" },
	[DEFENCE_NO_NESTED_USERS] = { "no_nested_users", "a quota of zero nested user namespaces",
				      DEFENCE_BIT(DEFENCE_SECCOMP_NAMESPACES) },
	[DEFENCE_SECCOMP] = { "seccomp", "an allow-list of system calls" },
	[DEFENCE_SECCOMP_ARCH] = { "seccomp_arch", "only the native system call convention", 0, "x86_64" },
	[DEFENCE_SECCOMP_DEBUGGING] = { "seccomp_debugging", "no tracing or reading of other processes" },
	[DEFENCE_SECCOMP_KEYS] = { "seccomp_keys", "no key management calls" },
	[DEFENCE_SECCOMP_IO_URING] = { "seccomp_io_uring", "no io_uring" },
	[DEFENCE_SECCOMP_MOUNTS] = { "seccomp_mounts", "no mount, chroot or file handle calls" },
	[DEFENCE_SECCOMP_NAMESPACES] = { "seccomp_namespaces", "no making or joining of namespaces" },
	[DEFENCE_SECCOMP_KERNEL] = { "seccomp_kernel", "no bpf, perf events, userfaultfd, fanotify or kernel log" },
	[DEFENCE_SECCOMP_ADMIN] = { "seccomp_admin", "no module, reboot, swap, clock or port calls" },
	[DEFENCE_SECCOMP_SOCKETS] = { "seccomp_sockets", "only Unix, TCP, UDP and routing sockets" },
	[DEFENCE_SECCOMP_IOCTL] = { "seccomp_ioctl", "an allow-list of ioctl requests" },
	[DEFENCE_SECCOMP_PERSONALITY] = { "seccomp_personality", "address randomisation stays on" },
	[DEFENCE_SECCOMP_LISTENER] = { "seccomp_listener", "no seccomp notification listener" },
	[DEFENCE_MEMORY_LIMIT] = { "memory_limit", "a memory cgroup, or else RLIMIT_DATA" },
	[DEFENCE_PIDS_LIMIT] = { "pids_limit", "a pids cgroup, or else RLIMIT_NPROC" },
	[DEFENCE_CPU_SHARE] = { "cpu_share", "a CPU quota", 0, "cgroup_cpu" },
	[DEFENCE_CPU_TIME] = { "cpu_time", "a limit on processor time" },
	[DEFENCE_TIMEOUT] = { "timeout", "a deadline on the clock" },
	[DEFENCE_DISK_LIMIT] = { "disk_limit", "one size for all writable folders, and for any one file" },
	[DEFENCE_INODE_LIMIT] = { "inode_limit", "a limit on the number of files" },
	[DEFENCE_OUTPUT_LIMIT] = { "output_limit", "a limit on each output stream" },
	[DEFENCE_RLIMITS] = { "rlimits",
			      "limits on descriptors, stack, locked memory, signals, queues and core dumps" },
	[DEFENCE_CLEAN_ENVIRONMENT] = { "clean_environment", "none of the caller's environment" },
	[DEFENCE_CLOSE_DESCRIPTORS] = { "close_descriptors", "none of the caller's descriptors" },
	[DEFENCE_RESET_SIGNALS] = { "reset_signals", "no signal starts ignored or blocked" },
	[DEFENCE_NEW_SESSION] = { "new_session", "a session and process group of its own, with no terminal" },
	[DEFENCE_NEW_KEYRING] = { "new_keyring", "an empty session keyring", DEFENCE_BIT(DEFENCE_SECCOMP_KEYS),
				  "keyring" },
	[DEFENCE_HIDDEN_INIT] = { "hidden_init", "init, a copy of the supervisor, cannot be inspected" },
	[DEFENCE_LIFELINE] = { "lifeline", "the sandbox ends when its supervisor does" },
};

int defence_set_parse(const struct strv *names, defence_set *set, struct error *err)
{
	const char *known[DEFENCE_COUNT + 1] = { 0 };
	defence_set parsed = 0;

	for (enum defence defence = 0; defence < DEFENCE_COUNT; defence++) {
		known[defence] = defences[defence].name;
		if (strv_contains(names, known[defence]))
			parsed |= DEFENCE_BIT(defence);
	}
	for (size_t i = 0; i < names->count; i++)
		if (!text_in(names->items[i], known))
			return text_unknown(err, "defence", names->items[i], known);
	*set = parsed;
	return 0;
}

void defence_set_names(defence_set set, struct strv *names)
{
	for (enum defence defence = 0; defence < DEFENCE_COUNT; defence++)
		if (set & DEFENCE_BIT(defence))
			strv_add(names, defences[defence].name);
}
