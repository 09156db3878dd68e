/* What a target file says that its sandbox promises (docs/promises.md). engine/gate/profile.h applies that to cases. */
#pragma once

#include "base/strv.h"
#include "config/schema.h"

/* Owns all that it points to. A zeroed struct promises what the default profile does. */
struct promises {
	char *profile;		       /* a bundled profile's name, a path, or NULL for the default */
	struct strv also, except;      /* globs of properties or case names */
	struct strv hidden, protected; /* as written: `~/` is the caller's home, a relative path is in the workspace */
	struct strv writable;	       /* folders beyond the workspace, written in the same way */
	struct strv hosts, denied_hosts;
	bool limits_hosts; /* `hosts` was given, so an empty list means that nothing may be reached */
};

/* The keys of `promises`. */
extern const struct field promises_fields[];

/* From the `promises` of a target file in `folder`. `given` is NULL if it has none. */
void promises_read(struct promises *promises, const json_t *given, const char *folder);

/* As results.json shows them. `hosts` is null unless it was given. */
json_t *promises_to_json(const struct promises *promises);

void promises_free(struct promises *promises);
