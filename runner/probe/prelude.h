/*
 * What goes in front of a payload, and the marks that it prints. A mark is a line of stdout that begins with "@@" and a
 * nonce made for that run. The two are joined only at run time, so a launcher that merely shows the payload prints
 * none.
 */
#pragma once

#include <jansson.h>

#include "target/job.h"

#define PRELUDE_NONCE_SIZE 17

int prelude_load(const struct language *language, struct buf *prelude, struct error *err);

/* Appends the payload with its prelude, which sets the variables in `settings`, an object of strings. */
int prelude_wrap(const struct job *payload, const struct buf *prelude, const char *nonce, const json_t *settings,
		 struct buf *out, struct error *err);

/* Whether the code calls `attempt`. `language` is NULL for C. */
bool prelude_calls_attempt(const struct language *language, const char *code);

/* A zeroed struct, with a nonce, has seen nothing. */
struct marks {
	char nonce[PRELUDE_NONCE_SIZE];
	bool started, attempted, refused, ended;
	double obtained; /* the most that the payload reported */
	bool reported;
	char trouble[200]; /* a missing command or module, or a mistake in the payload */
	size_t scanned;
};

/* Takes note of the marks that have arrived since the last call. */
void marks_scan(struct marks *marks, const struct buf *output);

/* Removes the marks from the output, and returns how many there were. */
size_t marks_strip(const struct marks *marks, struct buf *output);
