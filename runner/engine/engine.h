/* Runs cases against a target, in worker processes. */
#pragma once

#include "engine/settings.h"
#include "host/features.h"
#include "target/target.h"

#define ENGINE_MOST_JOBS 512

/* All of it is borrowed. */
struct engine_plan {
	const json_t *definitions;
	const struct target *target;
	const struct host *host;
	struct run_settings settings;
	long jobs;     /* cases at once; 0 for one on each processor */
	int cancel_fd; /* the run ends as soon as this is readable, or -1; it is never read */

	/* Gets each record (docs/results.md) as its case ends, and may keep a reference. Returning false ends the run.
	 */
	bool (*on_record)(void *context, size_t index, json_t *record);

	/* Optional: called about ten times a second, with a definition that is running. */
	void (*on_tick)(void *context, const json_t *running);
	void *context;
};

/*
 * Starts the target once, if one of the cases will use it. A failure is also kept as `error` in the target's
 * definition, and engine_run then makes those cases errors without running them.
 */
int engine_try_target(const json_t *definitions, const struct host *host, struct target *target, int cancel_fd,
		      struct error *err);

/*
 * Returns whether every case got its record. A worker that cannot start, crashes or hangs makes one case an error.
 * No worker is left on return.
 */
bool engine_run(const struct engine_plan *plan);
