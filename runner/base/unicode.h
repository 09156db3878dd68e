/*
 * The one place where bytes become text. Inside the program, text is UTF-8. What users save may also be UTF-16, with or
 * without a byte-order mark. Nothing here fails: invalid input stays invalid, so that its parser can say where.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"

/* Decodes one character. Returns its length, or 0 if the bytes there are not valid UTF-8. */
size_t utf8_decode(const char *bytes, size_t length, uint32_t *code_point);
void utf8_encode(struct buf *out, uint32_t code_point) __asm__("text_utf8_encode"); /* jansson has one too */
bool utf8_valid(const char *bytes, size_t length);

/* Appends the bytes, with U+FFFD for each one that is not part of valid UTF-8. */
void utf8_append_lossy(struct buf *out, const char *bytes, size_t length);

/* The length of the byte-order mark that UTF-8 text begins with, or 0. */
size_t utf8_mark_length(const char *bytes, size_t length);

enum unicode_form {
	UNICODE_UNKNOWN,
	UNICODE_UTF8,
	UNICODE_UTF16_LE,
	UNICODE_UTF16_BE,
};

/* The form of a text, by its first two bytes. With fewer, it is unknown. */
enum unicode_form unicode_form_of(const char *bytes, size_t length);

/*
 * Moves the bytes of a stream from `raw` to `text`, as UTF-8. Part of a character stays in `raw` until the stream has
 * `ended`. `form` starts as unknown.
 */
void unicode_convert(enum unicode_form *form, struct buf *raw, bool ended, struct buf *text);

/* Turns the bytes of a whole file into UTF-8 without byte-order marks. */
void unicode_decode(struct buf *file);
