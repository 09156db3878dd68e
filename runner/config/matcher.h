/*
 * Checks a JSON value against what a case expects of it. A field that is missing, or of another type, never matches,
 * even under `not`. It keeps no reference but those that it puts in `mismatches`.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

/*
 * Whether `actual` satisfies a matcher in normal form. For each part that does not, `{path, expected, actual}` is
 * appended to `mismatches`, unless that is NULL. What cannot be decided, such as a bound on a figure that was not
 * measured, is not satisfied, and neither is its negation.
 */
bool matcher_matches(const json_t *matcher, const json_t *actual, json_t *mismatches);

/* The same as 1 or 0, but it fails if the answer is no and a regular expression went over its limit of cost. */
int matcher_judge(const json_t *matcher, const json_t *actual, json_t *mismatches, struct error *err);

/* Whether `word` occurs anywhere in a matcher, as a key or as a whole string. */
bool matcher_mentions(const json_t *matcher, const char *word);

/* What a key of a matcher names: a member of a map, or an item of a list, counted from the end if negative. */
const json_t *matcher_part(const json_t *actual, const char *key);
