/* Whether a case can run on this host and target. That is decided before the case runs, and never by its control. */
#pragma once

#include "engine/actions/action.h"

/* What `requires:` may name; NULL-terminated. */
const char *const *requirement_names(void);

/* Why the case cannot run on this host and target, or NULL if it can. The caller frees it. */
char *requirement_find_unmet(const struct action_context *context, const struct test_case *test);
