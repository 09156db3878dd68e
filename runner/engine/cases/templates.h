/* Cases that are made from a target's promises (docs/promises.md). A template is a case with the key `made_from`. */
#pragma once

#include "suite/suite.h"
#include "target/target.h"

/*
 * Replaces each template in the set by the cases that it makes for this target, which may be none. Our own sandbox,
 * which has no target file, is first given a sample of each list. `profile` is the one that was chosen in place of the
 * target's, or NULL.
 */
int templates_fill(struct suite_set *set, struct target *target, const char *profile, struct error *err);
