/* What goes in front of a probe's payload: it sets the variables, and prints the marks of probe/marks.h. */
#pragma once

#include <jansson.h>

#include "language/language.h"

/* Appends the text of the language's prelude. Fails if it has none. */
int prelude_load(const struct language *language, struct buf *prelude, struct error *err);

/*
 * Appends the payload with its prelude, which sets the variables in `settings`, an object of strings. For a compiled
 * language, `code` is the executable.
 */
int prelude_wrap(const struct language *language, const struct buf *prelude, const struct buf *code, const char *nonce,
		 const json_t *settings, struct buf *out, struct error *err);
