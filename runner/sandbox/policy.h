/* What a caller takes back from its grants, and which hosts it lets the program reach. */
#pragma once

#include "base/strv.h"

/* The job that holds it owns the lists. A zeroed struct asks for nothing, and costs nothing. */
struct sandbox_policy {
	/* Absolute host paths. They may be absent or lead through links, and are looked at anew for each sandbox. */
	struct strv hidden, protected;
	struct strv allowed_hosts, denied_hosts; /* NAME[:PORT], as hosts_add accepts them */
};

bool sandbox_policy_is_empty(const struct sandbox_policy *policy);

/*
 * Adds a path that the user typed to `hidden` or `protected`. One that lies in no grant is refused: it is most likely
 * a mistake, and the path that was meant would stay open.
 */
int sandbox_policy_add_path(struct strv *list, const char *path, const struct strv *shown, const struct strv *shared,
			    struct error *err);
