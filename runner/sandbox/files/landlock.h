/*
 * Landlock rules, for kernels that have it. They repeat what the mounts grant, so that a path which is shown by mistake
 * is still closed. A plan owns its strings; enforcing it fails if one of its paths is missing.
 */
#pragma once

#include "base/strv.h"

enum grant {
	GRANT_LIST,
	GRANT_READ, /* and execute */
	GRANT_USE,  /* read and write the files that are there */
	GRANT_WRITE,
	GRANT_COUNT,
};

/* A zeroed struct grants nothing. */
struct landlock_plan {
	struct strv paths[GRANT_COUNT];
};

/* The kernel's version of Landlock, or 0 if it has none that we can use. */
int landlock_version(void);

void landlock_grant(struct landlock_plan *plan, const char *path, enum grant grant);

/* Safe after clone. Returns -1 and sets errno. */
int landlock_enforce(const struct landlock_plan *plan);

/* Takes away the right to make a name of any kind, anywhere. Likewise. */
int landlock_forbid_making(void);

void landlock_free(struct landlock_plan *plan);
