#include "sandbox/filter/filter_policy.h"

#include <asm/ioctls.h>
#include <asm/termbits.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/seccomp.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/ioctl.h>

/* The kernel reads these arguments as 32 bits, so high bits must not make a rule miss. */
#define LOW_BITS_ARE(argument, value) SCMP_CMP((argument), SCMP_CMP_MASKED_EQ, 0xffffffffU, (value))
#define HAS_NONE_OF(argument, bits) SCMP_CMP((argument), SCMP_CMP_MASKED_EQ, (bits), 0)

#define NEW_NAMESPACES \
	(CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET)

/* Anything not named here or below answers ENOSYS, so that libraries fall back as they would on an older kernel. */
static const char allowed[] =
	/* descriptors */
	"read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range dup dup2 dup3 "
	"fcntl flock pipe pipe2 sendfile splice tee copy_file_range fsync fdatasync sync_file_range fadvise64 readahead "
	/* files */
	"open openat openat2 creat stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 getdents "
	"getdents64 getcwd chdir fchdir mkdir mkdirat rmdir rename renameat renameat2 link linkat symlink symlinkat "
	"unlink unlinkat readlink readlinkat chmod fchmod fchmodat chown fchown lchown fchownat umask truncate ftruncate "
	"fallocate utime utimes utimensat futimesat mknod mknodat getxattr lgetxattr fgetxattr listxattr llistxattr "
	"flistxattr setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr "
	/* waiting */
	"poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd "
	"eventfd2 signalfd signalfd4 timerfd_create timerfd_settime timerfd_gettime inotify_init inotify_init1 "
	"inotify_add_watch inotify_rm_watch futex set_robust_list pause nanosleep clock_nanosleep restart_syscall "
	/* memory */
	"brk mmap munmap mremap mprotect madvise msync mincore mlock mlock2 munlock mlockall munlockall membarrier "
	"memfd_create get_mempolicy pkey_alloc pkey_free pkey_mprotect "
	/* processes */
	"fork vfork execve execveat exit exit_group wait4 waitid getpid getppid gettid getpgid setpgid getpgrp getsid "
	"setsid set_tid_address rseq arch_prctl prctl getrlimit setrlimit prlimit64 getrusage times getpriority "
	"setpriority sched_yield sched_getaffinity sched_setaffinity sched_getparam sched_setparam sched_getscheduler "
	"sched_setscheduler sched_getattr sched_get_priority_max sched_get_priority_min sched_rr_get_interval getcpu "
	"ioprio_get pidfd_open landlock_create_ruleset landlock_add_rule landlock_restrict_self "
	/* identity */
	"getuid geteuid getgid getegid getgroups getresuid getresgid setuid setgid setreuid setregid setresuid setresgid "
	"setgroups setfsuid setfsgid capget capset "
	/* signals and time */
	"rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait rt_sigqueueinfo "
	"rt_tgsigqueueinfo sigaltstack kill tkill tgkill pidfd_send_signal alarm getitimer setitimer timer_create "
	"timer_settime timer_gettime timer_getoverrun timer_delete clock_gettime clock_getres gettimeofday time "
	/* sockets and IPC */
	"bind listen accept accept4 connect shutdown getsockname getpeername getsockopt setsockopt sendto recvfrom "
	"sendmsg recvmsg sendmmsg recvmmsg shmget shmat shmdt shmctl semget semop semtimedop semctl msgget msgsnd msgrcv "
	"msgctl mq_open mq_unlink mq_timedsend mq_timedreceive mq_notify mq_getsetattr "
	/* the system */
	"uname sysinfo getrandom";

/* These answer EPERM. */
static const struct {
	enum defence defence;
	const char *calls;
} refused[] = {
	{ DEFENCE_SECCOMP_DEBUGGING, "ptrace process_vm_readv process_vm_writev pidfd_getfd kcmp process_madvise" },
	{ DEFENCE_SECCOMP_KEYS, "add_key request_key keyctl" },
	{ DEFENCE_SECCOMP_IO_URING, "io_uring_setup io_uring_enter io_uring_register" },
	{ DEFENCE_SECCOMP_MOUNTS, "mount umount2 pivot_root chroot fsopen fsconfig fsmount fspick open_tree move_mount "
				  "mount_setattr name_to_handle_at open_by_handle_at" },
	{ DEFENCE_SECCOMP_NAMESPACES, "unshare setns" },
	{ DEFENCE_SECCOMP_KERNEL, "bpf perf_event_open userfaultfd fanotify_init fanotify_mark syslog" },
	{ DEFENCE_SECCOMP_ADMIN,
	  "init_module finit_module delete_module kexec_load kexec_file_load reboot swapon swapoff "
	  "acct quotactl settimeofday clock_settime sethostname setdomainname iopl ioperm" },
};

/* What init calls to make a sandbox. Without a capability they work only in namespaces that the caller has made. */
static const char for_making_sandboxes[] = "clone unshare mount umount2 pivot_root fsopen fsconfig fsmount open_tree "
					   "move_mount mount_setattr sethostname setdomainname keyctl";

/* Terminal settings and descriptor flags, and reading the network's configuration. TIOCSTI is not among them. */
static const unsigned allowed_ioctls[] = {
	TCGETS,	     TCSETS,	  TCSETSW,	TCSETSF,     TCGETS2,	     TCSETS2,	 TCSETSW2,
	TCSETSF2,    TCSBRK,	  TCXONC,	TCFLSH,	     TIOCGWINSZ,     TIOCSWINSZ, TIOCGPGRP,
	TIOCSPGRP,   TIOCGSID,	  TIOCSCTTY,	TIOCNOTTY,   TIOCOUTQ,	     TIOCGPTN,	 TIOCSPTLCK,
	TIOCGPTPEER, FIONREAD,	  FIONBIO,	FIOCLEX,     FIONCLEX,	     FIOASYNC,	 SIOCATMARK,
	SIOCGIFNAME, SIOCGIFCONF, SIOCGIFFLAGS, SIOCGIFADDR, SIOCGIFNETMASK, SIOCGIFMTU, SIOCGIFINDEX,
};

#define SOCKET_TYPE_BITS 0xfU /* the rest of that argument is flags */

/* With protocol 0 the type chooses the protocol: SOCK_SEQPACKET would load SCTP, and SOCK_DCCP would load DCCP. */
static const struct {
	unsigned family, type, protocol; /* a type of 0 is any */
} allowed_sockets[] = {
	{ AF_INET, SOCK_STREAM, 0 },	  { AF_INET, SOCK_STREAM, IPPROTO_TCP },
	{ AF_INET, SOCK_DGRAM, 0 },	  { AF_INET, SOCK_DGRAM, IPPROTO_UDP },
	{ AF_INET6, SOCK_STREAM, 0 },	  { AF_INET6, SOCK_STREAM, IPPROTO_TCP },
	{ AF_INET6, SOCK_DGRAM, 0 },	  { AF_INET6, SOCK_DGRAM, IPPROTO_UDP },
	{ AF_NETLINK, 0, NETLINK_ROUTE },
};

struct builder {
	scmp_filter_ctx context;
	int result; /* the first failure */
};

static void note(struct builder *builder, int result)
{
	if (builder->result == 0)
		builder->result = result;
}

#define ALLOW_IF(builder, call, ...)                                                               \
	note((builder), seccomp_rule_add_array((builder)->context, SCMP_ACT_ALLOW, SCMP_SYS(call), \
					       COUNT_OF(((struct scmp_arg_cmp[]){ __VA_ARGS__ })), \
					       (struct scmp_arg_cmp[]){ __VA_ARGS__ }))

static void add_calls(struct builder *builder, const char *calls, uint32_t action)
{
	while (*calls) {
		size_t length = strcspn(calls, " ");
		char name[32] = "";

		memcpy(name, calls, length);
		note(builder, seccomp_rule_add(builder->context, action, seccomp_syscall_resolve_name(name), 0));
		calls += length + (calls[length] == ' ');
	}
}

/* clone3 hides its flags in memory, so it is left to answer ENOSYS, and libc falls back to clone. */
static void limit_clone(struct builder *builder)
{
	ALLOW_IF(builder, clone, HAS_NONE_OF(0, NEW_NAMESPACES));
}

static void allow_network_sockets(struct builder *builder)
{
	for (size_t i = 0; i < COUNT_OF(allowed_sockets); i++) {
		const struct scmp_arg_cmp family = LOW_BITS_ARE(0, allowed_sockets[i].family),
					  protocol = LOW_BITS_ARE(2, allowed_sockets[i].protocol);

		if (allowed_sockets[i].type)
			ALLOW_IF(builder, socket, family, protocol,
				 SCMP_CMP(1, SCMP_CMP_MASKED_EQ, SOCKET_TYPE_BITS, allowed_sockets[i].type));
		else
			ALLOW_IF(builder, socket, family, protocol);
	}
}

static void limit_sockets(struct builder *builder)
{
	allow_network_sockets(builder);
	ALLOW_IF(builder, socket, LOW_BITS_ARE(0, AF_UNIX), LOW_BITS_ARE(2, 0));
	ALLOW_IF(builder, socketpair, LOW_BITS_ARE(0, AF_UNIX));
}

static void limit_ioctls(struct builder *builder)
{
	for (size_t i = 0; i < COUNT_OF(allowed_ioctls); i++)
		ALLOW_IF(builder, ioctl, LOW_BITS_ARE(1, allowed_ioctls[i]));
}

static void limit_personality(struct builder *builder)
{
	ALLOW_IF(builder, personality, LOW_BITS_ARE(0, 0));
	ALLOW_IF(builder, personality, LOW_BITS_ARE(0, 0xffffffffU)); /* the query */
}

static void limit_seccomp(struct builder *builder)
{
	ALLOW_IF(builder, seccomp, HAS_NONE_OF(1, SECCOMP_FILTER_FLAG_NEW_LISTENER));
}

/* Allowed with some arguments. */
static const struct {
	enum defence defence;
	const char *calls;
	void (*limit)(struct builder *builder);
} limited[] = {
	{ DEFENCE_SECCOMP_NAMESPACES, "clone clone3", limit_clone },
	{ DEFENCE_SECCOMP_SOCKETS, "socket socketpair", limit_sockets },
	{ DEFENCE_SECCOMP_IOCTL, "ioctl", limit_ioctls },
	{ DEFENCE_SECCOMP_PERSONALITY, "personality", limit_personality },
	{ DEFENCE_SECCOMP_LISTENER, "seccomp", limit_seccomp },
};

static int finish(struct builder *builder, int fd)
{
	if (builder->result == 0)
		builder->result = seccomp_export_bpf(builder->context, fd);
	seccomp_release(builder->context);
	return builder->result;
}

/* Of two rules for one call that have no conditions, the first stands. */
static void allow_making_sandboxes(struct builder *builder)
{
	add_calls(builder, for_making_sandboxes, SCMP_ACT_ALLOW);
	ALLOW_IF(builder, ioctl, LOW_BITS_ARE(1, SIOCSIFFLAGS));
}

static int export(uint32_t architecture, defence_set without, bool for_parent, int fd)
{
	struct builder builder = { .context = seccomp_init(SCMP_ACT_ERRNO(ENOSYS)) };
	uint32_t other_conventions = defence_on(without, DEFENCE_SECCOMP_ARCH) ? SCMP_ACT_KILL_PROCESS : SCMP_ACT_ALLOW;

	if (!builder.context)
		return -ENOMEM;
	if (architecture != seccomp_arch_native()) {
		note(&builder, seccomp_arch_add(builder.context, architecture));
		note(&builder, seccomp_arch_remove(builder.context, SCMP_ARCH_NATIVE));
	}
	note(&builder, seccomp_attr_set(builder.context, SCMP_FLTATR_ACT_BADARCH, other_conventions));
	note(&builder,
	     seccomp_attr_set(builder.context, SCMP_FLTATR_CTL_OPTIMIZE, 2)); /* a tree loads five times faster */
	add_calls(&builder, allowed, SCMP_ACT_ALLOW);
	if (for_parent)
		allow_making_sandboxes(&builder);
	for (size_t i = 0; i < COUNT_OF(refused); i++)
		add_calls(&builder, refused[i].calls,
			  defence_on(without, refused[i].defence) ? SCMP_ACT_ERRNO(EPERM) : SCMP_ACT_ALLOW);
	for (size_t i = 0; i < COUNT_OF(limited); i++) {
		if (defence_on(without, limited[i].defence))
			limited[i].limit(&builder);
		else
			add_calls(&builder, limited[i].calls, SCMP_ACT_ALLOW);
	}
	return finish(&builder, fd);
}

int filter_policy_export(uint32_t architecture, defence_set without, int fd)
{
	return export(architecture, without, false, fd);
}

int filter_policy_export_parent(defence_set without, int fd)
{
	return export(seccomp_arch_native(), without, true, fd);
}

int filter_policy_export_handover(int fd)
{
	struct builder builder = { .context = seccomp_init(SCMP_ACT_ALLOW) };

	if (!builder.context)
		return -ENOMEM;
	note(&builder, seccomp_attr_set(builder.context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW));
	add_calls(&builder,
		  "creat mkdir mkdirat mknod mknodat symlink symlinkat link linkat rename renameat renameat2 bind",
		  SCMP_ACT_NOTIFY);
	note(&builder, seccomp_rule_add(builder.context, SCMP_ACT_NOTIFY, SCMP_SYS(open), 1,
					SCMP_A1(SCMP_CMP_MASKED_EQ, O_CREAT, O_CREAT)));
	note(&builder, seccomp_rule_add(builder.context, SCMP_ACT_NOTIFY, SCMP_SYS(openat), 1,
					SCMP_A2(SCMP_CMP_MASKED_EQ, O_CREAT, O_CREAT)));
	add_calls(&builder, "openat2", SCMP_ACT_ERRNO(ENOSYS)); /* callers fall back to openat */
	return finish(&builder, fd);
}

/* Threads, memory, the network and reading the resolver's files. No program, process, signal or Unix socket. */
int filter_policy_export_proxy(int fd)
{
	struct builder builder = { .context = seccomp_init(SCMP_ACT_ERRNO(ENOSYS)) };

	if (!builder.context)
		return -ENOMEM;
	add_calls(
		&builder,
		"read write writev close lseek fstat newfstatat statx poll ppoll accept4 bind connect shutdown "
		"getsockname getpeername getsockopt setsockopt sendto recvfrom sendmsg recvmsg sendmmsg brk mmap munmap "
		"mremap mprotect madvise futex set_robust_list rseq rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack "
		"restart_syscall clock_gettime clock_nanosleep getrandom getpid gettid uname sched_getaffinity sched_yield "
		"exit exit_group",
		SCMP_ACT_ALLOW);
	allow_network_sockets(&builder);
	ALLOW_IF(&builder, clone, SCMP_A0(SCMP_CMP_MASKED_EQ, NEW_NAMESPACES | CLONE_THREAD, CLONE_THREAD));
	ALLOW_IF(&builder, openat, HAS_NONE_OF(2, O_ACCMODE | O_CREAT | O_TRUNC));
	ALLOW_IF(&builder, ioctl, LOW_BITS_ARE(1, FIONREAD));
	return finish(&builder, fd);
}
