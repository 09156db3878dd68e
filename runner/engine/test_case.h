/* What selecting, scheduling and judging need of a case's definition, read from it in one place. */
#pragma once

#include "engine/actions/action.h"

/* All of it is borrowed from the definition. */
struct test_case {
	const json_t *definition;
	const struct action *action; /* NULL only in a stored case of a later release */
	const char *category;
	const json_t *input, *expect;		 /* `expect` is NULL if there is none */
	const json_t *tags, *requires, *targets; /* arrays of strings, or NULL */
	double timeout;				 /* of its program, in seconds */
	bool alone;				 /* nothing may run beside it */
	bool is_probe;
	bool uses_target; /* otherwise it tests a component of ours */
};

struct test_case test_case_read(const json_t *definition);
