/* Known findings and skips that a gate accepts (docs/gate-a-release.md). */
#pragma once

#include "engine/selection.h"

extern const struct field baseline_fields[];

/* Each is an object by case name. A zeroed struct is no baseline. */
struct baseline {
	json_t *findings, *skips; /* `{case, reason, expires}` */
	json_t *cases;		  /* the category of each case that must still exist, or null if that is not known */
};

/* The message begins `path:line:column`. Free the baseline even if this fails. */
int baseline_read(struct baseline *baseline, const char *path, struct error *err);
int baseline_parse(struct baseline *baseline, const char *bytes, size_t length, const char *name, struct error *err);

/* Changes the outcome as the baseline asks, and says how in `baseline`. `today` begins YYYY-MM-DD. */
void baseline_apply(const struct baseline *baseline, json_t *record, const char *today);

/* Appends a sentence to `problems` for each case that the criteria ask for and the selection lacks. */
void baseline_find_vanished(const struct baseline *baseline, const struct suite_set *set,
			    const struct criteria *criteria, const struct selection *selection, json_t *problems);

/*
 * Writes a baseline that accepts what a complete run found. From `earlier` it keeps reasons and dates, and whatever it
 * says of cases outside this run's criteria or shard.
 */
int baseline_write(const char *path, const json_t *results, const struct baseline *earlier, const struct suite_set *set,
		   const struct criteria *criteria, const struct selection *selection, struct error *err);

/* Whether a run with these criteria should have met a case that the baseline knows. */
bool baseline_expects(const struct baseline *baseline, const char *name, const struct suite_set *set,
		      const struct criteria *criteria);

void baseline_free(struct baseline *baseline);

#define AUTO_BASELINE __attribute__((cleanup(baseline_free)))
