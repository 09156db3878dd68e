/* `run` with more than one --target: each is audited in turn, in a folder of its own, and then they are compared. */
#pragma once

#include <jansson.h>

#include "cli/command.h"

/* What one target's run is told of the others. */
struct run_turn {
	int cancel_fd;
	const char *control_folder; /* where they share the probes' controls; NULL for a run by itself */
	json_t *runs;		    /* an array that gets the results of each; likewise */
};

/* Whether the flags name more than one target. */
bool run_has_several(const struct args *args);

/* Calls `run_one` with the flags of each target, and returns the worst exit code. It says what is wrong itself. */
int run_several(const struct args *args, int cancel_fd, int (*run_one)(const struct args *, const struct run_turn *));

/* For a command line that was refused: removes the earlier reports of the run, and of each target if it has several. */
void run_discard(const struct args *args);
