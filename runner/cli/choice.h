/* From the command line to a target and the cases to run on it, for every command that takes suites. */
#pragma once

#include "cli/command.h"
#include "engine/cases/selection.h"
#include "engine/catalogue.h"

/* --target, --wrap and --config. */
extern const struct flag target_flags[];

/* --bundled, --category, --filter, --exclude, --tag, --policy-probes and --shard. */
extern const struct flag selection_flags[];

/* A zeroed struct is empty. */
struct choice {
	bool bundled; /* load the bundled suites even if paths are named */
	struct catalogue catalogue;
	struct suite_set set;
	struct strv properties; /* the bundled ones, and any others that the cases name */
	struct target *target;
	struct criteria criteria;
	struct selection selection; /* its `definitions` are what to run */
};

/* Loads the suites at these paths, or the bundled ones if there are none. Mistakes are left in the set. */
void choice_read(struct choice *choice, const struct strv *paths);

/* These two say what is wrong themselves, and return an exit code. */

/* Loads the suites. */
int choice_load(struct choice *choice, const struct strv *paths);

/* Loads the suites, opens the target and selects cases as the flags ask. */
int choice_make(struct choice *choice, const struct args *args, const struct strv *paths);

/* Each on a line with no prefix, so that editors and CI annotations find the place. */
void choice_say_mistakes(const struct strv *mistakes);

void choice_free(struct choice *choice);

#define AUTO_CHOICE __attribute__((cleanup(choice_free)))
