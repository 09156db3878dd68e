/* C strings: comparing them, quoting them, and making untrusted bytes safe to show. Nothing here keeps a pointer. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/buf.h"
#include "base/unicode.h"

/* NULL equals nothing, not even NULL. */
static inline bool text_equal(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix);

/* A copy with `with` in place of each `old`, which must not be empty. The caller frees it. */
char *text_replace(const char *text, const char *old, const char *with) NEVER_NULL;

/* The place of `text`, which may be NULL, in a NULL-terminated array; or `fallback`. */
int text_index(const char *text, const char *const *choices, int fallback);

/* Whether `text` is in a NULL-terminated array. */
bool text_in(const char *text, const char *const *choices);

/*
 * Appends the bytes as one inert line for a terminal or CI log: control characters (newlines too), direction
 * overrides, invalid UTF-8 and the openings of CI workflow commands become visible escapes.
 */
void text_append_inert(struct buf *out, const char *bytes, size_t length);

/* Appends one word that a POSIX shell reads back as `text`, quoted only if it must be. */
void text_append_shell_word(struct buf *out, const char *text);

/* The entry of a NULL-terminated array that `word` is most likely a misspelling of, or NULL if none is near. */
const char *text_nearest(const char *word, const char *const *choices);

/* Fails with "unknown WHAT 'word'", followed by the nearest choice or, if none is near, all of them. */
int text_unknown(struct error *err, const char *what, const char *word, const char *const *choices);
