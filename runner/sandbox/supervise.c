/* Watching a running sandbox: its streams, its deadlines and how it ended. */
#include <math.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/message.h"
#include "sandbox/instance.h"

#define STOP_GRACE_MS 250
#define SHORTEST_CPU_CHECK_MS 5

enum stop_cause {
	NOT_STOPPED,
	STOPPED_BY_CLOCK,
	STOPPED_BY_CPU_TIME,
	STOPPED_BY_CALLER,
};

struct watch {
	struct sandbox *sandbox;
	double deadline_ms, cpu_check_ms, kill_ms; /* INFINITY if there is none */
	enum stop_cause stopped;
};

static double group_cpu_ms(const struct sandbox *sandbox)
{
	int64_t used = cgroup_read(&sandbox->cgroup, CGROUP_CPU_MICROSECONDS);

	return used < 0 ? -1 : fmax((double)used / 1e3 - sandbox->cpu_before_ms, 0);
}

static double cpu_limit_ms(const struct sandbox *sandbox)
{
	double seconds = sandbox->limits.of[LIMIT_CPU_TIME];

	return seconds > 0 && defence_on(sandbox->without, DEFENCE_CPU_TIME) ? seconds * 1e3 : INFINITY;
}

/* Init kills the program and still reports what it used. If init is too starved for that, it is killed too. */
static void stop(struct watch *watch, enum stop_cause cause)
{
	shutdown(watch->sandbox->control_fd, SHUT_WR);
	watch->stopped = cause;
	watch->deadline_ms = watch->cpu_check_ms = INFINITY;
	watch->kill_ms = clock_ms() + STOP_GRACE_MS;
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
	if (now >= watch->kill_ms) {
		kill(watch->sandbox->init, SIGKILL);
		watch->kill_ms = INFINITY;
	}
}

/* Returns once init has reported or died. */
static void pump(struct watch *watch, int cancel_fd)
{
	enum {
		CONTROL = STREAMS_POLLED,
		CANCEL,
		ENTRIES
	};
	struct pollfd entries[ENTRIES];

	do {
		streams_watch(&watch->sandbox->streams, entries);
		entries[CONTROL] = (struct pollfd){ .fd = watch->sandbox->control_fd, .events = POLLIN };
		entries[CANCEL] = (struct pollfd){ .fd = watch->stopped ? -1 : cancel_fd, .events = POLLIN };
		poll(entries, ENTRIES,
		     clock_timeout(fmin(watch->deadline_ms, fmin(watch->cpu_check_ms, watch->kill_ms))));
		streams_serve(&watch->sandbox->streams, entries);
		if (entries[CONTROL].revents)
			return;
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

	if (cgroup_read(&watch->sandbox->cgroup, CGROUP_OOM_KILLS) > 0) {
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

void sandbox_wait(struct sandbox *sandbox, const struct exec_io *io, struct exec_result *result)
{
	struct watch watch = { sandbox, INFINITY, INFINITY, INFINITY };
	bool capped = defence_on(sandbox->without, DEFENCE_OUTPUT_LIMIT);
	struct init_report received;

	if (defence_on(sandbox->without, DEFENCE_TIMEOUT))
		watch.deadline_ms = sandbox->from_ms + sandbox->limits.of[LIMIT_TIMEOUT] * 1e3;
	if (isfinite(cpu_limit_ms(sandbox)) && cgroup_has(&sandbox->cgroup, CONTROLLER_CPU_USAGE))
		check_cpu_time(&watch);
	streams_attach(&sandbox->streams, io, capped ? (size_t)sandbox->limits.of[LIMIT_OUTPUT] : SIZE_MAX, result);
	pump(&watch, io->cancel_fd);

	const struct init_report *report = NULL;
	if (message_receive(sandbox->control_fd, &received, sizeof received, NULL) == 0 &&
	    received.kind == REPORT_ENDED)
		report = &received;
	else
		waitid(P_PID, (id_t)sandbox->init, &(siginfo_t){ 0 },
		       WEXITED | WNOWAIT); /* the rest die before init does */
	sandbox->ended_ms = report ? report->at_ms : clock_ms();
	measure(&watch, report, result);
	confine_describe(sandbox, result);
	judge(&watch, report, result);
	streams_drain(&sandbox->streams);
}
