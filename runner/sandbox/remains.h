/*
 * What one thread's finished sandboxes leave for later, to spare the kernel work while jobs follow each other closely.
 * None of it holds a process, a file or memory of a job, and no later sandbox enters an earlier one's namespace.
 */
#pragma once

#include "sandbox/cgroup.h"

#define MOST_DEAD_NETWORKS 16

/* A zeroed struct holds nothing. */
struct remains {
	struct cgroup cgroup;		  /* retired, for the next sandbox */
	int networks[MOST_DEAD_NETWORKS]; /* much of the cost of removing one is shared by those that go together */
	size_t network_count;
};

/* Renews the retired group if there is one, and otherwise makes a group in the caller's own. `remains` may be NULL. */
int remains_take_cgroup(struct remains *remains, struct cgroup *group, struct error *err);

/* Takes what it has a use for from a sandbox with no process left. The caller removes the rest. */
void remains_keep(struct remains *remains, struct cgroup *group, int *network_fd);

void remains_clear(struct remains *remains);
