#include <criterion/criterion.h>

#include "base/json.h"
#include "base/units.h"
#include "config/limits.h"

TestSuite(units, .timeout = 30);

Test(units, sizes_are_read_as_people_write_them)
{
	static const struct {
		const char *text;
		int64_t bytes;
	} cases[] = {
		{ "0", 0 },
		{ "4096", 4096 },
		{ "010", 10 },
		{ "12 bytes", 12 },
		{ "64k", 65536 },
		{ "256MB", 268435456 },
		{ "256 MiB", 268435456 },
		{ "1.5G", 1610612736 },
		{ "2Ti", 2199023255552 },
	};
	static const char *const refused[] = { "",  "M",     "-1",    "+1", "1e3", "0x10",    "1.2.3",
					       ".", "1,000", "64 MM", "5s", "inf", "9999999T" };
	struct error err;
	int64_t bytes;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		cr_assert_eq(units_parse_size(cases[i].text, &bytes, &err), 0, "%s", cases[i].text);
		cr_expect_eq(bytes, cases[i].bytes, "%s", cases[i].text);
	}
	for (size_t i = 0; i < COUNT_OF(refused); i++) {
		bytes = 7;
		cr_expect_lt(units_parse_size(refused[i], &bytes, &err), 0, "%s", refused[i]);
		cr_expect(bytes == 7 && strstr(err.message, "is not a size"), "%s", refused[i]);
	}
}

Test(units, m_is_minutes_in_a_duration_and_no_unit_in_a_number)
{
	static const struct {
		const char *text;
		double seconds;
	} cases[] = { { "5", 5 },    { "250ms", 0.25 },	   { "1.5 S", 1.5 },
		      { "2m", 120 }, { "2 minutes", 120 }, { "1h", 3600 } };
	struct error err;
	double value;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		cr_assert_eq(units_parse_duration(cases[i].text, &value, &err), 0, "%s", cases[i].text);
		cr_expect_float_eq(value, cases[i].seconds, 1e-9, "%s", cases[i].text);
	}
	cr_expect_lt(units_parse_duration("1m30s", &value, &err), 0);
	cr_expect_lt(units_parse_number("500m", &value, &err), 0);
}

Test(units, amounts_are_shown_in_the_nearest_unit)
{
	cr_expect_str_eq(units_size(1023).text, "1023 B");
	cr_expect_str_eq(units_size(1536).text, "1.5 KiB");
	cr_expect_str_eq(units_size(256 * MIB).text, "256 MiB");
	cr_expect_str_eq(units_duration(0.25).text, "250 ms");
	cr_expect_str_eq(units_duration(0.9999).text, "1 s");
	cr_expect_str_eq(units_duration(3600).text, "3600 s");
}

TestSuite(limits, .timeout = 30);

Test(limits, the_defaults_are_the_documented_ones)
{
	json_auto_t *shown = limits_to_json(&limits_default);
	json_auto_t *expected =
		json_loads("{\"timeout\": 30, \"memory\": 268435456, \"cpus\": 1, \"cpu_time\": 0, \"pids\": 64, "
			   "\"disk\": 67108864, \"output\": 10485760, \"open_files\": 256, \"stack\": 8388608}",
			   0, NULL);

	cr_expect(json_equal(shown, expected));
}

Test(limits, a_value_out_of_range_is_refused_and_changes_nothing)
{
	static const struct {
		enum limit limit;
		const char *text, *message;
	} cases[] = {
		{ LIMIT_TIMEOUT, "0", "from 0.001 to 300 s" },
		{ LIMIT_TIMEOUT, "6m", "SANDPROOF_MAX_TIMEOUT" },
		{ LIMIT_MEMORY, "64", "from 2 MiB" },
		{ LIMIT_CPUS, "0", "cpus must be" },
		{ LIMIT_PIDS, "1.5", "whole number" },
		{ LIMIT_DISK, "0", "from 4 KiB" }, /* to tmpfs, 0 is no limit at all */
	};
	struct limits limits = limits_default;
	struct error err;

	unsetenv("SANDPROOF_MAX_TIMEOUT");
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		cr_assert_lt(limits_parse(&limits, cases[i].limit, cases[i].text, &err), 0, "%s", cases[i].text);
		cr_expect(strstr(err.message, cases[i].message), "%s", err.message);
		cr_expect_eq(limits.of[cases[i].limit], limits_default.of[cases[i].limit]);
	}
}

Test(limits, the_longest_timeout_can_be_configured)
{
	struct limits limits = limits_default;
	struct error err;

	setenv("SANDPROOF_MAX_TIMEOUT", "1h", 1);
	cr_assert_eq(limits_parse(&limits, LIMIT_TIMEOUT, "6m", &err), 0);
	cr_expect_eq(limits.of[LIMIT_TIMEOUT], 360);
	setenv("SANDPROOF_MAX_TIMEOUT", "long", 1);
	cr_assert_lt(limits_parse(&limits, LIMIT_TIMEOUT, "1", &err), 0);
	cr_expect(strstr(err.message, "SANDPROOF_MAX_TIMEOUT"));
}

Test(limits, json_overrides_only_what_it_names)
{
	json_auto_t *some = json_pack("{sf}", "cpus", 0.25), *bad = json_pack("{si}", "pids", -1);
	struct limits limits = limits_default;
	struct error err;

	cr_assert_eq(limits_from_json(&limits, some, &err), 0);
	cr_expect(limits.of[LIMIT_CPUS] == 0.25 && limits.of[LIMIT_PIDS] == 64);
	cr_expect_lt(limits_from_json(&limits, bad, &err), 0);
}
