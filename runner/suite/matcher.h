/* Checks a JSON value against what a case expects of it. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/*
 * Whether `actual` satisfies a matcher in normal form. For each part that does not, `{path, expected, actual}` is
 * appended to `mismatches`, unless that is NULL.
 */
bool matcher_matches(const json_t *matcher, const json_t *actual, json_t *mismatches);
