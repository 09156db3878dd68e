/*
 * What suites may name, and what coverage is counted against. It owns all that it points to. Opening fails only if a
 * bundled file is damaged.
 */
#pragma once

#include "engine/gate/causes.h"

struct catalogue {
	json_t *properties; /* `{id, section, cwe, policy, title, impact}`, from the bundled properties.tsv */
	json_t *impacts;    /* of those, by id */
	struct causes causes;
	struct suite_vocabulary vocabulary;
	const struct action_schema **actions;
	struct strv property_ids, target_names;
};

/* Free it even if this fails. */
int catalogue_open(struct catalogue *catalogue, struct error *err);
void catalogue_free(struct catalogue *catalogue);

#define AUTO_CATALOGUE __attribute__((cleanup(catalogue_free)))

/* The `catalogues` of results.json. */
json_t *catalogue_to_json(const struct catalogue *catalogue);

/* A new object that gives the impact of each of these properties, by id. */
json_t *catalogue_index_impacts(const json_t *properties);

/* Gives results from before there were impacts and causes the bundled ones. */
void catalogue_supplement(json_t *results);
