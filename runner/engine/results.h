/* results.json (docs/results.md) while a run fills it in. */
#pragma once

#include "engine/catalogue.h"
#include "engine/gate/gate.h"
#include "engine/gate/profile.h"
#include "host/features.h"

/* What a run is about. All of it is borrowed, and all but the JSON must outlive the results. */
struct results_origin {
	const struct catalogue *catalogue;
	const struct suite_set *set;
	const struct criteria *criteria;
	const struct selection *selection;
	const struct target *target;
	const struct profile *profile;
	const struct baseline *baseline;
	const struct host *host;
	json_t *settings, *labels;
};

/* It points into itself, so it cannot be copied. */
struct results {
	json_t *document; /* `cases` holds what results_update last saw; `summary` is for report/ to add */
	struct results_origin origin;
	struct case_list cases; /* the selected ones in their order, then those that were left out */
	struct gate gate;
	size_t done;
	size_t unchecked; /* findings that the baseline accepts without saying what they may reach */
	double started_ms;
};

void results_begin(struct results *results, const struct results_origin *origin);

/* Keeps the record of the selection's case at `index`, and returns its outcome as far as that is known yet. */
enum outcome results_add(struct results *results, size_t index, json_t *record);

/* Brings `cases`, their outcomes, `complete` and `duration_ms` up to date. */
void results_update(struct results *results);

void results_free(struct results *results);

/* The JSON Schema of results.json. */
json_t *results_describe(void);
