#include "sandbox/init/program.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "sandbox/init/orders.h"
#include "sandbox/message.h"

/* Before the program starts, since it may use up the memory, and so have init killed, before init runs again. */
static int report_ready(const struct launch *launch)
{
	struct init_report report = { REPORT_READY, .at_ms = clock_ms(),
				      .setup_cpu_ms = clock_processor_ms() - launch->joined_cpu_ms };
	int work_fd = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return work_fd < 0 ? -1 : message_send(launch->control_fd, &report, sizeof report, work_fd);
}

static int submit_to_broker(const struct launch *launch, int init_fd)
{
	AUTO_CLOSE int listener_fd = broker_submit(&launch->root.broker);

	if (listener_fd < 0 || message_send(init_fd, "", 1, listener_fd) < 0)
		return -1;
	return launch_has(launch, DEFENCE_SECCOMP) ? filter_load(&launch->filter) : 0;
}

static int set_rlimits(const struct launch *launch)
{
	for (size_t i = 0; i < launch->assigned.rlimit_count; i++)
		if (setrlimit(launch->assigned.rlimits[i].resource, &launch->assigned.rlimits[i].value) < 0)
			return -1;
	return 0;
}

/* Runs on init's memory, until exec. `init_fd` leads to init if that is a broker, and is -1 otherwise. */
static void become_program(const struct launch *launch, int init_fd)
{
	sigset_t child_ended;

	if (init_fd >= 0 && submit_to_broker(launch, init_fd) < 0)
		return;
	if (launch_has(launch, DEFENCE_RESET_SIGNALS)) {
		process_reset_signals();
	} else {
		sigemptyset(&child_ended);
		sigaddset(&child_ended, SIGCHLD);
		sigprocmask(SIG_UNBLOCK, &child_ended, NULL);
	}
	if (set_rlimits(launch) == 0 && !namespace_step_sabotaged("exec"))
		execve(launch->spec->argv[0], launch->spec->argv, strv_array(&launch->environment));
}

/* With vfork, init goes on only once exec has succeeded or failed, and can read the cause from their shared memory. */
static pid_t start_program(struct launch *launch)
{
	static volatile int cause;
	int ends[2] = { -1, -1 };

	if (broker_needed(&launch->root.broker) && message_pair(ends) < 0)
		return -1;

	AUTO_CLOSE int ours = ends[0], theirs = ends[1];
	pid_t pid = vfork();
	if (pid == 0) {
		become_program(launch, theirs); // NOLINT(clang-analyzer-unix.Vfork): it makes only system calls
		cause = errno;
		_exit(127);
	}
	if (cause)
		errno = cause;
	if (cause || pid < 0)
		return -1;
	return ours >= 0 && message_receive(ours, &(char){ 0 }, 1, &launch->root.broker.listener_fd) < 0 ? -1 : pid;
}

/* What exec would do. The handlers of signals stay, since they are the interpreter's own. */
static int become_forked_program(const struct launch *launch, const sigset_t *signals, int init_fd)
{
	if (sigprocmask(SIG_SETMASK, signals, NULL) < 0 || set_rlimits(launch) < 0 || close(launch->control_fd) < 0 ||
	    prctl(PR_SET_DUMPABLE, 1UL) < 0 || namespace_step_sabotaged("exec"))
		return -1;
	if (!launch_has(launch, DEFENCE_CLOSE_DESCRIPTORS))
		return 0;
	return process_close_others((const int[]){ SANDBOX_CHANNEL_FD, init_fd }, 2);
}

/* Like fork. Init goes on only once the program is confined, or has failed to be. */
static pid_t fork_program(const struct launch *launch, const sigset_t *signals)
{
	int ends[2], cause;

	if (message_pair(ends) < 0)
		return -1;

	pid_t pid = fork();
	if (pid == 0) {
		close(ends[0]);
		cause = become_forked_program(launch, signals, ends[1]) < 0 ? errno : 0;
		if (message_send(ends[1], &cause, sizeof cause, -1) < 0 || cause)
			_exit(127);
		close(ends[1]);
		return 0;
	}
	close(ends[1]);

	AUTO_CLOSE int ours = ends[0];
	if (pid < 0 || message_receive(ours, &cause, sizeof cause, NULL) < 0)
		return -1;
	errno = cause;
	return cause ? -1 : pid;
}

/*
 * When the host replaces or removes a file, as an editor does, the kernel drops our mount on it. Nothing else changes
 * the mounts of a running sandbox, so a change to their list means that a path may have lost its cover.
 */
static int watch_covers(struct launch *launch)
{
	if (!launch->spec->policy.hidden.count && !launch->spec->policy.protected.count)
		return 0;
	launch->mounts_fd = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
	return launch->mounts_fd;
}

/* Reaps until the program has ended or must be ended. Returns whether it ended by itself. */
static bool await_program(const struct launch *launch, int signal_fd, pid_t program, struct init_report *report)
{
	enum {
		SIGNALS,
		CONTROL,
		MOUNTS,
		CALLS,
	};
	const struct broker *broker = &launch->root.broker;
	struct pollfd entries[] = { [SIGNALS] = { signal_fd, POLLIN },
				    [CONTROL] = { launch->control_fd, POLLIN },
				    [MOUNTS] = { launch->mounts_fd, POLLPRI },
				    [CALLS] = { broker_needed(broker) ? broker->listener_fd : -1, POLLIN } };
	struct signalfd_siginfo signal;

	for (;;) {
		for (pid_t ended; (ended = waitpid(-1, &report->wait_status, WNOHANG | __WALL)) > 0;)
			if (ended == program)
				return true;
		poll(entries, COUNT_OF(entries), -1);
		report->uncovered = entries[MOUNTS].revents;
		if (report->uncovered || (entries[SIGNALS].revents && read(signal_fd, &signal, sizeof signal) < 0))
			return false;
		if (entries[CALLS].revents & POLLIN)
			broker_serve(broker);
		if (entries[CONTROL].revents & POLLHUP && !launch_has(launch, DEFENCE_LIFELINE))
			entries[CONTROL].fd = -1;
		else if (entries[CONTROL].revents && !orders_obey(launch->control_fd))
			return false;
	}
}

static _Noreturn void finish_run(const struct launch *launch, int signal_fd, pid_t program)
{
	struct init_report report = { REPORT_ENDED };
	pid_t everyone = launch_has(launch, DEFENCE_PID_NAMESPACE) ? -1 : program;
	bool ended = await_program(launch, signal_fd, program, &report);
	int status;

	report.at_ms = clock_ms();
	/* Reaping them ourselves adds their time to ours, and means that nothing runs once the supervisor hears. */
	if (everyone == -1 || !ended)
		kill(everyone, SIGKILL);
	for (pid_t pid; (pid = waitpid(everyone, &status, __WALL)) > 0;)
		if (pid == program && !ended)
			report.wait_status = status;
	getrusage(RUSAGE_CHILDREN, &report.usage);
	message_send(launch->control_fd, &report, sizeof report, -1);
	/* Our end takes the mounts apart, which would hold up the result of a warm job. */
	if (launch->spec->channel_fd)
		poll(&(struct pollfd){ .fd = launch->control_fd }, 1, -1);
	_exit(0);
}

int program_run(struct launch *launch, const sigset_t *inherited)
{
	sigset_t child_ended;

	sigemptyset(&child_ended);
	sigaddset(&child_ended, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_ended, NULL);
	int signal_fd = signalfd(-1, &child_ended, SFD_CLOEXEC);
	if (signal_fd < 0 || watch_covers(launch) < 0 || report_ready(launch) < 0)
		return -1;

	pid_t program = launch->spec->parent ? fork_program(launch, inherited) : start_program(launch);
	if (program <= 0)
		return program;

	/* Our copies would keep the pipes open after the program has closed them. */
	close_range(STDIN_FILENO, launch->spec->channel_fd ? SANDBOX_CHANNEL_FD : STDERR_FILENO, 0);
	/* The supervisor watches no deadline until it has heard. */
	const struct init_report report = { REPORT_STARTED };
	if (message_send(launch->control_fd, &report, sizeof report, -1) < 0 && launch_has(launch, DEFENCE_LIFELINE))
		_exit(1);
	finish_run(launch, signal_fd, program);
}
