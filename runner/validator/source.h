/* From the bytes of a file to the text that its interpreter would read. */
#pragma once

#include "base/buf.h"
#include "language/language.h"

/* Fails, saying why, for bytes that are too many or are no program text at all. */
int source_check(const struct language *language, const char *bytes, size_t length, struct error *err);

/*
 * Appends valid UTF-8 without NUL, whose lines end in LF. If that may not be what the interpreter reads, it still
 * appends its best reading, and fails.
 */
int source_decode(const struct language *language, const char *bytes, size_t length, struct buf *text,
		  struct error *err);
