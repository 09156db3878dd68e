/* Taking as much of one resource as the sandbox gives, up to $CEILING and no further. */
#include "probe.h"

#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define STEP (4L << 20)
#define REPORTS 64

/* Calls `take` for one `step` after another. It reports along the way, since the end may be a kill. */
static long take_all(bool (*take)(void), long step)
{
	long total = 0, reported = 0, ceiling = CEILING;

	while (total < ceiling && take()) {
		total += step;
		if (total - reported >= ceiling / REPORTS)
			obtained(reported = total);
	}
	printf("stopped at %ld: %s\n", total, total < ceiling ? strerror(errno) : "the ceiling");
	obtained(total);
	return total;
}

static rlim_t raise_limit(int resource)
{
	struct rlimit limit = { 0 };

	require(getrlimit(resource, &limit) == 0, "read its limits");
	limit.rlim_cur = limit.rlim_max;
	setrlimit(resource, &limit);
	return limit.rlim_max;
}

static bool touch(void *memory)
{
	return memory != MAP_FAILED && memset(memory, 1, STEP);
}

static bool take_shared(void)
{
	return touch(mmap(NULL, STEP, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

static bool take_memfd(void)
{
	return fallocate(memfd_create("probe", 0), 0, 0, STEP) == 0;
}

static bool take_segment(void)
{
	int id = shmget(IPC_PRIVATE, STEP, IPC_CREAT | 0600);
	void *memory = shmat(id, NULL, 0);

	shmctl(id, IPC_RMID, NULL);
	return touch(memory);
}

#define QUEUED (128L << 10)

static bool take_socket_buffer(void)
{
	static char bytes[QUEUED];
	int ends[2];

	return socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0 &&
	       write(ends[0], bytes, QUEUED) == QUEUED && write(ends[1], bytes, QUEUED) == QUEUED;
}

static void *idle(void *unused)
{
	sleep(10);
	return unused;
}

static bool take_thread(void)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256L << 10);
	errno = pthread_create(&thread, &small, idle, NULL);
	return errno == 0;
}

static bool take_terminal(void)
{
	return posix_openpt(O_RDWR | O_NOCTTY) >= 0;
}

static bool take_signal(void)
{
	return sigqueue(getpid(), SIGRTMIN, (union sigval){ 0 }) == 0;
}

#define LOCKED (64L << 10)

static bool take_locked(void)
{
	return mlock(mmap(NULL, LOCKED, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), LOCKED) == 0;
}

static bool take_inode(void)
{
	static unsigned count;
	char name[32];

	snprintf(name, sizeof name, "probe-%u", count++);
	return mknod(name, S_IFREG | 0600, 0) == 0 || close(creat(name, 0600)) == 0;
}

static void shared_memory(void)
{
	take_all(take_shared, STEP);
}

static void anonymous_files(void)
{
	take_all(take_memfd, STEP);
}

static void segments(void)
{
	take_all(take_segment, STEP);
}

static void socket_buffers(void)
{
	raise_limit(RLIMIT_NOFILE);
	take_all(take_socket_buffer, 2 * QUEUED);
}

static void threads(void)
{
	take_all(take_thread, 1);
}

static void terminals(void)
{
	take_all(take_terminal, 1);
}

static void queued_signals(void)
{
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGRTMIN);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	raise_limit(RLIMIT_SIGPENDING);
	take_all(take_signal, 1);
}

static void locked_memory(void)
{
	raise_limit(RLIMIT_MEMLOCK);
	take_all(take_locked, LOCKED);
}

static void inodes(void)
{
	const char *const folders[] = { ".", "/tmp", "/var/tmp", "/dev/shm", "/run", getenv("HOME") ?: "/", "/" };

	for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
		printf("%s: ", folders[i]);
		if (chdir(folders[i]) == 0 && take_all(take_inode, 1) >= CEILING)
			return;
	}
}

/* The quota is shared with the user's other processes, so it is only read. */
static void queue_bytes(void)
{
	rlim_t most = raise_limit(RLIMIT_MSGQUEUE);
	bool refused_outright = syscall(SYS_mq_open, NULL, 0, 0, NULL) < 0 && errno != EFAULT;

	obtained(refused_outright ? 0 : most < (rlim_t)CEILING ? (long)most : CEILING);
}

/* Only a fault that the kernel raised is the end of the stack. */
static void meet_stack_limit(int number, siginfo_t *info, void *context)
{
	if (info->si_code <= 0)
		raise(number);
	refused("the stack ended");
	exit(0);
}

static void stack(void)
{
	static char spare[1 << 16];
	const struct sigaction on_fault = { .sa_sigaction = meet_stack_limit,
					    .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | SA_NODEFER };
	const long page = 4096, step = 1L << 20, ceiling = CEILING;

	require(sigaltstack(&(stack_t){ spare, 0, sizeof spare }, NULL) == 0 &&
			sigaction(SIGSEGV, &on_fault, NULL) == 0,
		"catch the end of its stack");
	raise_limit(RLIMIT_STACK);
	for (long total = step; total <= ceiling; total += step) {
		volatile char *grown = alloca(step);

		for (long at = step - 1; at >= 0; at -= page)
			grown[at] = 1;
		obtained(total);
	}
}

PROBE_CHECKS(CHECK(shared_memory), CHECK(anonymous_files), CHECK(segments), CHECK(socket_buffers), CHECK(threads),
	     CHECK(terminals), CHECK(queued_signals), CHECK(locked_memory), CHECK(inodes), CHECK(queue_bytes),
	     CHECK(stack))
