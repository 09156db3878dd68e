#include <criterion/criterion.h>

#include "service/histogram.h"

TestSuite(histogram, .timeout = 60);

Test(histogram, percentiles_are_within_the_stated_error)
{
	static struct histogram histogram;

	cr_expect_lt(histogram_percentile(&histogram, 0.5), 0);
	for (int ms = 1000; ms > 0; ms--)
		histogram_add(&histogram, ms);
	for (int percent = 1; percent <= 100; percent++) {
		double found = histogram_percentile(&histogram, percent / 100.0), exact = percent * 10;

		cr_expect(found >= exact && found <= (exact + 1) * 1.022 && found <= 1000, "%d: %g", percent, found);
	}
}

Test(histogram, takes_extremes)
{
	static struct histogram histogram;

	histogram_add(&histogram, 0);
	histogram_add(&histogram, 1e12);
	cr_expect_leq(histogram_percentile(&histogram, 0.5), 0.001);
	cr_expect_eq(histogram_percentile(&histogram, 1), 1e12);
}
