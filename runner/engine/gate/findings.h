/* What a run found, as results.json gives it: the causes, worst first, and a count for each impact. */
#pragma once

#include <jansson.h>

/*
 * Sets `causes`, and each case's `impact`, `promised` and `cause`, from the records and the rules in the document.
 * So it serves a live run, merged shards and stored results alike. Returns a new object for `summary.impacts`.
 */
json_t *findings_describe(json_t *results);
