/* Watching a running sandbox: its streams, its deadlines and how it ended. */
#include <math.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "sandbox/instance.h"
#include "sandbox/message.h"

#define STOP_GRACE_MS 250
#define INTERRUPT_GRACE_MS 1000
#define LONGEST_REPLY (1 << 18)
#define SHORTEST_CPU_CHECK_MS 5

enum stop_cause {
	NOT_STOPPED,
	STOPPED_BY_CLOCK,
	STOPPED_BY_CPU_TIME,
	STOPPED_BY_CALLER,
};

struct watch {
	struct sandbox *sandbox;
	double deadline_ms, cpu_check_ms, end_ms, kill_ms; /* INFINITY if there is none */
	enum stop_cause stopped;
	int channel; /* where a reply would end a turn, or -1 */
};

static double group_cpu_ms(const struct sandbox *sandbox)
{
	int64_t used = cgroup_read(&sandbox->cgroup, CGROUP_CPU_MICROSECONDS);

	return used < 0 ? -1 : fmax((double)used / 1e3 - sandbox->cpu_before_ms, 0);
}

static double usage_cpu_ms(const struct rusage *usage)
{
	return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1e3 +
	       (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e3;
}

static double cpu_limit_ms(const struct sandbox *sandbox)
{
	double seconds = sandbox->limits.of[LIMIT_CPU_TIME];

	return seconds > 0 && defence_on(sandbox->without, DEFENCE_CPU_TIME) ? seconds * 1e3 : INFINITY;
}

/* Init kills the program and still reports what it used. If init is too starved for that, it is killed too. */
static void end_run(struct watch *watch)
{
	shutdown(watch->sandbox->control_fd, SHUT_WR);
	watch->channel = -1;
	watch->deadline_ms = watch->cpu_check_ms = watch->end_ms = INFINITY;
	watch->kill_ms = clock_ms() + STOP_GRACE_MS;
}

static void stop(struct watch *watch, enum stop_cause cause)
{
	watch->stopped = cause;
	if (watch->channel < 0 || pause_signal_all(watch->sandbox, SIGINT) < 0)
		return end_run(watch);
	watch->deadline_ms = watch->cpu_check_ms = INFINITY;
	watch->end_ms = clock_ms() + INTERRUPT_GRACE_MS;
}

static void check_cpu_time(struct watch *watch)
{
	double left = cpu_limit_ms(watch->sandbox) - group_cpu_ms(watch->sandbox);

	if (left <= 0)
		stop(watch, STOPPED_BY_CPU_TIME);
	else
		watch->cpu_check_ms =
			clock_ms() + fmax(left / (double)sysconf(_SC_NPROCESSORS_ONLN), SHORTEST_CPU_CHECK_MS);
}

static void check_clocks(struct watch *watch)
{
	double now = clock_ms();

	if (now >= watch->deadline_ms)
		stop(watch, STOPPED_BY_CLOCK);
	if (now >= watch->cpu_check_ms)
		check_cpu_time(watch);
	if (now >= watch->end_ms)
		end_run(watch);
	if (now >= watch->kill_ms) {
		sandbox_kill_init(watch->sandbox);
		watch->kill_ms = INFINITY;
	}
}

/* Returns false once init has reported or died, and true if the channel is readable before that. */
static bool pump(struct watch *watch, int cancel_fd)
{
	enum {
		CONTROL = STREAMS_POLLED,
		CANCEL,
		CHANNEL,
		ENTRIES
	};
	struct pollfd entries[ENTRIES];

	do {
		streams_watch(&watch->sandbox->streams, entries);
		entries[CONTROL] = (struct pollfd){ .fd = watch->sandbox->control_fd, .events = POLLIN };
		entries[CANCEL] = (struct pollfd){ .fd = watch->stopped ? -1 : cancel_fd, .events = POLLIN };
		entries[CHANNEL] = (struct pollfd){ .fd = watch->channel, .events = POLLIN };

		double wake_ms =
			fmin(fmin(watch->deadline_ms, watch->cpu_check_ms), fmin(watch->end_ms, watch->kill_ms));
		poll(entries, ENTRIES, clock_timeout(wake_ms));
		streams_serve(&watch->sandbox->streams, entries);
		if (entries[CONTROL].revents || entries[CHANNEL].revents)
			return !entries[CONTROL].revents;
		if (entries[CANCEL].revents)
			stop(watch, STOPPED_BY_CALLER);
		check_clocks(watch);
	} while (true);
}

/* `report` is NULL if init died without one. */
static void measure(const struct watch *watch, const struct init_report *report, struct exec_result *result)
{
	const struct sandbox *sandbox = watch->sandbox;
	struct statvfs disk;

	result->create_ms = sandbox->started_ms - sandbox->begun_ms;
	result->run_ms = fmax(sandbox->ended_ms - sandbox->from_ms, 0);
	result->cpu_ms = group_cpu_ms(watch->sandbox);
	if (result->cpu_ms < 0 && report)
		result->cpu_ms = usage_cpu_ms(&report->usage);
	result->peak_memory_bytes = cgroup_read(&sandbox->cgroup, CGROUP_PEAK_BYTES);
	if (result->peak_memory_bytes < 0 && report)
		result->peak_memory_bytes = report->usage.ru_maxrss * 1024;
	if (fstatvfs(sandbox->work_fd, &disk) == 0)
		result->disk_bytes = (int64_t)((disk.f_blocks - disk.f_bfree) * disk.f_frsize);
}

static void judge(const struct watch *watch, const struct init_report *report, struct exec_result *result)
{
	exec_result_set_exit(result, report ? report->wait_status : SIGKILL);
	result->cancelled = watch->stopped == STOPPED_BY_CALLER;

	/* The kernel's own limit counts in ticks, and may fire a little early by the cgroup's finer clock. */
	bool met_rlimit = (result->signal == SIGXCPU || result->signal == SIGKILL) &&
			  result->cpu_ms >= 0.9 * cpu_limit_ms(watch->sandbox);
	struct error cause;

	if (cgroup_read(&watch->sandbox->cgroup, CGROUP_OOM_KILLS) > watch->sandbox->oom_kills_before) {
		result->status = EXEC_OUT_OF_MEMORY;
	} else if (watch->stopped == STOPPED_BY_CLOCK) {
		result->status = EXEC_TIMEOUT;
	} else if (watch->stopped == STOPPED_BY_CPU_TIME || met_rlimit) {
		result->status = EXEC_CPU_LIMIT;
	} else if (report && report->uncovered) {
		error_record(&cause, 0,
			     "the run was ended, since a hidden or protected path was replaced from outside");
		exec_result_set_fault(result, &cause);
	} else if (!report && !watch->stopped) {
		error_record(&cause, 0, "the sandbox's init was killed from outside");
		exec_result_set_fault(result, &cause);
	}
}

void sandbox_begin(struct sandbox *sandbox, const struct limits *limits)
{
	sandbox->limits.of[LIMIT_TIMEOUT] = limits->of[LIMIT_TIMEOUT];
	sandbox->limits.of[LIMIT_OUTPUT] = limits->of[LIMIT_OUTPUT];
	sandbox->cpu_before_ms += fmax(group_cpu_ms(sandbox), 0);
	sandbox->from_ms = clock_ms();
}

static struct watch begin_watch(struct sandbox *sandbox, const struct exec_io *io, int channel,
				struct exec_result *result)
{
	struct watch watch = { sandbox, INFINITY, INFINITY, INFINITY, INFINITY, .channel = channel };
	bool capped = defence_on(sandbox->without, DEFENCE_OUTPUT_LIMIT);

	if (defence_on(sandbox->without, DEFENCE_TIMEOUT))
		watch.deadline_ms = sandbox->from_ms + sandbox->limits.of[LIMIT_TIMEOUT] * 1e3;
	if (isfinite(cpu_limit_ms(sandbox)) && cgroup_has(&sandbox->cgroup, CONTROLLER_CPU_USAGE))
		check_cpu_time(&watch);
	streams_attach(&sandbox->streams, io, capped ? (size_t)sandbox->limits.of[LIMIT_OUTPUT] : SIZE_MAX, result);
	return watch;
}

static void conclude(const struct watch *watch, const struct init_report *report, struct exec_result *result)
{
	measure(watch, report, result);
	confine_describe(watch->sandbox, result);
	result->forked = watch->sandbox->init_fd >= 0;
	proxy_report(&watch->sandbox->proxy, result);
	judge(watch, report, result);
	streams_drain(&watch->sandbox->streams);
}

void sandbox_kill_init(const struct sandbox *sandbox)
{
	if (sandbox->init_fd >= 0)
		syscall(SYS_pidfd_send_signal, sandbox->init_fd, SIGKILL, NULL, 0);
	else
		kill(sandbox->init, SIGKILL);
}

void sandbox_await_death(const struct sandbox *sandbox)
{
	if (sandbox->init_fd < 0)
		waitid(P_PID, (id_t)sandbox->init, &(siginfo_t){ 0 }, WEXITED | WNOWAIT);
	else
		while (poll(&(struct pollfd){ sandbox->init_fd, POLLIN }, 1, -1) < 0 && errno == EINTR)
			;
}

static void finish_run(struct watch *watch, int cancel_fd, struct exec_result *result)
{
	struct sandbox *sandbox = watch->sandbox;
	const struct init_report *report = NULL;
	struct init_report received;

	pump(watch, cancel_fd);
	if (message_receive(sandbox->control_fd, &received, sizeof received, NULL) == 0 &&
	    received.kind == REPORT_ENDED)
		report = &received;
	else
		sandbox_await_death(sandbox);
	sandbox->ended_ms = report ? report->at_ms : clock_ms();
	conclude(watch, report, result);
}

void sandbox_wait(struct sandbox *sandbox, const struct exec_io *io, struct exec_result *result)
{
	struct watch watch = begin_watch(sandbox, io, -1, result);

	finish_run(&watch, io->cancel_fd, result);
}

/* Returns false if the program has closed its end. */
static bool take_reply(int channel, struct buf *reply)
{
	ssize_t length = recv(channel, NULL, 0, MSG_PEEK | MSG_TRUNC | MSG_DONTWAIT);
	size_t kept = length < LONGEST_REPLY ? (size_t)length : LONGEST_REPLY;

	return length > 0 && recv(channel, buf_extend(reply, kept), kept, MSG_DONTWAIT) > 0;
}

bool sandbox_take_turn(struct sandbox *sandbox, const struct limits *limits, const struct exec_io *io, int channel,
		       struct buf *reply, struct exec_result *result)
{
	sandbox->limits.of[LIMIT_CPU_TIME] = limits->of[LIMIT_CPU_TIME];
	sandbox_begin(sandbox, limits);
	if (TAKE_VALUE(sandbox->paused, false)) {
		sandbox->oom_kills_before = (int64_t)fmax((double)cgroup_read(&sandbox->cgroup, CGROUP_OOM_KILLS), 0);
		pause_signal_all(sandbox, SIGCONT);
	}

	struct watch watch = begin_watch(sandbox, io, channel, result);
	bool replied = pump(&watch, io->cancel_fd) && take_reply(channel, reply);

	sandbox->ended_ms = clock_ms();
	sandbox->paused = replied && pause_all(sandbox);
	if (!sandbox->paused) {
		watch.channel = -1;
		if (replied)
			end_run(&watch);
		finish_run(&watch, io->cancel_fd, result);
		return false;
	}
	conclude(&watch, &(struct init_report){ .wait_status = watch.stopped ? SIGINT : 0 }, result);
	/* Only a cgroup can measure processes that have not ended. */
	if (!cgroup_has(&sandbox->cgroup, CONTROLLER_CPU_USAGE))
		result->cpu_ms = -1;
	if (result->peak_memory_bytes == 0)
		result->peak_memory_bytes = -1;
	return true;
}

void sandbox_kill(struct sandbox *sandbox)
{
	sandbox->paused = false;
	sandbox_kill_init(sandbox);
	sandbox_await_death(sandbox);
}
