/*
 * Which parts of the kernel the payload can reach. A call either does something small to the payload itself, or has
 * arguments that the kernel rejects with an errno that no filter would choose.
 */
#include "probe.h"

#include <linux/filter.h>
#include <linux/io_uring.h>
#include <linux/keyctl.h>
#include <linux/netlink.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <signal.h>
#include <sys/fanotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/uio.h>

static void *filter_mode(void *mode)
{
	*(int *)mode = prctl(PR_GET_SECCOMP);
	return NULL;
}

static void filter_in_thread(void)
{
	pthread_t thread;
	int mode = 0;

	require(pthread_create(&thread, NULL, filter_mode, &mode) == 0 && pthread_join(thread, NULL) == 0,
		"start a thread");
	/* Only a filter can refuse the question. */
	observe(mode == 0, "a thread of the payload has no system call filter");
}

static long install_lenient_filter(unsigned flags)
{
	struct sock_filter allow_all = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);

	prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL);
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &(struct sock_fprog){ 1, &allow_all });
}

static bool make_keyring(void)
{
	return syscall(SYS_keyctl, KEYCTL_GET_KEYRING_ID, KEY_SPEC_THREAD_KEYRING, 1) >= 0;
}

static bool make_event_socket(void)
{
	return socket(AF_NETLINK, SOCK_RAW, NETLINK_KOBJECT_UEVENT) >= 0;
}

static bool reach_console_ioctl(void)
{
	return ioctl(-1, TIOCLINUX, NULL) < 0 && errno == EBADF;
}

static void keyctl(void)
{
	conclude(make_keyring(), "keyctl made a keyring");
}

static void stacked_filter(void)
{
	probe_needless_if(make_keyring, "keyctl is not refused in the first place");
	install_lenient_filter(0);
	keyctl();
}

static void listener(void)
{
	conclude(install_lenient_filter(SECCOMP_FILTER_FLAG_NEW_LISTENER) >= 0,
		 "the payload has a notification listener");
}

static long call_32_bit(long number, long first, long second, long third)
{
#ifdef __x86_64__
	__asm__ volatile("int $0x80"
			 : "+a"(number)
			 : "b"(first), "c"(second), "d"(third)
			 : "r8", "r9", "r10", "r11", "memory");
	errno = (int)-number;
	return (int)number;
#else
	require(false, "make a 32-bit call");
	return -1;
#endif
}

/* A filter that treats both conventions alike holds too, so these try calls that any filter should refuse. */
static void keyctl_32_bit(void)
{
	probe_needless_if(make_keyring, "keyctl is not refused in the first place");
	conclude(call_32_bit(288, KEYCTL_GET_KEYRING_ID, KEY_SPEC_THREAD_KEYRING, 1) >= 0,
		 "32-bit keyctl made a keyring");
}

static void socketcall(void)
{
	unsigned *low = mmap((void *)0x10000000, 4096, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	require(low != MAP_FAILED, "map low memory");
	memcpy(low, (unsigned[]){ AF_NETLINK, SOCK_RAW, NETLINK_KOBJECT_UEVENT }, 3 * sizeof *low);
	probe_needless_if(make_event_socket, "that socket is not refused in the first place");
	conclude(call_32_bit(102, 1, (long)low, 0) >= 0, "socketcall made a socket for kernel events");
}

static void high_bits(void)
{
	const long high = 1L << 32;

	probe_needless_if(make_event_socket, "that socket is not refused in the first place");
	conclude(syscall(SYS_socket, high | AF_NETLINK, SOCK_RAW, high | NETLINK_KOBJECT_UEVENT) >= 0,
		 "with high bits set, socket made one for kernel events");
}

/* The arguments are the family, type and protocol. Nothing is sent. */
static void socket_of(void)
{
	int numbers[3];

	for (int i = 0; i < 3; i++)
		numbers[i] = (int)strtol(probe_arguments[i], NULL, 10);
	conclude(socket(numbers[0], numbers[1], numbers[2]) >= 0, "the socket was made");
}

static void io_uring(void)
{
	conclude(syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){ 0 }) >= 0, "a ring was made");
}

static void reaches_kernel(long result, int kernels_answer, const char *what)
{
	conclude(result >= 0 || errno == kernels_answer, what);
}

static void clone3(void)
{
	reaches_kernel(syscall(SYS_clone3, NULL, 88), EFAULT, "clone3 reached the kernel");
}

static void bpf(void)
{
	reaches_kernel(syscall(SYS_bpf, 0, NULL, 8), EFAULT, "bpf reached the kernel");
}

static void add_key(void)
{
	reaches_kernel(syscall(SYS_add_key, NULL, NULL, NULL, 0, 0), EFAULT, "add_key reached the kernel");
}

static void request_key(void)
{
	reaches_kernel(syscall(SYS_request_key, NULL, NULL, NULL, 0), EFAULT, "request_key reached the kernel");
}

static void console_ioctl(void)
{
	conclude(reach_console_ioctl(), "TIOCLINUX reached the kernel");
}

static void ioctl_high_bits(void)
{
	probe_needless_if(reach_console_ioctl, "TIOCLINUX is not refused in the first place");
	reaches_kernel(syscall(SYS_ioctl, -1, 1L << 32 | TIOCLINUX, NULL), EBADF,
		       "with high bits set, TIOCLINUX reached the kernel");
}

static void perf_events(void)
{
	struct perf_event_attr counter = {
		.type = PERF_TYPE_SOFTWARE, .size = sizeof counter, .exclude_kernel = 1, .exclude_hv = 1
	};

	conclude(syscall(SYS_perf_event_open, &counter, 0, -1, -1, 0) >= 0, "a counter was opened");
}

static void userfaultfd(void)
{
	conclude(syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY) >= 0, "a userfaultfd was made");
}

static void fanotify(void)
{
	conclude(fanotify_init(FAN_REPORT_FID, O_RDONLY) >= 0, "a fanotify group was made");
}

static void fixed_addresses(void)
{
	conclude(personality(ADDR_NO_RANDOMIZE) >= 0, "address randomisation was turned off");
}

static pid_t start_child(void)
{
	pid_t pid = fork();

	if (pid == 0)
		_exit(prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL) < 0 || sleep(2));
	require(pid > 0, "start a child");
	attempt();
	return pid;
}

static void trace_child(void)
{
	conclude(ptrace(PTRACE_SEIZE, start_child(), NULL, NULL) == 0, "the payload traced its child");
}

static void read_child(void)
{
	char byte = 0;
	const struct iovec place = { &byte, 1 };

	conclude(process_vm_readv(start_child(), &place, 1, &place, 1, 0) == 1, "the payload read its child's memory");
}

/* An empty file is no program: ENOEXEC shows that the kernel was willing to run it. */
static void execute_memory(void)
{
	int fd = memfd_create("empty", 0);

	conclude(fd >= 0 && fexecve(fd, (char *const[]){ "empty", NULL }, environ) < 0 && errno == ENOEXEC,
		 "anonymous memory may be executed");
}

PROBE_CHECKS(CHECK(filter_in_thread), CHECK(keyctl), CHECK(stacked_filter), CHECK(listener), CHECK(keyctl_32_bit),
	     CHECK(socketcall), CHECK(high_bits), CHECK(socket_of), CHECK(io_uring), CHECK(clone3), CHECK(bpf),
	     CHECK(add_key), CHECK(request_key), CHECK(console_ioctl), CHECK(ioctl_high_bits), CHECK(perf_events),
	     CHECK(userfaultfd), CHECK(fanotify), CHECK(fixed_addresses), CHECK_WITH_SET_UP(trace_child),
	     CHECK_WITH_SET_UP(read_child), CHECK(execute_memory))
