#include <criterion/criterion.h>

#include "target/collect.h"

TestSuite(collect, .timeout = 60);

Test(collect, patterns)
{
	static const struct {
		const char *pattern, *path;
		bool matches;
	} rows[] = {
		{ "*.csv", "a.csv", true },
		{ "*.csv", "d/a.csv", false },
		{ "*", ".hidden", true },
		{ "./a?[0-9]", "ab1", true },
		{ "d/*", "d/e/a", false },
		{ "d/**", "d/e/a", true },
		{ "d/**", "d", false },
		{ "d/**", "e/a", false },
		{ "**/a", "a", true },
		{ "**/a", "d/e/a", true },
		{ "**/a", "a/b", false },
		{ "d/**/a", "d/a", true },
		{ "**/d/**/a", "x/d/y/d/a", true },
		{ "**", "a", true },
		{ "a/b", "a", false },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++)
		cr_expect_eq(collect_matches(rows[i].pattern, rows[i].path), rows[i].matches, "%s against %s",
			     rows[i].pattern, rows[i].path);
}

Test(collect, patterns_that_leave_the_work_directory_are_refused)
{
	static const char *const patterns[] = { "", "/", "/etc/*", "../*", "a/../../b" };
	struct error err;

	for (size_t i = 0; i < COUNT_OF(patterns); i++)
		cr_expect_lt(collect_check_pattern(patterns[i], &err), 0, "%s", patterns[i]);
	cr_expect_eq(collect_check_pattern("..a/b..", &err), 0);
}
