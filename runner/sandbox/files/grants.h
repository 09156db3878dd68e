/*
 * The host paths that a sandbox shows, shares, protects and hides, as mounts. The deepest grant over a path decides,
 * whatever the order of the lists, and no name on the way to a grant can be moved or replaced from inside.
 */
#pragma once

#include "sandbox/files/root.h"

/* Adds them to the plan of a root that is otherwise whole. Fails if a path cannot be resolved, or is not safe to. */
int grants_plan(const struct sandbox_spec *spec, unsigned writable, unsigned read_only, struct root_plan *plan,
		struct error *err);
