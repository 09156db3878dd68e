/* Counting outcomes, and putting a run's verdict into words. */
#pragma once

#include "report/record.h"

/* Adds a case to `{total, judged, pass, fail, error, skip, xfail}`, which may start empty. */
void summary_count(json_t *counts, const json_t *record);

/* A table of such counts by name, with a last row for `all` unless that is NULL. */
struct table summary_table(const char *heading, json_t *groups, const json_t *all);

/* The rest read results that report_summarise has seen. */

/* "PASS", "FAIL" or "INCONCLUSIVE", and its tone. */
const char *summary_word(const json_t *results, enum tone *tone);

/* Appends what follows that word: how many cases were judged of how many, how they came out, and the caveats. */
void summary_sentence(struct buf *out, const json_t *results);

/*
 * Why the verdict says less than that of a full run would. Appends such as "narrowed by --filter network; weakened by
 * --without seccomp", or nothing.
 */
void summary_caveats(struct buf *out, const json_t *results);

/* The same in a word or two, to follow the verdict's: " (narrowed)", " (weakened)", both, or "". */
const char *summary_caveat_mark(const json_t *results);

/* Appends the level of risk, and what it rests on. */
void summary_risk(struct buf *out, const json_t *results);

/* Adds each thing that kept the run as a whole from being judged. */
void summary_problems(struct table *items, const json_t *results);

/* The skipped cases, as a new array of arrays: those with one reason share one. */
json_t *summary_skips(const json_t *results);

/* The cases that need attention, most urgent first, as a new array of arrays: errors with one reason share one. */
json_t *summary_attention(const json_t *results);

/* Those of the arrays above that no cause accounts for: stale entries of the baseline, errors, and then skips. */
json_t *summary_loose_ends(const json_t *results);

/* How many cases there are in those arrays, from the one at `first` on. */
size_t summary_cases_from(const json_t *groups, size_t first);

/*
 * The cases, for formats that know only tests. Their readers take "no test failed" for green, so if the run could not
 * be judged and no case shows it, an error with no definition stands for the run. A new array.
 */
json_t *summary_test_points(const json_t *results);
