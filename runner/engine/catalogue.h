/* What suites may name, and what coverage is counted against. */
#pragma once

#include "suite/suite.h"

struct catalogue {
	json_t *properties; /* `{id, section, cwe, policy, title}`, from the bundled properties.tsv */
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
