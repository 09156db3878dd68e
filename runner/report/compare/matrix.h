/* Properties by targets. `runs` is an array of results, one for each target. */
#pragma once

#include "base/json.h"

/* A name for each run that no other has and that is safe as a folder's. */
void matrix_names(const json_t *runs, struct strv *names);

/* The contents of matrix.json (docs/reports.md). The caller owns it. */
json_t *matrix_measure(const json_t *runs);
