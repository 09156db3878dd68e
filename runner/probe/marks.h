/*
 * How a payload's prelude tells the runner what happened inside. A mark is a line that begins with "@@" and a nonce
 * made for that run. The two are joined only at run time, so a launcher that merely shows the payload prints none.
 */
#pragma once

#include "base/buf.h"
#include "base/strv.h"

#define MARK_NONCE_SIZE 17

enum mark {
	MARK_START = 1 << 0,
	MARK_ATTEMPT = 1 << 1,
	MARK_REFUSED = 1 << 2,
	MARK_OBTAINED = 1 << 3,
	MARK_LOOK = 1 << 4, /* the payload has changed something, and waits a moment for the runner to see it */
	MARK_END = 1 << 5,
	MARK_END_OF_STDERR = 1 << 6,
	MARK_ATTEMPT_OF_FIRST = 1 << 7, /* made by the first of two runs */
};

/* A zeroed struct has seen nothing. Each text is empty unless its mark came. */
struct marks {
	unsigned seen;
	unsigned until_attempt; /* those that came up to the first attempt, that one included */
	double obtained;	/* the most that the payload reported */
	int signal;		/* one that ended the payload, or a command of it, while the prelude lived to tell */
	int exit_line;		/* where it left before its last statement, or 0 */
	int error;		/* the errno that it did not catch, or 0 */
	char error_path[256];
	char trouble[256];  /* why the run proves nothing: a missing command, a mistake, a failed set-up */
	char needless[256]; /* why the technique under test was not what let it through */
};

/* A zeroed struct, with a nonce, has read nothing. */
struct mark_reader {
	char nonce[MARK_NONCE_SIZE];
	size_t scanned;
	struct strv breaches; /* what the payload passed to `breached` */
};

/* Takes note of the marks that have arrived in the output since the last call. */
void marks_scan(struct mark_reader *reader, const struct buf *output, struct marks *marks);

/* Removes the marks from the output, and returns how many there were. */
size_t marks_strip(const struct mark_reader *reader, struct buf *output);
