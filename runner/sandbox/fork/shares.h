/*
 * A parent must hold the shared folders, since its children mount them from its view. But jobs write there, and the
 * parent must not load what a job wrote. So it has them under a name at which no program looks.
 */
#pragma once

#include "sandbox/files/mounts.h"
#include "sandbox/sandbox.h"

/* For a parent or a forked sandbox: rewrites the operations of the grants, which are those from `first` on. */
void shares_set_aside(const struct sandbox_spec *spec, struct mount_plan *plan, size_t first);
