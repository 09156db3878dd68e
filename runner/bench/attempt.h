/*
 * One run of a workload on a target, and several of them at once. The target and the job are borrowed. Each attempt has
 * its own error, so one failure does not hide the rest.
 */
#pragma once

#include "target/target.h"

/* Fill in the first four members. The caller frees `result`. */
struct attempt {
	struct target *target;
	const struct job *job;
	int cancel_fd;
	struct exec_result result;

	int r; /* negative if the target failed, and then `err` says why */
	struct error err;
};

/* Runs them at the same time on this machine. */
void attempts_make(struct attempt *attempts, size_t count);

/* The same, each in an arena of its own. The caller must have one thread. */
void attempts_make_in_arenas(struct attempt *attempts, size_t count);
