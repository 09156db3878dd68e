/* What goes in front of a payload: it sets the variables, and prints the marks of probe/marks.h. */
#pragma once

#include <jansson.h>

#include "target/job.h"

int prelude_load(const struct language *language, struct buf *prelude, struct error *err);

/* Appends the payload with its prelude, which sets the variables in `settings`, an object of strings. */
int prelude_wrap(const struct job *payload, const struct buf *prelude, const char *nonce, const json_t *settings,
		 struct buf *out, struct error *err);
