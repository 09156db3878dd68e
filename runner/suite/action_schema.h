/* What the suite loader must know of an action. The engine hands it a table of these. */
#pragma once

#include "config/schema.h"

struct action_schema {
	const char *name;
	const struct field *input;  /* if it has `code`, the loader also accepts `file` and reads that into `code` */
	const struct field *result; /* what `expect` may name */
	bool judges_itself;	    /* so a case needs no `expect` */

	/* Optional: finds what the table cannot, in input in normal form. The loader adds the place to the message. */
	int (*check)(const json_t *input, struct error *err);
};
