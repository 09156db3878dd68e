/* Figures from samples. Times are skewed and have outliers, so everything that judges rests on order alone. */
#include <math.h>

#include "base/json.h"
#include "bench/bench.h"

#define FEWEST_FOR_INTERVAL 3
#define RESOLUTION_MS 0.001

const char *const bench_phases[] = { "create", "run", "cleanup", "total", NULL };

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double *sorted_copy(const json_t *samples)
{
	double *values = xcalloc(json_array_size(samples) + 1, sizeof *values);

	for (size_t i = 0; i < json_array_size(samples); i++)
		values[i] = json_number_value(json_array_get(samples, i));
	qsort(values, json_array_size(samples), sizeof *values, ascending);
	return values;
}

static double median(const double *sorted, size_t count)
{
	return count ? (sorted[(count - 1) / 2] + sorted[count / 2]) / 2 : 0;
}

static double nearest_rank(const double *sorted, size_t count, size_t percent)
{
	return sorted[(count * percent + 99) / 100 - 1];
}

json_t *bench_summarise(json_t *samples)
{
	AUTO_FREE double *sorted = sorted_copy(samples);
	size_t count = json_array_size(samples);
	double mean = 0, squares = 0;

	if (!count)
		return json_null();
	for (size_t i = 0; i < count; i++)
		mean += sorted[i] / (double)count;
	for (size_t i = 0; i < count; i++)
		squares += (sorted[i] - mean) * (sorted[i] - mean);

	const struct {
		const char *name;
		double value;
	} figures[] = {
		{ "median_ms", median(sorted, count) },
		{ "p95_ms", nearest_rank(sorted, count, 95) },
		{ "p99_ms", nearest_rank(sorted, count, 99) },
		{ "min_ms", sorted[0] },
		{ "max_ms", sorted[count - 1] },
		{ "mean_ms", mean },
		{ "stddev_ms", count > 1 ? sqrt(squares / (double)(count - 1)) : -1 },
		{ "iqr_ms", count > 1 ? nearest_rank(sorted, count, 75) - nearest_rank(sorted, count, 25) : -1 },
	};
	json_t *object = json_object();
	for (size_t i = 0; i < COUNT_OF(figures); i++)
		json_object_set_new(object, figures[i].name, json_from_measure(figures[i].value));
	json_object_set(object, "samples_ms", samples);
	return object;
}

/*
 * The variance of the logarithm of the median, by Price and Bonett's method: whatever the distribution, the samples of
 * ranks c and n + 1 - c lie a known number of standard errors on either side of it.
 */
static double log_median_variance(const double *sorted, size_t count)
{
	double n = (double)count, nearest = (n + 1) / 2 - sqrt(n) + 0.5;
	size_t rank = nearest < 1 ? 1 : (size_t)nearest;
	double errors = (n + 1 - 2 * (double)rank) / sqrt(n);
	double width = log((sorted[count - rank] + RESOLUTION_MS) / (sorted[rank - 1] + RESOLUTION_MS));

	return width * width / (4 * errors * errors);
}

void bench_set_ratio(json_t *object, const json_t *samples, const json_t *baseline, double z)
{
	AUTO_FREE double *ours = sorted_copy(samples), *theirs = sorted_copy(baseline);
	size_t our_count = json_array_size(samples), their_count = json_array_size(baseline);
	double base = median(theirs, their_count), ratio = -1, low = -1, high = -1;

	if (our_count && base > 0)
		ratio = median(ours, our_count) / base;
	if (ratio >= 0 && samples == baseline) {
		low = high = ratio;
	} else if (ratio >= 0 && our_count >= FEWEST_FOR_INTERVAL && their_count >= FEWEST_FOR_INTERVAL) {
		double margin =
			exp(z * sqrt(log_median_variance(ours, our_count) + log_median_variance(theirs, their_count)));

		low = ratio / margin;
		high = ratio * margin;
	}
	json_object_set_new(object, "ratio", json_from_measure(ratio));
	json_object_set_new(object, "ratio_low", json_from_measure(low));
	json_object_set_new(object, "ratio_high", json_from_measure(high));
}
