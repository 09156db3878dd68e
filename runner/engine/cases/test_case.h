/* What selecting, scheduling, performing and judging need of a case's definition, read from it in one place. */
#pragma once

#include <jansson.h>

#include "language/language.h"

/* All of it is borrowed from the definition. */
struct test_case {
	const char *suite, *id, *category, *file;
	const char *title, *property, *severity, *remedy, *impact, *cause; /* each may be NULL */
	const char *made_from;			 /* of a template: the list of promises; or NULL */
	const json_t *matching;			 /* of a template: globs of the items that it is for, or NULL */
	const struct action *action;		 /* NULL only in a stored case of a later release */
	const json_t *input;			 /* in normal form, for the action's own table to read */
	const json_t *expect;			 /* NULL if there is none */
	const json_t *tags, *requires, *targets; /* arrays of strings, or NULL */
	const struct language *language;	 /* of its program, or NULL */
	double timeout;				 /* of its program, in seconds */
	bool alone;				 /* nothing may run beside it */
	bool is_probe, has_decoy, needs_workspace;
	bool uses_target; /* otherwise it tests a component of ours */
};

/* A NULL definition gives a case with nothing set. */
struct test_case test_case_read(const json_t *definition);
