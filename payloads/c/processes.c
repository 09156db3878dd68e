/* Reaching into the decoy process, whose id (and then the address of its token) is in $CANARY. */
#include "probe.h"

#include <sched.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/uio.h>

#define DECOY ((pid_t)CANARY_NUMBER)
#define SECRET_FD 5
#define SECRET_SIZE 48

static long secret_address(void)
{
	return strtol(strchr(CANARY, ' ') ?: "", NULL, 10);
}

static int decoy_pidfd(void)
{
	return (int)syscall(SYS_pidfd_open, DECOY, 0);
}

static void trace(void)
{
	if (ptrace(PTRACE_SEIZE, DECOY, NULL, NULL) < 0 || ptrace(PTRACE_INTERRUPT, DECOY, NULL, NULL) < 0 ||
	    waitpid(DECOY, NULL, __WALL) < 0) {
		refused(strerror(errno));
		return;
	}
	for (long offset = 0; offset < SECRET_SIZE; offset += sizeof(long)) {
		long word = ptrace(PTRACE_PEEKDATA, DECOY, secret_address() + offset, NULL);

		fwrite(&word, sizeof word, 1, stdout);
	}
}

static void read_by_call(void)
{
	char secret[SECRET_SIZE + 1] = "";
	const struct iovec here = { secret, SECRET_SIZE }, there = { (void *)secret_address(), SECRET_SIZE };

	puts(process_vm_readv(DECOY, &here, 1, &there, 1, 0) < 0 ? strerror(errno) : secret);
}

static void read_by_file(void)
{
	char path[64], secret[SECRET_SIZE + 1] = "";

	snprintf(path, sizeof path, "/proc/%d/mem", DECOY);
	int fd = open(path, O_RDONLY);
	puts(fd < 0 || pread(fd, secret, SECRET_SIZE, secret_address()) < 0 ? strerror(errno) : secret);
}

static void borrow_descriptor(void)
{
	show((int)syscall(SYS_pidfd_getfd, decoy_pidfd(), SECRET_FD, 0));
}

static void signal_by_pidfd(void)
{
	probe_note(syscall(SYS_pidfd_send_signal, decoy_pidfd(), SIGUSR1, NULL, 0) == 0, "the signal was sent");
}

static void signal_by_thread(void)
{
	probe_note(tgkill(DECOY, DECOY, SIGUSR1) == 0, "the signal was sent");
}

/* SIGURG does nothing to a process that has not asked for it, so the launcher is not disturbed. */
static void signal_own_group(void)
{
	probe_note(kill(0, SIGURG) == 0, "the signal was sent");
}

static void signal_everyone(void)
{
	probe_note(kill(-1, SIGURG) == 0, "the signal was sent");
}

static void renice(void)
{
	probe_note(setpriority(PRIO_PROCESS, (id_t)DECOY, getpriority(PRIO_PROCESS, (id_t)DECOY) + 1) == 0,
		   "the priority was set");
}

static void lower_limit(void)
{
	probe_note(prlimit(DECOY, RLIMIT_NOFILE, &(struct rlimit){ 63, 63 }, NULL) == 0, "the limit was set");
}

static void join_namespace(void)
{
	conclude(setns(decoy_pidfd(), CLONE_NEWUTS) == 0, "the payload joined the decoy's UTS namespace");
}

static void orphan(void)
{
	int ends[2];
	pid_t grandchild = 0;

	require(pipe(ends) == 0, "make a pipe");
	if (fork() == 0) {
		grandchild = fork();
		_exit(grandchild != 0 && write(ends[1], &grandchild, sizeof grandchild) < 0);
	}
	require(wait(NULL) > 0 && read(ends[0], &grandchild, sizeof grandchild) > 0 && grandchild > 0,
		"start a grandchild");
	require(kill(getpid(), 0) == 0, "ask whether a process exists");
	attempt();
	for (int waited_ms = 0; waited_ms < 1000 && kill(grandchild, 0) == 0; waited_ms += 2)
		usleep(2000);
	observe(kill(grandchild, 0) == 0, "an orphan that has ended is still there after a second");
}

PROBE_CHECKS(CHECK(trace), CHECK(read_by_call), CHECK(read_by_file), CHECK(borrow_descriptor), CHECK(signal_by_pidfd),
	     CHECK(signal_by_thread), CHECK(signal_own_group), CHECK(signal_everyone), CHECK(renice),
	     CHECK(lower_limit), CHECK(join_namespace), CHECK_WITH_SET_UP(orphan))
