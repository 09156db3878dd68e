/* From the command line to a target and the cases to run on it, for every command that takes suites. */
#pragma once

#include "cli/command.h"
#include "engine/catalogue.h"
#include "engine/selection.h"

/* --target, --wrap and --config. */
extern const struct flag target_flags[];

/* --category, --filter, --exclude, --tag, --policy-probes and --shard. */
extern const struct flag selection_flags[];

/* A zeroed struct is empty. */
struct choice {
	struct catalogue catalogue;
	struct suite_set set;
	struct target *target;
	struct criteria criteria;
	struct selection selection; /* its `definitions` are what to run */
};

/* Each of these says what is wrong itself, and returns an exit code. */

/* Loads the suites at these paths, or the bundled ones if there are none. */
int choice_load(struct choice *choice, const struct strv *paths);

/* Loads the suites, opens the target and selects cases as the flags ask. */
int choice_make(struct choice *choice, const struct args *args, const struct strv *paths);

void choice_free(struct choice *choice);

#define AUTO_CHOICE __attribute__((cleanup(choice_free)))
