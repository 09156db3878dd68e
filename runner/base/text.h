/* Strings, UTF-8, and making untrusted bytes safe to show. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/buf.h"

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

/* Whether `text` is in a NULL-terminated array. */
bool text_in(const char *text, const char *const *choices);

/* Decodes one character. Returns its length, or 0 if the bytes there are not valid UTF-8. */
size_t utf8_decode(const char *bytes, size_t length, uint32_t *code_point);
void utf8_encode(struct buf *out, uint32_t code_point) __asm__("text_utf8_encode"); /* jansson has one too */
bool utf8_valid(const char *bytes, size_t length);

/* Appends the bytes, with U+FFFD for each one that is not part of valid UTF-8. */
void utf8_append_lossy(struct buf *out, const char *bytes, size_t length);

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
