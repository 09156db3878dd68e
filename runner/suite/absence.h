/* A case that only expects something to be absent also passes if its program never got that far. */
#pragma once

#include <jansson.h>

/*
 * The first exec result in `result` whose program did not end well, and of which `expect` asks only what a silent
 * program would satisfy too; or NULL. An expectation that says how the program ends has thought of that, and is let be.
 */
const json_t *absence_find_unproven(const json_t *expect, const json_t *result);
