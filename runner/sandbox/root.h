/* What the native sandbox's root holds. */
#pragma once

#include "sandbox/landlock.h"
#include "sandbox/mounts.h"
#include "sandbox/sandbox.h"

#define SANDBOX_ID 1000
#define SANDBOX_NAME "sandbox" /* of its user, its group and its host */

/* Plans the mounts, and the Landlock rules that say the same. Both borrow from `spec`. */
void root_plan(const struct sandbox_spec *spec, struct mount_plan *mounts, struct landlock_plan *rules);

/* Whether every sandbox shows this host path. */
bool root_shows(const char *path);
