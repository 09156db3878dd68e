/* Untrusted text and figures, in the form in which every report shows them. */
#pragma once

#include "base/json.h"
#include "base/units.h"

/* Appends at most `most` bytes as one inert line, and says how many were left out. */
void shown_line(struct buf *out, const char *bytes, size_t length, size_t most);

/* The same, but newlines and tabs stay as they are. */
void shown_block(struct buf *out, const char *bytes, size_t length, size_t most);

/* One inert line: a string as it is, anything else as JSON. */
void shown_value(struct buf *out, const json_t *value, size_t most);

/* One inert line of JSON, so that "1" and 1 look different. NULL, a member that is absent, reads "nothing". */
void shown_json(struct buf *out, const json_t *value, size_t most);

/* The strings of an array, with `separator` between them. */
void shown_list(struct buf *out, const json_t *texts, const char *separator);

/* The first `most` strings of an array, and how many more there are. */
void shown_some(struct buf *out, const json_t *texts, size_t most);

/* `unit` is "ms", "bytes", or any other word to put after the number; it may be NULL. */
struct quantity shown_figure(double value, const char *unit);

/* "93.4%", rounded down so that 100% means all; "-" if `whole` is 0. */
struct quantity shown_share(double part, double whole);

static inline const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}
