/*
 * Switches off each of our sandbox's defences in turn, inside the arena, and finds the probes that notice. The plan is
 * borrowed, and the caller owns the result.
 */
#pragma once

#include "host/features.h"
#include "target/target.h"

#define MUTATION_VERSION 1

struct mutation_plan {
	const json_t *probes; /* definitions */
	struct target *target;
	const struct host *host;
	defence_set defences;
	bool first_only; /* stop at the first probe that notices */
	long jobs;
	int cancel_fd;

	/* Optional: gets each entry of `defences` as it is settled. */
	void (*on_defence)(const json_t *entry);
};

/* Gives the contents of mutation.json (docs/probes.md). Fails if the target does not start or the run is cancelled. */
int mutation_run(const struct mutation_plan *plan, json_t **mutation, struct error *err);
