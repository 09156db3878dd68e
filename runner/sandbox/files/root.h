/* What the native sandbox's root holds. */
#pragma once

#include "sandbox/files/broker.h"
#include "sandbox/files/landlock.h"
#include "sandbox/files/mounts.h"
#include "sandbox/sandbox.h"

#define SANDBOX_ID 1000
#define SANDBOX_NAME "sandbox" /* of its user, its group and its host */

/* A zeroed struct is empty. */
struct root_plan {
	struct mount_plan mounts;
	size_t system_mounts;	    /* how many of them, from the first, hold nothing of the job */
	struct landlock_plan rules; /* say the same as the mounts, as far as Landlock can */
	struct broker broker;
};

/* The plan borrows the bytes of the spec's files. Fails as grants_plan does. */
int root_plan_make(const struct sandbox_spec *spec, struct root_plan *plan, struct error *err);
void root_plan_free(struct root_plan *plan);

/* Whether every sandbox shows this host path. */
bool root_shows(const char *path);
