#include "base/units.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

#define LARGEST 1e15 /* exact in a double, and far from overflow in any sum */

struct unit {
	const char *spellings[6];
	double factor;
};

static const struct unit size_units[] = {
	{ { "", "b", "byte", "bytes" }, 1 },	{ { "k", "kb", "ki", "kib" }, 0x1p10 },
	{ { "m", "mb", "mi", "mib" }, 0x1p20 }, { { "g", "gb", "gi", "gib" }, 0x1p30 },
	{ { "t", "tb", "ti", "tib" }, 0x1p40 }, { { NULL }, 0 },
};

static const struct unit duration_units[] = {
	{ { "", "s", "sec", "secs", "second", "seconds" }, 1 },
	{ { "ms", "msec" }, 1e-3 },
	{ { "m", "min", "mins", "minute", "minutes" }, 60 },
	{ { "h", "hour", "hours" }, 3600 },
	{ { NULL }, 0 },
};

static const struct unit no_units[] = { { { "" }, 1 }, { { NULL }, 0 } };

/* Only digits and a point reach strtod, which would also take a sign, an exponent and "inf". */
static bool parse(const char *text, const struct unit *units, double *value)
{
	size_t digits = strspn(text, "0123456789.");
	char number[32], *end;

	if (digits == 0 || digits >= sizeof number)
		return false;
	memcpy(number, text, digits);
	number[digits] = '\0';
	double amount = strtod(number, &end);
	if (*end)
		return false;
	text += digits + strspn(text + digits, " ");
	for (; units->factor > 0; units++) {
		for (size_t i = 0; i < 6 && units->spellings[i]; i++) {
			if (strcasecmp(text, units->spellings[i]) == 0 && amount * units->factor <= LARGEST) {
				*value = amount * units->factor;
				return true;
			}
		}
	}
	return false;
}

int units_parse_size(const char *text, int64_t *bytes, struct error *err)
{
	double value;

	if (!parse(text, size_units, &value))
		return error_fail(err, "'%.100s' is not a size; write it like 512K, 64M or 1G", text);
	*bytes = (int64_t)value;
	return 0;
}

int units_parse_duration(const char *text, double *seconds, struct error *err)
{
	/* In any other letter case a unit means the same, but "200M" is how a size is written. */
	if (text_ends_with(text, "M") || !parse(text, duration_units, seconds))
		return error_fail(err, "'%.100s' is not a duration; write it like 250ms, 5s or 2m", text);
	return 0;
}

int units_parse_number(const char *text, double *number, struct error *err)
{
	if (!parse(text, no_units, number))
		return error_fail(err, "'%.100s' is not a number; write it like 2 or 0.5", text);
	return 0;
}

struct quantity units_size(int64_t bytes)
{
	static const char *const names[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	struct quantity shown;
	double value = (double)bytes;
	size_t step = 0;

	for (; value >= 1024 && step < 4; step++)
		value /= 1024;
	snprintf(shown.text, sizeof shown.text, "%.*f %s", value != (double)(int64_t)value, value, names[step]);
	return shown;
}

struct quantity units_duration(double seconds)
{
	struct quantity shown;

	if (seconds < 0.9995)
		snprintf(shown.text, sizeof shown.text, "%.3g ms", seconds * 1e3);
	else
		snprintf(shown.text, sizeof shown.text, seconds < 100 ? "%.3g s" : "%.0f s", seconds);
	return shown;
}
