/*
 * Lines from a stream, as they come, in bounded memory. UTF-16 is converted, a line may end in LF, CRLF or
 * CR, and blank lines are passed over.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/unicode.h"

#define LINES_LONGEST ((size_t)64 << 20)

enum line_outcome {
	LINE_READ,
	LINE_TOO_LONG, /* it was dropped, and the next line is unharmed */
	LINE_END,
	LINE_LATE, /* the deadline came first */
};

/* Start from LINES_INIT. */
struct lines {
	int fd;
	int stop_fd;	/* once this is readable, only the whole lines that have already been read are given; or -1 */
	size_t longest; /* in bytes */
	size_t number;	/* of the line last given, from 1 */

	struct buf raw, text; /* not yet decoded; decoded */
	size_t given, searched;
	enum unicode_form form;
	bool ended, overflowed, after_return;
};

#define LINES_INIT(descriptor, stop)                                            \
	{                                                                       \
		.fd = (descriptor), .stop_fd = (stop), .longest = LINES_LONGEST \
	}

/*
 * Waits for the next line, until `deadline_ms` on the monotonic clock unless that is negative. The line lacks its
 * newline, and is valid until the next call. Returns an enum line_outcome, or fails if reading does.
 */
int lines_next(struct lines *lines, double deadline_ms, const char **line, size_t *length, struct error *err);

/* Parses a line that must be whole JSON. The message of a failure names what people write instead, if it is that. */
int lines_parse(const char *line, size_t length, json_t **value, struct error *err);

void lines_free(struct lines *lines);

#define AUTO_LINES __attribute__((cleanup(lines_free)))
