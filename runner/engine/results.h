/* results.json (docs/results.md) while a run fills it in. */
#pragma once

#include "engine/catalogue.h"
#include "engine/selection.h"

struct results {
	json_t *document; /* `cases` holds what results_update last saw; `summary` is for report/ to add */
	json_t **records; /* by index in the selection; NULL until that case has ended */
	const struct selection *selection;
	size_t done;
	double started_ms;
};

/* What a run is about. All of it is borrowed. */
struct results_origin {
	const struct catalogue *catalogue;
	const struct suite_set *set;
	const struct criteria *criteria;
	const struct selection *selection; /* must outlive the results */
	const struct target *target;
	json_t *host, *settings, *labels;
};

void results_begin(struct results *results, const struct results_origin *origin);
void results_add(struct results *results, size_t index, json_t *record);

/* Brings `cases`, `complete` and `duration_ms` up to date. */
void results_update(struct results *results);

void results_free(struct results *results);

/* The JSON Schema of results.json. */
json_t *results_describe(void);
