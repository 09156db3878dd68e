/* Regular expressions as Perl and Python write them, at a bounded cost. */
#pragma once

#include <stddef.h>

#include "base/error.h"

#define PATTERN_MOST_BYTES 4096
#define PATTERN_MOST_SECONDS 2 /* of processor time, for one search */

/* Fails for a pattern that is invalid or too long, or that any text would match. */
int pattern_check(const char *pattern, size_t length, struct error *err);

/* Whether the pattern occurs in UTF-8 text: 1 or 0. Fails if finding out takes too much time or memory. */
int pattern_search(const char *pattern, size_t pattern_length, const char *text, size_t length, struct error *err);
