#include "service/histogram.h"

#include <math.h>

#include "base/json.h"

#define FINEST_MS 0.001

const struct field histogram_fields[] = {
	{ "count", FIELD_INT },	 { "sum", FIELD_NUMBER }, { "mean", FIELD_NUMBER },
	{ "min", FIELD_NUMBER }, { "p50", FIELD_NUMBER }, { "p95", FIELD_NUMBER },
	{ "p99", FIELD_NUMBER }, { "max", FIELD_NUMBER }, { 0 },
};

void histogram_add(struct histogram *histogram, double ms)
{
	/* Rounded up, so that a percentile is never reported lower than it is. */
	double bucket = ceil(log2(fmax(ms, FINEST_MS) / FINEST_MS) * HISTOGRAM_STEPS);

	histogram->buckets[(size_t)fmin(bucket, HISTOGRAM_BUCKETS - 1)]++;
	histogram->least = histogram->count++ ? fmin(histogram->least, ms) : ms;
	histogram->most = fmax(histogram->most, ms);
	histogram->sum += ms;
}

double histogram_percentile(const struct histogram *histogram, double fraction)
{
	double rank = fmax(1, ceil(fraction * (double)histogram->count));
	int64_t seen = 0;

	for (size_t i = 0; i + 1 < HISTOGRAM_BUCKETS; i++) {
		seen += histogram->buckets[i];
		if ((double)seen >= rank)
			return fmin(FINEST_MS * exp2((double)i / HISTOGRAM_STEPS), histogram->most);
	}
	return histogram->count ? histogram->most : -1;
}

json_t *histogram_describe(const struct histogram *histogram)
{
	bool any = histogram->count > 0;

	return json_pack("{sI so so so so so so so}", "count", (json_int_t)histogram->count, "sum",
			 json_from_measure(histogram->sum), "mean",
			 json_from_measure(any ? histogram->sum / (double)histogram->count : -1), "min",
			 json_from_measure(any ? histogram->least : -1), "p50",
			 json_from_measure(histogram_percentile(histogram, 0.5)), "p95",
			 json_from_measure(histogram_percentile(histogram, 0.95)), "p99",
			 json_from_measure(histogram_percentile(histogram, 0.99)), "max",
			 json_from_measure(any ? histogram->most : -1));
}
