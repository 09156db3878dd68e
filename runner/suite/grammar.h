/* The keys of a suite and of a case, as tables that the loader and the JSON Schema share. */
#pragma once

#include "suite/suite.h"

#define GRAMMAR_COMMON_KEYS 16

extern const struct field suite_fields[];

/* The table of a case with one action. It points into itself, so it cannot be copied. */
struct grammar {
	const struct action_schema *action; /* NULL for only the keys that every case has */
	struct field requirement, target;
	struct field common[GRAMMAR_COMMON_KEYS + 1];
	struct field input[3];
	struct field fields[4];
};

void grammar_init(struct grammar *grammar, const struct suite_vocabulary *vocabulary,
		  const struct action_schema *action, bool bundled);

/* The action that a key spells, or NULL. */
const struct action_schema *grammar_action(const struct suite_vocabulary *vocabulary, const char *key);
