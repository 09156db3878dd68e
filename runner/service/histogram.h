/* Durations in constant memory. A percentile is at most 2.2% above the true one. A zeroed struct is empty. */
#pragma once

#include <stdint.h>

#include "config/schema.h"

#define HISTOGRAM_STEPS 32			 /* for each doubling */
#define HISTOGRAM_BUCKETS (36 * HISTOGRAM_STEPS) /* from a microsecond to 19 hours */

struct histogram {
	int64_t buckets[HISTOGRAM_BUCKETS];
	int64_t count;
	double sum, least, most;
};

extern const struct field histogram_fields[];

void histogram_add(struct histogram *histogram, double ms);

/* By nearest rank, for a fraction from 0 to 1. Negative if the histogram is empty. */
double histogram_percentile(const struct histogram *histogram, double fraction);

json_t *histogram_describe(const struct histogram *histogram);
