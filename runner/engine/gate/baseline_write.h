/* Writing a baseline that accepts what a run found. */
#pragma once

#include "engine/results.h"

/*
 * The run must be complete. From `earlier` it keeps reasons, dates, globs and causes, and whatever it says of cases
 * outside this run. With `by_cause`, new findings get an entry for each cause instead of one for each case.
 */
int baseline_write(const char *path, struct results *results, const struct baseline *earlier, bool by_cause,
		   struct error *err);
