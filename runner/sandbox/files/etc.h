/* The sandbox's /etc: made-up accounts, and those of the host's files that programs need and that hold no secret. */
#pragma once

#include "sandbox/files/mounts.h"
#include "sandbox/sandbox.h"

/* `attributes` are the MOUNT_ATTR_* of the host's files. One that the host lacks is left out. */
void etc_plan(const struct sandbox_spec *spec, unsigned attributes, struct mount_plan *mounts);
