/* Text files as editors and shells save them. */
#pragma once

#include "base/buf.h"

/*
 * Fills an empty buffer with a file's text as UTF-8 without byte-order marks. The file is UTF-8 or UTF-16, marked or
 * not. Nothing is replaced: what was invalid in either comes out as invalid UTF-8.
 */
void unicode_decode(const char *bytes, size_t length, struct buf *text);
