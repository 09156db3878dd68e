/* Sizes and durations as people write them. A parser fails with a message that shows the right form. */
#pragma once

#include <stdint.h>

#include "base/error.h"

#define KIB (INT64_C(1) << 10)
#define MIB (INT64_C(1) << 20)
#define GIB (INT64_C(1) << 30)

/* "4096", "64M", "256MB", "1.5 GiB", in any letter case. Every prefix is a power of 1024. */
int units_parse_size(const char *text, int64_t *bytes, struct error *err);

/* "250ms", "5s", "2 min", "1h". A bare number is seconds. "2M" is refused, as a size. */
int units_parse_duration(const char *text, double *seconds, struct error *err);

/* A plain decimal that is not negative, such as "0.5". */
int units_parse_number(const char *text, double *number, struct error *err);

/* Returned by value, so that `units_size(n).text` can be an argument of printf. */
struct quantity {
	char text[32];
};

struct quantity units_size(int64_t bytes);
struct quantity units_duration(double seconds);
