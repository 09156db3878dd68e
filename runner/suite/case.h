/*
 * One entry of `cases`, from its nodes to one definition for each row of its matrix. A function that fails returns
 * false, with the cause and its place in the reader's error.
 */
#pragma once

#include "config/reader.h"
#include "suite/suite.h"

/* The file and the suite that are being loaded. */
struct loading {
	struct suite_set *set;
	const struct suite_vocabulary *vocabulary;
	const struct suite_source *source;
	const struct reader *reader;
	json_t *suite_name;
	const struct node *defaults;
	size_t values, text; /* of the file's cases so far */
	bool over_limit;
};

/* The case's own matrix, or else that of the defaults; NULL if there is none. */
const struct node *case_matrix(const struct node *entry, const struct node *defaults);

/* Adds the definitions to the set. A mistake is in the reader's error. */
bool case_load(struct loading *loading, const struct node *entry);

/* Checks the keys of a case, or of `defaults`, which may also hold bare fields of any action. */
bool case_check_keys(const struct loading *loading, const struct node *map, bool is_defaults);

/* Checks that text will do as a suite's name or a case's id. */
bool case_check_name(const struct reader *reader, const struct node *at, const json_t *name);
