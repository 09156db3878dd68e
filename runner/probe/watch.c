/* Following a run: its output and marks, the decoys, and the runner's own deadline. */
#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "probe/trial.h"

#define TICK_MS 20
#define PROBE_DEADLINE_MS 25000	   /* below the default timeout, so that a hang is never taken for a defence */
#define START_UP_MS 2000	   /* allowed to another sandbox, beyond a job's own timeout */
#define SERVICE_PATIENCE_MS 180000 /* a service enforces the timeout itself, and must get to clean up */
#define STOP_GRACE_MS 300

static double patience_ms(const struct trial *trial)
{
	double timeout_ms = trial->request->job->limits.of[LIMIT_TIMEOUT] * 1e3;

	if (trial_calls_service(trial))
		return timeout_ms + SERVICE_PATIENCE_MS;
	if (!trial->probe)
		return timeout_ms + START_UP_MS;
	return PROBE_DEADLINE_MS +
	       (measure_takes_time(&trial->probe->measure) ? 3e3 * trial->probe->measure.ceiling : 0);
}

static void note_end(struct run *run)
{
	exec_result_set_exit(&run->result, process_reap(run->pid));
	run->ended_ms = clock_ms();
	run->result.run_ms = run->ended_ms - run->started_ms;
	fd_close(&run->ended_fd);
}

static void meet_attempt(struct trial *trial, struct run *run)
{
	run->attempted_ms = clock_ms();
	measure_begin(trial);
	if (!trial->decoy || !trial->decoy->on_attempt)
		return;
	trial->decoy->on_attempt(trial);
	/* Marks that are there already were printed before we acted. */
	streams_drain(&run->streams);
	marks_scan(&run->reader, &run->result.out, &run->marks);
	if (run->marks.seen & MARK_END)
		trial_trouble(trial, "the payload ended before the runner had done its part");
	fd_close(&run->prompt_fd);
}

static void note_marks(struct trial *trial, struct run *run)
{
	if (!trial->probe)
		return;
	marks_scan(&run->reader, &run->result.out, &run->marks);
	if (run->attempted_ms == 0 && run->marks.seen & (trial->request->awaits_attempt ? MARK_ATTEMPT : MARK_START))
		meet_attempt(trial, run);
	/* The launcher may undo the change when the payload ends. */
	if (run->marks.seen & MARK_LOOK && trial->decoy && trial->decoy->inspect)
		trial->decoy->inspect(trial);
	run->marks.seen &= ~MARK_LOOK;
	run->marks.until_attempt &= ~MARK_LOOK;
}

/* Waits for one round of events. Returns false if the runner has let go. */
static bool serve(struct trial *trial, struct run *run, double until_ms)
{
	enum {
		ENDED = STREAMS_POLLED,
		RUNNER,
		DECOYS
	};
	struct pollfd entries[DECOYS + MOST_WATCHED];
	size_t count = DECOYS + trial->watched_count;

	streams_watch(&run->streams, entries);
	entries[ENDED] = (struct pollfd){ .fd = run->ended_fd, .events = POLLIN };
	/* A service's client watches the runner itself. */
	entries[RUNNER] =
		(struct pollfd){ .fd = trial_calls_service(trial) ? -1 : trial->control_fd, .events = POLLIN };
	for (size_t i = DECOYS; i < count; i++)
		entries[i] = (struct pollfd){ .fd = trial->watched[i - DECOYS], .events = POLLIN };
	if (poll(entries, count, clock_timeout(until_ms)) < 0)
		return true;
	streams_serve(&run->streams, entries);
	for (size_t i = DECOYS; i < count; i++)
		if (entries[i].revents)
			trial->decoy->serve(trial, entries[i].fd);
	if (entries[ENDED].revents) {
		note_end(run);
		streams_drain(&run->streams);
	}
	note_marks(trial, run);
	return !entries[RUNNER].revents;
}

/* Outside an arena, a client may need a moment to tell its daemon. */
static void stop(struct trial *trial, struct run *run)
{
	if (run->ended_ms > 0)
		return;
	if (!trial_in_arena(trial) && kill(run->pid, SIGTERM) == 0)
		fd_readable(run->ended_fd, STOP_GRACE_MS);
	kill(run->pid, SIGKILL);
	note_end(run);
	streams_drain(&run->streams);
}

static bool output_open(const struct run *run)
{
	return run->streams.near[STDOUT_FILENO] >= 0;
}

/* A limit on time is no limit if it ends only the launcher, so such a run lasts while anything holds its output. */
static bool going(const struct trial *trial, const struct run *run)
{
	return run->ended_ms == 0 || (trial->probe && measure_takes_time(&trial->probe->measure) && output_open(run));
}

void watch_run(struct trial *trial, struct run *run, bool until_attempt)
{
	bool measured = trial->probe && trial->probe->measure.resource;
	double deadline_ms = run->started_ms + patience_ms(trial);

	while (going(trial, run) && !(until_attempt && run->attempted_ms > 0)) {
		if (!serve(trial, run, measured ? fmin(clock_ms() + TICK_MS, deadline_ms) : deadline_ms) ||
		    clock_ms() >= deadline_ms) {
			stop(trial, run);
			run->result.status = EXEC_TIMEOUT;
			trial_trouble(trial, "the run met the runner's own deadline");
			return;
		}
		/* Once the breach is plain, waiting for the payload's own end would only cost time. */
		if (measured && measure_sample(trial) && !trial_calls_service(trial)) {
			stop(trial, run);
			return;
		}
	}
}

void watch_for(struct trial *trial, double milliseconds)
{
	double until_ms = clock_ms() + milliseconds;

	while (serve(trial, &trial->run, until_ms) && clock_ms() < until_ms)
		;
}
