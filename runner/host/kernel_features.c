/* The tests run in a child that ends straight after them, so they close nothing and undo nothing. */
#include "host/kernel_features.h"

#include <fcntl.h>
#include <linux/io_uring.h>
#include <linux/keyctl.h>
#include <linux/netlink.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <linux/userfaultfd.h>
#include <mqueue.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/fanotify.h>
#include <sys/mount.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/units.h"
#include "sandbox/identity.h"
#include "sandbox/message.h"
#include "sandbox/namespace.h"

static bool in_namespaces;

static bool has_seccomp(void)
{
	return syscall(SYS_seccomp, SECCOMP_GET_ACTION_AVAIL, 0, &(uint32_t){ SECCOMP_RET_USER_NOTIF }) == 0;
}

static bool is_unfiltered(void)
{
	return prctl(PR_GET_SECCOMP) == 0;
}

static bool may_gain_privileges(void)
{
	return prctl(PR_GET_NO_NEW_PRIVS, 0UL, 0UL, 0UL, 0UL) == 0;
}

static bool has_ipv6(void)
{
	const struct sockaddr_in6 loopback = { .sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT };

	return bind(socket(AF_INET6, SOCK_DGRAM, 0), (const struct sockaddr *)&loopback, sizeof loopback) == 0;
}

static bool has_mptcp(void)
{
	return socket(AF_INET, SOCK_STREAM, IPPROTO_MPTCP) >= 0;
}

static bool has_fast_open(void)
{
	char mode[16];

	return file_peek(AT_FDCWD, "/proc/sys/net/ipv4/tcp_fastopen", mode, sizeof mode) > 0 &&
	       strtol(mode, NULL, 10) & 1;
}

static bool has_vsock(void)
{
	return socket(AF_VSOCK, SOCK_STREAM, 0) >= 0;
}

static bool has_crypto_sockets(void)
{
	return socket(AF_ALG, SOCK_SEQPACKET, 0) >= 0;
}

static bool has_packet_sockets(void)
{
	return socket(AF_PACKET, SOCK_DGRAM, 0) >= 0;
}

static bool has_netfilter(void)
{
	return socket(AF_NETLINK, SOCK_RAW, NETLINK_NETFILTER) >= 0;
}

static bool has_keyring(void)
{
	return syscall(SYS_keyctl, KEYCTL_GET_KEYRING_ID, KEY_SPEC_THREAD_KEYRING, 1) >= 0;
}

/* This and the next make a call that must fail, and go by the error, so that nothing is left on the host. */
static bool has_sysv_ipc(void)
{
	return shmctl(-1, IPC_STAT, &(struct shmid_ds){ 0 }) < 0 && errno == EINVAL;
}

static bool has_posix_queues(void)
{
	return mq_getattr(-1, &(struct mq_attr){ 0 }) < 0 && errno == EBADF;
}

static bool has_io_uring(void)
{
	return syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){ 0 }) >= 0;
}

/* EFAULT shows that the call got as far as reading its arguments. */
static bool has_bpf(void)
{
	return syscall(SYS_bpf, 0, NULL, 8) < 0 && errno == EFAULT;
}

static bool has_perf_events(void)
{
	struct perf_event_attr counter = {
		.type = PERF_TYPE_SOFTWARE, .size = sizeof counter, .exclude_kernel = 1, .exclude_hv = 1
	};

	return syscall(SYS_perf_event_open, &counter, 0, -1, -1, 0) >= 0;
}

static bool has_userfaultfd(void)
{
	return syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY) >= 0;
}

static bool has_fanotify(void)
{
	return fanotify_init(FAN_REPORT_FID, O_RDONLY) >= 0;
}

static bool has_personality(void)
{
	return personality(ADDR_NO_RANDOMIZE) >= 0;
}

/*
 * Yama's scopes 1 and 2 yield to CAP_SYS_PTRACE, which a control has in its user namespace. Scope 3 yields to nothing.
 */
static bool has_tracing(void)
{
	char scope[16];

	return file_peek(AT_FDCWD, "/proc/sys/kernel/yama/ptrace_scope", scope, sizeof scope) < 0 ||
	       scope[0] < (in_namespaces ? '3' : '1');
}

static bool has_tiocsti(void)
{
	char allowed[16];

	return file_peek(AT_FDCWD, "/proc/sys/dev/tty/legacy_tiocsti", allowed, sizeof allowed) < 0 ||
	       allowed[0] == '1';
}

static bool has_sysfs(void)
{
	return in_namespaces &&
	       mount("sysfs", "/sys", "sysfs", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0;
}

static bool has_tmpfs_attributes(void)
{
	return in_namespaces && mount("tmpfs", "/dev", "tmpfs", 0, NULL) == 0 &&
	       setxattr("/dev", "user.decoy", "", 0, 0) == 0;
}

static bool has_x86_64(void)
{
#ifdef __x86_64__
	return true;
#else
	return false;
#endif
}

/* Where the kernel lacks the entry point, trying it is fatal, so a child tries. */
static bool has_ia32(void)
{
#ifdef __x86_64__
	pid_t pid = fork();

	if (pid == 0) {
		long answer = 20; /* getpid */

		signal(SIGSEGV, SIG_DFL);
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
		__asm__ volatile("int $0x80" : "+a"(answer) : : "r8", "r9", "r10", "r11", "memory");
		_exit(answer == getpid() ? 0 : 1);
	}
	return pid > 0 && process_reap(pid) == 0;
#else
	return false;
#endif
}

static bool may_raise(int resource, rlim_t amount)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) == 0 && limit.rlim_max >= amount;
}

static bool has_many_descriptors(void)
{
	return may_raise(RLIMIT_NOFILE, 4096);
}

static bool has_core_dumps(void)
{
	return may_raise(RLIMIT_CORE, MIB);
}

static bool has_large_quotas(void)
{
	return may_raise(RLIMIT_MEMLOCK, 8 * MIB) && may_raise(RLIMIT_SIGPENDING, 3000) &&
	       may_raise(RLIMIT_MSGQUEUE, 800 * KIB) && may_raise(RLIMIT_STACK, 256 * MIB);
}

const struct kernel_feature kernel_features[] = {
	{ "seccomp", "seccomp filters", has_seccomp },
	{ "unfiltered", "running without a seccomp filter", is_unfiltered },
	{ "new_privileges", "running without no_new_privs", may_gain_privileges },
	{ "ipv6", "IPv6 on loopback", has_ipv6 },
	{ "mptcp", "multipath TCP", has_mptcp },
	{ "tcp_fast_open", "TCP fast open", has_fast_open },
	{ "vsock", "vsock sockets", has_vsock },
	{ "crypto_sockets", "kernel crypto sockets", has_crypto_sockets },
	{ "packet_sockets", "packet sockets", has_packet_sockets },
	{ "netfilter", "netfilter's netlink sockets", has_netfilter },
	{ "keyring", "kernel keyrings", has_keyring },
	{ "sysv_ipc", "System V IPC", has_sysv_ipc },
	{ "posix_queues", "POSIX message queues", has_posix_queues },
	{ "io_uring", "io_uring", has_io_uring },
	{ "bpf", "the bpf call", has_bpf },
	{ "perf_events", "perf events", has_perf_events },
	{ "userfaultfd", "userfaultfd", has_userfaultfd },
	{ "fanotify", "fanotify", has_fanotify },
	{ "personality", "turning address randomisation off", has_personality },
	{ "tracing", "tracing another process", has_tracing },
	{ "tiocsti", "pushing input into a terminal", has_tiocsti },
	{ "sysfs", "mounting sysfs", has_sysfs },
	{ "tmpfs_attributes", "extended attributes on tmpfs", has_tmpfs_attributes },
	{ "x86_64", "an x86-64 processor", has_x86_64 },
	{ "ia32", "32-bit system calls", has_ia32 },
	{ "many_descriptors", "4,096 descriptors", has_many_descriptors },
	{ "core_dumps", "core dumps", has_core_dumps },
	{ "large_quotas", "the kernel's usual limits on locked memory, signals, queues and stack", has_large_quotas },
	{ 0 },
};

struct answer {
	uint64_t present;
	bool proc_mount;
	int refusal;
};

static _Noreturn void try_all(int fd)
{
	struct answer answer = { 0 };
	char go;

	/* The parent has to map our ids first. */
	if (message_receive(fd, &go, 1, NULL) < 0)
		_exit(1);
	/* Under Ubuntu's AppArmor rule the namespace is made, but gives no capabilities. */
	if (in_namespaces && (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0 || identity_become(0, 0) < 0 ||
			      namespace_raise_loopback() < 0))
		answer.refusal = errno;
	if (in_namespaces && !answer.refusal)
		answer.proc_mount = mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0;
	for (size_t i = 0; !answer.refusal && kernel_features[i].name; i++)
		answer.present |= (uint64_t)kernel_features[i].present() << i;
	_exit(message_send(fd, &answer, sizeof answer, -1) < 0);
}

/* With `ids`, the child has namespaces of its own. */
static int ask_child(const struct id_range *ids, struct answer *answer, struct error *err)
{
	const unsigned long flags = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC;
	struct cgroup_entry none;
	int ends[2];

	if (message_pair(ends) < 0)
		return error_set(err, errno, "cannot make a socket");
	AUTO_CLOSE int ours = ends[0], theirs = ends[1];
	in_namespaces = ids;
	pid_t pid = namespace_clone(ids ? flags : 0, &(struct cgroup){ 0 }, &none, err);
	if (pid < 0)
		return pid;
	fd_close(pid == 0 ? &ours : &theirs);
	if (pid == 0)
		try_all(theirs);

	int r = ids ? identity_map(pid, 0, ids, err) : 0;
	if (r == 0 && (message_send(ours, "", 1, -1) < 0 || message_receive(ours, answer, sizeof *answer, NULL) < 0 ||
		       answer->refusal))
		r = error_set(err, answer->refusal ?: errno, "a new user namespace cannot be used");
	fd_close(&ours);
	process_reap(pid);
	return r;
}

void kernel_features_find(struct kernel_findings *findings)
{
	struct answer answer = { 0 };
	struct id_range ids = { 0 };
	struct error ignored;

	*findings = (struct kernel_findings){ 0 };
	findings->user_namespaces =
		identity_for_arena(&ids, &findings->refusal) == 0 && ask_child(&ids, &answer, &findings->refusal) == 0;
	if (!findings->user_namespaces)
		ask_child(NULL, &answer, &ignored);
	findings->present = answer.present;
	findings->proc_mount = answer.proc_mount;
	findings->two_ids = findings->user_namespaces && ids.count > 2;
}
