/* From results (docs/results.md) to a verdict and to every file of a report. The same input gives the same bytes. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

/* What a report may show beside one run's results. All of it is borrowed, and any of it may be NULL. */
struct report_extras {
	const json_t *mutation;	     /* mutation.json */
	const json_t *sabotage;	     /* sabotage.json */
	const json_t *bench;	     /* what `bench --json` prints */
	const json_t *code_coverage; /* gcovr's --json-summary */
	bool tap;		     /* also write results.tap */
};

/*
 * Sets `summary` from `cases`, `problems`, `complete`, `selection.planned` and `settings`, and returns the exit code:
 * 1 if a failure reaches the gate; else 3 if anything could not be judged; else 0. A category whose every case was
 * skipped could not be judged, unless each of those has `accepted` set by a baseline.
 */
int report_summarise(json_t *results);

/* Writes results.json and every report into `folder`, which is made if need be. Each file is replaced in one step. */
int report_write_all(const json_t *results, const char *folder, const struct report_extras *extras, struct error *err);

/* Writes the matrix for an array of several targets' results, and each one's own reports in a folder beneath. */
int report_write_comparison(const json_t *runs, const char *folder, const struct report_extras *extras,
			    struct error *err);

/* Writes what diff_measure gave as diff.json, diff.md and diff.html. */
int report_write_diff(const json_t *diff, const char *folder, struct error *err);

/* Makes `folder` and removes the reports in it, so that an earlier run's cannot pass for those of one that dies. */
int report_discard(const char *folder, struct error *err);

/* Reads a results.json, checks its version and shape, and derives `summary` anew. The caller owns the result. */
int report_read(const char *path, json_t **results, struct error *err);
