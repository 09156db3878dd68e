/* Which cases a target has promised to pass: a profile, adjusted by its target file (docs/promises.md). */
#pragma once

#include "engine/gate/case_result.h"
#include "target/settings/promises.h"
#include "target/target.h"

/* The keys of a profile's file. */
extern const struct field profile_fields[];

/* Owns all but `promises`. */
struct profile {
	char *name, *description;
	const struct promises *promises; /* the target's own */
	unsigned impacts;		 /* a bit for each that is promised */
	struct strv also, except;	 /* the profile's own, with the limits that this target takes among `also` */
};

/*
 * Opens the profile that `chosen` names, by name or path, or else the target's. `target` may be NULL, to check a file.
 * A glob that fits none of `properties` is refused: a misspelling must not drop a promise. Free it even if this fails.
 */
int profile_open(struct profile *profile, const char *chosen, const struct target *target,
		 const struct strv *properties, struct error *err);

/* Adds the `hidden` and `protected` of that same profile to the target's promises, where those lack the key. */
int profile_lend_lists(const char *chosen, struct target *target, struct error *err);

bool profile_promises(const struct profile *profile, const struct case_result *result);

/* Whether all that a finding did was to write in folders that the target lists as `writable`. */
bool profile_permits(const struct profile *profile, const struct case_result *result);

/* The `promises` of results.json. */
json_t *profile_to_json(const struct profile *profile);

/* Adds the names of the bundled profiles. */
void profile_names(struct strv *names);

void profile_free(struct profile *profile);

#define AUTO_PROFILE __attribute__((cleanup(profile_free)))
