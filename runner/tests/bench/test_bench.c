#include <criterion/criterion.h>

#include "base/json.h"
#include "bench/bench.h"

TestSuite(bench, .timeout = 60);

Test(bench, figures_of_a_known_sample)
{
	json_auto_t *samples = json_array();

	for (int i = 0; i < 200; i++)
		json_array_append_new(samples, json_integer(i * 7 % 200 + 1));

	json_auto_t *figures = bench_summarise(samples);
	cr_expect_eq(json_get_number(figures, "median_ms", 0), 100.5);
	cr_expect_eq(json_get_number(figures, "p95_ms", 0), 190);
	cr_expect_eq(json_get_number(figures, "p99_ms", 0), 198);
	cr_expect_eq(json_get_number(figures, "iqr_ms", 0), 100);
	cr_expect_eq(json_get_number(figures, "stddev_ms", 0), 57.879);
}

Test(bench, one_sample_has_no_spread_and_no_interval)
{
	json_auto_t *one = json_pack("[f]", 6.0), *three = json_pack("[fff]", 1.0, 2.0, 3.0);
	json_auto_t *figures = bench_summarise(one);

	bench_set_ratio(figures, one, three, BENCH_Z_95);
	cr_expect_eq(json_get_number(figures, "ratio", 0), 3);
	cr_expect(json_is_null(json_object_get(figures, "stddev_ms")));
	cr_expect(json_is_null(json_object_get(figures, "ratio_low")));
}

/* Like real times: a floor, a skew to the right, and now and then a stall. */
static json_t *draw(size_t count, double scale, unsigned short seed[3])
{
	json_t *samples = json_array();

	while (count--) {
		double delay = erand48(seed), stall = erand48(seed) < 0.03 ? 100 : 0;

		json_array_append_new(samples, json_real(scale * (10 + 5 * delay * delay + stall)));
	}
	return samples;
}

Test(bench, the_interval_covers_the_true_ratio_about_as_often_as_it_says)
{
	static const size_t counts[] = { 3, 5, 10, 20, 100 };
	unsigned short seed[3] = { 1, 2, 3 };

	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		int covered = 0;

		for (int trial = 0; trial < 2000; trial++) {
			json_auto_t *slow = draw(counts[i], 2, seed), *quick = draw(counts[i], 1, seed),
				    *found = json_object();

			bench_set_ratio(found, slow, quick, BENCH_Z_95);
			covered += json_get_number(found, "ratio_low", 9) <= 2 &&
				   json_get_number(found, "ratio_high", 0) >= 2;
		}
		cr_expect(covered >= 1840 && covered <= 1980, "%d of 2000 with %zu samples", covered, counts[i]);
	}
}
