/*
 * Which of the loaded cases a run takes. A selection holds references to its definitions. Free it even if making it
 * fails.
 */
#pragma once

#include "base/encoding.h"
#include "suite/suite.h"
#include "target/target.h"

/* What the user asked for. An empty list does not narrow; within one list, any entry will do. */
struct criteria {
	struct strv categories, tags;
	struct strv filters, excludes; /* globs over `suite/id`, the id or the suite's name */
	bool policy;		       /* also take cases tagged `policy` */
	long shard, shards;	       /* from 1; both 0 for the whole */
};

struct selection {
	json_t *definitions; /* of this shard, in the order of the suites */
	size_t *positions;   /* of each of those in the whole selection */
	json_t *whole;	     /* the definitions of every shard, by name */
	json_t *left_out;    /* definitions that a whole run would have too: other shards, and what the flags drop */
	char digest[SHA256_HEX_SIZE];
};

/* Fails if nothing is left, or if a filter or tag fits no case: a misspelling must not make a smaller green. */
int selection_make(struct selection *selection, const struct suite_set *set, const struct criteria *criteria,
		   const struct target *target, struct error *err);

/* Whether the criteria ask for a case. Of one that is no longer loaded only a name and perhaps a category are known. */
bool criteria_admit(const struct criteria *criteria, const char *name, const char *category, const json_t *tags);

void criteria_free(struct criteria *criteria);
void selection_free(struct selection *selection);
