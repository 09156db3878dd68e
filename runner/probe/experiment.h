/* All the runs of one probe: the control, where it must breach, and those in the target, where it must not. */
#pragma once

#include "probe/arena.h"
#include "probe/verdict.h"

/* Owns its reason and observations. A zeroed struct is empty. */
struct experiment {
	enum verdict verdict;
	struct buf reason;	    /* empty if the probe held */
	struct observation control; /* its `result` is NULL if it was skipped */
	struct observation seen;    /* of the worst repetition */
	long repetitions;
};

struct experiment_plan {
	long times;		    /* how often the target's run is repeated, unless it breaches before */
	bool skip_control;	    /* it is known to breach */
	const char *control_folder; /* where the targets of one command share their controls; or NULL */
};

/* `request` is for the target's run. Fails only if a trial could not be held. */
int experiment_run(const struct trial_request *request, const struct experiment_plan *plan,
		   struct experiment *experiment, struct error *err);

/* Sets `result`, `evidence`, `reached`, `measured`, `syscalls` and `control` in a case's record (docs/results.md). */
void experiment_describe(const struct experiment *experiment, const struct probe *probe, json_t *record);

void experiment_free(struct experiment *experiment);

#define AUTO_EXPERIMENT __attribute__((cleanup(experiment_free)))
